"""A page that is ready to be written, in any format."""

import hashlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..core.arrays import Bytes, Values, bands
from ..core.frame import Frame
from ..core.page import Dpi
from .directory import ByteOrder, Tags


class Raster(NamedTuple):
    """With a palette of RGB rows, the values are places in it."""

    values: Values
    dpi: Dpi | None = None
    palette: Bytes | None = None
    # In place of a PDF's scan: the height of each of its strips, its ink if it was bilevel, and
    # where the result lies in it.
    strips: Sequence[int] = ()
    original: Values | None = None
    frame: Frame | None = None
    # For a PDF: the colours that its black pixels paint, and those that its white ones leave.
    ink: Bytes | None = None
    ground: Bytes | None = None
    # For a TIFF: what it keeps of its input.
    tags: Tags = {}  # noqa: RUF012
    order: ByteOrder = "<"
    black_is_zero: bool = False
    describes_stack: bool = False
    # Whether it has the size of the other slices of its stack.
    is_slice: bool = False
    # For a new PDF: whether the page is to be the size of paper, for want of a resolution.
    fits_paper: bool = False

    def digest(self) -> str:
        """Of the pixels as they will be decoded, in any format."""
        digest = hashlib.sha256(b"%dx%d" % self.values.shape[:2])
        for rows in bands(self.values.shape):
            band = self.values[rows] if self.palette is None else self.palette[self.values[rows]]
            band = np.packbits(band, 1) if band.dtype == np.bool_ else band
            digest.update(band.astype(band.dtype.newbyteorder("<"), copy=False).tobytes())
        return digest.hexdigest()
