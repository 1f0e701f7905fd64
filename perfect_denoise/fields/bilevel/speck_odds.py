"""The odds that ink is content: what the shipped network says, sharpened by the page's own dirt."""

import math
from functools import partial
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ...core.arrays import Bits, Bytes, Floats, Places
from ...core.control import Control
from ...imageops.blocks import BLOCK, share_nearby
from ...imageops.windows import Tile, ink_with_margin, tiles
from ...networks.speck_learner import CONTENT, DIRT, DOUBTFUL, SpeckLearner
from ...networks.speck_network import Judgement
from ...networks.weights import STEP
from ..levels import BEYOND_DOUBT

# A page teaches its own dirt if that covers this many pixels, and this share of them.
LEAST_DIRT, LEAST_COVER = 600, 0.001
# The examples in each round of learning, and the log-odds that small marks gain in the split that
# the round starts from. The first is lenient, since a dot taught as dirt is lost all over the page.
ROUNDS = ((250_000, 1.0), (400_000, 0.0))
# The page's own log-odds get up to this weight, and half of it where dirt has this cover.
OWN_WEIGHT, HALF_WEIGHT_COVER = 0.6, 0.001
# They lean this much less toward content than the shipped network's.
OWN_LEAD = 1.2
# Where fine-grained content outnumbers the dirt, as in a halftone or faint type, what passes for
# dirt is more of the same. The log-odds rise by up to this much, in full at this cover, which is
# taken over squares of this many blocks a side.
FINE_GAIN, FINE_COVER, FINE_SIDES = 5, 0.001, (9, 21)

# ln(1 + e^-x) for x in steps, rounded so that no library's last bit enters.
SOFT_PLUS = np.array([round(math.log1p(math.exp(-STEP * x)), 4) for x in range(512)], np.float32)


class Odds(NamedTuple):
    """Log-odds by inked pixel, in raster order: as they are, and with small marks favoured."""

    plain: Floats
    favoured: Floats


class Inked(NamedTuple):
    """The inked pixels of a tile, in raster order: their flat places in it, in the page, and in a
    map of the page's blocks."""

    tile: Tile
    within: NDArray[np.intp]
    places: NDArray[np.intp]
    blocks: NDArray[np.intp]

    @classmethod
    def of(cls, tile: Tile, within: NDArray[np.intp], page_width: int) -> Self:
        rows, columns = tile
        down = within // (columns.stop - columns.start)
        y, x = down + rows.start, within - down * (columns.stop - columns.start) + columns.start
        return cls(
            tile, within, y * page_width + x, y // BLOCK * -(-page_width // BLOCK) + x // BLOCK
        )


class SpeckOdds:
    def __init__(
        self, ink: Bits, colour: bool, judgement: Judgement, seed: int, control: Control
    ) -> None:
        self._ink, self._colour, self._judgement = ink, colour, judgement
        self._learner: SpeckLearner | None = None
        self._gain: Floats | None = None
        split = np.zeros(ink.shape, np.uint8)
        by_tile = control.map(partial(self._first_division, split), tiles(ink.shape))
        grid = [-(-side // BLOCK) for side in ink.shape]
        dirt, fine = (
            np.bincount(np.concatenate(blocks), minlength=math.prod(grid))
            .astype(np.int32)
            .reshape(grid)
            for blocks in zip(*by_tile, strict=True)
        )
        del by_tile
        self._cover = share_nearby(dirt, ink.shape).astype(np.float32)
        fine -= dirt // 3
        excess = np.max([share_nearby(fine, ink.shape, side) for side in FINE_SIDES], 0)
        fineness = (excess / FINE_COVER).clip(0, 1).astype(np.float32)
        self._gain = np.float32(FINE_GAIN) * fineness
        self._cover *= 1 - fineness
        if (dirt * (1 - fineness)).sum() >= max(LEAST_DIRT, LEAST_COVER * ink.size):
            self._learn(split, seed, control)

    def _inked(self, tile: Tile) -> Inked:
        return Inked.of(tile, np.flatnonzero(self._ink[tile] == self._colour), self._ink.shape[1])

    def _divide(self, split: Bytes, leniency: float, inked: Inked) -> Bytes:
        plain, lenient = self.of(inked, leniency)
        kinds = np.where(lenient < 0, np.uint8(DIRT), np.uint8(DOUBTFUL) * (plain < 0))
        split.reshape(-1)[inked.places] = kinds
        return kinds

    def _first_division(self, split: Bytes, tile: Tile) -> tuple[Places, Places]:
        """Give the block of each pixel that is not surely content, and of each that is fine."""
        inked = self._inked(tile)
        kinds, blocks = self._divide(split, ROUNDS[0][1], inked), inked.blocks.astype(np.int32)
        return blocks[kinds > CONTENT], blocks[self._fine_content(inked)]

    def _judged(self, inked: Inked) -> tuple[NDArray[np.int8], NDArray[np.int8]]:
        return self._judgement.large.take(inked.places), self._judgement.small.take(inked.places)

    def _fine_content(self, inked: Inked) -> NDArray[np.intp]:
        """Which of the pixels are content in a mark of one or two."""
        large, small = self._judged(inked)
        content = np.flatnonzero(small > large.clip(0))
        if not len(content):
            return content
        ink = ink_with_margin(self._ink, inked.tile, 2, inverted=not self._colour)
        down, across = np.divmod(inked.within[content], ink.shape[1] - 4)
        box = np.add.outer([-ink.shape[1], 0, ink.shape[1]], [-1, 0, 1]).reshape(9, 1)
        middles = (down + 2) * ink.shape[1] + across + 2
        is_sparse = ink.take(middles + box).sum(0) <= 2
        around = middles[is_sparse] + box
        crowds = ink.take(around + box[..., None]).sum(0) * ink.take(around)
        return content[is_sparse][crowds.max(0) <= 2]

    def _learn(self, split: Bytes, seed: int, control: Control) -> None:
        self._learner = SpeckLearner(self._ink, self._colour, split, seed, control)
        for number, (examples, leniency) in enumerate(ROUNDS):
            # Tiles read each other's margins, so they are revised in order.
            for tile in self._learner.tiles if number else ():
                self._divide(split, leniency, self._inked(tile))
            self._learner.study(number, examples, is_last=number + 1 == len(ROUNDS))

    def dirt_cover(self, inked: Inked) -> Floats:
        """The share of the page nearby that the shipped network takes for dirt."""
        return self._cover.take(inked.blocks)

    def of(self, inked: Inked, favour: float) -> Odds:
        """`favour` is added to the log-odds of a small mark."""
        large, small = self._judged(inked)
        plain = _either(large, small)
        by_favour = _either(large, small + np.int16(round(favour / STEP))) - plain
        if self._gain is not None:
            plain += self._gain.take(inked.blocks)
        if self._learner:
            cover = self.dirt_cover(inked)
            weights = OWN_WEIGHT * cover / (cover + HALF_WEIGHT_COVER)
            doubtful = (abs(plain) < BEYOND_DOUBT) & (weights > 0)
            if doubtful.any():
                own = self._learner.log_odds(inked.tile, inked.within[doubtful])
                plain[doubtful] += weights[doubtful] * (own + OWN_LEAD - plain[doubtful])
        return Odds(plain, plain + by_favour)


def _either(first: np.ndarray, second: np.ndarray) -> Floats:
    """The log-odds of either of two outcomes, from those of each in steps."""
    apart = abs(first.astype(np.int16) - second)
    return np.maximum(first, second).astype(np.float32) * np.float32(STEP) + SOFT_PLUS.take(apart)
