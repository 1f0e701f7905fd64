"""What the shipped network makes of a page with independent flips, tile by tile."""

import math
from typing import NamedTuple

import numpy as np

from ..core.arrays import Bits, Bytes, count_true, is_mostly_black
from ..core.control import Control
from ..imageops.blocks import lone_pixels
from ..imageops.windows import Tile, moved, scaled, tiles, widened
from ._cells import cells_of, put_levels
from .bilevel_unet import CELL, HAS_INK, HAS_PAPER, RATE_SCALE, run_first_pass, run_flips
from .grids import IntegerGrids
from .sparse import SparseGrids
from .weights import ONE, STEP, shipped

# In cells.
MARGIN, TILE_CELLS = 8, 280**2
PIXELS_A_THREAD = 4_000_000
# Training had no rates outside these.
LEAST_RATE, HIGHEST_RATE = 1e-5, 0.4
# A cell with these log-odds of being one colour is taken as that, unless the rates rule it out.
FLAT_ODDS = 4
# Fewer flips than this hide nothing from a first look at a page.
HARMLESS_RATE = 0.005


class Levels(NamedTuple):
    """The level of a pixel, for each colour that it was seen with, paper first."""

    # In a cell that is all paper, and in one that is all ink.
    flat: Bytes
    # For each byte of the network's output.
    by_output: Bytes


def roughly_unflipped(ink: Bits, control: Control) -> Bits:
    """For a first look at a page, before its noise has been measured."""
    lone, surrounded = (int(counts.sum()) for counts in lone_pixels(ink, None))
    if not HARMLESS_RATE * surrounded < lone < HIGHEST_RATE * surrounded:
        return ink
    rate, colour = lone / surrounded, not is_mostly_black(ink)
    own, steps = round(math.log(1 / rate - 1) / STEP), np.arange(256, dtype=np.uint8).view(np.int8)
    is_ink = [[False, True]] * 2, [steps > own, steps > -own]
    levels = Levels(*((np.array(table) == colour).view(np.uint8) for table in is_ink))
    return read_flips(ink, colour, (rate, rate), levels, control)[0].view(np.bool_)


def read_flips(
    ink: Bits, colour: bool, rates: tuple[float, float], levels: Levels, control: Control
) -> tuple[Bytes, int]:
    """Each pixel's level, and the number of cells that may hold an edge. Only those are read in
    full: a first pass finds the others, which have FLAT_ODDS of being one colour.

    `colour` is that of the ink, and `rates` are those of paper to ink and of ink to paper."""
    weights, result = shipped("flips"), np.empty(ink.shape, np.uint8)
    as_bytes = np.ascontiguousarray(ink).view(np.uint8)
    dense = IntegerGrids(weights, control.kernel, is_tile=True)
    grid = [-(-side // CELL) for side in ink.shape]
    told = [-RATE_SCALE * math.log(min(max(rate, LEAST_RATE), HIGHEST_RATE)) for rate in rates]
    extra = bytes(round(ONE * value) for value in 2 * told)

    def read_tile(tile: Tile) -> int:
        rows, columns = widened(tile, MARGIN, grid)
        top, left = rows.start, columns.start
        window = top - 1, left - 1, rows.stop - top + 2, columns.stop - left + 2
        pixels = cells_of(as_bytes, colour, ONE, *window, extra)
        first = run_first_pass(pixels[1:-1, 1:-1], dense)
        has_ink, has_paper = first[..., HAS_INK].copy(), first[..., HAS_PAPER].copy()
        exists = np.minimum(has_ink, has_paper) > -round(FLAT_ODDS / STEP)
        output = np.empty((0, CELL**2), np.int8)
        if exists.any():
            output = run_flips(pixels, SparseGrids(weights, control.kernel, exists)).values
        kinds = np.where(exists, np.uint8(2), has_ink > has_paper)
        own = moved(tile, -top, -left)
        corner = own[0].start, own[1].start
        put_levels(result[scaled(tile, CELL)], pixels, kinds, output, *corner, *levels)
        return count_true(exists[own])

    threads = control.at_most(1 + ink.size // PIXELS_A_THREAD)
    return result, sum(threads.map(read_tile, tiles(grid, TILE_CELLS)))
