"""What the network for 1-bit pages reads: the ink, and what convolutions are slow to learn of its
components. Every step rounds the same way on every machine."""

import math

import numpy as np

from ..core.arrays import Bits, Bytes, Places, Values
from ..imageops._rows import Rows
from ..imageops.blocks import sum_nearby
from ..imageops.components import Components
from ..imageops.resampling import mapped
from . import _marks
from ._marks import COLUMNS, IS_SMALL, ROW, SIZE, SIZE_CLASS, SOLIDITY, SQUARE
from .weights import ONE

# The last channels of a square: the rates at which paper turns to ink and ink to paper, and
# whether there may be dirt.
TO_INK, TO_PAPER, MAY_HAVE_DIRT = range(-3, 0)
LARGEST_SMALL_MARK, LARGEST_MEASURED = 80, 512
# The largest area in each class of size but the last.
SIZE_CLASSES = (1, 2, 4, 8, 14, 24, 42, 80, 250)
# Marks of these areas and up to this length are looked for in rows, and compared with each other.
# Smaller ones are too many, and their rows so close that the convolutions see them.
LEAST_COMPARED, LARGEST_COMPARED, LONGEST_COMPARED = 4, 250, 48
# Marks are compared within districts of the first side, and counted in 5x5 of the second.
DISTRICT, NEIGHBOURHOOD = 512, 80
ROOTS = [min(round(24 * math.sqrt(count)), 160) for count in range(256)]


def rough_log2(values: Values | float) -> Values:
    """Exact at powers of two and linear between, so that no library's rounding enters."""
    fraction, exponent = np.frexp(np.asarray(values, np.float64))
    return exponent + 2 * fraction - 2


def _by_area() -> Bytes:
    area = np.arange(LARGEST_MEASURED + 1).clip(1)
    marks = np.zeros((len(area), COLUMNS), np.uint8)
    marks[:, SIZE] = 8 + 12 * (rough_log2(LARGEST_MEASURED) - rough_log2(area))
    marks[:, SIZE_CLASS] = np.searchsorted(SIZE_CLASSES, area)
    marks[:, IS_SMALL] = area <= LARGEST_SMALL_MARK
    return marks


BY_AREA = _by_area()


def rate_code(rate: float) -> int:
    return int(10 * rough_log2(1 + rate / 1e-4))


class Marks:
    """The components of one tile."""

    def __init__(self, ink: Bits | Bytes) -> None:
        self.shape = tuple(-(-side // SQUARE) for side in ink.shape)
        found = Components(ink)
        marks = BY_AREA.take(found.area, 0, mode="clip")
        compared = np.flatnonzero(
            (found.area >= LEAST_COMPARED)
            & (found.area <= LARGEST_COMPARED)
            & (np.maximum(found.height, found.width) <= LONGEST_COMPARED)
        )
        marks[compared, ROW : SOLIDITY + 1], covered = _compare(found, compared)
        # Each place where a row's mark lies under other ink becomes a run with no ink of its own.
        y, x, score = covered.T
        pointed = np.zeros((len(covered), COLUMNS), np.uint8)
        pointed[:, ROW] = _row_code(score)
        places = np.stack([y, x, x + 1, len(marks) + np.arange(len(covered))], 1)
        self._runs = np.concatenate([found.runs, places], dtype=np.int32)
        self._marks = np.concatenate([marks, pointed])

    def squares(self) -> Bytes:
        summary = _marks.summarise(self._runs, self._marks, self.shape)
        mapped(summary.reshape(len(summary), -1), ROOTS)
        return summary

    def quads(self, slots: Places) -> Bytes:
        """By slot, 2x2 pixels and channel. `slots` numbers the wanted squares; others are -1."""
        return _marks.describe(self._runs, self._marks, slots, int(slots.max()) + 1, 2 * ONE)


def _row_code(score: Values) -> Values:
    return 2.5 * np.clip(score, 0, 48)


def _compare(found: Components, chosen: Values) -> tuple[Values, Places]:
    """The ROW, COPIES and SOLIDITY of the chosen, and the places that their rows point to."""
    area, height, width, row, column = (
        values[chosen]
        for values in (found.area, found.height, found.width, found.row, found.column)
    )
    y, x, tall, wide, lean = found.moments()[:, chosen]
    tall, wide, lean = tall - y * y + 1 / 12, wide - x * x + 1 / 12, lean - y * x
    # It is 1 for a solid ellipse.
    solidity = area / (4 * np.pi * np.sqrt((tall * wide - lean * lean).clip(1 / 144)))
    key = (row // DISTRICT).astype(np.int64) * 4099 + column // DISTRICT
    for measure in (area, height, width, (4 * lean).astype(int), (4 * (tall - wide)).astype(int)):
        key = key * 257 + measure
    in_order = np.sort(key)
    copies = in_order.searchsorted(key, "right") - in_order.searchsorted(key)

    shapes = np.stack([row + y, column + x, area, height, width, _crowding(found, chosen)], 1)
    in_rows = np.flatnonzero(solidity > 0.7)
    scores = np.zeros(len(chosen))
    scores[in_rows], covered = Rows(shapes[in_rows], found.ink).find()
    codes = _row_code(scores), 20 * rough_log2(copies).clip(0, 6), 200 * (solidity - 0.5)
    return np.stack(codes, 1).clip(0, 255), covered


def _crowding(found: Components, chosen: Values) -> Values:
    """How many of about each one's area there are to a pixel nearby."""
    grid = [-(-side // NEIGHBOURHOOD) for side in found.ink.shape]
    octave = rough_log2(found.area[chosen]).astype(np.intp)
    y, x = found.row[chosen] // NEIGHBOURHOOD, found.column[chosen] // NEIGHBOURHOOD
    octaves = LARGEST_COMPARED.bit_length()
    # The octaves' maps lie one above the other, with room between.
    down, size = octave * (grid[0] + 2) + y, (octaves * (grid[0] + 2), grid[1])
    counts = np.bincount(down * grid[1] + x, minlength=math.prod(size)).reshape(size)
    pixels = sum_nearby(np.full(grid, NEIGHBOURHOOD**2, np.int32), 5)
    return (sum_nearby(counts.astype(np.int32), 5)[down, x] + 1) / pixels[y, x]
