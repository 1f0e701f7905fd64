"""Chooses the view of a page that `crop`, `deskew` and `flatten` ask for."""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from ..core.arrays import Values
from ..core.control import Control
from ..core.frame import Frame, Matrix, Points, applied, inverse, product, shift, stretch
from ..core.options import Options
from ..core.page import Page
from .corners import corners_of, from_above
from .directions import Directions
from .flattening import NODES, shifts_to_flatten
from .gutter import Fold
from .letters import Letters
from .perspective import about_middle, straightest, turn, usual_rise
from .sheet import Sheet
from .skew import slope_of

# A turn that moves no corner by this many pixels is not worth resampling for.
LEAST_TURN = 0.5
# A view of more than this many times the image's area has too much in it that is not the sheet.
MOST_GROWTH = 2.5
# The writing of a sheet whose sides slope more than this is measured from above.
STEEP = 0.2


class Request(NamedTuple):
    """What is asked, as far as the page allows it."""

    crop: bool = False
    deskew: bool = False
    flatten: bool = False
    may_warp: bool = False
    # Of one half of a spread, the side of the gutter that it takes.
    fold: Fold | None = None

    @classmethod
    def of(cls, page: Page, options: Options, fold: Fold | None = None) -> "Request":
        if page.freedom == "fixed":
            return cls()
        is_free = page.freedom == "free"
        flatten = options.flatten and is_free and page.kind == "page"
        return cls(options.crop, options.deskew, flatten, is_free and page.is_grey, fold)

    @property
    def moves(self) -> bool:
        return self.crop or self.deskew or self.flatten


class Framing(NamedTuple):
    """With no frame, the page stays as it lies. The others are for the statistics."""

    frame: Frame | None = None
    sheet: tuple[tuple[float, float], ...] | None = None
    skew: float | None = None


def framing_of(
    request: Request, sheet: Sheet | None, letters: Letters, content: Points, control: Control
) -> Framing:
    """The view takes in every point of the `content`, even off the sheet."""
    shape, square = letters.ink.shape, stretch(1, letters.aspect)
    corners = corners_of(sheet) if request.crop and sheet else None
    above = from_above(corners, shape) if corners is not None and request.may_warp else None
    is_steep = above is not None and corners is not None and _steepest(corners) > STEEP
    directions = cache(lambda: Directions(letters, above if is_steep else None, control))

    matrix = straightest(above, directions(), square) if above else None
    if matrix is not None and above and corners is not None:
        if _is_in_sight(matrix, np.concatenate([corners, content]), shape):
            view, square = Frame(matrix, above.shape), np.eye(3)
        else:
            matrix = None
    if matrix is None:
        view = Frame(np.eye(3), shape)
    # The canvas keeps its size when it is turned, unless that would cut off any content.
    is_boxed = corners is not None and (not above or not np.array_equal(view.matrix, above.matrix))

    def turned(slope: float) -> Frame:
        if abs(slope) * max(view.shape) / 2 <= LEAST_TURN:
            return view
        by = about_middle(product(inverse(square), turn(slope), square), view.shape)
        return view._replace(matrix=product(view.matrix, by))

    skew = shifts = None
    if request.deskew:
        slope = slope_of(letters, directions().lines, product(square, inverse(view.matrix)))
        if slope is not None:
            skew, view = round(math.degrees(math.atan(slope)), 3), turned(slope)
    if request.flatten and directions().lines.are_enough:
        level = turned(usual_rise(directions().lines, product(square, inverse(view.matrix))))
        shifts = shifts_to_flatten(directions(), inverse(level.matrix), view.shape)
        view = view if shifts is None else level
    if corners is None and skew is None and shifts is None:
        return Framing()

    back, (height, width) = inverse(view.matrix), view.shape
    box = applied(back, corners) if is_boxed and corners is not None else [[0, 0], [width, height]]
    frame = _holding(view, shifts, np.asarray(box, np.float64), applied(back, content))
    is_moved = frame.shape != shape or not np.array_equal(frame.matrix, np.eye(3))
    found = None if corners is None else tuple((x, y) for x, y in corners.tolist())
    return Framing(frame if is_moved or shifts is not None else None, found, skew)


def _steepest(corners: Points) -> float:
    steps = np.sort(abs(np.roll(corners, -1, 0) - corners), 1)
    return float((steps[:, 0] / steps[:, 1]).max())


def _is_in_sight(matrix: Matrix, points: Points, shape: tuple[int, ...]) -> bool:
    """Whether the points lie on this side of the horizon, and not much too far apart."""
    back = inverse(matrix)
    if not (back[2, 0] * points[:, 0] + back[2, 1] * points[:, 1] + back[2, 2] > 0).all():
        return False
    return bool(np.ptp(applied(back, points), 0).prod() < MOST_GROWTH * math.prod(shape))


def _holding(view: Frame, shifts: Values | None, box: Points, content: Points) -> Frame:
    """The part of a view that holds these points, once the `shifts` have flattened it."""
    flat = Frame(np.eye(3), view.shape, shifts)
    points = np.concatenate([box, np.stack(flat.bent(*content.T), 1)])
    first, last = np.floor(points.min(0) + 0.01), np.ceil(points.max(0) - 0.01)
    width, height = (last - first).astype(int).tolist()
    frame = Frame(product(view.matrix, shift(*first)), (height, width))
    if shifts is None:
        return frame
    nodes = np.stack(np.meshgrid(*np.linspace(first, last, NODES).T), -1).reshape(-1, 2)
    return frame._replace(mesh=(flat.from_input(nodes) - nodes).reshape(NODES, NODES, 2))


def corners_of_boxes(left: Points, top: Points, right: Points, bottom: Points) -> Points:
    return np.concatenate(
        [np.stack([x, y], 1) for x in (left, right) for y in (top, bottom)], dtype=np.float64
    )
