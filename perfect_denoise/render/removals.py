"""The marks that cleaning took away, and how likely each is to have been meant."""

import math
from collections.abc import Sequence
from functools import reduce

import numpy as np

from ..core.arrays import Bits, Floats, count_true
from ..core.control import Control
from ..core.result import Removal
from ..fields.grey.doubts import Doubt
from ..imageops.components import Components
from ..imageops.windows import Tile, places_of, tiles, with_margin

MARGIN = 16
MOST_LISTED = 4
# A listed mark stands for the others that are this near.
NEARBY = 32


def removals(
    observed: Bits | None,
    result: Bits,
    probability: Floats,
    doubts: Sequence[Doubt],
    control: Control,
) -> tuple[float, tuple[Removal, ...]]:
    """The expected number of true marks among those removed, and the likeliest of them. A
    grey page's `doubts` count among them.

    A mark is two or more joined pixels that changed, of either colour. Those beside a kept pixel of
    their old colour are left out: there an edge has only moved. Paper that turned to ink is no
    mark, so one of the commoner colour counts only if it went whole.
    """

    def of_tile(tile: Tile) -> list[tuple[float, Removal]]:
        if observed is None or np.array_equal(observed[tile], result[tile]):
            return []
        before, after = (with_margin(image, tile, MARGIN) for image in (observed, result))
        top, left = (part.start - MARGIN for part in tile)
        has_changed, width, found = before != after, before.shape[1], []
        around = np.array([-width - 1, -width, 1 - width, -1, 1, width - 1, width, width + 1])
        is_black_scarce = 2 * count_true(before) < before.size
        # 1 for a pixel that stayed white, 2 for one that stayed black, and 4 or 8 if it changed.
        fates = (before.view(np.uint8) + np.uint8(1)) * (1 + np.uint8(3) * has_changed)
        changes = places_of(has_changed, 1)
        beside = reduce(np.bitwise_or, (fates.take(changes + step) for step in around))
        for colour in (True, False):
            kept, changed = (2, 8) if colour else (1, 4)
            is_gone = (fates.take(changes) == changed) & (beside & changed > 0)
            at_edge = beside & kept > 0
            if not (is_gone > at_edge).any():
                continue
            is_gone &= ~at_edge | (colour != is_black_scarce)
            gone = np.zeros(before.shape, np.uint8)
            gone.put(changes[is_gone], 1)
            marks = Components(gone)
            rows, columns = np.divmod(marks.places, width)
            black = marks.mean(probability[rows + top, columns + left])
            counts = (marks.area > 1) & (marks.mean(at_edge[is_gone]) == 0)
            for middle, side in ((marks.row, len(before)), (marks.column, width)):
                counts &= (middle >= MARGIN) & (middle < side - MARGIN)
            chance = (black if colour else 1 - black) * counts
            if chance[best := int(chance.argmax())] > 0:
                place = top + int(marks.row[best]), left + int(marks.column[best])
                found.append((float(chance.sum()), Removal(float(chance[best]), *place)))
        return found

    found = [pair for pairs in control.map(of_tile, tiles(result.shape)) for pair in pairs]
    found += [(marks, Removal(min(marks, 1.0), *place)) for marks, *place in doubts]
    listed: list[Removal] = []
    for mark in sorted((mark for _, mark in found), reverse=True):
        if len(listed) < MOST_LISTED and all(math.dist(mark[1:], m[1:]) > NEARBY for m in listed):
            listed.append(mark)
    return round(math.fsum(total for total, _ in found), 3), tuple(listed)
