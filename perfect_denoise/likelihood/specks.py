"""A field for a page with specks: what the shipped network says of each inked pixel, sharpened by
what the page's own dirt teaches, and tilted toward keeping small marks."""

import math
from typing import NamedTuple

import numpy as np

from ..arrays import Bits, Bytes, Floats, bands, count_true
from ..control import Control
from ..imageops.blocks import BLOCK, count_by_block, share_nearby, to_pixels
from ..imageops.windows import Tile, places_of, tiles, with_margin, without_margin
from ..networks.speck_learner import SpeckLearner
from ..networks.speck_network import STEP, Judgement, judge
from .field import EVEN, LOG_ODDS, TOP_LEVEL, levels_for, without_pull

BETA = 0.4
# Losing a pixel of a small mark, such as a dot or an accent, costs this many pixels of dirt left.
LOST_MARK_COST = 6
# The share of the neighbours' pull that is taken out of the field.
ALREADY_HEARD = 1.0

# With less dirt than this, in pixels, a page has too little to learn from.
LEAST_DIRT = 4000
# The page's own log-odds get up to this weight, and half of it where dirt has this cover.
OWN_WEIGHT, HALF_WEIGHT_COVER = 0.55, 0.002
# Past these log-odds nothing more is asked.
BEYOND_DOUBT = 9

# The commoner colour can have specks only if the other fills this much of the page.
LEAST_GROUND = 0.2
# An image is a page if this much of its ink is writing or drawing.
LEAST_DOCUMENT_INK = 300

# ln(1 + e^-x) for x in steps, rounded so that no library's last bit enters.
SOFT_PLUS = np.array([round(math.log1p(math.exp(-STEP * x)), 4) for x in range(512)], np.float32)


class Belief(NamedTuple):
    """For each pixel of one colour, True for black, the level of belief that it is that colour."""

    colour: bool
    levels: Bytes
    # How many are likelier to be dirt.
    rejected: int


def speck_beliefs(
    ink: Bits, beta: float, strength: float, *, forced: bool, seed: int, control: Control
) -> list[Belief]:
    """Specks only add ink, so each colour is judged against the other as its paper. Unless
    `forced`, tiny objects with no page round them are not judged."""
    black = count_true(ink) / ink.size
    scarcer, beliefs = black <= 0.5, []
    for colour in (scarcer, not scarcer) if min(black, 1 - black) > LEAST_GROUND else (scarcer,):
        counts = count_by_block(ink, colour)
        wanted = (share_nearby(counts, ink.shape) < 0.25) | (colour == scarcer)
        judgement = judge(ink, colour, wanted, control)
        is_page = judgement.document_ink >= LEAST_DOCUMENT_INK or _is_sheet(ink, colour)
        has_large_shapes = counts.max() == BLOCK**2
        if forced or is_page or has_large_shapes:
            field = _SpeckField(ink, colour, judgement, seed, control)
            beliefs.append(field.belief(beta, strength, control))
    return beliefs


def _is_sheet(ink: Bits, colour: bool) -> bool:
    """A blank page is known only by being white, and by the size and shape of paper."""
    short, long = sorted(ink.shape)
    return colour and short >= 800 and 1.25 < long / short < 1.7


class _SpeckField:
    def __init__(
        self, ink: Bits, colour: bool, judgement: Judgement, seed: int, control: Control
    ) -> None:
        self._ink, self._colour, self._judgement = ink, colour, judgement
        self._learner: SpeckLearner | None = None
        dirt = np.zeros_like(ink)
        for rows in bands(ink.shape):
            large, small = judgement.large[rows], judgement.small[rows]
            doubted = (np.maximum(large, small) < 0) & (ink[rows] == colour)
            dirt[rows][doubted] = _either(large[doubted], small[doubted]) < 0
        if count_true(dirt) >= LEAST_DIRT:
            self._learner = SpeckLearner(ink, colour, dirt, seed, control)
            cover = share_nearby(count_by_block(dirt, True), ink.shape)
            self._weights = (OWN_WEIGHT * cover / (cover + HALF_WEIGHT_COVER)).astype(np.float32)

    def belief(self, beta: float, strength: float, control: Control) -> Belief:
        believed = np.empty(self._ink.shape, np.uint8)
        result = self._judgement.large.view(np.uint8)  # spent by the time that it is overwritten
        shift = np.float32(round(2 * math.log(strength), 4))

        def believe(tile: Tile) -> int:
            is_ink = self._ink[tile] == self._colour
            believed[tile] = 0
            believed[tile][is_ink] = levels = levels_for(self._log_odds(tile, is_ink) - shift)
            return count_true(levels < EVEN)

        def uncouple(tile: Tile) -> None:
            levels = with_margin(believed, tile, 1)
            places = places_of((levels > 0) & (levels < TOP_LEVEL), 1)
            log_odds = LOG_ODDS.take(levels.reshape(-1)[places])
            log_odds = without_pull(log_odds, levels, places, ALREADY_HEARD * beta)
            levels.reshape(-1)[places] = levels_for(log_odds)
            result[tile] = without_margin(levels, 1)

        rejected = sum(control.map(believe, tiles(believed.shape)))
        control.map(uncouple, tiles(believed.shape))
        return Belief(self._colour, result, rejected)

    def _log_odds(self, tile: Tile, is_ink: Bits) -> Floats:
        large, small = self._judgement.large[tile][is_ink], self._judgement.small[tile][is_ink]
        plain = _either(large, small)
        favoured = _either(large, small + np.int16(round(math.log(LOST_MARK_COST) / STEP)))
        if self._learner:
            weights = to_pixels(self._weights, tile)[is_ink]
            doubtful = (abs(plain) < BEYOND_DOUBT) & (weights > 0)
            if doubtful.any():
                asked = is_ink.copy()
                asked[is_ink] = doubtful
                own = self._learner.log_odds(tile, asked)
                favoured[doubtful] += weights[doubtful] * (own - plain[doubtful])
        return favoured


def _either(first: np.ndarray, second: np.ndarray) -> Floats:
    """The log-odds of either of two outcomes, from those of each in steps."""
    apart = abs(first.astype(np.int16) - second)
    return np.maximum(first, second).astype(np.float32) * np.float32(STEP) + SOFT_PLUS.take(apart)
