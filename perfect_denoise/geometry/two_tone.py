"""Surveys a page that is cleaned as it lies, and only then cropped or turned."""

from functools import partial
from typing import NamedTuple

import numpy as np

from ..core.arrays import Bits, is_mostly_black
from ..core.control import Control
from ..core.frame import Points
from ..imageops.components import Components
from ..networks.flip_network import roughly_unflipped
from .borders import find_borders, has_dark_edge
from .framing import Framing, Request, corners_of_boxes, framing_of

# As a share of the shorter side: marks this long are kept in view, with as much paper round them.
LEAST_MARK = 0.004
# A mark that spans this share of the image is more likely a scanner's edge than a line of the page.
MOST_SPAN = 0.8


class TwoToneSurvey(NamedTuple):
    borders: Bits | None = None
    framing: Framing = Framing()


def survey_two_tone(ink: Bits, is_page: bool, request: Request, control: Control) -> TwoToneSurvey:
    """Only a page has borders: the edge of a mask is meant."""
    may_have_borders, is_moved = is_page and has_dark_edge(ink), request.crop or request.deskew
    if not (may_have_borders or is_moved):
        return TwoToneSurvey()
    ink = roughly_unflipped(ink, control)
    borders, sheet = (may_have_borders and control.call(partial(find_borders, ink))) or (None, None)
    if not is_moved:
        return TwoToneSurvey(borders)
    ink = ink if borders is None else ink > borders
    ink = ~ink if is_mostly_black(ink) else ink
    marks = control.call(partial(Components, ink))
    choose = partial(
        framing_of,
        ink.shape,
        request,
        sheet,
        partial(_lines, ink, marks),
        partial(_content, ink, marks),
    )
    return TwoToneSurvey(borders, control.call(choose))


def _lines(ink: Bits, marks: Components) -> Bits:
    """The marks that lie along the page's lines. If there are few, all the ink must serve."""
    height, width = ink.shape
    is_telling = np.maximum(marks.height, marks.width) >= LEAST_MARK * min(ink.shape)
    is_telling &= (marks.height < MOST_SPAN * height) & (marks.width < MOST_SPAN * width)
    return marks.only(is_telling) if 4 * marks.area[is_telling].sum() > marks.area.sum() else ink


def _content(ink: Bits, marks: Components) -> Points:
    least = LEAST_MARK * min(ink.shape)
    kept = np.maximum(marks.height, marks.width) >= least
    left, top, right, bottom = (a[kept] for a in (marks.left, marks.top, marks.right, marks.bottom))
    corners = corners_of_boxes(left - least, top - least, right + least, bottom + least)
    return corners.clip(0, ink.shape[::-1])
