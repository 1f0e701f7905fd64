"""Measures a grey or colour page, straightens it if asked, and brings its writing to one size."""

import math
from fractions import Fraction
from functools import partial
from typing import NamedTuple

import numpy as np

from ..core.arrays import Bits, Bytes
from ..core.control import Control
from ..core.frame import Frame, Points
from ..core.options import Scale
from ..imageops.blocks import fill_blocks, grown
from ..imageops.threshold import local_cut
from ..imageops.warping import resampled
from ..networks.grey_features import SQUARE
from ..networks.grey_network import Layout, read_layout
from ..networks.grey_unet import HAS_BLACK
from .framing import Framing, Request, corners_of_boxes, framing_of
from .sheet import Sheet, find_sheet
from .size import SURELY_WRITING, zoom_for

# Unless asked, no result is enlarged past the first number of pixels. No page is judged at more
# than the second, or than its result has.
MOST_ENLARGED_PIXELS, MOST_JUDGED_PIXELS = 48_000_000, 9_000_000
# Outside the sheet, this many squares of writing together are kept, with this many round them.
WRITING_OUTSIDE, LEAST_WRITING, ROUND_WRITING = 1, 10, 3
# In squares: how far the shadow of its edge, or the leaves of a book, may reach into a sheet.
SHEET_EDGE = 6


class Survey(NamedTuple):
    """The page as it is judged, which is `zoom` times its own size. The result is `scale` times."""

    planes: Bytes
    zoom: Fraction
    scale: int
    layout: Layout
    framing: Framing
    # By square: outside the sheet, and that but with no writing.
    is_outside: Bits
    is_surround: Bits

    @property
    def is_on_sheet(self) -> Bits:
        """By square, and well clear of the sheet's edge."""
        return ~grown(self.is_outside, SHEET_EDGE)

    def at_scale(self, original: Bytes, control: Control) -> Bytes:
        """Some or all of the page's planes, at the size of the result."""
        if self.zoom == self.scale:
            return self.planes[: len(original)]
        return resampled(original, self.framing.frame, Fraction(self.scale), control)


def survey(planes: Bytes, scale: Scale, request: Request, noise: float, control: Control) -> Survey:
    sheet, layout, shape = (
        find_sheet(planes, control),
        read_layout(planes, control),
        planes.shape[1:],
    )
    is_outside, is_surround = _surround(sheet, None, layout, Fraction(1))
    zoom, framing = zoom_for(layout, ~is_surround), Framing()
    if request.crop or request.deskew:
        ink = partial(_ink, planes[0], noise, layout, is_outside)
        content = partial(_content, layout, is_outside, is_surround, shape)
        framing = control.call(partial(framing_of, shape, request, sheet, ink, content))
        del ink, content
    if sheet and framing.sheet:
        # The sheet's outline errs outward, which would leave slivers of desk along the new edges.
        sheet = sheet._replace(surround=grown(sheet.surround, 1))
    pixels = math.prod(framing.frame.shape if framing.frame else shape)
    if scale == "auto":
        scale = _within(max(1, int(zoom)), pixels, MOST_ENLARGED_PIXELS)
    if zoom > scale:
        zoom = Fraction(max(scale, _within(int(zoom), pixels, MOST_JUDGED_PIXELS)))
    if zoom != 1 or framing.frame:
        del layout
        planes = resampled(planes, framing.frame, zoom, control)
        layout = read_layout(planes, control)
        is_outside, is_surround = _surround(sheet, framing.frame, layout, zoom)
    return Survey(planes, zoom, scale, layout, framing, is_outside, is_surround)


def _ink(grey: Bytes, noise: float, layout: Layout, is_outside: Bits) -> Bits:
    """Of the writing, since the edge of a shadow would pass for a line."""
    ink, is_written = local_cut(grey, noise), grown(layout.writing(0, LEAST_WRITING), 2)
    fill_blocks(ink.view(np.uint8), ~is_written | is_outside, SQUARE, 0)
    return ink


def _content(layout: Layout, is_outside: Bits, is_surround: Bits, shape: tuple[int, ...]) -> Points:
    """The corners of the squares with writing, and of those on the sheet with anything else."""
    has_ink = (layout.verdicts[..., HAS_BLACK] > 0) | (layout.picture_odds > 0)
    is_kept = grown(layout.writing(SURELY_WRITING, LEAST_WRITING), 1) & ~is_surround
    y, x = SQUARE * np.array(np.nonzero(is_kept | (has_ink & ~grown(is_outside, 2))))
    return corners_of_boxes(x, y, x + SQUARE, y + SQUARE).clip(0, shape[::-1])


def _within(factor: int, pixels: int, most: int) -> int:
    while factor > 1 and factor**2 * pixels > most:
        factor -= 1
    return factor


def _surround(
    sheet: Sheet | None, frame: Frame | None, layout: Layout, zoom: Fraction
) -> tuple[Bits, Bits]:
    shape = layout.verdicts.shape[:2]
    if sheet is None:
        return np.zeros(shape, np.bool_), np.zeros(shape, np.bool_)
    is_outside = sheet.outside(shape, SQUARE / zoom, frame)
    is_written = layout.writing(WRITING_OUTSIDE, LEAST_WRITING)
    return is_outside, is_outside & ~grown(is_written, ROUND_WRITING)
