"""The ink of a tile as the speck network sees it: cells that hold ink, at four scales.

Blank paper has no cells, and so costs nothing (Graham and van der Maaten, 2017, "Submanifold
Sparse Convolutional Networks"). In a table of indices, -1 means that nothing is there.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from ..core.arrays import Bits, Bytes, Floats, Places
from ..imageops.blocks import BLOCK, by_cell, enlarged
from ..imageops.components import Components
from ._cells import children_of, neighbours_of, number_cells, patches_of
from .sparse import Groups
from .speck_features import features_of

# The finest cell is 2x2, and sees the PATCH x PATCH pixels round it.
SCALES, PATCH = 4, 8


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
        components = Components(ink)
        scales, rows, columns = _scales(_cells(ink, blocks))

        y, half = components.places // ink.shape[1], ink.shape[1] // 2
        owners = np.empty(ink.size // 4, np.int32)
        owners[(components.places >> 1) - (y + 1 >> 1) * half] = components.numbers
        owners = owners.take(rows * half + columns)
        is_seen = np.bincount(owners, minlength=len(components.area)) > 0
        renumbered = np.append(np.where(is_seen, is_seen.cumsum() - 1, -1), -1).astype(np.int32)
        found = features_of(components)
        values, links, kin = found.values[is_seen], found.links[is_seen], found.kin[is_seen]
        return cls(
            scales,
            rows,
            columns,
            patches_of(np.pad(ink, PATCH // 2 - 1), found.hidden, rows, columns),
            Groups(renumbered[owners], len(values)),
            values,
            Groups.of(kin),
            np.column_stack([np.arange(len(values), dtype=np.int32), renumbered[links]]),
        )

    def at_cells(self, plane: np.ndarray) -> np.ndarray:
        """The four pixels of each finest cell, in a line."""
        first, width = (
            2 * (self.rows.astype(np.intp) * plane.shape[1] + self.columns),
            plane.shape[1],
        )
        return plane.take(first[:, None] + [0, 1, width, width + 1])


def _cells(ink: Bytes, blocks: Bits) -> Bits:
    """Cells deep in solid ink are left out, since nothing there is in doubt."""
    solid = np.pad(by_cell(ink, 2, np.bitwise_and), 1)
    solid = solid[:-2] & solid[1:-1] & solid[2:]
    solid = solid[:, :-2] & solid[:, 1:-1] & solid[:, 2:]
    wanted = enlarged(blocks, BLOCK // 2)
    return (by_cell(ink, 2, np.bitwise_or) > solid) & wanted


def _scales(cells: Bits) -> tuple[list[Scale], Places, Places]:
    """The scales, and the rows and columns of the finest."""
    finest_rows, finest_columns, numbers = number_cells(cells.view(np.uint8))
    none = np.empty(0, np.int32)
    scales = [Scale(neighbours_of(numbers, finest_rows, finest_columns), none, none)]
    while len(scales) < SCALES:
        cells, finer = by_cell(cells, 2, np.bitwise_or), numbers
        rows, columns, numbers = number_cells(cells.view(np.uint8))
        children, slots = children_of(finer, rows, columns, len(scales[-1].neighbours))
        scales.append(Scale(neighbours_of(numbers, rows, columns), children, slots))
    return scales, finest_rows, finest_columns
