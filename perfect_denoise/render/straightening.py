"""Crops and turns a result that was cleaned as it lay, as a 1-bit page is."""

from dataclasses import replace
from functools import partial

import numpy as np

from ..core.arrays import Bits, Floats, is_mostly_black
from ..core.frame import Frame
from ..core.result import Removal, Result
from ..imageops.warping import nearest, turned


def straightened(result: Result, frame: Frame) -> Result:
    image, colour = result.image, not is_mostly_black(result.image)
    places = np.array([(x + 0.5, y + 0.5) for _, y, x in result.removals]).reshape(-1, 2)
    moved = zip(result.removals, frame.from_input(places).tolist(), strict=True)
    height, width = frame.shape
    labels = result._labels
    if labels and labels.void is not None:
        labels = replace(labels, void=nearest(labels.void, frame, True))
    return replace(
        result,
        image=turned(image, frame, colour),
        _probability=partial(_probability, result, frame, colour),
        _observed=partial(_observed, result, frame, colour),
        statistics=replace(result.statistics, width=width, height=height),
        removals=tuple(
            Removal(mark.chance, int(y), int(x))
            for mark, (x, y) in moved
            if 0 <= x < width and 0 <= y < height
        ),
        _labels=labels,
    )


def _probability(result: Result, frame: Frame, colour: bool) -> Floats:
    return nearest(result.probability, frame, not colour)


def _observed(result: Result, frame: Frame, colour: bool) -> Bits:
    return turned(result.observed, frame, colour)
