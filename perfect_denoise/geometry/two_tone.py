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
    choose = partial(framing_of, ink.shape, request, sheet, ink.view, partial(_content, ink))
    return TwoToneSurvey(borders, control.call(choose))


def _content(ink: Bits) -> Points:
    marks, least = Components(ink), LEAST_MARK * min(ink.shape)
    kept = np.maximum(marks.height, marks.width) >= least
    left, top, right, bottom = (a[kept] for a in (marks.left, marks.top, marks.right, marks.bottom))
    corners = corners_of_boxes(left - least, top - least, right + least, bottom + least)
    return corners.clip(0, ink.shape[::-1])
