"""The marks that the likelier colours would take away. Losing a true mark costs more than leaving
a speck, so the doubtful ones are put back, and the rest are counted."""

import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..core.arrays import Bits, Values
from ..core.chances import BLOCK, Chances
from ..core.control import Control
from ..core.result import Removal
from ..fields.grey.doubts import Doubt
from ..imageops.components import Components
from ..imageops.windows import Tile, scaled, tiles
from ._decision import doubtful_losses

# Losing a mark costs this many times as much as leaving a speck of its area, for each of its pixels
# up to the second number.
COST_A_PIXEL, MOST_COST = 1.5, 12
# A pixel with less chance than this is no part of a mark.
LEAST_CHANCE = 0.01
MOST_LISTED = 4
# A listed mark stands for the others that are this near.
NEARBY = 32


class Losses(NamedTuple):
    """`expected` is the number of true marks among those removed."""

    expected: float
    likeliest: list[Removal]
    # The flat places of the pixels to put back.
    spared: Values


def weigh_marks(
    before: Bits, image: Bits, chances: Chances, control: Control, *, spares: bool
) -> list[Losses]:
    """A mark is two or more joined pixels that changed, of either colour. Those beside a kept pixel
    of their old colour are left out: there an edge has only moved."""

    def of_tile(blocks: Tile) -> list[Losses]:
        if not chances.is_open[blocks].any():
            return []
        rows, columns = (slice(max(0, part.start - 1), part.stop + 1) for part in blocks)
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
        cost = np.minimum(COST_A_PIXEL * marks.area, MOST_COST)
        is_spared = spares & (cost * chance > 1 - chance)
        chance[is_spared] = 0
        best = int(chance.argmax())
        likeliest = Removal(float(chance[best]), int(row[best]), int(column[best]))
        spared = (y * image.shape[1] + x)[is_spared[marks.numbers]]
        return Losses(float(chance.sum()), [likeliest] if likeliest.chance else [], spared)

    found = control.map(of_tile, tiles(chances.is_open.shape, 1 << 12))
    return [losses for of_both in found for losses in of_both]


def put_back(losses: Sequence[Losses], before: Bits, image: Bits, chances: Chances) -> float:
    """Restore the spared marks with their rims. Gives the errors that this is expected to add."""
    spared = np.concatenate([np.empty(0, np.intp), *(found.spared for found in losses)])
    width, added = image.shape[1], 0.0
    colours, columns = before.take(spared), spared % width
    for down, across in itertools.product((-width, 0, width), (-1, 0, 1)):
        places = spared + down + across
        is_lost = (image.take(places, mode="clip") != colours) & (
            columns != {-1: 0, 1: width - 1}.get(across, -1)
        )
        places = places[is_lost & (places >= 0) & (places < image.size)]
        lead = abs(2 * chances.plane.take(places) - 1)
        is_rim = (before.take(places) != image.take(places)) & (lead < 1)
        image.put(places[is_rim], before.take(places[is_rim]))
        added += float(lead[is_rim].sum(dtype=np.float64))
    return added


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
