"""Fixed-point arithmetic on dense grids, for the grey network."""

from functools import lru_cache

import numpy as np

from ..core.arrays import Places, bands
from ._layer import run_layer
from .integers import Fixed, Weights

# A table lists the places of this many results at most.
TABLE_LINES = 1 << 14


class IntegerGrids:
    """See `GridArithmetic`. Beyond a tile there are zeros, and beyond a page its edge repeats."""

    def __init__(self, weights: Weights, kernel: int, *, is_tile: bool) -> None:
        self._layers, self._kernel, self._is_tile = weights.layers, kernel, is_tile

    def layer(
        self,
        name: str,
        width: int,
        values: Fixed,
        side: int = 1,
        *,
        onto: Fixed | None = None,
        rectified: bool = True,
    ) -> Fixed:
        if side > 1:
            edges = [(1, 1) if side == 3 else (0, extent % 2) for extent in values.shape[:2]]
            if np.any(edges):
                values = np.pad(values, [*edges, (0, 0)], "constant" if self._is_tile else "edge")
        step = 2 if side == 2 else 1
        rows, columns = ((extent - side) // step + 1 for extent in values.shape[:2])
        result = np.empty((rows, columns, width), np.int16)
        table = _table(columns, values.shape[1], side, step)
        for band in bands(result.shape, TABLE_LINES):
            lines = _lines(values[step * band.start : step * (band.stop - 1) + side])
            listed = table[: (band.stop - band.start) * columns]
            added = None if onto is None else _lines(onto[band])
            found = run_layer(*self._layers[name], lines, listed, added, rectified, self._kernel)
            result[band] = found.reshape(-1, columns, width)
        return result

    def doubled(self, values: Fixed, onto: Fixed) -> Fixed:
        rows = values.reshape(*values.shape[:2], 2, -1)
        for row in range(2):
            half = onto[row::2]
            dealt = rows[:, :, row].reshape(len(rows), -1, onto.shape[2])
            half += dealt[: len(half), : onto.shape[1]]
        return onto


def _lines(grid: Fixed) -> Fixed:
    return np.ascontiguousarray(grid).reshape(-1, grid.shape[2])


@lru_cache(8)
def _table(columns: int, stride: int, side: int, step: int) -> Places:
    """For each place in a band of results, those of its square in a grid `stride` wide."""
    down, across = (np.arange(n, dtype=np.int32) for n in (max(1, TABLE_LINES // columns), columns))
    square = np.add.outer(stride * np.arange(side), np.arange(side)).astype(np.int32)
    return step * np.add.outer(stride * down, across).reshape(-1, 1) + square.reshape(-1)
