"""Measures a grey or colour page, and brings its writing to one size."""

from fractions import Fraction
from typing import NamedTuple

import numpy as np

from ..core.arrays import Bits, Bytes
from ..core.control import Control
from ..core.options import Scale
from ..imageops.blocks import grown
from ..imageops.components import Components
from ..imageops.resampling import zoomed
from ..networks.grey_features import SQUARE
from ..networks.grey_network import Layout, read_layout
from .sheet import Sheet, find_sheet
from .size import SURELY_WRITING, zoom_for

# Unless asked, no result is enlarged past the first number of pixels. No page is judged at more
# than the second, or than its result has.
MOST_ENLARGED_PIXELS, MOST_JUDGED_PIXELS = 48_000_000, 9_000_000
# Outside the sheet, this many squares of writing together are kept, with this many round them.
LEAST_WRITING, ROUND_WRITING = 10, 3
# In squares: how far the shadow of its edge, or the leaves of a book, may reach into a sheet.
SHEET_EDGE = 6


class Survey(NamedTuple):
    """The page as it is judged, which is `zoom` times its own size. The result is `scale` times."""

    planes: Bytes
    zoom: Fraction
    scale: int
    layout: Layout
    sheet: Sheet | None
    # By square: outside the sheet, and with no writing.
    is_surround: Bits

    @property
    def is_on_sheet(self) -> Bits:
        """By square, and well clear of the sheet's edge."""
        if self.sheet is None:
            return ~self.is_surround
        return ~grown(self.sheet.outside(self.is_surround.shape, SQUARE / self.zoom), SHEET_EDGE)


def survey(planes: Bytes, scale: Scale, control: Control) -> Survey:
    sheet, layout, pixels = (
        find_sheet(planes, control),
        read_layout(planes, control),
        planes[0].size,
    )
    zoom = zoom_for(layout, ~_surround(sheet, layout, Fraction(1)))
    if scale == "auto":
        scale = _within(max(1, int(zoom)), pixels, MOST_ENLARGED_PIXELS)
    if zoom > scale:
        zoom = Fraction(max(scale, _within(int(zoom), pixels, MOST_JUDGED_PIXELS)))
    if zoom != 1:
        del layout
        planes = control.call(lambda: zoomed(planes, zoom))
        layout = read_layout(planes, control)
    return Survey(planes, zoom, scale, layout, sheet, _surround(sheet, layout, zoom))


def _within(factor: int, pixels: int, most: int) -> int:
    while factor > 1 and factor**2 * pixels > most:
        factor -= 1
    return factor


def _surround(sheet: Sheet | None, layout: Layout, zoom: Fraction) -> Bits:
    shape = layout.verdicts.shape[:2]
    if sheet is None:
        return np.zeros(shape, np.bool_)
    writing = Components((layout.writing_odds > SURELY_WRITING).view(np.uint8))
    is_written = writing.paint(writing.area >= LEAST_WRITING).view(np.bool_)
    return sheet.outside(shape, SQUARE / zoom) & ~grown(is_written, ROUND_WRITING)
