"""The Ising model: P(x) is proportional to exp(beta/2 * sum x_i x_j + sum h_i x_i)."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .arguments import check_number
from .arrays import Bits, Bytes, bands, histogram
from .errors import Argument, UsageError
from .options import Boundary

MAX_LEVELS = 128
# The rest stay free for missing and protected pixels.
GIVEN_LEVELS = MAX_LEVELS - 3
# This far beyond the neighbours' greatest pull, a pixel is wrong less than once in 2**34 times.
SURE_FIELD = 12
# Pixels are numbered with 32 bits.
MAX_PIXELS = 2**31 - 1


@dataclass(frozen=True)
class Model:
    """Black is +1. Pixel i has the field h_i = field[levels[i]], which may be infinite."""

    beta: float
    levels: Bytes
    field: tuple[float, ...]
    boundary: Boundary = "free"
    # The most by which a field that was given in full has been rounded.
    rounding: float | None = None
    # Of a Potts model, which has no field. Each pair that agrees weighs exp(beta).
    states: int | None = None

    def __post_init__(self) -> None:
        check_number("beta", self.beta, 0)
        check_shape(self.levels.shape, self.boundary)
        if self.levels.dtype != np.uint8 or not self.levels.flags.c_contiguous:
            raise UsageError("the levels must be a C-contiguous uint8 array")
        if not self.levels.max() < len(self.field) <= MAX_LEVELS:
            raise UsageError(f"the field needs a value for each level, and at most {MAX_LEVELS}")
        if any(map(math.isnan, self.field)):
            raise UsageError("the field must not be NaN")

    @property
    def periodic(self) -> bool:
        return self.boundary == "periodic"

    def with_field(self, where: Bits, value: float) -> "Model":
        """The same model, but for this field at the marked pixels."""
        levels = np.where(where, np.uint8(len(self.field)), self.levels)
        return replace(self, levels=np.ascontiguousarray(levels), field=(*self.field, value))


def sign_of_field(levels: Bytes, field: tuple[float, ...]) -> int | None:
    """The sign that the whole field shares, or None if it is mixed."""
    counts = histogram(levels.reshape(-1, levels.shape[-1]))
    present = [field[level] for level in np.flatnonzero(counts)]
    if min(present) < 0 < max(present):
        return None
    return -1 if min(present) < 0 else 1


def model_of_field(field: NDArray[Any], beta: float, boundary: Boundary = "free") -> Model:
    levels, values, rounding = levels_of_field(field, 2 * beta)
    return Model(beta, levels, values, boundary, rounding)


def levels_of_field(field: NDArray[Any], pull: float) -> tuple[Bytes, tuple[float, ...], float]:
    """A field with too many values is rounded to the finest power of two that leaves few enough.
    `pull` is the neighbours' greatest. Gives the levels, their values, and the worst rounding."""
    check_shape(field.shape)
    if field.dtype.kind not in "uif" or np.isnan(field).any():
        raise UsageError("a field must hold real numbers, and no NaN")
    values, rounding = np.unique(field).astype(np.float64), 0.0
    rounded = values
    if len(values) > GIVEN_LEVELS:
        sure = pull + SURE_FIELD
        within = np.where(np.isinf(values), values, values.clip(-sure, sure))
        finite = within[np.isfinite(within)]
        step = 2.0 ** math.floor(math.log2(max(np.ptp(finite), 1e-9) / 2**12))
        while np.count_nonzero(rounded[1:] > rounded[:-1]) >= GIVEN_LEVELS:
            step *= 2
            rounded = np.rint(within / step) * step
        rounding = float(abs(rounded[np.isfinite(within)] - finite).max())
    kept, firsts = np.unique(rounded, return_index=True)
    levels = np.empty(field.shape, np.uint8)
    for rows in bands(field.shape):
        levels[rows] = np.searchsorted(values[firsts[1:]], field[rows], "right")
    return levels, tuple(kept.tolist()), rounding


def check_shape(shape: tuple[int, ...], boundary: Boundary = "free") -> None:
    if len(shape) != 2 or min(shape) < 1:
        raise UsageError(f"an image needs two dimensions of at least 1, not the shape {shape}")
    check_sides(shape, boundary)


def check_sides(shape: tuple[int, ...], boundary: Boundary) -> None:
    """Of an image or a volume."""
    size = "x".join(map(str, reversed(shape)))
    if math.prod(shape) > MAX_PIXELS or max(shape, default=0) > MAX_PIXELS // 4:
        raise UsageError(f"{size} is too large: the limit is {MAX_PIXELS:,} pixels")
    if boundary == "periodic" and min(shape, default=0) < 3:
        raise UsageError(Argument("boundary", "periodic"), f" needs sides of 3 or more, not {size}")


def phi_for(flip_rate: float) -> float:
    """The field that Bayes' rule gives to a pixel flipped at this rate."""
    return math.inf if flip_rate == 0 else (math.log1p(-flip_rate) - math.log(flip_rate)) / 2


def flip_rate_for(phi: float) -> float:
    odds = math.exp(-2 * phi)
    return odds / (1 + odds)
