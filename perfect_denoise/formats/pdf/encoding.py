"""A result as image data for a PDF. Any process can make it: it needs no PDF library."""

import zlib
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from ...core.arrays import Bytes, Values
from ...core.page import Dpi
from ..group4 import group4


class Embedded(NamedTuple):
    """An image for a PDF: Group 4 if it is bilevel, and otherwise deflated bytes."""

    width: int
    height: int
    # None for a strip that has not changed.
    strips: list[bytes | None]
    is_bilevel: bool
    dpi: Dpi | None
    palette: bytes


def embed(
    values: Values,
    dpi: Dpi | None,
    palette: Bytes | None,
    strips: Sequence[int],
    original: Values | None,
) -> Embedded:
    is_ink = values.dtype == np.bool_
    data: list[bytes | None] = []
    for top, bottom in pairwise(accumulate(strips or [len(values)], initial=0)):
        strip = values[top:bottom]
        if original is not None and np.array_equal(strip, original[top:bottom]):
            data.append(None)
        else:
            data.append(group4(strip) if is_ink else zlib.compress(strip.tobytes()))
    colours = b"" if palette is None else palette.tobytes()
    return Embedded(values.shape[1], len(values), data, is_ink, dpi, colours)
