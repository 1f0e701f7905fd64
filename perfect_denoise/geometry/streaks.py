"""Finds the streaks that dust in a feeder draws down a 1-bit page.

A streak keeps to the same columns from the top of the image to the bottom. So may a rule or a
margin line, but those run between the words, and a streak runs through them.
"""

import numpy as np

from ..core.arrays import Bits
from ..imageops.blocks import grown

# A column is dark if it is this black in each of so many parts of its height.
PARTS, LEAST_COVER = 8, 0.25
LEAST_HEIGHT, WIDEST, MOST_STREAKS = 600, 0.005, 8
# The ink within this many pixels of a streak is the writing round it. The columns beside the streak
# must have this share as much, in so many separate places.
AROUND, THROUGH, FEWEST_CROSSINGS = 40, 0.35, 4


def streaks(ink: Bits) -> Bits | None:
    """Their pixels, but for those that may belong to a letter."""
    if len(ink) < LEAST_HEIGHT:
        return None
    parts = np.array_split(ink[:: len(ink) // 400].view(np.uint8), PARTS)
    cover = np.array([part.sum(0, np.uint8) / len(part) for part in parts])
    is_dark = (cover > LEAST_COVER).all(0)
    edges = np.flatnonzero(np.diff(is_dark, prepend=False, append=False)).reshape(-1, 2).tolist()
    if len(edges) > MOST_STREAKS:
        return None
    found = None
    for left, right in edges:
        is_inside = left >= AROUND and right + AROUND <= ink.shape[1]
        if is_inside and right - left <= max(4, WIDEST * ink.shape[1]):
            strip = ink[:, left - AROUND : right + AROUND]
            if _cuts_through_writing(strip):
                is_touched = grown(strip[:, [AROUND - 1, -AROUND]], 1)[:, :1]
                bare = ink[:, left:right] & ~is_touched
                if bare.mean() > LEAST_COVER / 2:
                    found = np.zeros_like(ink) if found is None else found
                    found[:, left:right] = bare
    return found


def _cuts_through_writing(strip: Bits) -> bool:
    sides = np.stack([strip[:, AROUND - 1 :: -1], strip[:, -AROUND:]])
    # Rules that cross it are no writing.
    sides &= ~grown(sides.mean(2).max(0)[:, None] > 0.8, 2)
    beside, usual = sides[..., 1:4], sides.mean()
    crossings = np.count_nonzero(np.diff(beside.any(2).all(0))) // 2
    return bool(
        crossings >= FEWEST_CROSSINGS
        and usual < LEAST_COVER
        and beside.mean((1, 2)).min() > THROUGH * usual
    )
