"""Finds out whether a page has specks, and how large they are.

Dirt gives itself away in open paper: small marks of many sizes, each alone, in no order. Dots keep
close to letters, broken type to its other pieces, and halftones and leaders to a grid.
"""

import math
from typing import NamedTuple

import numpy as np

from ..arrays import Bits, Places, count_true
from ..control import Control
from .marks import Marks, near
from .sheet import chosen_tiles
from .windows import Tile, ink_with_margin, without_margin

SURVEYED_PIXELS = 1_600_000
MARGIN = 16
# A mark over SMALL is content if it has company. Alone, it may be a speck, up to HUGE.
SMALL, HUGE = 40, 400
FEWEST_LOOSE = 14
LEAST_LOOSE_A_PIXEL = 1.5e-4
LEAST_SHARE_ALONE = 0.25
# Specks are mostly tiny: outright, or at high resolution beside the marks that hold the ink.
USUAL_MEDIAN, LARGEST_MEDIAN = 8, 28
# The upper tenth of sizes over the lower quarter. Lone flips and plotted points are all alike.
LEAST_SPREAD = 2
USUAL_LARGEST, USUAL_LETTER = 60, 160
# The highlights of a halftone are stray dots too, but leave most of the paper bare. On a page with
# this many patterned marks, specks must be seen in half of its open cells.
HALFTONE_MARKS, CELL = 100, 64


class Sizes(NamedTuple):
    # The area that few specks exceed where dirt is sparse.
    largest_speck: int
    smallest_dot: int
    # How much larger things are than in ordinary print at 300 dpi.
    zoom: float


class _Sighting(NamedTuple):
    loose: Places
    letters: Places
    every: Places
    small_count: int
    open_pixels: int
    patterned_count: int
    cells_with_specks: int


def survey(ink: Bits, colour: bool, control: Control) -> tuple[bool, Sizes]:
    """Look for specks of one colour, True for black."""

    def look(tile: Tile) -> _Sighting:
        return _look(Marks(ink_with_margin(ink, tile, MARGIN, inverted=not colour)))

    seen = control.map(look, chosen_tiles(ink.shape, SURVEYED_PIXELS))
    loose = np.sort(np.concatenate([tile.loose for tile in seen]))
    letters = np.sort(np.concatenate([tile.letters for tile in seen]))
    largest, has_specks = USUAL_LARGEST, False
    if len(loose) >= FEWEST_LOOSE:
        low, median, high = (int(loose[int(share * len(loose))]) for share in (0.25, 0.5, 0.9))
        largest = max(40, min(5 * high, 12 * median + 25))
        small, open_pixels, patterned, cells = np.sum([tile[3:] for tile in seen], 0).tolist()
        has_specks = (
            len(loose) >= max(LEAST_LOOSE_A_PIXEL * open_pixels, LEAST_SHARE_ALONE * small)
            and (patterned < HALFTONE_MARKS or 2 * cells * CELL**2 > open_pixels)
            and median <= max(USUAL_MEDIAN, min(LARGEST_MEDIAN, _typical_area(seen) / 15))
            and high >= LEAST_SPREAD * low
        )
    if len(letters) < 30:
        return has_specks, Sizes(largest, largest // 8, _zoom(largest / USUAL_LARGEST))
    # The lettering sets the scale, whatever the resolution.
    letter = int(letters[len(letters) // 2])
    largest = min(largest, max(2 * letter // 3, 12))
    return has_specks, Sizes(
        largest, max(min(largest // 8 + 1, letter // 14), 2), _zoom(letter / USUAL_LETTER)
    )


def _typical_area(seen: list[_Sighting]) -> int:
    """Of the marks over SMALL, the area of the one that holds the middle pixel."""
    areas = np.sort(np.concatenate([tile.every for tile in seen]))
    areas = areas[areas > SMALL]
    return int(areas[np.searchsorted(areas.cumsum(), areas.sum() / 2)]) if len(areas) else 0


def _zoom(area_ratio: float) -> float:
    return min(max(math.sqrt(area_ratio), 1), 1.9)


def _look(marks: Marks) -> _Sighting:
    large = marks.area > SMALL
    group = marks.groups(large, 10)
    stray = large & (marks.area <= HUGE) & (np.bincount(group)[group] == 1)
    by_pattern = near(marks.paint(marks.patterned), 1.3)
    is_open = ~(near(marks.paint(large & ~stray)) | by_pattern)
    small = (~large | stray) & marks.at_middle(is_open) & marks.inside(MARGIN) & ~marks.lettering
    loose = small & marks.alone
    return _Sighting(
        marks.area[loose],
        marks.area[marks.lettering],
        marks.area,
        count_true(small),
        count_true(without_margin(is_open, MARGIN)),
        count_true(marks.patterned),
        len(np.unique(marks.row[loose] // CELL << 16 | marks.column[loose] // CELL)),
    )
