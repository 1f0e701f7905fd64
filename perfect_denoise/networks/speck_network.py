"""What the shipped network makes of a page's ink, tile by tile."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..core.arrays import Bits, Places, count_true
from ..core.control import Control
from ..imageops.blocks import BLOCK, enlarged
from ..imageops.windows import Tile, extent_of, moved, widened
from ._cells import cells_of, inked_cells, pixels_below
from .bilevel_unet import CELL, CONTENT, DOCUMENT, INK, SMALL, run_specks
from .sparse import SparseGrids
from .weights import ONE, STEP, shipped

# In cells. Little from further off changes an answer.
MARGIN = 32
# These bound a tile's memory, margin included, and so keep a page's in proportion to its size.
MOST_AREA, LEAST_CELLS, MOST_CELLS, CELLS_A_PIXEL = 700_000, 60_000, 200_000, 0.01
PIXELS_A_THREAD = 16_000_000
# A document has this many cells with these log-odds of being part of one, and they make up these
# shares of its content and of all its cells.
DOCUMENT_CELLS, SURELY_DOCUMENT, SHARE_OF_CONTENT, SHARE_OF_ALL = 40, 2, 0.2, 0.015


class Doubts(NamedTuple):
    """A tile's inked pixels that are not surely content, as flat places in the page. For each, in
    steps: the log-odds that it is content, and that if so its mark is a small one."""

    places: Places
    content: NDArray[np.int8]
    small: NDArray[np.int8]


class Judgement(NamedTuple):
    doubts: list[Doubts]
    # Whether there is writing or drawing, and not only objects or dirt.
    is_document: bool


def judge(ink: Bits, colour: bool, wanted: Bits, sure: float, control: Control) -> Judgement:
    """Judge the pixels of one colour in the `wanted` blocks. Log-odds of `sure` leave no doubt."""
    as_bytes = np.ascontiguousarray(ink).view(np.uint8)
    exists = inked_cells(as_bytes, colour)
    asked = exists & enlarged(wanted, BLOCK // CELL)[: len(exists), : exists.shape[1]]

    def judge_tile(tile: Tile) -> tuple[Doubts, tuple[int, int, int]]:
        rows, columns = widened(tile, MARGIN, exists.shape)
        here, top, left = exists[rows, columns], rows.start, columns.start
        window = top - 1, left - 1, len(here) + 2, here.shape[1] + 2
        pixels = cells_of(as_bytes, colour, INK * ONE, *window, b"")
        found = run_specks(pixels, SparseGrids(shipped("specks"), control.kernel, here))
        is_own = np.zeros_like(here)
        is_own[moved(tile, -top, -left)] = asked[tile]
        lines = np.flatnonzero(is_own[found.scale.rows, found.scale.columns])
        output = found.values.take(lines, 0)
        at = found.scale.rows.take(lines) + top, found.scale.columns.take(lines) + left
        places, within, content_cells = pixels_below(
            as_bytes, colour, *at, output[:, CONTENT], round(sure / STEP)
        )
        line, pixel = np.divmod(within, CELL**2)
        in_document = count_true(output[:, DOCUMENT] > SURELY_DOCUMENT / STEP)
        doubts = Doubts(places, output[:, CONTENT][line, pixel], output[:, SMALL][line, pixel])
        return doubts, (in_document, content_cells, len(lines))

    whole = slice(0, exists.shape[0]), slice(0, exists.shape[1])
    most = int(min(LEAST_CELLS + CELLS_A_PIXEL * ink.size, MOST_CELLS))
    threads = control.at_most(1 + ink.size // PIXELS_A_THREAD)
    by_tile = threads.map(judge_tile, _tiles(exists, asked, whole, most))
    document, content_cells, cells = np.sum([(0, 0, 0), *(n for _, n in by_tile)], 0).tolist()
    least = max(DOCUMENT_CELLS, SHARE_OF_CONTENT * content_cells, SHARE_OF_ALL * cells)
    return Judgement([doubts for doubts, _ in by_tile], document >= least)


def _tiles(exists: Bits, asked: Bits, within: Tile, most_cells: int) -> Iterator[Tile]:
    """Cut the cells that are asked about into pieces that are within the bounds."""
    if not asked[within].any():
        return
    tile = list(moved(extent_of(asked[within]), *(part.start for part in within)))
    read = exists[widened((tile[0], tile[1]), MARGIN, exists.shape)]
    pieces = max(-(-count_true(read) // most_cells), -(-read.size // MOST_AREA))
    if pieces == 1:
        yield tile[0], tile[1]
        return
    sides = [part.stop - part.start for part in tile]
    axis = int(sides[1] > sides[0])
    start, stop = tile[axis].start, tile[axis].stop
    cut = start + max(1, sides[axis] * (pieces // 2) // pieces)
    for tile[axis] in (slice(start, cut), slice(cut, stop)):
        yield from _tiles(exists, asked, (tile[0], tile[1]), most_cells)
