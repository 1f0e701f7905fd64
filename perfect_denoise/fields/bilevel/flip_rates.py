"""The flip rates, read off the pixels whose neighbours best predict them.

Independent flips reach every pixel, whatever surrounds it. So the rate at which a colour turns is
the least rate at which any pattern of neighbours is contradicted. Halftones and hairlines have
patterns that never are, and so do not pass for noise.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...core.arrays import Bits, Counts, Floats, count_true, is_mostly_black
from ...core.control import Control
from ...imageops.blocks import BLOCK, lone_pixels
from ...imageops.windows import (
    box_max,
    box_min,
    box_sum,
    disc,
    excerpt,
    places_of,
    with_margin,
    without_margin,
)
from ...networks.blind_spot import MARGIN as NETWORK_MARGIN
from ...networks.blind_spot import MOST_EXAMPLES, BlindSpotNetwork, crowd_of, or_everywhere

NEIGHBOURS = [offset for offset in disc(4) if offset != (0, 0)]
BOX_SUMS = 81
MARGIN = 4
EXCERPT_PIXELS, NETWORK_PIXELS = 1_000_000, 2_000_000
LEAST_RATE, HIGHEST_RATE = 1e-5, 0.45
# Real drawings have pinholes and gaps of their own, which look like a little extra noise.
ARTWORK_RATE = 0.012
# At this rate, a square of this side is hardly ever left blank.
LEAST_INSIDE_MARGINS, BLANK_SIDE = 0.015, 33
# Such a rate leaves far more than this share of lone pixels in the blocks that are not blank.
FEW_LONE = 0.001


class FlipRates(NamedTuple):
    white_to_black: float
    black_to_white: float

    def inverted(self) -> "FlipRates":
        return FlipRates(self.black_to_white, self.white_to_black)

    def field(self) -> tuple[float, float]:
        """The field of a pixel seen white, and of one seen black: half the log-likelihood ratio."""
        to_black, to_white = self
        return (
            math.log(to_white / (1 - to_black)) / 2 if to_white else -math.inf,
            math.log((1 - to_white) / to_black) / 2 if to_black else math.inf,
        )

    def at_least(self, rate: float) -> "FlipRates":
        return FlipRates(*(max(rate, own) for own in self))


NO_FLIPS = FlipRates(0, 0)


def chance_seen_black(ink: Bits, probability: Floats, rates: FlipRates) -> NDArray[np.float64]:
    """For each pixel, judging by the others alone. Taking its own likelihood out of its odds leaves
    what they say of it."""
    if_white, if_black = (math.exp(2 * field) for field in rates.field())
    black = probability.astype(np.float64).clip(0, 1)
    black /= black + (1 - black) * np.where(ink, if_black, if_white)
    return rates.white_to_black + (1 - sum(rates)) * black


class Flipped(NamedTuple):
    """Of some pixels that should all be one colour, how many are not."""

    turned: int
    pixels: int

    @classmethod
    def of(cls, counts: Counts) -> "Flipped":
        return cls(int(counts[:, 1].sum()), int(counts.sum()))

    @property
    def rate(self) -> float:
        return min(self.turned / max(self.pixels, 1), HIGHEST_RATE)

    def rate_beside(self, other: float) -> float:
        """The other colour's rate, unless this one clearly differs from it."""
        error = math.sqrt((max(other, self.rate) + 1 / (self.pixels + 1)) / (self.pixels + 1))
        margin = 4 * error + 0.15 * other
        return other if -margin < self.rate - other < margin + ARTWORK_RATE else self.rate


