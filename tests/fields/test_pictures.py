"""Photographs on a page are halftoned."""

import drawings
import numpy as np
import pytest
import scenes
from helpers import legible
from PIL import Image
from scipy import ndimage

from perfect_denoise import denoise, sample

BOX = np.s_[200:560, 200:680]


def illustrated():
    letters = drawings.text(900, 760, 30, margin=40, seed=1)
    letters[156:585] = False
    tones = scenes.PAPER * scenes.dye(scenes.softened(letters), scenes.INK)
    tones[BOX] = scenes.still_life(480, 360)
    return scenes.Scene(scenes.photographed(tones), letters)


def likeness(result, rgb):
    seen = (ndimage.gaussian_filter(plane * 1.0, 4).ravel() for plane in (~result, grey_of(rgb)))
    return np.corrcoef(*seen)[0, 1]


def grey_of(rgb):
    return np.asarray(Image.fromarray(rgb).convert("L"))


@pytest.mark.parametrize("in_colour", [True, False])
def test_a_picture_keeps_its_tones_and_the_print_beside_it_stays_sharp(in_colour):
    rgb, letters = illustrated()
    result = denoise(rgb if in_colour else grey_of(rgb))
    assert likeness(result.image[BOX], rgb[BOX]) > 0.95
    assert legible(result.image, letters) == 1
    assert result.statistics.halftoned == pytest.approx(480 * 360 / letters.size, rel=0.1)


def test_a_photograph_with_no_page_round_it():
    rgb = scenes.photographed(scenes.still_life(700, 500))
    assert likeness(denoise(rgb).image, rgb) > 0.95


def test_halftoned_pixels_are_the_same_in_every_draw_and_count_as_unchanged():
    rgb, inside = illustrated().rgb, np.s_[220:540, 220:660]
    result, draws = denoise(rgb), sample(rgb, n=3, seed=1).images
    assert all(np.array_equal(draw[inside], result.image[inside]) for draw in draws)
    assert np.array_equal(result.probability[inside], result.observed[inside])


def test_the_bars_of_a_chart_can_be_seen():
    tones = np.full((600, 800, 3), 250.0)
    bars = [
        np.s_[top:540, left : left + 110]
        for top, left in ((100, 80), (300, 250), (220, 420), (380, 590))
    ]
    for bar, colour in zip(
        bars, [(70, 115, 195), (235, 125, 50), (150, 150, 150), (110, 170, 70)], strict=True
    ):
        tones[bar] = colour
    result = denoise(scenes.photographed(tones)).image
    assert all(
        ndimage.uniform_filter(result[bar] * 1.0, 15)[8:-8, 8:-8].min() > 0.2 for bar in bars
    )
