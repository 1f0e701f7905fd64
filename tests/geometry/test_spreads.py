"""Open books are split at the gutter, and single pages never are."""

import drawings
import numpy as np
import pytest
import scenes
from books import LEFT, RIGHT, copied_spread, empty_rows, extent, printed, spread
from helpers import known_fault

from perfect_denoise import UsageError, denoise, denoise_spread


@pytest.mark.parametrize("degrees", [0, 4])
def test_each_half_is_finished_by_itself(degrees):
    photograph = spread(degrees=degrees)
    halves = denoise_spread(photograph, finish=True)
    assert [half.statistics.part for half in halves] == [1, 2]
    (top, _), (bottom, height) = halves[0].statistics.gutter
    lean = np.tan(np.radians(degrees)) * height / 2
    assert (top, bottom) == pytest.approx((710 - lean, 710 + lean), abs=10)
    for half, truth in zip(halves, (LEFT, RIGHT), strict=True):
        assert half.image.sum() > 0.8 * truth.sum()
        assert empty_rows(half.image) > 0.7 * empty_rows(truth)
        assert half.image.shape == pytest.approx(truth.shape, rel=0.06)
    assert min(x for x, _ in halves[1].statistics.sheet) > 640


@pytest.mark.parametrize("degrees", [0, pytest.param(4, marks=known_fault("a half has 29% more"))])
def test_a_half_has_little_more_ink_than_its_page(degrees):
    halves = denoise_spread(spread(degrees=degrees), finish=True)
    for half, truth in zip(halves, (LEFT, RIGHT), strict=True):
        assert half.image.sum() < 1.2 * truth.sum()


def test_a_copied_spread_loses_nothing_and_repeats_nothing():
    halves = denoise_spread(copied_spread())
    assert len(halves) == 2
    assert sum(half.observed.sum() for half in halves) == copied_spread().sum()


def test_right_to_left_swaps_the_halves():
    first, second = denoise_spread(copied_spread(), right_to_left=True)
    assert (first.statistics.part, second.statistics.part) == (1, 2)
    assert first.image.sum() < 0.8 * second.image.sum()


def test_a_spread_on_its_side_is_turned_and_then_split():
    halves = denoise_spread(np.rot90(spread()), rotate="auto")
    assert [half.statistics.rotation for half in halves] == [90, 90]


def table():
    ink = np.zeros((850, 1200), bool)
    for left in range(80, 1100, 210):
        ink[90:760, left : left + 150] = drawings.text(150, 670, 20, margin=4, seed=left)
    ink[[80, 130, 770], 60:1140] = ink[80:770, [60, 600, 1140]] = True
    return ink


def columns():
    ink = np.zeros((1100, 850), bool)
    for left in (60, 440):
        ink[80:1020, left : left + 350] = drawings.text(350, 940, 18, margin=2, seed=left)
    return ink


SINGLES = {
    "a wide page": lambda: drawings.text(1200, 850, 24, margin=80),
    "a wide table": table,
    "two columns": columns,
    "a blank page": lambda: np.zeros((850, 1200), bool),
}


@pytest.mark.parametrize("is_grey", [False, True])
@pytest.mark.parametrize("name", SINGLES)
def test_a_single_page_stays_whole(name, is_grey):
    ink = SINGLES[name]()
    page = scenes.photographed(printed(ink)) if is_grey else ink
    (result,) = denoise_spread(page, crop=True)
    assert (result.statistics.part, result.statistics.gutter) == (None, None)
    assert result.image.shape == ink.shape


def test_a_crop_stops_at_the_gutter_if_the_frame_cuts_off_the_facing_page():
    photograph = spread(RIGHT, LEFT)[:, 480:]
    (result,) = denoise_spread(photograph, crop=True)
    assert extent(result.image).shape[1] == pytest.approx(extent(LEFT).shape[1], rel=0.15)
    assert denoise(photograph).image[:, :180].sum() > 0.8 * RIGHT[:, 410:].sum()


def test_a_crop_keeps_both_pages_of_a_spread():
    assert denoise(spread(), crop=True).image.shape[1] > 1250


def test_split_is_not_an_argument_of_denoise():
    with pytest.raises(UsageError, match="denoise_spread"):
        denoise(LEFT, split=True)
