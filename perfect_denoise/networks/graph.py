"""The ink of a tile as the speck network sees it: cells that hold ink, at five scales.

Blank paper has no cells, and so costs nothing (Graham and van der Maaten, 2017, "Submanifold
Sparse Convolutional Networks"). In a table of indices, -1 means that nothing is there.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..arrays import Bits, Bytes, Floats, Places
from ..imageops.blocks import BLOCK, by_cell, enlarged
from ..imageops.components import Components
from .integers import Groups
from .speck_features import features_of

# The finest cell is 2x2, and sees the PATCH x PATCH pixels round it. The coarsest is a block.
SCALES, PATCH = 5, 8


class Scale(NamedTuple):
    # By cell: the 3x3 cells round it, and the 2x2 finer cells within it.
    neighbours: Places
    children: Places
    # By finer cell: its place in `children`, flattened.
    slots: Places


@dataclass(frozen=True)
class Graph:
    scales: list[Scale]
    # By finest cell. A cell's pixels all touch, so it lies in one component.
    rows: Places
    columns: Places
    patches: Bytes
    components: Groups
    # By component.
    features: Floats
    kin: Groups
    # Itself and its neighbours in a row.
    row_mates: Places

    @classmethod
    def of(cls, ink: Bytes, blocks: Bits) -> Self:
        """The sides of `ink` are multiples of BLOCK. Only the marked blocks get cells."""
        components, cells = Components(ink), _cells(ink, blocks)
        rows, columns = (at.astype(np.int32) for at in np.nonzero(cells))

        y, x = np.divmod(components.places, ink.shape[1])
        owners = np.empty(cells.shape, np.int32)
        owners[y >> 1, x >> 1] = components.numbers
        owners = owners[rows, columns]
        is_seen = np.bincount(owners, minlength=len(components.area)) > 0
        renumbered = np.append(np.where(is_seen, is_seen.cumsum() - 1, -1), -1).astype(np.int32)
        found = features_of(components)
        values, links, kin = found.values[is_seen], found.links[is_seen], found.kin[is_seen]
        hidden = found.hidden.take(_pixels(rows, columns, ink.shape[1]))
        return cls(
            _scales(cells),
            rows,
            columns,
            np.concatenate([_patches(ink, rows, columns), hidden], 1),
            Groups(renumbered[owners], len(values)),
            values,
            Groups.of(kin),
            np.column_stack([np.arange(len(values), dtype=np.int32), renumbered[links]]),
        )

    def at_cells(self, plane: np.ndarray) -> np.ndarray:
        """The four pixels of each finest cell, in a line."""
        return plane.take(_pixels(self.rows, self.columns, plane.shape[1]))

    def put_cells(self, plane: np.ndarray, values: np.ndarray) -> None:
        plane.put(_pixels(self.rows, self.columns, plane.shape[1]), values)


def _pixels(rows: Places, columns: Places, width: int) -> np.ndarray:
    """The flat places of each cell's four pixels."""
    first = 2 * (rows.astype(np.intp) * width + columns)
    return np.stack([first + step for step in (0, 1, width, width + 1)], 1)


def _patches(ink: Bytes, rows: Places, columns: Places) -> Bytes:
    """Each row of a patch is fetched as one word."""
    padded = np.pad(ink, PATCH // 2 - 1)
    words = sliding_window_view(padded.reshape(-1), PATCH).view(np.uint64)[:, 0]
    first, width = 2 * (rows.astype(np.intp) * padded.shape[1] + columns), padded.shape[1]
    return np.stack([words[first + row * width] for row in range(PATCH)], 1).view(np.uint8)


def _cells(ink: Bytes, blocks: Bits) -> Bits:
    """Cells deep in solid ink are left out, since nothing there is in doubt."""
    solid = np.pad(by_cell(ink, 2, np.bitwise_and), 1)
    solid = solid[:-2] & solid[1:-1] & solid[2:]
    solid = solid[:, :-2] & solid[:, 1:-1] & solid[:, 2:]
    wanted = enlarged(blocks, BLOCK // 2)
    return (by_cell(ink, 2, np.bitwise_or) > solid) & wanted


def _scales(cells: Bits) -> list[Scale]:
    scales, finer = [], None
    for _ in range(SCALES):
        rows, columns = np.nonzero(cells)
        numbers = np.full(np.add(cells.shape, 2), -1, np.int32)
        numbers[rows + 1, columns + 1] = np.arange(len(rows))
        children = slots = np.empty(0, np.int32)
        if finer is not None:
            children = _windows(finer, 2 * rows + 1, 2 * columns + 1, 2)
            filled = np.flatnonzero(children >= 0)
            slots = np.empty(len(filled), np.int32)
            slots[children.ravel()[filled]] = filled
        scales.append(Scale(_windows(numbers, rows, columns, 3), children, slots))
        if len(scales) < SCALES:
            cells, finer = by_cell(cells, 2, np.bitwise_or), numbers
    return scales


def _windows(numbers: Places, top: np.ndarray, left: np.ndarray, side: int) -> Places:
    steps = np.add.outer(np.arange(side) * numbers.shape[1], np.arange(side)).ravel()
    return numbers.ravel().take((top * numbers.shape[1] + left)[:, None] + steps)
