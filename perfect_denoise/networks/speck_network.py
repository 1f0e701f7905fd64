"""What the shipped network makes of a page's ink, tile by tile."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..core.arrays import Bits, count_true
from ..core.control import Control
from ..imageops.blocks import BLOCK, count_by_block, enlarged
from ..imageops.windows import Tile, extent_of, ink_with_margin, moved, scaled
from ._cells import put_cells
from .graph import Graph
from .sparse import IntegerArithmetic
from .speck_unet import DOCUMENT, LARGE, SMALL, run_unet
from .weights import STEP, shipped

# In blocks. The network hears little from further off.
MARGIN = 3
# These bound a tile's memory, margin included, and so keep a page's in proportion to its size.
MOST_BLOCKS, LEAST_INK, MOST_INK, INK_A_PIXEL = 4500, 60_000, 220_000, 0.028
PIXELS_A_THREAD = 8_000_000
SURE = 127
# A document has this many cells with these log-odds of being part of one, and they make up these
# shares of its content and of all its cells.
DOCUMENT_CELLS, SURELY_DOCUMENT, SHARE_OF_CONTENT, SHARE_OF_ALL = 100, 4, 0.2, 0.015


@dataclass(frozen=True)
class Judgement:
    """By pixel, in steps: the log-odds against dirt that it is in a large mark, and in a small one.
    They mean something only under ink."""

    large: NDArray[np.int8]
    small: NDArray[np.int8]
    # Whether there is writing or drawing, and not only objects or dirt.
    is_document: bool


def judge(ink: Bits, colour: bool, wanted: Bits, control: Control) -> Judgement:
    """Judge the pixels of one colour in the `wanted` blocks. Others count as surely content."""
    arithmetic = IntegerArithmetic(shipped("specks"), control.kernel)
    large, small = (np.full(ink.shape, value, np.int8) for value in (SURE, -SURE))

    def judge_tile(blocks: Tile) -> tuple[int, int, int]:
        rows, columns = scaled(blocks, BLOCK)
        plane = ink_with_margin(ink, (rows, columns), BLOCK * MARGIN, inverted=not colour)
        graph = Graph.of(plane, np.ones(np.floor_divide(plane.shape, BLOCK), np.bool_))
        output = run_unet(graph, arithmetic)
        for page, which, usual in ((large, LARGE, SURE), (small, SMALL, -SURE)):
            part = page[rows, columns]
            put_cells(part, output[:, which], graph.rows, graph.columns, BLOCK * MARGIN)
            if not wanted[blocks].all():
                part[~enlarged(wanted[blocks], BLOCK)[: part.shape[0], : part.shape[1]]] = usual
        # Eight comparisons make one word.
        is_content = np.ascontiguousarray(output[:, :DOCUMENT] > 0).view(np.uint64) > 0
        in_document = output[:, DOCUMENT] > SURELY_DOCUMENT / STEP
        return count_true(in_document), count_true(is_content), len(output)

    whole = slice(0, wanted.shape[0]), slice(0, wanted.shape[1])
    most_ink = int(min(LEAST_INK + INK_A_PIXEL * ink.size, MOST_INK))
    tiles = _tiles(count_by_block(ink, colour), wanted, whole, most_ink)
    found = control.at_most(1 + ink.size // PIXELS_A_THREAD).map(judge_tile, tiles)
    document, content, cells = np.sum([(0, 0, 0), *found], 0).tolist()
    least = max(DOCUMENT_CELLS, SHARE_OF_CONTENT * content, SHARE_OF_ALL * cells)
    return Judgement(large, small, document >= least)


def _tiles(counts: NDArray[np.int32], wanted: Bits, blocks: Tile, most_ink: int) -> Iterator[Tile]:
    """Cut the blocks that have wanted ink into pieces that are within the bounds."""
    inked = wanted[blocks] & (counts[blocks] > 0)
    if not inked.any():
        return
    tile = list(moved(extent_of(inked), *(part.start for part in blocks)))
    spans = [(part.start, part.stop) for part in tile]
    sides = [stop - start for start, stop in spans]
    ink = counts[tuple(slice(max(0, start - MARGIN), stop + MARGIN) for start, stop in spans)].sum()
    padded = (sides[0] + 2 * MARGIN) * (sides[1] + 2 * MARGIN)
    pieces = max(-(-int(ink) // most_ink), -(-padded // MOST_BLOCKS))
    if pieces == 1:
        yield tile[0], tile[1]
        return
    axis = int(sides[1] > sides[0])
    start, stop = spans[axis]
    cut = start + max(1, sides[axis] * (pieces // 2) // pieces)
    for tile[axis] in (slice(start, cut), slice(cut, stop)):
        yield from _tiles(counts, wanted, (tile[0], tile[1]), most_ink)
