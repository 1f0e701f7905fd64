"""How dirty a page's margins are. Close up, stipple looks like dust, but only dust also falls where
there is no content."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..core.arrays import Bits, Bytes, count_true
from ..imageops.blocks import BLOCK, grown
from ..imageops.components import Components
from .weights import ONE

# The least area, in pixels, of each class of speck.
SPECK_SIZES = 1, 3, 7, 16, 36
# The margins begin this many blocks from any content.
CLEARANCE = 1
# Added to each count, so that a spotless margin has a finite logarithm.
PRIOR_COUNT = 0.3


class Margins(NamedTuple):
    """Blocks are counted, and not specks, so that one cloud of crumbs weighs little."""

    blocks: int
    # The blocks that hold a speck of each class, and last those that hold any.
    dirty: NDArray[np.int64]

    def features(self) -> Bytes:
        """For the network, in its fixed point. The counts say how sure the shares are."""
        rarity = np.log((self.blocks + 2 * PRIOR_COUNT) / (self.dirty + PRIOR_COUNT))
        size, is_spotless = np.log1p(self.blocks), not self.dirty[-1]
        values = *rarity, *np.log1p(self.dirty), size, size * is_spotless, 4 * (not self.blocks), 0
        return np.rint(ONE / 3 * np.array(values)).astype(np.uint8)


def margin_blocks(has_content: Bits) -> Bits:
    """The blocks from which a row or a column leads out of the image without nearing any content.
    So paper that an outline encloses is no margin."""
    is_clear, margin = ~grown(has_content, CLEARANCE), np.zeros_like(has_content)
    for turns in range(4):
        np.rot90(margin, turns)[:] |= np.logical_and.accumulate(np.rot90(is_clear, turns))
    return margin


def measure_margins(dirt: Bits, margin: Bits) -> Margins:
    """`dirt` is by pixel, and `margin` by block."""
    specks = Components(dirt)
    has = np.zeros((len(SPECK_SIZES), *margin.shape), np.bool_)
    size = np.searchsorted(SPECK_SIZES, specks.area, "right") - 1
    has[size, specks.row // BLOCK, specks.column // BLOCK] = True
    has &= margin
    return Margins(count_true(margin), np.append(has.sum((1, 2)), has.any(0).sum()))
