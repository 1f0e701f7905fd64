"""Finds out whether a page has specks, and which sizes are specks and which are dots.

Dirt gives itself away in open paper: small marks of many sizes, each alone, in no order. Dots keep
close to letters, broken type to its other pieces, and halftones and leaders to a grid.
"""

import math
from typing import NamedTuple

import numpy as np

from ..arrays import Bits, Floats, Places, count_true
from ..control import Control
from ..imageops.windows import Tile, chosen_tiles, ink_with_margin, without_margin
from .marks import Marks, near

SURVEYED_PIXELS = 1_600_000
MARGIN = 16
# A mark over SMALL is content if it has company. Alone, it may be a speck, up to HUGE.
SMALL, HUGE = 40, 400
FEWEST_LOOSE = 14
LEAST_LOOSE_A_PIXEL = 1.5e-4
LEFT_BY_FLIPS = 7e-3
LEAST_SHARE_ALONE = 0.25
# Specks are mostly tiny: outright, or at high resolution beside the marks that hold the ink.
USUAL_MEDIAN, LARGEST_MEDIAN = 8, 28
# The highlights of a halftone are stray dots too, but leave most of the paper bare. On a page with
# this many patterned marks, specks must be seen in half of its open cells.
HALFTONE_MARKS, CELL = 100, 64
USUAL_LARGEST, USUAL_LETTER = 80, 160


class Sizes(NamedTuple):
    # The area that few specks exceed where dirt is sparse.
    largest_speck: int
    smallest_dot: int
    # How much larger things are than in ordinary print at 300 dpi.
    zoom: float
    # By area: the base-2 log-odds, if positive, that a mark beside content is content too.
    dot_odds: Floats


class Survey(NamedTuple):
    """The areas of marks of several kinds, in rising order, and some counts."""

    every: Places
    letters: Places
    beside_content: Places
    in_the_open: Places
    loose: Places  # in the open, and alone
    open_pixels: int
    patterned: int
    cells_with_loose: int

    def shows_specks(self, flip_rate: float) -> bool:
        """`flip_rate` is that of any flips already taken out, of which a few clumps remain."""
        loose, least = len(self.loose), LEAST_LOOSE_A_PIXEL + LEFT_BY_FLIPS * flip_rate
        if loose < max(FEWEST_LOOSE, least * self.open_pixels):
            return False
        low, median, high = self._loose_sizes()
        is_widespread = 2 * self.cells_with_loose * CELL**2 > self.open_pixels
        return (
            loose >= LEAST_SHARE_ALONE * len(self.in_the_open)
            and (self.patterned < HALFTONE_MARKS or is_widespread)
            and median <= max(USUAL_MEDIAN, min(LARGEST_MEDIAN, self._typical_area() / 15))
            # Lone flips and plotted points are all much of a size.
            and high >= 2 * (low + 1)
        )

    @property
    def sizes(self) -> Sizes:
        largest, median = USUAL_LARGEST, 3
        if len(self.loose) >= FEWEST_LOOSE:
            _, median, high = self._loose_sizes()
            largest = max(USUAL_LARGEST, min(5 * high, 12 * median + 25))
        smallest, area_ratio = largest // 10, largest / USUAL_LARGEST
        if len(self.letters) >= 30:
            # The lettering sets the scale, whatever the resolution.
            letter = int(self.letters[len(self.letters) // 2])
            largest = min(largest, max(2 * letter // 3, 12))
            smallest = max(min(smallest, letter // 14), 2)
            area_ratio = letter / USUAL_LETTER
        zoom = min(max(math.sqrt(area_ratio), 1), 1.9)
        return Sizes(largest, smallest, zoom, self._dot_odds(median))

    def _loose_sizes(self) -> list[int]:
        return [int(self.loose[int(share * len(self.loose))]) for share in (0.25, 0.5, 0.9)]

    def _typical_area(self) -> int:
        """Of the marks over SMALL, the area of the one that holds the middle pixel."""
        areas = self.every[self.every > SMALL]
        return int(areas[np.searchsorted(areas.cumsum(), areas.sum() / 2)]) if len(areas) else 0

    def _dot_odds(self, tiny: int) -> Floats:
        """Dirt has the same sizes everywhere, so a size that is commoner beside content is a dot's.
        The tiniest marks show how much dirt to expect there."""
        area = np.arange(HUGE + 1)

        def about_as_large(areas: Places) -> Places:
            return areas.searchsorted(area + area // 5, "right") - areas.searchsorted(
                area - area // 5
            )

        share = (count_true(self.beside_content <= tiny) + 5) / (
            count_true(self.in_the_open <= tiny) + 5
        )
        dirt = share * (about_as_large(self.in_the_open) + 2)
        odds = np.maximum((about_as_large(self.beside_content) - 2 * np.sqrt(dirt)) / dirt - 1, 1)
        return np.array([round(math.log2(value), 2) for value in odds.tolist()], np.float32)


def survey(ink: Bits, colour: bool, control: Control) -> Survey:
    """Look at the marks of one colour, True for black."""

    def look(tile: Tile) -> Survey:
        return _survey_of(Marks(ink_with_margin(ink, tile, MARGIN, inverted=not colour)))

    parts = zip(*control.map(look, chosen_tiles(ink.shape, SURVEYED_PIXELS)), strict=True)
    return Survey._make(
        sum(part) if isinstance(part[0], int) else np.sort(np.concatenate(part)) for part in parts
    )


def _survey_of(marks: Marks) -> Survey:
    large = marks.area > SMALL
    group = marks.groups(large, 24)
    stray = large & (marks.area <= HUGE) & (np.bincount(group)[group] == 1)
    by_content = near(marks.paint(large & ~stray))
    is_open = ~(by_content | near(marks.paint(marks.patterned), 1.3))
    small = (~large | stray) & marks.inside(MARGIN) & ~marks.lettering & ~marks.patterned
    in_the_open = small & marks.at_middle(is_open)
    loose = in_the_open & marks.alone
    return Survey(
        every=marks.area,
        letters=marks.area[marks.lettering],
        beside_content=marks.area[small & marks.at_middle(by_content)],
        in_the_open=marks.area[in_the_open],
        loose=marks.area[loose],
        open_pixels=count_true(without_margin(is_open, MARGIN)),
        patterned=count_true(marks.patterned),
        cells_with_loose=len(
            np.unique(marks.row[loose] // CELL << 16 | marks.column[loose] // CELL)
        ),
    )
