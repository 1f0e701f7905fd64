"""Whether a cleaned page has anything on it. Sizes are shares of its shorter side."""

from collections.abc import Sequence

import numpy as np

from ..core.arrays import Bits, is_mostly_black
from ..fields.grey.doubts import Doubt
from ..imageops.blocks import by_cell
from ..imageops.components import Components
from ..imageops.windows import Tile

# Ink is joined into marks across cells of about this side. A mark counts if it is as long as a
# figure of 5 points, and has the ink of a square of the third side.
CELL, LEAST_LENGTH, LEAST_INK = 0.002, 0.006, 0.0025
# The cells are made this many rows at a time, which spares a copy of the page.
STRIP_CELLS = 128
# A faint mark that does not look like writing counts only if it is this long, or has this much ink.
LONG, MUCH_INK = 0.08, 0.015
# Within this of the edge, slivers are its shadow and solid shapes are holes. Within the second,
# only marks that come in a row are writing.
RIM, EDGE = 0.13, 0.025
SLIVER, LEAST_HOLE = 7, 0.012
# The share of its box that a hole fills. A binder's are often torn, and lie at the very edge.
SOLID, TORN = 0.7, 0.45
# Writing in doubt counts if this many marks are expected to be lost.
LEAST_DOUBT = 0.1


def is_blank(image: Bits, is_firm: Bits | None, doubts: Sequence[Doubt]) -> bool:
    """On a grey page, `is_firm` is a coarse map of where ink is dark, or looks like writing.
    Writing that is in doubt counts."""
    height, width = image.shape
    ink, short = ~image if is_mostly_black(image[::8]) else image, min(height, width)
    inner = (n for n, y, x in doubts if min(y, x, height - y, width - x) > 2 * EDGE * short)
    if sum(inner) >= LEAST_DOUBT:
        return False
    side = 1 << int(CELL * short).bit_length()
    side //= 1 + (side > 1)
    strips = (ink[top : top + STRIP_CELLS * side] for top in range(0, height, STRIP_CELLS * side))
    padded = (np.pad(strip, [(0, -len(strip) % side), (0, -width % side)]) for strip in strips)
    marks = Components(np.concatenate([by_cell(strip, side, np.bitwise_or) for strip in padded]))
    length, breadth = (
        side * f(marks.height, marks.width) / short for f in (np.maximum, np.minimum)
    )
    rows, columns = marks.ink.shape
    ends = marks.top, marks.left, rows - marks.bottom, columns - marks.right
    gap = side * np.min(ends, 0, initial=rows + columns) / short
    weak, at_edge, shows_edge = 0, 0, False
    # Most pages are settled by their first mark.
    for number in np.lexsort((-length, -gap.round(1))).tolist():
        if length[number] < LEAST_LENGTH:
            continue
        box = marks.box(number)
        part = ink[tuple(slice(side * span.start, side * span.stop) for span in box)]
        size = float(np.count_nonzero(part)) ** 0.5 / short
        if size < LEAST_INK:
            continue
        is_outermost = gap[number] + breadth[number] <= EDGE
        is_sliver = length[number] > SLIVER * breadth[number] and length[number] > 2 * LEAST_HOLE
        # Once the sheet's edge has shown, hairlines along it are more of the same.
        is_sliver |= shows_edge and is_outermost and breadth[number] < LEAST_LENGTH
        filled = size**2 / (length[number] * max(breadth[number] - side / short, 1 / short))
        is_hole = size > LEAST_HOLE and filled > (TORN if is_outermost else SOLID)
        if gap[number] + breadth[number] < RIM and (is_sliver or is_hole):
            shows_edge |= is_outermost
            continue
        if is_firm is not None and not _under(is_firm, box, marks.ink.shape).any():
            weak += size**2 * (gap[number] > EDGE)
            if length[number] > LONG or weak > MUCH_INK**2 * 4:
                return False
        elif (
            gap[number] > EDGE
            or (at_edge := at_edge + (gap[number] > 0)) > 1
            or length[number] > LONG
        ):
            return False
    return True


def _under(coarse: Bits, box: Tile, shape: tuple[int, ...]) -> Bits:
    rows, columns = (
        slice(span.start * own // side, span.stop * own // side + 1)
        for span, own, side in zip(box, coarse.shape, shape, strict=True)
    )
    return coarse[rows, columns]
