"""The voxels of a label image that are in doubt, and what the network reads round each."""

import math
from typing import NamedTuple

import numpy as np

from ...core.arrays import Bytes, Floats, Places, Values
from ...core.stack import RELATED
from ...networks.label_network import BETA, INPUTS, NEIGHBOURS, offsets_within
from ...networks.weights import CENTRE, ONE
from ._votes import gather, tally
from .blocks import Blocks
from .confusion import NEVER, Confusion

# Slices that agree this well are read as a cube would be.
CLOSE = 0.6
# A voxel is surely right if no more of its ring differ from it than flips explain, within this many
# deviations.
RIGHT = 2
# The commonest label's share of a ring, allowing for flips, is classed by these.
MAJORITIES = 0.52, 0.66, 0.8, 0.92


class Doubtful(NamedTuple):
    """Some voxels of a block. Each chooses between two labels."""

    # In the block without its rim, and with it.
    where: Values
    places: Places
    first: Places
    second: Places
    # The log-odds of the second that its own label gives. If infinite, they settle the choice.
    odds: Floats

    def only(self, chosen: Values) -> "Doubtful":
        return Doubtful._make(values[chosen] for values in self)


class Neighbours:
    """`affinity` says how well slices agree. A voxel's ring is its nearest neighbours."""

    def __init__(self, numbers: Values, labels: int, affinity: float) -> None:
        self.is_deep, self._affinity = affinity >= RELATED, min(affinity, 1.5)
        self.beta_between = round(BETA * min(affinity, 1), 3) * self.is_deep
        reaches = (2, 2) if affinity >= CLOSE else (5, 0) if self.is_deep else (5,)
        offsets = NEIGHBOURS[self.is_deep]
        self.blocks = Blocks(numbers, labels, offsets.max(0).tolist())
        self.ring, self._read = map(self.blocks.flat, (offsets_within(*reaches), offsets))

    def doubtful(self, block: Values, confusion: Confusion) -> Doubtful:
        blocks, ring, rates = self.blocks, len(self.ring), confusion.rates
        own, spread = blocks.inner(block), np.sqrt(ring * rates * (1 - rates))
        fewest = ring - np.floor(ring * rates + RIGHT * spread).astype(np.int8)
        where = np.flatnonzero(
            self._alike(block) < (fewest * (confusion.arrives > NEVER)).take(own)
        )
        places, seen = blocks.places[where], own[where].astype(np.int32)
        commonest, next_commonest, _, alike = tally(block, places, self.ring, blocks.rim)
        # Its own label is one of the two, unless that has next to no support and two others have.
        is_third = (alike < 2) & (next_commonest != blocks.rim) & (rates[commonest] > 0)
        first, second = commonest, np.where((seen == commonest) | is_third, next_commonest, seen)
        if blocks.rim == 2:
            second = np.where(first == 2, seen, 1 - first)
        odds = confusion.log_chance(second, seen) - confusion.log_chance(first, seen)
        # With no neighbour like it, a voxel that can be a flip is one.
        is_lone = (alike == 0) & (seen == second) & (abs(odds) < -NEVER / 6)
        odds[is_lone | (second == blocks.rim)] = -np.inf
        odds[first == blocks.rim] = np.inf
        return Doubtful(where, places, first, second, odds)

    def roughness(self, block: Values, places: Places, votes: Places, rate: float) -> Floats:
        """How much of the image is near an outline, and how often a voxel there differs from a
        majority of each size. `votes` is the tally of these places. Smooth shapes seldom do."""
        ring, rim = self.ring, self.blocks.rim
        is_inside = (block[places + ring.min()] != rim) & (block[places + ring.max()] != rim)
        shares = np.arange(len(ring) + 1) / len(ring) / (1 - rate)
        sizes = np.searchsorted(MAJORITIES, shares).take(votes[2, is_inside])
        differs = (block[places] != votes[0])[is_inside]
        counts, differing = (np.bincount(sizes, w, len(MAJORITIES) + 1) for w in (None, differs))
        unexplained = (differing + 3) / (counts + 10) - rate
        outlines = math.log((counts[:2].sum() + 1) / (counts.sum() + 3)) + 2
        return np.array([round(outlines, 3), *(unexplained[1:-1] * (12, 25, 40) - 1)], np.float32)

    def rows(
        self, block: Values, voxels: Doubtful, confusion: Confusion, roughness: Floats
    ) -> Bytes:
        """The network's inputs for each voxel."""
        first, second, count = voxels.first, voxels.second, len(self._read)
        rows = np.empty((len(first), INPUTS[self.is_deep]), np.uint8)
        gather(block, voxels.places, self._read, first, second, CENTRE, ONE, rows)
        facts: tuple[Values | float, ...] = (
            confusion.log_chance(first, second) + 4,
            confusion.log_chance(second, first) + 4,
            20 * confusion.log_chance(first, first) + 3,
            (5 * self._affinity - 3.5) * self.is_deep,
            *roughness.tolist(),
        )
        for number, fact in enumerate(facts):
            byte = (ONE * np.reshape(fact, (-1, 1)) + CENTRE).clip(0, 255).astype(np.uint8)
            rows[:, count + number :: len(facts)] = byte
        return rows

    def _alike(self, block: Values) -> Bytes:
        """For each voxel of a block, how many of its ring have its own label."""
        count, rim = np.zeros(len(block), np.uint8), int(self.ring.max())
        for offset in self.ring.tolist():
            count[rim:-rim] += block[rim + offset :][: len(block) - 2 * rim] == block[rim:-rim]
        return self.blocks.inner(count)
