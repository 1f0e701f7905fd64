"""Chooses the view of a page that `crop` and `deskew` ask for."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..core.arrays import Bits
from ..core.frame import Frame, Matrix, Points, applied, inverse, product, shift, stretch
from ..core.options import Options
from ..core.page import Page
from .corners import corners_of, from_above
from .sheet import Sheet
from .skew import slope_of

# A turn that moves no corner by this many pixels is not worth resampling for.
LEAST_TURN = 0.5
# A view of more than this many times the image's area has too much in it that is not the sheet.
MOST_GROWTH = 2.5


class Request(NamedTuple):
    """What is asked, as far as the page allows it."""

    crop: bool = False
    deskew: bool = False
    may_warp: bool = False
    # How many times as tall as it is wide a pixel is.
    aspect: float = 1

    @classmethod
    def of(cls, page: Page, options: Options) -> "Request":
        if page.freedom == "fixed":
            return cls()
        may_warp = page.freedom == "free" and page.is_grey
        return cls(
            options.crop, options.deskew, may_warp, page.dpi[0] / page.dpi[1] if page.dpi else 1
        )


class Framing(NamedTuple):
    """With no frame, the page stays as it lies. The others are for the statistics."""

    frame: Frame | None = None
    sheet: tuple[tuple[float, float], ...] | None = None
    skew: float | None = None


def framing_of(
    shape: tuple[int, ...],
    request: Request,
    sheet: Sheet | None,
    ink: Callable[[], Bits],
    content: Callable[[], Points],
) -> Framing:
    """The view takes in every point of the `content`, even off the sheet."""
    corners = corners_of(sheet) if request.crop and sheet else None
    view, is_warped = Frame(np.eye(3), shape), corners is not None and request.may_warp
    if corners is not None and is_warped:
        view = from_above(corners, shape)
    (height, width), matrix, skew = view.shape, view.matrix, None
    square = stretch(1, 1 if is_warped else request.aspect)
    slope = slope_of(ink(), product(square, inverse(matrix))) if request.deskew else None
    if slope is not None:
        skew = round(math.degrees(math.atan(slope)), 3)
        if abs(slope) * max(view.shape) / 2 > LEAST_TURN:
            turn = product(inverse(square), _turn(slope), square)
            matrix = product(
                matrix, shift(width / 2, height / 2), turn, shift(-width / 2, -height / 2)
            )
    elif corners is None:
        return Framing()

    back, points = inverse(matrix), content()
    box = (
        applied(back, corners)
        if corners is not None and not is_warped
        else [[0, 0], [width, height]]
    )
    box = np.concatenate([box, applied(back, points)])
    (left, top), (right, bottom) = np.floor(box.min(0) + 0.01), np.ceil(box.max(0) - 0.01)
    frame = Frame(product(matrix, shift(left, top)), (int(bottom - top), int(right - left)))
    is_in_front = (back[2, 0] * points[:, 0] + back[2, 1] * points[:, 1] + back[2, 2] > 0).all()
    if is_warped and not (is_in_front and math.prod(frame.shape) < MOST_GROWTH * math.prod(shape)):
        return framing_of(shape, request._replace(may_warp=False), sheet, ink, content)
    is_moved = frame.shape != shape or not np.array_equal(frame.matrix, np.eye(3))
    found = None if corners is None else tuple((x, y) for x, y in corners.tolist())
    return Framing(frame if is_moved else None, found, skew)


def _turn(slope: float) -> Matrix:
    cos = 1 / math.sqrt(1 + slope**2)
    return np.array([[cos, slope * cos, 0], [-slope * cos, cos, 0], [0, 0, 1]])


def corners_of_boxes(left: Points, top: Points, right: Points, bottom: Points) -> Points:
    return np.concatenate(
        [np.stack([x, y], 1) for x in (left, right) for y in (top, bottom)], dtype=np.float64
    )
