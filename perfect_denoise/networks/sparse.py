"""Fixed-point arithmetic on lists of cells, for the speck network."""

from typing import NamedTuple, Self

import numpy as np

from ..core.arrays import Places, Values
from ._layer import group_means
from .weights import CENTRE, ONE, Weights


class Groups(NamedTuple):
    """`numbers` gives each member's group, from 0 to below `total`."""

    numbers: Places
    total: int

    @classmethod
    def of(cls, keys: np.ndarray) -> Self:
        distinct, numbers = np.unique(keys, return_inverse=True)
        return cls(numbers.astype(np.int32), len(distinct))


class IntegerArithmetic:
    """What `run_unet` needs; see `Arithmetic` there."""

    def __init__(self, weights: Weights, kernel: int) -> None:
        self._layers, self._kernel = weights.layers, kernel

    def of(self, array: np.ndarray) -> Values:
        if array.dtype == np.uint8:
            return array * np.uint8(ONE)
        return np.rint(array * ONE).clip(-CENTRE, CENTRE - 1).astype(np.int8)

    def layer(
        self,
        name: str,
        width: int,
        values: Values,
        table: Places | None = None,
        *,
        onto: Values | None = None,
        rectified: bool = True,
    ) -> Values:
        table = np.arange(len(values), dtype=np.int32)[:, None] if table is None else table
        zero = CENTRE * (values.dtype == np.int8)
        values = values.view(np.uint8) ^ np.uint8(zero) if zero else values
        return self._layers[name].on_table(values, table, onto, rectified, zero, self._kernel)

    def take(self, values: Values, lines: Places) -> Values:
        return values.take(lines, 0)

    def mean(self, values: Values, groups: Groups) -> Values:
        return group_means(values, *groups)
