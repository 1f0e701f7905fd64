"""Surveys a page that is cleaned as it lies, and only then cropped, turned or flattened."""

from functools import partial

import numpy as np

from ..core.control import Control
from ..core.frame import Points
from .framing import Framing, Request, corners_of_boxes, framing_of
from .letters import Letters
from .look import TwoToneLook

# As a share of the shorter side: marks this long are kept in view, with as much paper round them.
LEAST_MARK = 0.004


def two_tone_framing(look: TwoToneLook, request: Request, control: Control) -> Framing:
    if not request.moves:
        return Framing()
    sheet, letters = look.borders and look.borders.sheet, look.letters
    return control.call(partial(framing_of, request, sheet, letters, _content(letters), control))


def _content(letters: Letters) -> Points:
    marks, least = letters.marks, LEAST_MARK * min(letters.ink.shape)
    kept = np.maximum(marks.height, marks.width) >= least
    left, top, right, bottom = (a[kept] for a in (marks.left, marks.top, marks.right, marks.bottom))
    corners = corners_of_boxes(left - least, top - least, right + least, bottom + least)
    return corners.clip(0, letters.ink.shape[::-1])
