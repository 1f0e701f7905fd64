"""Fixed-point arithmetic on dense grids."""

import numpy as np

from ..core.arrays import Values
from .weights import CENTRE, Weights


class IntegerGrids:
    """See `GridArithmetic`. Beyond a tile there are zeros, and beyond a page its edge repeats."""

    def __init__(self, weights: Weights, kernel: int, *, is_tile: bool) -> None:
        self._layers, self._kernel, self._is_tile = weights.layers, kernel, is_tile

    def layer(
        self,
        name: str,
        width: int,
        values: Values,
        side: int = 1,
        *,
        onto: Values | None = None,
        rectified: bool = True,
        is_input: bool = False,
    ) -> Values:
        zero = CENTRE * is_input
        if side == 3:
            values = _framed(values, zero if self._is_tile else None)
        values = _even(values) if side == 2 else np.ascontiguousarray(values)
        step = 2 if side == 2 else 1
        return self._layers[name].on_grid(values, side, step, onto, rectified, zero, self._kernel)

    def doubled(self, name: str, values: Values, onto: Values) -> Values:
        rows, columns, _ = values.shape
        gathered = _swapped(_even(onto).reshape(rows, 2, columns, -1)).reshape(rows, columns, -1)
        total = self.layer(name, gathered.shape[2], values, onto=gathered)
        return dealt_out(total, 2)[: onto.shape[0], : onto.shape[1]]


def dealt_out(grid: Values, side: int) -> Values:
    """Each place's channels are shared among a square of places, row by row."""
    rows, columns, _ = grid.shape
    return _swapped(grid.reshape(rows, columns, side, -1)).reshape(side * rows, side * columns, -1)


def _swapped(grid: Values) -> Values:
    """With its two middle axes exchanged. numpy is far quicker if the last is a single item."""
    items = grid.view(f"V{grid.shape[3]}")
    return np.ascontiguousarray(items.swapaxes(1, 2)).view(grid.dtype)


def _even(grid: Values) -> Values:
    lacking = [(0, side % 2) for side in grid.shape[:2]]
    return np.ascontiguousarray(
        np.pad(grid, [*lacking, (0, 0)], "edge") if np.any(lacking) else grid
    )


def _framed(grid: Values, fill: int | None) -> Values:
    framed = np.empty((grid.shape[0] + 2, grid.shape[1] + 2, grid.shape[2]), grid.dtype)
    framed[1:-1, 1:-1] = grid
    for lines in (framed, framed.swapaxes(0, 1)):
        lines[0], lines[-1] = (lines[1], lines[-2]) if fill is None else (fill, fill)
    return framed
