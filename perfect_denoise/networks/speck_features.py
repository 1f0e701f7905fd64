"""What convolutions are slow to learn about a component: its shape, how common that is nearby, and
whether it stands in a row. Every step rounds the same way on every machine."""

from functools import reduce
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..core.arrays import Bytes, Floats, Places
from ..imageops._rows import Rows
from ..imageops.components import Components

Numbers = NDArray[Any]

# Components are counted in a window of 5x5 squares of this side.
SQUARE, REACH = 80, 2
SIZES_AN_OCTAVE, SIZES = 3, 30
SHAPE_CODES = 251
LARGEST_IN_A_ROW, LONGEST_IN_A_ROW = 250, 48


class Features(NamedTuple):
    """By component, but for the last."""

    values: Floats
    # Its two neighbours in a row, or -1.
    links: Places
    # A number shared by the components nearby that have the same height, width and area.
    kin: NDArray[np.int64]
    # A plane: how surely a row's mark lies under the other ink there.
    hidden: Bytes


def rough_log2(values: Numbers) -> Numbers:
    """Exact at powers of two and linear between, so that no library's rounding enters."""
    fraction, exponent = np.frexp(np.asarray(values, np.float64))
    return exponent + 2 * fraction - 2


def features_of(components: Components) -> Features:
    area, height, width = components.area, components.height, components.width
    y, x, shape = _moments(components)
    census = _Census(components)
    size = np.minimum(SIZES_AN_OCTAVE * rough_log2(area), SIZES - 1).astype(np.intp)
    at_most = census.of(size, SIZES).cumsum(1)

    def of_sizes(least: Numbers | int, most: Numbers | int) -> Numbers:
        below = np.where(np.less(least, 1), 0, at_most[census.square, np.clip(least - 1, 0, None)])
        return at_most[census.square, np.clip(most, 0, SIZES - 1)] - below

    code = (height * 37 + width * 101 + area) % SHAPE_CODES
    twins = census.of(code, SHAPE_CODES)[census.square, code]
    alike = of_sizes(size - 1, size + 1)
    counts = [twins - 1, of_sizes(size, size) - 1, alike - 1, of_sizes(size - 4, size - 2)]
    counts += [of_sizes(np.minimum(size + 2, SIZES - 1), size + 4)]
    counts += [of_sizes(*span) for span in ((0, 0), (1, 5), (6, 9), (10, 13), (14, 17), (18, 21))]
    counts += [of_sizes(22, SIZES)]
    full_window = (SQUARE * (2 * REACH + 1)) ** 2

    table = np.stack([y, x, area, height, width, (alike + 1) / census.pixels], 1)
    rows, links, hidden = _rows(components, table)
    score, members, step, error, unlikeness, slant, turn = rows.T
    columns = [
        rough_log2(area).clip(0, 12) / 2 - 2,
        *(rough_log2(side).clip(0, 8) / 1.5 - 1.5 for side in (height, width)),
        *(2 * (area <= most) for most in (1, 2)),
        *((1 - area / most).clip(0) * 2 for most in (12, 40)),
        3 * area / (height * width) - 2,
        *shape,
        *(rough_log2(1 + count * float(full_window) / census.pixels) / 2.5 - 1 for count in counts),
        3 * np.minimum((twins - 1) / alike, 1),
        rough_log2(1 + score / 3) / 1.5,
        (score - 8).clip(0, 16) / 6,
        members / 5,
        rough_log2(1 + step) / 3,
        error,
        6 * unlikeness,
        2 * (members > 0) * (1 - 10 * slant).clip(0),
        (8 * turn).clip(0, 3),
    ]
    district = (components.row // 384).astype(np.int64) << 22 | components.column // 384
    kin = district << 16 | height % 16 << 12 | width % 16 << 8 | np.minimum(area, 255)
    return Features(np.stack(columns, 1, dtype=np.float32), links, kin, hidden)


def _moments(components: Components) -> tuple[Numbers, Numbers, list[Numbers]]:
    """The centres; and how nearly each is a solid ellipse, how long that is, and how it leans."""
    mean_y, mean_x, tall, wide, lean = components.moments()
    tall, wide = tall - mean_y * mean_y + 1 / 12, wide - mean_x * mean_x + 1 / 12
    lean -= mean_y * mean_x
    spread = np.sqrt((tall * wide - lean * lean).clip(1 / 144))
    solidity = components.area / (4 * np.pi * spread)
    shape = [(8 * solidity - 6).clip(-2), 2 * (wide - tall) / (wide + tall), 2 * lean / spread]
    return components.row + mean_y, components.column + mean_x, [s.clip(-3, 3) for s in shape]


def _rows(components: Components, table: Numbers) -> tuple[Numbers, Places, Bytes]:
    longest = np.maximum(components.height, components.width)
    small = np.flatnonzero((components.area <= LARGEST_IN_A_ROW) & (longest <= LONGEST_IN_A_ROW))
    found, neighbours, hidden = Rows(table[small], components.ink).find()
    measures, links = np.zeros((len(table), found.shape[1])), np.full((len(table), 2), -1, np.int32)
    measures[small], links[small] = found, np.where(neighbours < 0, -1, small[neighbours])
    return measures, links, hidden


class _Census:
    """Counts components in the window round each square."""

    def __init__(self, components: Components) -> None:
        self._grid = [-(-side // SQUARE) for side in components.ink.shape]
        squares = components.row // SQUARE, components.column // SQUARE
        self.square = squares[0] * self._grid[1] + squares[1]
        tall, wide = (
            np.minimum((at + REACH + 1) * SQUARE, side) - np.maximum(at - REACH, 0) * SQUARE
            for at, side in zip(squares, components.ink.shape, strict=True)
        )
        self.pixels = tall * wide

    def of(self, labels: Numbers, kinds: int) -> Numbers:
        """For each square, how many have each label."""
        height, width = self._grid
        counts = np.bincount(self.square * kinds + labels, minlength=height * width * kinds)
        counts = np.pad(
            counts.astype(np.int32).reshape(height, width, kinds), [(REACH, REACH)] * 2 + [(0, 0)]
        )
        down = reduce(np.add, (counts[i : i + height] for i in range(2 * REACH + 1)))
        across = reduce(np.add, (down[:, j : j + width] for j in range(2 * REACH + 1)))
        return across.reshape(-1, kinds)
