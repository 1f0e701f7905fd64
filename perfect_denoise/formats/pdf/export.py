"""The part of its scan that a page shows, for a result that is an image and not a PDF."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pikepdf
from pikepdf import Dictionary, Matrix, Name, Rectangle

from ...core.arrays import Values
from ...core.errors import FileError
from .drawing import Drawing, Placed
from .graphics import LEAST_CONTRAST, corners_of_box, overlap, upright_box
from .images import has_mask, is_bilevel, two_tones
from .objects import as_list

# A margin or a slant of less than this share of a side comes from rounding.
SLACK = 0.0025
HIDDEN_FLAG = 2
# In points. A link's border that is wider may cover something.
WIDEST_BORDER = 2


class Window(NamedTuple):
    """In pixels from the corner of an image's first row. Ends are excluded."""

    left: int
    top: int
    right: int
    bottom: int


class View(NamedTuple):
    """The page's frame round its scan, and the part of each strip that shows."""

    frame: Window
    windows: list[Window]
    orientation: int

    @property
    def size(self) -> tuple[int, int]:
        return self.frame.right - self.frame.left, self.frame.bottom - self.frame.top

    def of(self, scan: Values) -> Values:
        """The rest of the page is white."""
        x, y, _, _ = self.frame
        shown = np.full(
            (*self.size[::-1], *scan.shape[2:]), 0 if scan.dtype == np.bool_ else 255, scan.dtype
        )
        for left, top, right, bottom in self.windows:
            shown[top - y : bottom - y, left - x : right - x] = scan[top:bottom, left:right]
        return shown


def view_of(page: pikepdf.Page, drawing: Drawing, scans: Sequence[Sequence[Placed]]) -> View:
    """Raises unless the page shows one scan, as it is, and nothing else."""
    if len(scans) != 1 or drawing.repeats_an_image:
        raise _refusal("it shows several images" if scans else "it shows no image")
    if any(map(_shows, as_list(page.obj.get(Name.Annots)))):
        raise _refusal("it has annotations")
    (strips,), unit = scans, float(page.obj.get(Name.UserUnit, 1))
    boxes = [upright_box(corners_of_box(box)) for box in (page.mediabox, page.cropbox)]
    if boxes[0] is None or boxes[1] is None:
        raise _refusal("it has no area")
    sheet = Matrix().scaled(unit, unit).transform(overlap(boxes[0], boxes[1]))
    windows, top = [], 0
    for strip in strips:
        clip, (width, height) = _checked_clip(strip), strip.size
        seen = _within(_window(strip, overlap(clip, sheet)), Window(0, 0, width, height))
        windows.append(seen._replace(top=top + seen.top, bottom=top + seen.bottom))
        top += height
    frame = _frame(strips, sheet, top)
    windows = [_within(window, frame) for window in windows]
    if not (area := sum(map(_area, windows))):
        raise _refusal("its scan is out of sight")
    is_covered = area > (1 - 4 * SLACK) * _area(frame)
    is_opaque = not any(strip.image.get(Name.ImageMask) for strip in strips)
    if drawing.has_marks_on_top or (drawing.marks and not (is_covered and is_opaque)):
        raise _refusal("it shows text or lines too")
    return View(frame, windows, strips[0].orientation(page.rotation))


def _refusal(why: str) -> FileError:
    return FileError(f"it is not just one scan ({why}), so its result must be a PDF of its own")


def _shows(note: Any) -> bool:
    if not isinstance(note, Dictionary) or int(note.get(Name.F, 0)) & HIDDEN_FLAG:
        return False
    if note.get(Name.Subtype) == Name.Link and Name.AP not in note:
        style: Any = note.get(Name.BS) or {}
        widths = [*as_list(note.get(Name.Border))[2:3], style.get("/W", 0)]
        return max(widths) > WIDEST_BORDER
    # An invisible signature is a field without any area.
    box = as_list(note.get(Name.Rect))
    is_empty = len(box) == 4 and upright_box(corners_of_box(box)) is None
    return not (note.get(Name.Subtype) == Name.Widget and is_empty)


def _checked_clip(strip: Placed) -> Rectangle:
    image, state = strip.image, strip.state
    a, b, c, d, _, _ = map(abs, state.matrix.shorthand)
    if state.may_be_hidden:
        raise _refusal("its scan is on a layer that may be hidden")
    if state.effects or has_mask(image):
        raise _refusal("its scan is blended or masked")
    if not ((b < SLACK * d and c < SLACK * a) or (a < SLACK * c and d < SLACK * b)):
        raise _refusal("its scan is drawn at a slant")
    if image.get(Name.ImageMask):
        if not state.has_dark_fill:
            raise _refusal("its scan may be painted in white")
    elif is_bilevel(image) and np.ptp(two_tones(image)) < LEAST_CONTRAST:
        raise _refusal("its scan's two colours are alike")
    if state.clip is None:
        raise _refusal("its scan is clipped to a shape")
    return state.clip


def _window(strip: Placed, box: Rectangle) -> Window:
    """The pixels whose centres lie in a box on the page. The strip may not reach that far."""
    (width, height), back = strip.size, strip.state.matrix.inverse()
    corners = [back.transform(corner) for corner in corners_of_box(box.as_array())]
    _, left, right, _ = sorted(round(width * x) for x, _ in corners)
    _, top, bottom, _ = sorted(round(height * (1 - y)) for _, y in corners)
    return Window(left, top, right, bottom)


def _frame(strips: Sequence[Placed], sheet: Rectangle, height: int) -> Window:
    width, last_top = strips[0].size[0], height - strips[-1].size[1]
    left, top, right, _ = _window(strips[0], sheet)
    bottom = last_top + _window(strips[-1], sheet).bottom
    return Window(
        0 if -SLACK * width < left < 0 else left,
        0 if -SLACK * height < top < 0 else top,
        width if 0 < right - width < SLACK * width else right,
        height if 0 < bottom - height < SLACK * height else bottom,
    )


def _within(window: Window, frame: Window) -> Window:
    left, right = (min(max(x, frame.left), frame.right) for x in window[::2])
    top, bottom = (min(max(y, frame.top), frame.bottom) for y in window[1::2])
    return Window(left, top, right, bottom)


def _area(window: Window) -> int:
    return (window.right - window.left) * (window.bottom - window.top)
