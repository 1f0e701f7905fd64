"""Fixed-point arithmetic on grids where only some places exist, so that the others cost nothing
(Graham and van der Maaten, 2017, "Submanifold Sparse Convolutional Networks")."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..core.arrays import Bits, Bytes, Places, Values
from ..imageops.blocks import by_cell
from ._cells import children_of, neighbours_of, number_cells
from .weights import Weights


class Scale:
    """The places that exist, numbered in raster order. In a table of them, -1 stands for none."""

    def __init__(self, exists: Bits) -> None:
        self._exists = np.pad(exists, [(0, side % 2) for side in exists.shape])
        self.rows, self.columns, self.numbers = number_cells(self._exists.view(np.uint8))

    @cached_property
    def neighbours(self) -> Places:
        return neighbours_of(self.numbers, self.rows, self.columns)

    def squares_in(self, columns: int) -> Places:
        """The nine places round each, in a dense grid that has one more place on each side."""
        square = np.add.outer([0, columns, 2 * columns], [0, 1, 2]).astype(np.int32).ravel()
        return (self.rows * columns + self.columns)[:, None] + square

    @cached_property
    def coarser(self) -> "Scale":
        """A place exists there if any of the four within it does."""
        return Scale(by_cell(self._exists, 2, np.bitwise_or))

    @cached_property
    def by_parent(self) -> tuple[Places, Places]:
        """The four places within each coarser one, and where each place is in that table."""
        return children_of(self.numbers, self.coarser.rows, self.coarser.columns, len(self.rows))


class Cells(NamedTuple):
    """A line of channels for each place of a scale."""

    scale: Scale
    values: Values


class SparseGrids:
    """See `GridArithmetic`. The first layer reads a dense grid that has one more place on each side
    than `exists`, and every later one reads `Cells`. Only a layer of side 1 adds `onto`."""

    def __init__(self, weights: Weights, kernel: int, exists: Bits) -> None:
        self._layers, self._kernel, self._finest = weights.layers, kernel, Scale(exists)

    def layer(
        self,
        name: str,
        width: int,
        values: Cells | Bytes,
        side: int = 1,
        *,
        onto: Cells | None = None,
        rectified: bool = True,
        is_input: bool = False,
    ) -> Cells:
        added = None if onto is None else onto.values[None]
        layer, settings = self._layers[name], (added, rectified, 0, self._kernel)
        if not isinstance(values, Cells):
            scale, (_, columns, channels) = self._finest, values.shape
            table = scale.squares_in(columns)
            return Cells(scale, layer.on_table(values.reshape(-1, channels), table, *settings))
        scale = values.scale
        if side == 1:
            return Cells(scale, layer.on_grid(values.values[None], 1, 1, *settings)[0])
        scale, table = (
            (scale, scale.neighbours) if side == 3 else (scale.coarser, scale.by_parent[0])
        )
        return Cells(scale, layer.on_table(values.values, table, *settings))

    def doubled(self, name: str, values: Cells, onto: Cells) -> Cells:
        children, slots = onto.scale.by_parent
        # A child that is not there takes any line, which is then left out.
        below = onto.values.take(children, 0, mode="clip").reshape(len(children), -1)
        total = self.layer(name, below.shape[1], values, onto=Cells(values.scale, below))
        return Cells(onto.scale, total.values.reshape(-1, onto.values.shape[1]).take(slots, 0))
