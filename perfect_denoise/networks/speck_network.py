"""What the shipped network makes of a page's ink, tile by tile.

A first pass judges each pixel by its surroundings. The dirt that it finds in the page's margins is
then measured, and a second pass over the doubtful cells allows for that.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..core.arrays import Bits, Bytes, Places, count_true, is_mostly_black
from ..core.control import Control
from ..imageops.blocks import BLOCK, enlarged
from ..imageops.components import Components
from ..imageops.windows import Tile, chosen_tiles, extent_of, moved, strokes_in, widened
from ._cells import cells_of, extremes_of_ink, inked_cells, pixels_below
from .bilevel_unet import CELL, CONTENT, DOCUMENT, INK, SMALL, WRITING, run_second_pass, run_specks
from .flip_network import roughly_unflipped
from .grids import IntegerGrids
from .margins import Margins, margin_blocks, measure_margins
from .sparse import Cells, SparseGrids
from .weights import ONE, STEP, shipped

Odds = NDArray[np.int8]

# In cells. Little from further off changes an answer.
MARGIN = 32
# These bound a tile's memory, margin included, and so keep a page's in proportion to its size.
MOST_AREA, LEAST_CELLS, MOST_CELLS, CELLS_A_PIXEL = 700_000, 60_000, 200_000, 0.01
PIXELS_A_THREAD = 16_000_000
# A document has this many cells with these log-odds of being part of one, and they make up these
# shares of its content and of all its cells.
DOCUMENT_CELLS, SURELY, SHARE_OF_CONTENT, SHARE_OF_ALL = 40, 2, 0.2, 0.015
# Writing is looked for in about this many pixels, and its cells have these log-odds.
SEARCHED_PIXELS, LEGIBLE = 2_400_000, 1.5
# One bar or ring looks like a letter, but is no writing.
FEWEST_LETTERS = 3


class Doubts(NamedTuple):
    """A tile's inked pixels that are not surely content, as flat places in the page. For each, in
    steps: the log-odds that it is content, and that if so its mark is a small one."""

    places: Places
    content: Odds
    small: Odds


class _Unsure(NamedTuple):
    """A tile's cells that have such pixels, with a line of the first pass's values for each."""

    rows: Places
    columns: Places
    features: Bytes
    output: Odds


def judge(
    ink: Bits, colour: bool, wanted: Bits, sure: float, forced: bool, control: Control
) -> list[Doubts]:
    """Judge the pixels of one colour in the `wanted` blocks. Log-odds of `sure` leave no doubt.
    Unless it is `forced`, an image with no writing has no doubts: it may be a mask. The exception
    is a drawing with dirt in its margins."""
    page, limit = np.ascontiguousarray(ink).view(np.uint8), round(sure / STEP)
    exists = inked_cells(page, colour)
    asked = exists & enlarged(wanted, BLOCK // CELL)[: len(exists), : exists.shape[1]]
    # A block that is deep in solid ink has no cells.
    has_content = (
        ~wanted | (ink[::BLOCK, ::BLOCK] == colour) & ~exists[:: BLOCK // CELL, :: BLOCK // CELL]
    )

    def first_pass(tile: Tile) -> tuple[_Unsure, list[int]]:
        window = widened(tile, MARGIN, exists.shape)
        (scale, features), (_, output) = _run(page, colour, exists, window, control)
        rows, columns = scale.rows + window[0].start, scale.columns + window[1].start
        is_own = np.zeros_like(exists[window])
        is_own[moved(tile, -window[0].start, -window[1].start)] = asked[tile]
        is_own = is_own[scale.rows, scale.columns]
        least, most = extremes_of_ink(page, colour, rows, columns, output[:, CONTENT])
        is_content = is_own & (most > 0)
        has_content[rows[is_content] * CELL // BLOCK, columns[is_content] * CELL // BLOCK] = True
        lines = np.flatnonzero(is_own & (least < limit))
        parts = rows, columns, features, output[:, :DOCUMENT]
        counted = (
            *(is_own & (output[:, k] > SURELY / STEP) for k in (DOCUMENT, WRITING)),
            is_content,
            is_own,
        )
        return _Unsure(*(part[lines] for part in parts)), [count_true(cells) for cells in counted]

    whole = slice(0, exists.shape[0]), slice(0, exists.shape[1])
    most_cells = int(min(LEAST_CELLS + CELLS_A_PIXEL * ink.size, MOST_CELLS))
    threads = control.at_most(1 + ink.size // PIXELS_A_THREAD)
    by_tile = threads.map(first_pass, _tiles(exists, asked, whole, most_cells))
    unsure = [cells for cells, _ in by_tile if len(cells.rows)]
    drawn, written, *totals = np.sum([[0] * 4, *(counts for _, counts in by_tile)], 0).tolist()
    if not unsure or not (forced or _are_enough(drawn, *totals)):
        return []
    margins = _margins(page, colour, unsure, margin_blocks(has_content))
    if not (forced or written >= DOCUMENT_CELLS or margins.dirty.any()):
        return []
    return threads.map(partial(_second_pass, page, colour, margins, limit, control.kernel), unsure)


def holds_writing(ink: Bits, control: Control) -> bool:
    return subject_of(ink, control) == "writing"


def subject_of(ink: Bits, control: Control) -> Literal["writing", "drawing", "shapes"]:
    """Any letters make it writing. Shapes show no sign of being a drawing, either."""
    colour, detail, is_drawing = not is_mostly_black(ink[::4]), strokes_in(ink), False
    for tile in sorted(chosen_tiles(ink.shape, SEARCHED_PIXELS, detail), key=detail, reverse=True):
        part = roughly_unflipped(np.ascontiguousarray(ink[tile]), control).view(np.uint8)
        if len(Components(part == colour).area) < FEWEST_LETTERS:
            continue
        exists = inked_cells(part, colour)
        whole = slice(0, exists.shape[0]), slice(0, exists.shape[1])
        output = _run(part, colour, exists, whole, control)[1].values
        written, content = output[:, WRITING] > LEGIBLE / STEP, output[:, DOCUMENT] > 0
        if _are_enough(count_true(written), count_true(content), len(output)):
            return "writing"
        drawn = count_true(output[:, DOCUMENT] > SURELY / STEP)
        is_drawing |= _are_enough(drawn, len(output) // 2, len(output))
    return "drawing" if is_drawing else "shapes"


def _are_enough(found: int, content_cells: int, cells: int) -> bool:
    return found >= max(DOCUMENT_CELLS, SHARE_OF_CONTENT * content_cells, SHARE_OF_ALL * cells)


def _run(
    page: Bytes, colour: bool, exists: Bits, window: Tile, control: Control
) -> tuple[Cells, Cells]:
    here, (rows, columns) = exists[window], window
    framed = rows.start - 1, columns.start - 1, len(here) + 2, here.shape[1] + 2
    pixels = cells_of(page, colour, INK * ONE, *framed, b"")
    return run_specks(pixels, SparseGrids(shipped("specks"), control.kernel, here))


def _margins(page: Bytes, colour: bool, unsure: Sequence[_Unsure], margin: Bits) -> Margins:
    dirt = np.zeros(page.shape, np.bool_)
    for rows, columns, _, output in unsure:
        dirt.put(pixels_below(page, colour, rows, columns, output[:, CONTENT], 0)[0], True)
    return measure_margins(dirt, margin)


def _second_pass(
    page: Bytes, colour: bool, margins: Margins, limit: int, kernel: int, cells: _Unsure
) -> Doubts:
    told = np.tile(margins.features(), (len(cells.rows), 1))
    grids = IntegerGrids(shipped("specks"), kernel, is_tile=True)
    change = run_second_pass(np.hstack([cells.features, told])[None], grids)[0]
    content = (cells.output[:, CONTENT] + change.astype(np.int16)).clip(-128, 127).astype(np.int8)
    places, within = pixels_below(page, colour, cells.rows, cells.columns, content, limit)
    return Doubts(places, content.take(within), cells.output[:, SMALL].take(within))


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
