"""Cells and sparse grids, against plain numpy on the whole page."""

import numpy as np
import pytest
from scipy import ndimage

from perfect_denoise.networks._cells import (
    cells_of,
    extremes_of_ink,
    inked_cells,
    pixels_below,
    put_levels,
)
from perfect_denoise.networks._layer import Layer
from perfect_denoise.networks.grids import IntegerGrids
from perfect_denoise.networks.sparse import SparseGrids
from perfect_denoise.networks.weights import Weights

SHAPES = [(1, 1), (3, 9), (8, 8), (21, 34), (40, 43)]


def page_of(shape):
    return (np.random.default_rng(shape).random(shape) < 0.1).view(np.uint8)


def in_cells(plane):
    plane = np.pad(plane, [(0, -side % 4) for side in plane.shape])
    return plane.reshape(len(plane) // 4, 4, -1, 4).swapaxes(1, 2).reshape(len(plane) // 4, -1, 16)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("colour", [False, True])
def test_a_window_of_cells_has_zeros_beyond_the_page(shape, colour):
    page = page_of(shape)
    expected = np.pad(7 * in_cells(page == colour), [(2, 3), (1, 2), (0, 0)])
    found = cells_of(page, colour, 7, -2, -1, *expected.shape[:2], b"abcd")
    assert (found[..., :16] == expected).all()
    assert (found[2:-3, 1:-2, 16:] == list(b"abcd")).all() and not found[:2].any()


@pytest.mark.parametrize("colour", [False, True])
def test_cells_deep_in_solid_ink_are_left_out(colour):
    ink = page_of((60, 63)).view(bool)
    ink[10:41, 7:50] = True
    cells = in_cells(ink)
    deep = ndimage.binary_erosion(cells.all(2), np.ones((3, 3)))
    assert deep.any()
    assert (inked_cells((ink == colour).view(np.uint8), colour) == cells.any(2) & ~deep).all()


@pytest.mark.parametrize("shape", SHAPES)
def test_the_doubtful_pixels_are_listed(shape):
    page, values = page_of(shape), np.random.default_rng(0).integers(-9, 9, shape, np.int8)
    at = np.int32(np.nonzero(in_cells(page).any(2)))
    lines = in_cells(values)[*at]
    places, within = pixels_below(page, True, *at, lines, 4)
    assert sorted(places) == np.flatnonzero(page & (values < 4)).tolist()
    assert (lines.take(within) == values.take(places)).all()
    least, most = extremes_of_ink(page, True, *at, lines)
    assert (least == np.where(in_cells(page)[*at], lines, 99).min(1)).all()
    assert (most == np.where(in_cells(page)[*at], lines, -99).max(1)).all()


@pytest.mark.parametrize("shape", SHAPES)
def test_levels_come_from_the_table_for_their_cells_kind(shape):
    random, page = np.random.default_rng(1), page_of(shape)
    seen = in_cells(page)
    kinds = random.integers(0, 3, seen.shape[:2], np.uint8)
    output = random.integers(-128, 128, seen.shape, np.int8)
    flat, table = np.uint8([[1, 2], [1, 3]]), random.integers(0, 256, (2, 256), np.uint8)
    framed, levels = np.pad(seen, [(1, 1), (1, 1), (0, 0)]), np.empty(shape, np.uint8)
    put_levels(levels, framed, kinds, output[kinds == 2], 0, 0, flat, table)
    by_kind = kinds[..., None]
    expected = np.where(by_kind == 2, table[seen, output], flat[seen, by_kind.clip(0, 1)])
    assert (in_cells(levels) == expected)[in_cells(np.ones(shape, bool))].all()


def test_a_sparse_grid_is_a_dense_one_with_zeros_where_nothing_exists():
    random = np.random.default_rng(0)
    sizes = {"first": (36, 16), "down": (64, 16), "across": (144, 16), "up": (16, 64)}
    layers = {
        name: Layer(random.integers(-9, 12, size, np.int8), *np.full((2, size[1]), 0.02, "f4"))
        for name, size in sizes.items()
    }
    pixels, exists = random.integers(0, 99, (10, 14, 4), np.uint8), random.random((10, 14)) < 0.2
    masks = exists[..., None], exists.reshape(5, 2, 7, 2, 1).any((1, 3))

    def run(use, pixels, masked):
        fine = masked(use.layer("first", 16, pixels, 3), 0)
        coarse = masked(use.layer("down", 16, fine, 2), 1)
        return use.doubled("up", masked(use.layer("across", 16, coarse, 3), 1), fine)

    weights, framed = Weights("any", layers), np.pad(pixels, [(1, 1), (1, 1), (0, 0)])
    dense = run(IntegerGrids(weights, 0, is_tile=True), pixels, lambda grid, k: grid * masks[k])
    sparse = run(SparseGrids(weights, 0, exists), framed, lambda cells, _: cells)
    assert sparse.values.std() > 10
    assert (sparse.values == dense[exists]).all()
