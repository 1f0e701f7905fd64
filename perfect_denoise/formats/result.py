"""A page that is ready to be written, in any format."""

import hashlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..core.arrays import Bytes, Values, bands
from ..core.frame import Frame, inverse, product, stretch
from ..core.page import Dpi
from ..core.paper import Size, margins_on
from ..core.turning import QUARTER_TURNS, swaps_axes, to_stored, undone
from .directory import ByteOrder, Tags
from .resolution import dpi_to_fit_paper

# For an image that states no resolution.
USUAL_DPI = 300


class Finishing(NamedTuple):
    """What was done to a page, as far as a PDF must follow it."""

    scale: int = 1
    rotation: int = 0
    part: int | None = None
    # Whether its lines are known to be level.
    is_level: bool = False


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
    finishing: Finishing = Finishing()

    @property
    def nominal_dpi(self) -> Dpi:
        """The resolution that gives it its size in a new PDF."""
        if self.fits_paper:
            return dpi_to_fit_paper(self.values.shape[:2])
        return self.dpi or (USUAL_DPI * self.finishing.scale,) * 2

    def on_paper(self, paper: Size, blank: float) -> "Raster":
        """With margins of this value."""
        widths, dpi = margins_on(paper, self.values.shape, self.dpi)
        values = np.pad(self.values, [*widths, (0, 0)][: self.values.ndim], constant_values=blank)
        return self._replace(values=values, dpi=dpi)

    def digest(self) -> str:
        """Of the pixels as they will be decoded, in any format."""
        digest = hashlib.sha256(b"%dx%d" % self.values.shape[:2])
        for rows in bands(self.values.shape):
            band = self.values[rows] if self.palette is None else self.palette[self.values[rows]]
            band = np.packbits(band, 1) if band.dtype == np.bool_ else band
            digest.update(band.astype(band.dtype.newbyteorder("<"), copy=False).tobytes())
        return digest.hexdigest()


def as_stored(raster: Raster, turns: int, orientation: int, shape: tuple[int, ...]) -> Raster:
    """A result for a PDF's own scan, made to lie as that is stored. The scan was given an
    `orientation`, which left it this `shape`, and was then turned clockwise."""
    frame = raster.frame
    for code in (QUARTER_TURNS[turns], orientation):
        if frame:
            matrix = product(frame.matrix, inverse(to_stored(code, frame.shape)))
            frame = Frame(matrix, frame.shape[:: -1 if swaps_axes(code) else 1], frame.mesh)
        ink, ground = (p if p is None else undone(p, code) for p in (raster.ink, raster.ground))
        raster = raster._replace(values=undone(raster.values, code), ink=ink, ground=ground)
    if frame:
        frame = frame._replace(matrix=product(to_stored(orientation, shape), frame.matrix))
        # A page that was only turned lies where its scan did.
        (height, width), own = shape[:: -1 if swaps_axes(orientation) else 1], frame.shape
        whole = stretch(width / own[1], height / own[0])
        frame = None if frame.is_affine and np.allclose(frame.matrix, whole) else frame
    original = None if raster.original is None else undone(raster.original, orientation)
    return raster._replace(frame=frame, original=original)
