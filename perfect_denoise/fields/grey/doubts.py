"""Places on a grey page where writing may have been lost."""

import math
from typing import NamedTuple

import numpy as np

from ...core.arrays import Bits, Bytes
from ...imageops.blocks import by_cell, sum_nearby
from ...imageops.components import Components
from ...networks.grey_features import SQUARE
from ...networks.grey_network import Layout
from ...networks.weights import CENTRE, STEP

# A letter is about this many squares across.
LETTER = 3
# It is in doubt if the errors expected there are this share of its ink, and then this likely lost.
DOUBTFUL_SHARE, CHANCE_UNSURE = 0.45, 0.3
# For each byte of log-odds, the chance that the pixel is wrong, in parts of WHOLE.
WHOLE = 30
ERRORS = np.array(
    [round(WHOLE / (1 + math.exp(STEP * abs(n - CENTRE)))) for n in range(256)], np.uint8
)


class Doubt(NamedTuple):
    """`marks` is how many are expected to be lost there."""

    marks: float
    row: int
    column: int


def doubts_at(squares: Bits, chance: float) -> list[Doubt]:
    """One for each group of squares, given the chance that a letter there is lost."""
    places = Components(squares)
    found = zip(places.area.tolist(), places.row.tolist(), places.column.tolist(), strict=True)
    return [Doubt(chance * area / LETTER**2, SQUARE * y, SQUARE * x) for area, y, x in found]


def unsure_letters(odds: Bytes, layout: Layout) -> list[Doubt]:
    """Where the network sees writing, but cannot tell which pixels are its strokes."""
    is_writing, side = layout.writing_odds > 0, SQUARE // 2
    some = odds[::2, ::2]
    some = np.pad(
        some, [(0, side * n - m) for n, m in zip(is_writing.shape, some.shape, strict=True)]
    )
    errors, black = (
        sum_nearby(by_cell(plane, side, np.add).astype(np.int32), LETTER)
        for plane in (ERRORS[some], (some > CENTRE).view(np.uint8))
    )
    ink = np.minimum(black, (LETTER * side) ** 2 - black) + side
    return doubts_at(is_writing & (errors > DOUBTFUL_SHARE * WHOLE * ink), CHANCE_UNSURE)
