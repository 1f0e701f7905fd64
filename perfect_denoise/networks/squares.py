"""Fixed-point arithmetic on some of a grid's squares, so that the others cost nothing."""

import math
from functools import cache

import numpy as np

from ..core.arrays import Bits, Places, Values, count_true
from ._marks import neighbours
from .weights import Weights


def slots_of(listed: Bits) -> Places:
    """The listed squares are numbered in raster order, and the others have -1."""
    slots = np.full(listed.shape, -1, np.int32)
    slots[listed] = np.arange(count_true(listed))
    return slots


class IntegerSquares:
    """See `GridArithmetic`. Values are by square, place and channel, and each four places in a
    line make one at the next scale. Squares that are not listed hold zeros."""

    def __init__(self, weights: Weights, kernel: int, slots: Places) -> None:
        self._layers, self._kernel, self._slots = weights.layers, kernel, slots
        self._tables: dict[int, Places] = {}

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
        layer, (count, places, channels) = self._layers[name], values.shape
        if side < 3:
            joined = values.reshape(count, -1, side**2 * channels)
            return layer.on_grid(joined, 1, 1, onto, rectified, 0, self._kernel)
        if places not in self._tables:
            self._tables[places] = neighbours(self._slots, count, _pattern(places))
        lines, added = (
            values.reshape(-1, channels),
            None if onto is None else onto.reshape(-1, width),
        )
        result = layer.on_table(lines, self._tables[places], added, rectified, 0, self._kernel)
        return result.reshape(count, places, width)

    def doubled(self, name: str, values: Values, onto: Values) -> Values:
        gathered = onto.reshape(*values.shape[:2], -1)
        return self.layer(name, gathered.shape[2], values, onto=gathered).reshape(onto.shape)


@cache
def _pattern(places: int) -> Places:
    """For the 3x3 round each place: which of the 3x3 squares it lies in, and its place there."""
    side = math.isqrt(places)
    y, x = np.divmod(np.arange(places), side)
    order = np.sum([((y & bit) * 2 + (x & bit)) * bit for bit in (1, 2, 4)], 0).reshape(side, side)
    y, x = np.divmod(order.ravel().argsort()[:, None], side)
    y, x = y + np.arange(9) // 3 - 1, x + np.arange(9) % 3 - 1
    return np.stack([3 * (y // side) + x // side + 4, order[y % side, x % side]], dtype=np.int32)
