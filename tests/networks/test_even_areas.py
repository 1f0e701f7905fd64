"""Even areas take the colour that they have beside their letters."""

import numpy as np
import pytest

from perfect_denoise.networks.even_areas import SWAY, sway_of_areas


@pytest.mark.parametrize("colour", [-1, 1])
def test_the_empty_end_of_a_band_follows_its_letters(colour):
    band, letters = np.zeros((2, 30, 60), bool)
    band[10:20, 5:55], letters[13:17, 8:16] = True, True
    tones = np.select([letters, band], [-200, 0], 150).repeat(2, 0).repeat(2, 1).astype(np.int16)
    blackness = np.where(band, 7 * colour, -9).astype(np.float32)
    blackness[10:20, 25:55] = -colour
    sway = sway_of_areas(tones, blackness, letters, band)
    assert (sway[11:19, 25:54] == colour * SWAY).all()
    assert not sway[letters].any() and not sway[:8].any()
