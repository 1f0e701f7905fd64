"""Tells independent flips from fine dirt, and finds the part of a page that they cover."""

import numpy as np

from ...core.arrays import Bits, Places, count_true, is_mostly_black
from ...core.control import Control
from ...imageops.blocks import BLOCK, sum_nearby, to_pixels
from ...imageops.windows import box_sum, excerpt, extent_of, scaled, without_margin
from ...networks.speck_network import holds_writing
from .flip_rates import EXCERPT_PIXELS, FlipRates, estimate_rates

# Below this rate, or on fewer blocks, flips on part of a page are left to the model for specks.
LEAST_LOCAL_RATE, FEWEST_BLOCKS = 0.004, 16
# The variance of the blocks' flips, over what chance alone gives. Dirt is patchier, and a screen of
# dots more even.
LEAST_DISPERSION, MOST_DISPERSION = 0.3, 2
# The least flips leave lone pixels in more than these shares of all blocks, or of those with ink.
LONE_IN_ALL, LONE_IN_INKED = 0.1, 0.3


def are_independent(ink: Bits, rates: FlipRates, known: Bits | None = None) -> bool:
    """A flip at the rate p has another beside it about 8p of the time, and one within its 7x7 box
    about 40p. Even the finest dirt has far more company, and the dots of a screen have less.
    Either must show itself beyond doubt."""
    seen = np.pad(excerpt(ink, EXCERPT_PIXELS, 64) != is_mostly_black(ink), 4, constant_values=True)
    counted = without_margin(seen, 4)
    if known is not None:
        counted = counted & excerpt(known, EXCERPT_PIXELS, 64)
    near, around, wide = (
        without_margin(box_sum(seen.view(np.uint8), side), 4)[counted] for side in (3, 7, 9)
    )
    alone, paired = count_true(wide == 1), count_true((near > 1) & (near == wide))
    lone, accompanied = count_true(near == 1), count_true((near == 1) & (around > 1))
    is_dirt = paired > alone * (0.25 + 16 * max(rates)) + 3 * paired**0.5
    expected = lone * (1 - (1 - min(rates)) ** 40)
    return not is_dirt and accompanied >= 0.8 * expected - 3 * expected**0.5


def has_few_lone_pixels(lone: Places, surrounded: Places) -> bool:
    """Too few, by block, for flips of the paper or of the ink that are worth measuring."""
    most = min(LONE_IN_ALL * lone.size, LONE_IN_INKED * count_true(surrounded < BLOCK**2 - BLOCK))
    return int(np.count_nonzero(lone)) < most


def flipped_area(
    ink: Bits, known: Bits | None, lone: Places, surrounded: Places, control: Control
) -> tuple[Bits, FlipRates] | None:
    """If a part of the page has flips, and the rest far fewer: its blocks, and the rates there."""
    if count_true(lone > 1) < FEWEST_BLOCKS:
        return None
    local = sum_nearby(lone, 3) / np.maximum(sum_nearby(surrounded, 3), 1)
    inner = _inside((local > LEAST_LOCAL_RATE / 2) & (lone > 0))
    if count_true(inner) < FEWEST_BLOCKS:
        return None
    rate = float(np.median(local[inner]))
    noisy = local > rate / 2
    if not LEAST_LOCAL_RATE < rate < 0.5 or np.mean(~noisy & (surrounded > BLOCK)) < 0.05:
        return None
    inner &= _inside(noisy) & (surrounded > 0)
    expected = rate * surrounded[inner]
    # Neighbouring pixels are not counted independently, which adds to the variance.
    squares = np.square(lone[inner] - expected) / (expected * (1 + 3 * rate))
    if len(squares) < FEWEST_BLOCKS:
        return None
    # The median of a squared normal deviate is 0.455.
    if not LEAST_DISPERSION < np.median(squares) / 0.455 < MOST_DISPERSION:
        return None
    rows, columns = (
        slice(part.start, min(part.stop, side))
        for part, side in zip(scaled(extent_of(inner), BLOCK), ink.shape, strict=True)
    )
    part, within = ink[rows, columns], to_pixels(inner, (rows, columns))
    if known is not None:
        within &= known[rows, columns]
    rates = estimate_rates(part, within)
    if min(rates) < max(rate / 2, LEAST_LOCAL_RATE) or not are_independent(part, rates, within):
        return None
    area = sum_nearby(noisy.astype(np.int32), 5) > 0
    # The grain of a picture can look just like flips, but it stops at the picture's outline.
    is_enclosed = count_true(area[1:-1, 1:-1]) == count_true(area)
    return None if is_enclosed and not holds_writing(part & within, control) else (area, rates)


def _inside(marked: Bits) -> Bits:
    """The blocks with at most one unmarked among the 3x3."""
    return sum_nearby((~marked).astype(np.int32), 3) <= 1
