"""The odds that ink is content: what the shipped network says, sharpened by the page's own dirt."""

import math
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..arrays import Bits, Bytes, Floats
from ..control import Control
from ..imageops.blocks import count_by_block, share_nearby, to_pixels
from ..imageops.windows import Tile, box_max, box_sum, ink_with_margin, tiles, without_margin
from ..networks.speck_learner import CONTENT, DIRT, DOUBTFUL, SpeckLearner
from ..networks.speck_network import STEP, Judgement

# A page teaches its own dirt if that covers this many pixels, and this share of them.
LEAST_DIRT, LEAST_COVER = 600, 0.001
# The examples in each round of learning, and the log-odds that small marks gain in the split that
# the round starts from. The first is lenient, since a dot taught as dirt is lost all over the page.
ROUNDS = ((250_000, 1.0), (400_000, 0.0))
# The page's own log-odds get up to this weight, and half of it where dirt has this cover.
OWN_WEIGHT, HALF_WEIGHT_COVER = 0.6, 0.001
# Where fine-grained content outnumbers the dirt, as in a halftone or faint type, what passes for
# dirt is more of the same. The log-odds rise by up to this much, in full at this cover, which is
# taken over squares of this many blocks a side.
FINE_GAIN, FINE_COVER, FINE_SIDES = 5, 0.001, (9, 21)
# In the thickest dirt the networks lose sight of letters, so there the log-odds rise by up to this
# much, between these covers.
THICK_GAIN, THICK, THICKEST = 1.5, 0.07, 0.14
# Past these log-odds nothing more is asked.
BEYOND_DOUBT = 7

# ln(1 + e^-x) for x in steps, rounded so that no library's last bit enters.
SOFT_PLUS = np.array([round(math.log1p(math.exp(-STEP * x)), 4) for x in range(512)], np.float32)


class Odds(NamedTuple):
    """Log-odds by inked pixel, in raster order: as they are, and with small marks favoured."""

    plain: Floats
    favoured: Floats


class SpeckOdds:
    def __init__(
        self, ink: Bits, colour: bool, judgement: Judgement, seed: int, control: Control
    ) -> None:
        self._ink, self._colour, self._judgement = ink, colour, judgement
        self._learner: SpeckLearner | None = None
        self._gain: Floats | None = None
        split = np.zeros(ink.shape, np.uint8)
        control.map(partial(self._divide, split, ROUNDS[0][1]), tiles(ink.shape))
        dirt = count_by_block(split > CONTENT, True)
        self._cover = share_nearby(dirt, ink.shape).astype(np.float32)
        fine = self._fine_content(control) - dirt // 3
        excess = np.max([share_nearby(fine, ink.shape, side) for side in FINE_SIDES], 0)
        fineness = (excess / FINE_COVER).clip(0, 1).astype(np.float32)
        thickness = ((self._cover - THICK) / (THICKEST - THICK)).clip(0, 1)
        self._gain = (FINE_GAIN * fineness + THICK_GAIN * thickness).astype(np.float32)
        self._cover *= 1 - fineness
        if (dirt * (1 - fineness)).sum() >= max(LEAST_DIRT, LEAST_COVER * ink.size):
            self._learn(split, seed, control)

    def _fine_content(self, control: Control) -> NDArray[np.int32]:
        """By block: the content that is in marks of one or two pixels."""
        fine = np.empty_like(self._ink)

        def find(tile: Tile) -> None:
            ink = ink_with_margin(self._ink, tile, 2, inverted=not self._colour)
            is_tiny = without_margin(ink * (box_max(box_sum(ink, 3) * ink, 3) <= 2), 2) > 0
            large, small = self._judgement.large[tile], self._judgement.small[tile]
            fine[tile] = is_tiny & (small > large.clip(0))

        control.map(find, tiles(fine.shape))
        return count_by_block(fine, True)

    def _divide(self, split: Bytes, leniency: float, tile: Tile) -> None:
        is_ink = self._ink[tile] == self._colour
        plain, lenient = self.of(tile, is_ink, leniency)
        split[tile][is_ink] = np.select([lenient < 0, plain < 0], [DIRT, DOUBTFUL], CONTENT)

    def _learn(self, split: Bytes, seed: int, control: Control) -> None:
        self._learner = SpeckLearner(self._ink, self._colour, split, seed, control)
        for number, (examples, leniency) in enumerate(ROUNDS):
            # Tiles read each other's margins, so they are revised in order.
            for tile in self._learner.tiles if number else ():
                self._divide(split, leniency, tile)
            self._learner.study(number, examples, is_last=number + 1 == len(ROUNDS))

    def dirt_cover(self, tile: Tile) -> Floats:
        """By pixel: the share of the page nearby that the shipped network takes for dirt."""
        return to_pixels(self._cover, tile)

    def of(self, tile: Tile, is_ink: Bits, favour: float) -> Odds:
        """`favour` is added to the log-odds of a small mark."""
        large, small = self._judgement.large[tile][is_ink], self._judgement.small[tile][is_ink]
        plain = _either(large, small)
        by_favour = _either(large, small + np.int16(round(favour / STEP))) - plain
        if self._gain is not None:
            plain += to_pixels(self._gain, tile)[is_ink]
        if self._learner:
            cover = self.dirt_cover(tile)[is_ink]
            weights = OWN_WEIGHT * cover / (cover + HALF_WEIGHT_COVER)
            doubtful = (abs(plain) < BEYOND_DOUBT) & (weights > 0)
            if doubtful.any():
                asked = is_ink.copy()
                asked[is_ink] = doubtful
                own = self._learner.log_odds(tile, asked)
                plain[doubtful] += weights[doubtful] * (own - plain[doubtful])
        return Odds(plain, plain + by_favour)


def _either(first: np.ndarray, second: np.ndarray) -> Floats:
    """The log-odds of either of two outcomes, from those of each in steps."""
    apart = abs(first.astype(np.int16) - second)
    return np.maximum(first, second).astype(np.float32) * np.float32(STEP) + SOFT_PLUS.take(apart)
