"""Crops and turns a result that was cleaned as it lay, as a 1-bit page is."""

from dataclasses import replace
from functools import partial

import numpy as np

from ..core.arrays import Bits, Floats, is_mostly_black
from ..core.frame import Frame, Points, applied, inverse
from ..core.result import Removal, Result
from ..geometry.framing import Request, corners_of_boxes, framing_of
from ..geometry.sheet import Sheet
from ..imageops.components import Components
from ..imageops.warping import nearest, turned

# As a share of the shorter side: marks this long are kept in view, with as much paper round them.
LEAST_MARK = 0.004


def straightened(result: Result, request: Request, sheet: Sheet | None) -> Result:
    image, colour = result.image, not is_mostly_black(result.image)
    ink = image if colour else ~image
    frame, corners, skew = framing_of(
        ink.shape, request, sheet, lambda: ink, partial(_content, ink)
    )
    facts = replace(result.statistics, sheet=corners, skew=skew)
    if frame is None:
        return replace(result, statistics=facts)
    places = np.array([(x + 0.5, y + 0.5) for _, y, x in result.removals]).reshape(-1, 2)
    moved = zip(result.removals, applied(inverse(frame.matrix), places).tolist(), strict=True)
    height, width = frame.shape
    labels = result._labels
    if labels and labels.void is not None:
        labels = replace(labels, void=nearest(labels.void, frame, True))
    return replace(
        result,
        image=turned(image, frame, colour),
        _probability=partial(_probability, result, frame, colour),
        _observed=partial(_observed, result, frame, colour),
        statistics=replace(facts, width=width, height=height),
        removals=tuple(
            Removal(mark.chance, int(y), int(x))
            for mark, (x, y) in moved
            if 0 <= x < width and 0 <= y < height
        ),
        _labels=labels,
        _frame=frame,
    )


def _content(ink: Bits) -> Points:
    marks, least = Components(ink), LEAST_MARK * min(ink.shape)
    kept = np.maximum(marks.height, marks.width) >= least
    left, top, right, bottom = (a[kept] for a in (marks.left, marks.top, marks.right, marks.bottom))
    corners = corners_of_boxes(left - least, top - least, right + least, bottom + least)
    return corners.clip(0, ink.shape[::-1])


def _probability(result: Result, frame: Frame, colour: bool) -> Floats:
    return nearest(result.probability, frame, not colour)


def _observed(result: Result, frame: Frame, colour: bool) -> Bits:
    return turned(result.observed, frame, colour)
