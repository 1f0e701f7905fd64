"""Light lettering, glare, hairlines and the width of strokes."""

import drawings
import numpy as np
import pytest
import scenes
from books import printed
from helpers import known_fault, legible, wrong
from scipy import ndimage

from perfect_denoise import denoise
from perfect_denoise.fields.grey.lettering import with_light_lettering
from perfect_denoise.networks.grey_network import Strokes

TEXT = drawings.text(900, 600, 32, margin=50, seed=1)


def painted(tones, letters, tint):
    return tones + scenes.softened(letters) * np.subtract(tint, tones)


@pytest.mark.parametrize("ground", ["white", "black", "torn"])
def test_light_letters_show_whatever_becomes_of_their_ground(ground):
    torn = ndimage.gaussian_filter(np.random.default_rng(0).normal(size=TEXT.shape), 12) > 0
    black = {"white": np.full(TEXT.shape, 20), "black": np.full(TEXT.shape, 240)}
    black = black.get(ground, np.where(torn, 134, 122)).astype(np.uint8)
    black[TEXT] = 20
    strokes = Strokes(black, TEXT * np.uint8(200), np.ones((75, 113), bool))
    result = with_light_lettering(strokes) > 128
    assert legible(result, TEXT) > 0.98
    assert ground == "torn" or np.array_equal(result, TEXT ^ (ground == "black"))


def cleaned_cover(ground, size):
    letters = drawings.text(1000, 800, size, margin=60, seed=2)
    gaps = np.flatnonzero(~letters.any(1))
    is_light = np.arange(800)[:, None] < gaps[abs(gaps - 400).argmin()]
    tones = painted(np.full((800, 1000, 3), ground, float), letters & is_light, (240, 235, 215))
    tones = painted(tones, letters & ~is_light, scenes.INK)
    return denoise(scenes.photographed(tones)).image, letters


@pytest.mark.parametrize("size", [24, 60, 140])
@pytest.mark.parametrize("ground", [(150, 150, 160), (80, 130, 100), (200, 110, 60)], ids=str)
def test_light_and_dark_lettering_on_one_ground_are_legible(ground, size):
    assert legible(*cleaned_cover(ground, size)) > 0.97


@known_fault("it comes out black round the light lettering")
def test_a_ground_with_both_kinds_of_lettering_is_of_one_colour():
    result, letters = cleaned_cover((150, 150, 160), 60)
    assert result[~ndimage.binary_dilation(letters, iterations=4)].mean() < 0.02


GOES_WITH_DESK = known_fault("the footer is taken for a desk")


@pytest.mark.parametrize(
    "column", [60, *(pytest.param(n, marks=GOES_WITH_DESK) for n in (430, 820))]
)
def test_a_lone_number_in_a_dark_footer_is_kept(column):
    letters, number = np.pad(TEXT, [(0, 400), (0, 0)]), np.zeros((1000, 900), bool)
    number[920:970, column : column + 40] = scenes.stamp(40, 50, "7", 34)
    tones = printed(letters)
    tones[890:] = 30, 40, 80
    assert legible(denoise(scenes.photographed(painted(tones, number, 240))).image, number) == 1


def test_pen_strokes_under_glare_are_kept():
    y, x = np.indices(TEXT.shape)
    glare = 0.8 * np.exp(-((y - 300) ** 2 + (x - 450) ** 2) / 170**2)[..., None]
    tones = (190, 195, 190) * scenes.dye(scenes.softened(TEXT), (60, 90, 170))
    assert legible(denoise(scenes.photographed(tones + glare * (255 - tones))).image, TEXT) > 0.99


@known_fault("the pale bars are left out")
def test_hairlines_still_join_their_stems():
    """Rows of the letter H, whose bars are a pale line one pixel wide."""
    y, x = np.indices((480, 720))
    is_letter = (y % 48 < 28) & (x % 36 < 22) & (y > 40) & (y < 430) & (x > 35) & (x < 680)
    stems, bars = is_letter & (abs(x % 36 - 10.5) > 6), is_letter & (y % 48 == 13)
    result = denoise(scenes.photographed(printed(np.maximum(stems, 0.4 * bars)))).image
    found, true = (ndimage.label(ink, np.ones((3, 3)))[1] for ink in (result, stems | bars))
    assert found == pytest.approx(true, rel=0.02)


@known_fault("its strokes come out bolder than the truth")
def test_tidy_print_keeps_its_width():
    result = denoise(scenes.photographed(printed(TEXT))).image
    assert result.sum() == pytest.approx(TEXT.sum(), rel=0.04)
    assert wrong(result, TEXT) < 0.06 * TEXT.sum()
