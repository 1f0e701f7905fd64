"""What lies round the sheet comes out white, and nothing else does."""

import drawings
import numpy as np
import pytest
import scenes
from helpers import legible
from PIL import Image
from scipy import ndimage

from perfect_denoise import denoise

LETTERS = drawings.text(760, 1000, 28, margin=70, seed=1)


def printed(letters):
    return scenes.PAPER * scenes.dye(scenes.softened(letters), scenes.INK)


def laid(plane, turn):
    """In the middle of a larger picture."""
    padded = np.pad(plane * np.uint8(255), [(200, 200), (190, 190)])
    return np.asarray(Image.fromarray(padded).rotate(turn, Image.Resampling.BILINEAR)) > 127


def desks(shape):
    random, (y, x) = np.random.default_rng(0), np.indices(shape)
    grain = ndimage.gaussian_filter(random.normal(0, 1, shape), (1.5, 40))
    wood = (1 + 0.12 * grain / grain.std()) * np.where((y + x // 9) % 230 < 5, 0.3, 1)
    stone = ndimage.gaussian_filter(random.normal(0, 1, shape), 2)
    return {
        "black": np.full((*shape, 3), 14.0),
        "planks": wood[..., None] * (165, 110, 60),
        "stone": (1 + 0.3 * stone / stone.std())[..., None] * (110, 110, 115),
    }


def photograph(desk, letters, turn):
    on_sheet, letters = laid(np.ones_like(letters), turn), laid(letters, turn)
    tones = desks(on_sheet.shape)[desk]
    tones += scenes.softened(on_sheet, 1) * (printed(letters) - tones)
    return tones, letters, ~ndimage.binary_dilation(on_sheet, iterations=12)


@pytest.mark.parametrize("turn", [0, 9])
@pytest.mark.parametrize("desk", ["black", "planks", "stone"])
def test_the_desk_comes_out_white(desk, turn):
    tones, letters, outside = photograph(desk, LETTERS, turn)
    result = denoise(scenes.photographed(tones))
    assert result.image[outside].mean() < 0.002
    assert legible(result.image, letters) > 0.99
    assert result.statistics.halftoned == 0


def test_writing_beside_the_sheet_is_kept():
    tones, _, _ = photograph("black", LETTERS, 0)
    caption = np.zeros(tones.shape[:2], bool)
    caption[1260:1360, 200:900] = drawings.text(700, 100, 32, seed=2)
    tones += scenes.softened(caption) * (235 - tones)
    assert legible(denoise(scenes.photographed(tones)).image, caption) > 0.95


def test_a_page_that_fills_its_image_loses_nothing_at_its_edges():
    letters = drawings.text(900, 1100, 30, margin=0, seed=1)[8:-30, 6:-90]
    result = denoise(scenes.photographed(printed(letters))).image
    for edge in (np.s_[:30], np.s_[-30:], np.s_[:, :30], np.s_[:, -30:]):
        assert result[edge][letters[edge]].mean() > 0.97


def test_a_printed_frame_is_not_the_edge_of_the_sheet():
    ink = np.zeros((1100, 850), bool)
    ink[150:950, 120:730] = True
    ink[153:947, 123:727] = drawings.text(604, 794, 20, margin=40)
    ink[1000:1060, 300:560] = drawings.line_art()[100:160, 100:360]
    result = denoise(scenes.photographed(printed(ink))).image
    assert result[ink].mean() > 0.95 and result[990:][ink[990:]].mean() > 0.9


def test_a_banner_along_the_edge_is_not_the_desk():
    letters = LETTERS.copy()
    letters[:170] = np.pad(drawings.text(700, 110, 56, seed=3), [(30, 30), (30, 30)])
    tones = printed(letters)
    tones[:170] = (25, 45, 100) + scenes.softened(letters[:170]) * (225, 205, 150)
    assert legible(denoise(scenes.photographed(tones)).image, letters) > 0.98


def test_a_picture_that_runs_off_the_edge_is_not_the_desk():
    letters = LETTERS.copy()
    letters[520:] = False
    tones = printed(letters)
    tones[560:] = scenes.still_life(760, 440)
    result = denoise(scenes.photographed(tones)).image
    seen = (ndimage.gaussian_filter(p[560:] * 1.0, 4).ravel() for p in (~result, tones.mean(2)))
    assert np.corrcoef(*seen)[0, 1] > 0.9
