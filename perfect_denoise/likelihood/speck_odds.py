"""The odds that ink is content: what the shipped network says, sharpened by the page's own dirt."""

import math
from functools import partial
from typing import NamedTuple

import numpy as np

from ..arrays import Bits, Floats
from ..control import Control
from ..imageops.blocks import count_by_block, share_nearby, to_pixels
from ..imageops.windows import Tile, tiles
from ..networks.speck_learner import CONTENT, DIRT, DOUBTFUL, SpeckLearner
from ..networks.speck_network import STEP, Judgement

# A page teaches its own dirt if that covers this many pixels, and this share of them.
LEAST_DIRT, LEAST_COVER = 600, 0.001
# The examples in each round of learning, and the log-odds that small marks gain in the split that
# the round starts from. The first is lenient, since a dot taught as dirt is lost all over the page.
ROUNDS = ((250_000, 1.0), (400_000, 0.0))
# The page's own log-odds get up to this weight, and half of it where dirt has this cover.
OWN_WEIGHT, HALF_WEIGHT_COVER = 0.6, 0.001
# Past these log-odds nothing more is asked.
BEYOND_DOUBT = 7

# ln(1 + e^-x) for x in steps, rounded so that no library's last bit enters.
SOFT_PLUS = np.array([round(math.log1p(math.exp(-STEP * x)), 4) for x in range(512)], np.float32)


class Odds(NamedTuple):
    """Log-odds by inked pixel, in raster order: as they are, and with small marks favoured."""

    plain: Floats
    favoured: Floats


class SpeckOdds:
    def __init__(self, ink: Bits, colour: bool, judgement: Judgement) -> None:
        self._ink, self._colour, self._judgement = ink, colour, judgement
        self._learner: SpeckLearner | None = None

    def learn_from_page(self, seed: int, control: Control) -> None:
        shape = self._ink.shape
        split = np.zeros(shape, np.uint8)

        def divide(leniency: float, tile: Tile) -> None:
            is_ink = self._ink[tile] == self._colour
            plain, lenient = self.of(tile, is_ink, leniency)
            split[tile][is_ink] = np.select([lenient < 0, plain < 0], [DIRT, DOUBTFUL], CONTENT)

        control.map(partial(divide, ROUNDS[0][1]), tiles(shape))
        counts = count_by_block(split > CONTENT, True)
        if counts.sum() < max(LEAST_DIRT, LEAST_COVER * split.size):
            return
        cover = share_nearby(counts, shape)
        self._weights = (OWN_WEIGHT * cover / (cover + HALF_WEIGHT_COVER)).astype(np.float32)
        self._learner = SpeckLearner(self._ink, self._colour, split, seed, control)
        for number, (examples, leniency) in enumerate(ROUNDS):
            # Tiles read each other's margins, so they are revised in order.
            for tile in self._learner.tiles if number else ():
                divide(leniency, tile)
            self._learner.study(number, examples, is_last=number + 1 == len(ROUNDS))

    def of(self, tile: Tile, is_ink: Bits, favour: float) -> Odds:
        """`favour` is added to the log-odds of a small mark."""
        large, small = self._judgement.large[tile][is_ink], self._judgement.small[tile][is_ink]
        plain = _either(large, small)
        gain = _either(large, small + np.int16(round(favour / STEP))) - plain
        if self._learner:
            weights = to_pixels(self._weights, tile)[is_ink]
            doubtful = (abs(plain) < BEYOND_DOUBT) & (weights > 0)
            if doubtful.any():
                asked = is_ink.copy()
                asked[is_ink] = doubtful
                own = self._learner.log_odds(tile, asked)
                plain[doubtful] += weights[doubtful] * (own - plain[doubtful])
        return Odds(plain, plain + gain)


def _either(first: np.ndarray, second: np.ndarray) -> Floats:
    """The log-odds of either of two outcomes, from those of each in steps."""
    apart = abs(first.astype(np.int16) - second)
    return np.maximum(first, second).astype(np.float32) * np.float32(STEP) + SOFT_PLUS.take(apart)
