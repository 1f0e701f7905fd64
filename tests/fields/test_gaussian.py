"""Two tones under Gaussian noise."""

import drawings
import numpy as np
import pytest
from helpers import wrong
from scipy import ndimage

from perfect_denoise import corrupt, denoise

TEXT = drawings.text(900, 600, seed=1)


def tuned_blur(grey, truth):
    blurs = [ndimage.gaussian_filter(grey.astype(float), s) for s in (0, 0.7, 1, 1.5, 2, 2.5, 3, 4)]
    cuts = np.linspace(grey[truth].mean(), grey[~truth].mean(), 21)
    return min(wrong(blurred < cut, truth) for blurred in blurs for cut in cuts)


@pytest.mark.parametrize(
    ("truth", "sigma"), [(drawings.mask(), 1), (~drawings.mask(), 1), (TEXT, 0.5)]
)
def test_gaussian_noise_beats_a_tuned_blur(truth, sigma):
    grey = corrupt(truth, noise="gaussian", sigma=sigma, seed=1).image
    result = denoise(grey)
    assert result.statistics.grey_noise == pytest.approx(sigma, rel=0.15)
    assert wrong(result.image, truth) < tuned_blur(grey, truth)
