"""Runs a shipped network in fixed point, so that every machine gets the same bits."""

import hashlib
from functools import cache
from io import BytesIO
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ..core.arrays import Floats, Places
from ._layer import group_means, run_layer

Fixed = NDArray[np.int16]

SPECK_WEIGHTS = Path(__file__).with_name("specks.npz")
GREY_WEIGHTS = Path(__file__).with_name("grey.npz")
# The fixed-point value of 1.
ONE = 128


def rough_log2(values: NDArray[Any]) -> NDArray[Any]:
    """Exact at powers of two and linear between, so that no library's rounding enters."""
    fraction, exponent = np.frexp(np.asarray(values, np.float64))
    return exponent + 2 * fraction - 2


class Groups(NamedTuple):
    """`numbers` gives each member's group, from 0 to below `total`."""

    numbers: Places
    total: int

    @classmethod
    def of(cls, keys: np.ndarray) -> Self:
        distinct, numbers = np.unique(keys, return_inverse=True)
        return cls(numbers.astype(np.int32), len(distinct))


class Layer(NamedTuple):
    """As csrc/layer.h describes it."""

    weights: Fixed
    scale: Floats
    bias: Floats


class Weights(NamedTuple):
    name: str
    layers: dict[str, Layer]


@cache
def load_weights(path: Path) -> Weights:
    """For each layer the file has a matrix of bytes (inputs by outputs), and for each output the
    scale of its column and a bias."""
    data, layers = path.read_bytes(), {}
    with np.load(BytesIO(data)) as stored:
        for name in (key for key in stored if "." not in key):
            matrix, (scale, bias) = stored[name], stored[f"{name}.scale_and_bias"]
            grouped = matrix.reshape(len(matrix) // 2, 2, -1, 16).transpose(2, 0, 3, 1)
            layers[name] = Layer(grouped.astype(np.int16).ravel(), scale, bias * np.float32(ONE))
    return Weights(f"{path.stem}-{hashlib.sha256(data).hexdigest()[:8]}", layers)


class IntegerArithmetic:
    """What `run_unet` needs; see `Arithmetic` there."""

    def __init__(self, weights: Weights, kernel: int) -> None:
        self._layers, self._kernel = weights.layers, kernel

    def of(self, array: np.ndarray) -> Fixed:
        return (array * np.int16(ONE)).astype(np.int16, copy=False)

    def layer(
        self,
        name: str,
        width: int,
        values: Fixed,
        table: Places | None = None,
        *,
        onto: Fixed | None = None,
        rectified: bool = True,
    ) -> Fixed:
        return run_layer(*self._layers[name], values, table, onto, rectified, self._kernel)

    def take(self, values: Fixed, lines: Places) -> Fixed:
        return values.take(lines, 0)

    def mean(self, values: Fixed, groups: Groups) -> Fixed:
        return group_means(values, *groups)
