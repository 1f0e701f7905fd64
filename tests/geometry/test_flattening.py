"""Curl is taken out, and what is flat stays flat."""

import drawings
import numpy as np
import pytest
import scenes
from books import curled, empty_rows, extent, printed, slanted
from scipy import ndimage

from perfect_denoise import denoise
from perfect_denoise.core.control import Control
from perfect_denoise.geometry._least_squares import add_equations, solve
from perfect_denoise.geometry.directions import Directions
from perfect_denoise.geometry.letters import Letters

PAGE = drawings.text(760, 1000, 24, margin=80, seed=1)


def test_the_solver_agrees_with_numpys():
    random = np.random.default_rng(0)
    unknowns = np.sort([random.choice(20, 4, replace=False) for _ in range(90)])
    factors, targets, weights = (
        random.normal(size=(90, 4)),
        random.normal(size=90),
        random.random(90),
    )
    add_equations(normal := np.zeros((21, 20)), unknowns, factors, targets, weights)
    dense = np.zeros((90, 20))
    np.put_along_axis(dense, unknowns, factors, 1)
    expected = np.linalg.lstsq(dense * weights[:, None] ** 0.5, targets * weights**0.5)[0]
    assert solve(normal) == pytest.approx(expected)


@pytest.mark.parametrize("degrees", [0, 1.3, -9, 21])
@pytest.mark.parametrize("turns", [0, 1])
def test_the_direction_of_the_lines_is_measured(degrees, turns):
    lines = Directions(Letters(np.rot90(slanted(PAGE, degrees), turns)), None, Control()).lines
    assert lines.axis == turns
    found = np.degrees(np.arctan(np.median(lines.seen(np.eye(3))[1])))
    assert found == pytest.approx(degrees if turns else -degrees, abs=0.25, rel=0.03)


@pytest.mark.parametrize("is_grey", [False, True])
@pytest.mark.parametrize("turns", [0, 1])
def test_curled_lines_come_out_level(is_grey, turns):
    cover = curled(PAGE)
    assert empty_rows(cover > 0.5) < 0.6 * empty_rows(PAGE)
    page = scenes.photographed(printed(cover)) if is_grey else cover > 0.5
    result = denoise(np.rot90(page, turns), flatten=True)
    assert result.statistics.flattened is True
    assert empty_rows(np.rot90(result.image, -turns)) > 0.8 * empty_rows(PAGE)
    assert result.image.sum() == pytest.approx(denoise(np.rot90(page, turns)).image.sum(), rel=0.08)
    assert np.array_equal(
        denoise(np.rot90(page, turns), flatten=True, threads=1).image, result.image
    )


def test_writing_at_the_edge_stays_in_view():
    cover = curled(drawings.text(760, 1000, 24, margin=4, seed=1), -45) > 0.5
    result = denoise(cover, flatten=True)
    assert result.statistics.flattened
    before, after = (ndimage.label(ink, np.ones((3, 3)))[1] for ink in (cover, result.image))
    assert after == pytest.approx(before, rel=0.03)


def with_slanted_note(page):
    page = page.copy()
    page[400:620] = slanted(drawings.text(760, 220, 30, margin=60, seed=3), 9)
    return page


def with_curves():
    y, x = np.indices(PAGE.shape)
    curves = ((y - 25 * np.sin(x / 90)) % 30 < 2) & (abs(y - 650) < 130) & (abs(x - 380) < 300)
    return np.where(abs(y - 650) < 160, curves, PAGE)


FLAT = {
    "print": lambda: PAGE,
    "askew": lambda: slanted(PAGE, 3),
    "a slanted note among print": lambda: with_slanted_note(PAGE),
    "a slanted note alone": lambda: with_slanted_note(np.zeros_like(PAGE)),
    "a graph of curves": with_curves,
    "a drawing": lambda: drawings.line_art(960, 640),
}


@pytest.mark.parametrize("name", FLAT)
def test_a_flat_page_is_not_bent(name):
    result = denoise(FLAT[name](), flatten=True)
    assert result.statistics.flattened is False
    assert np.array_equal(result.image, denoise(FLAT[name]()).image)


def test_italics_keep_their_slant():
    bars = np.zeros_like(PAGE)
    bars[100:900, 30:34] = True
    y, x = np.indices(PAGE.shape)
    rows = np.flatnonzero(PAGE.any(1))
    tops = rows[np.diff(rows, prepend=-9) > 1]
    down = y - tops[(tops.searchsorted(y, "right") - 1).clip(0)]
    italics = ndimage.map_coordinates(PAGE * 1.0, [y, x + 0.25 * down.clip(0, 30)], order=1) > 0.5
    result = denoise(curled(italics | bars) > 0.5, flatten=True)
    assert result.statistics.flattened
    numbers, _ = ndimage.label(result.image, np.ones((3, 3)))
    bar = max(ndimage.find_objects(numbers), key=lambda box: box[0].stop - box[0].start)
    assert extent(result.image[bar]).shape[1] < 12
