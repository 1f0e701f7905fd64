"""The marks that cleaning took away, and how likely each is to have been meant."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..core.arrays import Bits
from ..core.chances import BLOCK, Chances
from ..core.control import Control
from ..core.result import Removal
from ..fields.grey.doubts import Doubt
from ..imageops.components import Components
from ..imageops.windows import Tile, scaled, tiles, widened
from ._decision import doubtful_losses

# A pixel with less chance than this is no part of a mark.
LEAST_CHANCE = 0.01
MOST_LISTED = 4
# A listed mark stands for the others that are this near.
NEARBY = 32


class Losses(NamedTuple):
    """`expected` is the number of true marks among those removed."""

    expected: float
    likeliest: list[Removal]


def weigh_marks(before: Bits, image: Bits, chances: Chances, control: Control) -> list[Losses]:
    """A mark is two or more joined pixels that changed, of either colour. Those beside a kept pixel
    of their old colour are left out: there an edge has only moved."""

    def of_tile(blocks: Tile) -> list[Losses]:
        if not chances.is_open[blocks].any():
            return []
        rows, columns = widened(blocks, 1, chances.is_open.shape)
        tile = scaled((rows, columns), BLOCK)
        is_open, old, new = (
            p.view(np.uint8) for p in (chances.is_open[rows, columns], before[tile], image[tile])
        )
        planes = doubtful_losses(chances.plane[tile], is_open, old, new, LEAST_CHANCE)
        return [
            weighed(Components(plane), bool(colour), tile, scaled(blocks, BLOCK))
            for colour, plane in enumerate(planes)
            if plane.any()
        ]

    def weighed(marks: Components, colour: bool, tile: Tile, own: Tile) -> Losses:
        y, x = np.divmod(marks.places, marks.ink.shape[1])
        top, left = (part.start for part in tile)
        y, x, row, column = y + top, x + left, marks.row + top, marks.column + left
        black = marks.mean(chances.plane[y, x])
        chance = (black if colour else 1 - black) * (marks.area > 1)
        for middle, part in zip((row, column), own, strict=True):
            chance *= (middle >= part.start) & (middle < part.stop)
        best = [n for n in np.argsort(-chance, kind="stable")[: MOST_LISTED**2] if chance[n]]
        likeliest = [Removal(float(chance[n]), int(row[n]), int(column[n])) for n in best]
        return Losses(float(chance.sum()), likeliest)

    found = control.map(of_tile, tiles(chances.is_open.shape, 1 << 12))
    return [losses for of_both in found for losses in of_both]


def summed(losses: Sequence[Losses], doubts: Sequence[Doubt]) -> tuple[float, tuple[Removal, ...]]:
    """The expected number of true marks removed, and the likeliest of them. A grey page's `doubts`
    count among them."""
    marks = [mark for found in losses for mark in found.likeliest]
    marks += [Removal(min(count, 1.0), *place) for count, *place in doubts]
    listed: list[Removal] = []
    for mark in sorted(marks, reverse=True):
        if len(listed) < MOST_LISTED and all(math.dist(mark[1:], m[1:]) > NEARBY for m in listed):
            listed.append(mark)
    total = math.fsum([*(found.expected for found in losses), *(doubt.marks for doubt in doubts)])
    return round(total, 3), tuple(listed)
