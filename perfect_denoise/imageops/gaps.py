"""What the surroundings say of pixels that were never seen."""

import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..core.arrays import Bits, bands
from .windows import box_sum

# A pixel twice as far away counts this much less.
FALL_OFF = 32
# The log-odds in a gap with black all round.
CONFIDENCE = 5


def gap_log_odds(ink: Bits, gaps: Bits) -> Iterator[NDArray[Any]]:
    """For each pixel of the gaps, in raster order and a band at a time: its log-odds of black,
    from a mean of the seen pixels that is weighted toward the nearest."""
    black, seen = _pyramid(ink & ~gaps), _pyramid(~gaps)
    for rows in bands(gaps.shape):
        y, x = np.nonzero(gaps[rows])
        weight, total = _weighted(black, y + rows.start, x), _weighted(seen, y + rows.start, x)
        yield CONFIDENCE * (2 * weight - total) / np.maximum(total, 1e-300)


def _pyramid(marked: Bits) -> list[NDArray[Any]]:
    """Level k counts the marked pixels in 3x3 cells of side 2**k, with a border of one cell."""
    cells: NDArray[Any] = marked.view(np.uint8)
    levels = [box_sum(np.pad(cells, 2), 3)[1:-1, 1:-1]]
    while cells.size > 1:
        cells = np.pad(cells, [(0, side % 2) for side in cells.shape])
        cells = cells.astype(np.uint8 if len(levels) < 3 else np.uint32, copy=False)
        cells = cells[::2] + cells[1::2]
        cells = cells[:, ::2] + cells[:, 1::2]
        levels.append(box_sum(np.pad(cells, 2), 3)[1:-1, 1:-1])
    return levels


def _weighted(
    pyramid: list[NDArray[Any]], y: NDArray[np.intp], x: NDArray[np.intp]
) -> NDArray[Any]:
    total = np.zeros(len(y))
    for level, counts in enumerate(pyramid):
        (i, down), (j, right) = (np.divmod((at + 0.5) / 2**level + 0.5, 1) for at in (y, x))
        i, j = i.astype(np.intp), j.astype(np.intp)
        for below, beside in itertools.product((0, 1), repeat=2):
            share = (down if below else 1 - down) * (right if beside else 1 - right)
            total += share * counts[i + below, j + beside] / FALL_OFF**level
    return total
