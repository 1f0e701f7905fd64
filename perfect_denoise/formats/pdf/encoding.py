"""A result as image data for a PDF. Any process can make it: it needs no PDF library."""

import zlib
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from ...core.arrays import Bits, Bytes, Values
from ...core.page import Dpi


class Strip(NamedTuple):
    """`data` is JBIG2 with ink as black if it is bilevel, and otherwise deflated bytes."""

    height: int
    data: bytes
    # For one that is to replace another, its ink. The writer may need to code it in another way.
    packed: Bytes | None = None

    def ink(self, width: int) -> Bits:
        assert self.packed is not None
        return np.unpackbits(self.packed, 1, width).view(np.bool_)


class Embedded(NamedTuple):
    """An image for a PDF."""

    width: int
    height: int
    # None for a strip that has not changed.
    strips: list[Strip | None]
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
    """`strips` are the heights of the images that it replaces. It may be a whole number of times
    their size."""
    from . import jbig2  # other formats need not load its extension

    is_ink, heights = values.dtype == np.bool_, strips or [len(values)]
    parts: list[Strip | None] = []
    for top, bottom in pairwise(accumulate(heights, initial=0)):
        rows = slice(top * len(values) // sum(heights), bottom * len(values) // sum(heights))
        part = values[rows]
        if original is not None and np.array_equal(part, original[rows]):
            parts.append(None)
        elif is_ink:
            packed = np.packbits(part, 1) if strips else None
            parts.append(Strip(len(part), jbig2.encode(part), packed))
        else:
            parts.append(Strip(len(part), zlib.compress(part.tobytes())))
    colours = b"" if palette is None else palette.tobytes()
    return Embedded(values.shape[1], len(values), parts, is_ink, dpi, colours)
