"""Array types, and ways to work through a large image in bounded memory."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._pixels import count_bytes

Bits = NDArray[np.bool_]
Bytes = NDArray[np.uint8]
Floats = NDArray[np.float32]
Values = NDArray[Any]
Counts = NDArray[np.int64]
Places = NDArray[np.int32]

BAND_PIXELS = 1 << 18


def bands(shape: tuple[int, ...], pixels: int = BAND_PIXELS) -> Iterator[slice]:
    """Runs of rows that hold about this many pixels."""
    rows = max(1, pixels // shape[1])
    return (slice(top, min(top + rows, shape[0])) for top in range(0, shape[0], rows))


def histogram(image: Bytes) -> Counts:
    """How often each byte occurs."""
    return count_bytes(image.ravel())


def count_true(bits: Bits | Bytes) -> int:
    return int(np.count_nonzero(bits))


def is_mostly_black(ink: Bits) -> bool:
    return 2 * count_true(ink) > ink.size
