"""What stands in for a page's missing pixels while a model is fitted."""

from dataclasses import replace

import numpy as np

from ..core.arrays import Bits, is_mostly_black
from ..core.masks import Masks
from ..core.page import Page
from ..core.tones import NEUTRAL
from ..imageops.blocks import grown
from ..imageops.gaps import gap_log_odds

# The least log-odds that a field rounds to black, less the slack of that rounding.
LEAST_BLACK = 1 / 8 - 2**-50
VOID_REACH = 12


def gaps_to_fill(masks: Masks) -> Bits | None:
    """The missing pixels that are worth filling. Deep in the void, none can affect a result."""
    if masks.void is None or masks.missing is None:
        return masks.missing
    return masks.missing & grown(~masks.void, VOID_REACH)


def blanked(page: Page) -> Page:
    """The page with a usual tone in its gaps, so that what was there affects nothing."""
    masks = page.masks
    if masks.missing is None or page.pixels.dtype == np.bool_:
        return page
    gaps = masks.missing if masks.protect is None else masks.missing & ~masks.protect
    pixels = page.pixels.copy()
    for plane in pixels.reshape(-1, *gaps.shape):
        plane[gaps] = NEUTRAL * page.is_grey if gaps.all() else np.median(plane[~gaps])
    return replace(page, pixels=pixels)


def guessed(ink: Bits, gaps: Bits | None, void: Bits | None) -> Bits:
    """The image with its gaps roughly filled, for a network to read."""
    if gaps is None:
        return ink
    filled = ink.copy()
    if void is not None:
        filled[void] = is_mostly_black(ink[~void])
    filled[gaps] = np.concatenate([band >= LEAST_BLACK for band in gap_log_odds(filled, gaps)])
    return filled
