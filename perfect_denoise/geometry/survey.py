"""Measures a grey or colour page, straightens it if asked, and brings its writing to one size."""

import math
from fractions import Fraction
from functools import partial
from typing import NamedTuple

import numpy as np

from ..core.arrays import Bits, Bytes
from ..core.control import Control
from ..core.frame import Frame, Points, applied
from ..core.options import Scale
from ..imageops.blocks import grown
from ..imageops.warping import resampled
from ..networks.grey_features import SQUARE
from ..networks.grey_network import Layout, read_layout
from ..networks.grey_unet import HAS_BLACK
from .framing import Framing, Request, corners_of_boxes, framing_of
from .gutter import Fold, Opening
from .look import LEAST_WRITING, GreyLook
from .sheet import Sheet
from .size import SURELY_WRITING, zoom_for

# Unless asked, no result is enlarged past the first number of pixels. No page is judged at more
# than the second, or than its result has.
MOST_ENLARGED_PIXELS, MOST_JUDGED_PIXELS = 48_000_000, 9_000_000
# Outside the sheet, writing with these log-odds is kept, with this many squares round it.
WRITING_OUTSIDE, ROUND_WRITING = 1, 3
# In squares: how far the shadow of its edge, or the leaves of a book, may reach into a sheet.
SHEET_EDGE = 6


class Survey(NamedTuple):
    """The page as it is judged, which is `zoom` times its own size. The result is `scale` times."""

    planes: Bytes
    zoom: Fraction
    scale: int
    layout: Layout
    framing: Framing
    # Two masks of 8x8 squares: those outside the sheet, and those of them that hold no writing.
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


def survey(look: GreyLook, scale: Scale, request: Request, control: Control) -> Survey:
    planes, layout, shape = look.planes, look.layout, look.planes.shape[1:]
    fold = request.fold
    if request.crop:
        look.scene, opening = look.scene.as_book(control)
        fold = fold or _whole_page(look, opening)
    sheet = look.scene.sheet_within(fold)
    is_outside, is_surround = _surround(sheet, fold, None, layout, Fraction(1))
    zoom, framing = zoom_for(layout, ~is_surround), Framing()
    if request.moves:
        content, letters = (
            _content(layout, is_outside, is_surround, shape),
            look.letters_within(fold),
        )
        framing = control.call(partial(framing_of, request, sheet, letters, content, control))
        del letters
    look.forget()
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
        is_outside, is_surround = _surround(sheet, fold, framing.frame, layout, zoom)
    return Survey(planes, zoom, scale, layout, framing, is_outside, is_surround)


def _whole_page(look: GreyLook, opening: Opening | None) -> Fold | None:
    """The side of a gutter to crop to. Writing beyond it that the frame has not cut off may be a
    column or a note of this page, and then nothing is cut."""
    if not (fold := opening and opening.whole_page):
        return None
    rows, columns = np.nonzero(look.layout.writing(SURELY_WRITING, LEAST_WRITING))
    beyond = columns[fold.excludes(SQUARE * (columns + 0.5), SQUARE * (rows + 0.5), SQUARE)]
    from_frame = beyond if fold.side > 0 else look.layout.verdicts.shape[1] - 1 - beyond
    return fold if not len(beyond) or from_frame.min() <= ROUND_WRITING else None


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
    sheet: Sheet | None, fold: Fold | None, frame: Frame | None, layout: Layout, zoom: Fraction
) -> tuple[Bits, Bits]:
    shape = layout.verdicts.shape[:2]
    if sheet is None:
        return np.zeros(shape, np.bool_), np.zeros(shape, np.bool_)
    is_outside = sheet.outside(shape, SQUARE / zoom, frame)
    is_written = layout.writing(WRITING_OUTSIDE, LEAST_WRITING) | layout.has_light_lettering
    is_surround = is_outside & ~grown(is_written, ROUND_WRITING)
    if fold:
        # The writing beyond a gutter is another page's.
        y, x = (np.indices(shape).reshape(2, -1) + 0.5) * float(SQUARE / zoom)
        if frame:
            x, y = applied(frame.matrix, np.stack(frame.bent(x, y), 1)).T
        is_surround |= fold.excludes(x, y, float(SQUARE / zoom) / 2).reshape(shape)
    return is_outside | is_surround, is_surround
