"""Finds out whether a page has specks, and how large they are.

Dirt gives itself away in open paper: small marks of many sizes, each alone, in no order. Dots keep
close to letters, broken type to its other pieces, and halftones and leaders to a grid.
"""

from typing import NamedTuple

import numpy as np

from ..arrays import Bits, Places
from ..control import Control
from .marks import Marks, near
from .sheet import chosen_tiles
from .windows import Tile, ink_with_margin

SURVEYED_PIXELS = 1_600_000
MARGIN = 16
SMALL = 40
USUAL_LARGEST = 60
FEWEST_LOOSE = 20
LEAST_LOOSE_A_PIXEL = 4e-5
LEAST_SHARE_ALONE = 0.25
LARGEST_MEDIAN = 16
# The upper tenth of sizes over the lower quarter. Lone flips and plotted points are all alike.
LEAST_SPREAD = 2


class Survey(NamedTuple):
    has_specks: bool
    # The area that few specks exceed where dirt is sparse.
    largest: int


def survey(ink: Bits, colour: bool, control: Control) -> Survey:
    """Look for specks of one colour, True for black."""

    def look(tile: Tile) -> tuple[Places, int, int]:
        marks = Marks(ink_with_margin(ink, tile, MARGIN, inverted=not colour))
        large = marks.area > SMALL
        is_open = ~near(marks.paint(large))
        small = ~large & marks.at_middle(is_open) & marks.inside(MARGIN)
        if small.any():
            small &= ~(marks.patterned | marks.lettering)
        loose = small & marks.alone if small.any() else small
        return marks.area[loose], np.count_nonzero(small), np.count_nonzero(is_open)

    areas, small, open_pixels = zip(
        *control.map(look, chosen_tiles(ink.shape, SURVEYED_PIXELS)), strict=True
    )
    loose = np.sort(np.concatenate(areas))
    if len(loose) < FEWEST_LOOSE:
        return Survey(False, USUAL_LARGEST)
    low, median, high = (int(loose[int(share * len(loose))]) for share in (0.25, 0.5, 0.9))
    has_specks = (
        len(loose) >= max(LEAST_LOOSE_A_PIXEL * sum(open_pixels), LEAST_SHARE_ALONE * sum(small))
        and median <= LARGEST_MEDIAN
        and high >= LEAST_SPREAD * low
    )
    return Survey(has_specks, max(40, 5 * high, 15 * median))
