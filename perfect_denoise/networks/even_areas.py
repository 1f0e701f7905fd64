"""Gives each area of even tone one colour.

A band is black or white by the letters on it, and the grey network loses track of that far from
them. But ink ends at an edge, so the colour beside the letters holds all over the band.
"""

import numpy as np

from ..core.arrays import Bits, Floats
from ..imageops.blocks import by_cell, grown
from ..imageops.components import Components
from ..imageops.windows import box_max, box_min, without_margin
from .integers import ONE, Fixed

# In grey levels: the most that the means of neighbouring cells differ in an even area.
EVEN_RANGE = 7
# The log-odds that a vote adds or takes away, and the mean blackness that carries one.
SWAY, MAJORITY = 5, 2
# Votes count for less in an area where fewer than this share of the squares have one.
QUORUM = 0.05


def sway_of_areas(tones: Fixed, blackness: Floats, is_lettered: Bits, is_open: Bits) -> Floats:
    """Log-odds to add to black, by square. `tones` is the summary's mean lightness, by cell.
    Squares near the `is_lettered` ones vote their `blackness`. The `is_open` ones are swayed."""
    padded = np.pad(tones, 1, "edge")
    spread = without_margin(box_max(padded, 3) - box_min(padded, 3), 1)
    is_even = by_cell(spread <= EVEN_RANGE * ONE // 64, 2, np.logical_and)
    areas = Components(np.ascontiguousarray(is_even).view(np.uint8))
    votes = areas.under(grown(is_lettered, 2))
    verdicts = areas.mean(votes * areas.under(blackness)) / np.maximum(areas.mean(votes), QUORUM)
    black, white = (
        areas.paint(side).view(np.bool_) & is_open
        for side in (verdicts > MAJORITY, verdicts < -MAJORITY)
    )
    # The rim of a white band goes with it. That of a black one would spill onto the paper.
    white = grown(white, 2)
    return np.float32(SWAY) * (black.astype(np.float32) - white) * ~is_lettered
