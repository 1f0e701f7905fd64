"""The eight ways in which an image can lie, by their codes in EXIF."""

import numpy as np

from .arrays import Values
from .frame import Matrix

# The code that makes each number of clockwise quarter turns, and the code that undoes each code.
QUARTER_TURNS, UNDOING = (1, 6, 3, 8), {6: 8, 8: 6}


def swaps_axes(code: int) -> bool:
    return code in (5, 6, 7, 8)


def _flips(code: int) -> tuple[bool, bool]:
    """Down and across, after any swap of the axes."""
    return code in (3, 4, 7, 8), code in (2, 3, 6, 7)


def oriented(values: Values, code: int, axis: int = 0) -> Values:
    """A view of an image whose rows and columns are this axis and the next."""
    values = values.swapaxes(axis, axis + 1) if swaps_axes(code) else values
    return np.flip(values, tuple(axis + n for n, flips in enumerate(_flips(code)) if flips))


def undone(values: Values, code: int) -> Values:
    return np.ascontiguousarray(oriented(values, UNDOING.get(code, code)))


def to_stored(code: int, shape: tuple[int, ...]) -> Matrix:
    """Takes a point of an oriented image, which has this shape, to the image as it was stored."""
    (down, across), (height, width) = _flips(code), shape[:2]
    x, y = [1 - 2 * across, 0, across * width], [0, 1 - 2 * down, down * height]
    return np.array([*((y, x) if swaps_axes(code) else (x, y)), [0, 0, 1]], np.float64)
