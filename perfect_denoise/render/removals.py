"""What cleaning took away, and how much of it is likely to have been meant."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..core.arrays import Bits, bands
from ..core.chances import BLOCK, Chances
from ..core.control import Control
from ..core.result import Removal
from ..fields.grey.doubts import Doubt
from ..imageops.components import Components
from ._decision import losses_by_block

# No removal is taken as surer than this, whatever made it. So all of them count, by their size.
LEAST_CHANCE = 0.001
# Losses are counted in small marks of this many pixels, which is a full stop at 300 dpi.
MARK = 16
MOST_LISTED = 4
# A listed mark stands for the others that are this near.
NEARBY = 32


class Loss(NamedTuple):
    """`marks` is how many are expected to be lost there."""

    marks: float
    removal: Removal


class Losses(NamedTuple):
    total: float = 0
    likeliest: Sequence[Loss] = ()


def weigh_marks(before: Bits, image: Bits, chances: Chances, control: Control) -> Losses:
    """Every pixel that changed counts, unless it lies beside a kept pixel of its old colour: there
    an edge has only moved."""
    sums = np.zeros((*chances.is_open.shape, 4), np.float32)
    is_open, old, new = [
        np.ascontiguousarray(p).view(np.uint8) for p in (chances.is_open, before, image)
    ]

    def add_up(rows: slice) -> None:
        losses_by_block(chances.plane, is_open, old, new, rows.start, LEAST_CHANCE, sums[rows])

    control.map(add_up, bands(chances.is_open.shape, 1 << 12))
    pixels, expected, down, across = sums.reshape(-1, 4).T
    marks = expected.astype(np.float64) / MARK
    total = float(marks.sum())
    # A removal that fills several blocks is listed once, at the middle one.
    large = Components(sums[..., 0] > BLOCK**2 / 2)
    by_removal = large.places[np.argsort(large.numbers, kind="stable")]
    whole = large.mean(large.under(marks)) * large.area
    marks[large.places] = 0
    marks[by_removal[large.area.cumsum() - (large.area + 1) // 2]] = whole

    def loss_at(block: int) -> Loss:
        row, column = (
            BLOCK * start + round(float(offsets[block] / expected[block]))
            for start, offsets in zip(divmod(block, sums.shape[1]), (down, across), strict=True)
        )
        return Loss(marks[block], Removal(float(expected[block] / pixels[block]), row, column))

    some = np.flatnonzero(marks)
    best = some[np.argsort(-marks[some], kind="stable")[: MOST_LISTED**3]]
    return Losses(total, [loss_at(block) for block in best.tolist()])


def summed(losses: Losses, doubts: Sequence[Doubt]) -> tuple[float, tuple[Removal, ...]]:
    """The expected loss in small marks, and the places that add most to it. A grey page's `doubts`
    count among them."""
    places = [Loss(count, Removal(min(count, 1.0), *place)) for count, *place in doubts]
    listed: list[Removal] = []
    for _, mark in sorted([*losses.likeliest, *places], reverse=True):
        if len(listed) < MOST_LISTED and all(math.dist(mark[1:], m[1:]) > NEARBY for m in listed):
            listed.append(mark)
    return round(math.fsum([losses.total, *(doubt.marks for doubt in doubts)]), 3), tuple(listed)