def fit_rates(ink: Bits, known: Bits | None, seed: int, control: Control) -> FlipRates:
    """Fine hatching can look like ink that flips more often than paper. A network that reads the
    hatching tells them apart: true flips reach even the pixels that it is surest are ink."""
    inverted = is_mostly_black(ink)
    rates = estimate_rates(ink, known)
    to_ink, to_paper = rates.inverted() if inverted else rates
    if to_paper <= to_ink:
        return rates
    network = BlindSpotNetwork(FlipRates(to_ink, to_ink), inverted, seed, control)
    if _is_solid(network, ink, to_paper):
        return rates
    network.train(ink, known, MOST_EXAMPLES // 2)
    surest = _surest_ink(network, ink, known)
    if surest.rate_beside(to_ink) > max(to_ink, 0.8 * to_paper + 0.2 * to_ink):
        return rates
    return FlipRates(to_ink, to_ink)


def _is_solid(network: BlindSpotNetwork, ink: Bits, to_paper: float) -> bool:
    planes = network.planes(excerpt(ink, NETWORK_PIXELS), None)
    deep = count_true(crowd_of(planes) >= 32 * (1 - to_paper) - 1)
    return deep > 0.4 * count_true(planes[0])


def _surest_ink(network: BlindSpotNetwork, ink: Bits, known: Bits | None) -> Flipped:
    planes = network.planes(excerpt(ink, NETWORK_PIXELS), None)
    seen = with_margin(excerpt(or_everywhere(known, ink), NETWORK_PIXELS), None, NETWORK_MARGIN)
    places = places_of((crowd_of(planes) > 10) & seen, NETWORK_MARGIN)
    log_odds = network.predict(planes, places)
    surest = places[np.argsort(-log_odds, kind="stable")[: max(len(places) // 16, 500)]]
    return Flipped(len(surest) - count_true(planes.reshape(-1)[surest]), len(surest))


def estimate_rates(ink: Bits, known: Bits | None = None) -> FlipRates:
    """The rates are taken to be equal unless the image shows clearly that they are not."""
    ink = excerpt(ink, EXCERPT_PIXELS, 64)
    known = None if known is None else excerpt(known, EXCERPT_PIXELS, 64)
    lone, surrounded = lone_pixels(ink, known)
    if lone.sum() < FEW_LONE * BLOCK**2 * count_true(surrounded < 0.85 * BLOCK**2):
        return _estimate(ink, known)
    # Margins added after the noise have none. They are told from luck only if the noise is heavy.
    as_bytes = with_margin(ink, None, BLANK_SIDE, mirror=True).view(np.uint8)
    is_blank = box_min(as_bytes, BLANK_SIDE) == box_max(as_bytes, BLANK_SIDE)
    used = ~without_margin(box_max(is_blank, BLANK_SIDE), BLANK_SIDE)
    if used.any() and not without_margin(used, MARGIN).all():
        within = _estimate(ink, used if known is None else used & known)
        if min(within) > LEAST_INSIDE_MARGINS:
            return within
    return _estimate(ink, known)


def _estimate(ink: Bits, known: Bits | None) -> FlipRates:
    patterns, nearby = _count_contexts(ink, known)
    to_black = _least_contradicted(patterns, nearby)
    to_white = _least_contradicted(patterns[::-1, ::-1], nearby[::-1, ::-1, ::-1])
    common, scarce = sorted((to_black, to_white), key=lambda count: -count.pixels)
    rate = common.rate
    untouched = max(patterns[0].sum(), patterns[-1].sum())
    has_flat_areas = untouched > 0.1 * patterns.sum() * (1 - rate) ** len(NEIGHBOURS)
    if not has_flat_areas and rate < ARTWORK_RATE:
        rate = 0
    rates = FlipRates(rate, scarce.rate_beside(rate))
    return rates if common is to_black else rates.inverted()


def _count_contexts(ink: Bits, known: Bits | None) -> tuple[Counts, Counts]:
    """Count white and black centres, in the last axis: by the pattern of their neighbours, and by
    the number of black neighbours and of black pixels in the 9x9 box."""
    seen = with_margin(ink, None, MARGIN).view(np.uint8)
    centre = without_margin(seen, MARGIN)
    pattern = np.zeros(centre.shape, np.uint16)
    for down, right in NEIGHBOURS:
        pattern += pattern
        pattern += seen[MARGIN + down :, MARGIN + right :][: centre.shape[0], : centre.shape[1]]
    nearby = np.bitwise_count(pattern) * np.uint16(BOX_SUMS)
    nearby += without_margin(box_sum(box_sum(seen, 3), 3, 3), MARGIN) - centre

    def count(context: NDArray[np.uint16], *shape: int) -> Counts:
        code = without_margin(2 * context + centre, MARGIN)
        if known is not None:
            code = code[without_margin(known, MARGIN)]
        # Most of a page is blank, and counting one value over and over is slow.
        counts = np.bincount(code[code > 0], minlength=2 * math.prod(shape))
        counts[0] = code.size - counts.sum()
        return counts.reshape(*shape, 2)

    return count(pattern, 1 << len(NEIGHBOURS)), count(nearby, len(NEIGHBOURS) + 1, BOX_SUMS)


def _least_contradicted(patterns: Counts, nearby: Counts) -> Flipped:
    """Black centres in the whitest surroundings, unless some pattern has surely fewer."""
    by_box = nearby[0]
    # Heavy noise leaves few neighbourhoods untouched, so those with a flip or two count as well.
    for flips in (1, 2):
        if by_box[:, 1].sum() < 800 and Flipped.of(by_box).rate * len(NEIGHBOURS) > flips - 0.3:
            by_box = by_box + nearby[flips]
    pixels = by_box.sum(1).cumsum()
    flat = Flipped.of(by_box[: np.searchsorted(pixels, pixels[-1] / 2) + 1])
    # Lone pixels that keep close to detail, and shun open areas, are part of the picture.
    if flat.rate < min(Flipped.of(by_box).rate / 5, 0.002):
        return Flipped(0, flat.pixels)
    turned = patterns[:, 1]
    at_most = (turned + 4 * np.sqrt(turned + 4) + 8) / np.maximum(patterns.sum(1), 1)
    best = int(at_most.argmin())
    if at_most[best] < (flat.rate if flat.pixels >= 20 else 0.5):
        return Flipped.of(patterns[best : best + 1])
    return flat
