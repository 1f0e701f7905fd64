"""A result as image data for a PDF. Any process can make it: it needs no PDF library."""

import io
import zlib
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from ...core.arrays import Bits, Bytes
from ...core.frame import Frame
from ...core.page import Dpi
from ..result import Finishing, Raster

LAYER_QUALITY = 60


class Strip(NamedTuple):
    """`data` is JBIG2 with ink as black if it is bilevel, and otherwise deflated bytes."""

    height: int
    data: bytes
    # For one that is to replace another, its ink. The writer may need to code it in another way.
    packed: Bytes | None = None

    def ink(self, width: int) -> Bits:
        assert self.packed is not None
        return np.unpackbits(self.packed, 1, width).view(np.bool_)


class Jpeg(NamedTuple):
    width: int
    height: int
    channels: int
    data: bytes


class Embedded(NamedTuple):
    """An image for a PDF. With an `ink` or a `ground`, its one strip is the mask between them."""

    width: int
    height: int
    # None for a strip that has not changed.
    strips: list[Strip | None]
    is_bilevel: bool
    dpi: Dpi
    palette: bytes
    ink: Jpeg | None = None
    ground: Jpeg | None = None
    # Where it lies in the scan that it replaces, if it was cropped or turned.
    frame: Frame | None = None
    finishing: Finishing = Finishing()
    # Whether its resolution was stated, and is not only a guess.
    is_true_size: bool = True

    @property
    def is_layered(self) -> bool:
        return bool(self.ink or self.ground)


def embed(raster: Raster) -> Embedded:
    """It may be a whole number of times the size of the strips that it replaces."""
    from . import jbig2  # other formats need not load its extension

    values, original, strips = raster.values, raster.original, raster.strips
    ink, ground = (_jpeg(layer) for layer in (raster.ink, raster.ground))
    is_whole = not strips or ink or ground or raster.frame
    is_ink, heights = values.dtype == np.bool_, [len(values)] if is_whole else strips
    parts: list[Strip | None] = []
    for top, bottom in pairwise(accumulate(heights, initial=0)):
        rows = slice(top * len(values) // sum(heights), bottom * len(values) // sum(heights))
        part = values[rows]
        if not is_whole and original is not None and np.array_equal(part, original[rows]):
            parts.append(None)
        elif is_ink:
            packed = np.packbits(part, 1) if strips else None
            parts.append(Strip(len(part), jbig2.encode(part), packed))
        else:
            parts.append(Strip(len(part), zlib.compress(part.tobytes())))
    colours = b"" if raster.palette is None else raster.palette.tobytes()
    image = values.shape[1], len(values), parts, is_ink, raster.nominal_dpi, colours, ink, ground
    return Embedded(*image, raster.frame, raster.finishing, raster.dpi is not None)


def _jpeg(layer: Bytes | None) -> Jpeg | None:
    if layer is None:
        return None
    from PIL import Image

    Image.fromarray(layer).save(file := io.BytesIO(), "JPEG", quality=LAYER_QUALITY, optimize=True)
    return Jpeg(layer.shape[1], len(layer), 1 if layer.ndim == 2 else 3, file.getvalue())
