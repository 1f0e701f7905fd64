"""What the perceptron for labels reads round a voxel. None of it depends on the voxel's own label.

With two labels it also reads a first belief about each neighbour, from a weighted vote. The voxel's
own vote is taken out of that, as in the cavity method (Mezard, Parisi and Virasoro, 1987).
"""

import itertools
import math
from typing import NamedTuple

import numpy as np

from ...core.arrays import Bytes, Places, Values
from ...core.stack import RELATED
from ...networks.perceptron import InputOffset
from ._votes import gather, gather_beliefs
from .blocks import Blocks

# Slices that agree this well are read as a cube would be.
CLOSE = 0.6
# A neighbour's own vote, and the others' by their squared distance: in a slice, and in a volume.
OWN_VOTE, FLAT_VOTES, DEEP_VOTES = 32, (0, 19, 13, 0, 7, 5, 0), (0, 7, 5, 3, 2, 1, 1)
VOTE_REACH = 2


def _within(slices: int, reach: int) -> set[tuple[int, ...]]:
    """The offsets whose squared distance is at most `reach`, up to so many slices away."""
    across = range(-math.isqrt(reach), math.isqrt(reach) + 1)
    every = itertools.product(range(-slices, slices + 1), across, across)
    return {offset for offset in every if 0 < sum(n * n for n in offset) <= reach}


class Block(NamedTuple):
    """Flattened. The last two are empty unless there are two labels."""

    labels: Values
    spins: Values
    votes: Values


class Neighbours:
    def __init__(self, numbers: Values, labels: int, affinity: float) -> None:
        if affinity < RELATED:
            ring, near, far = _within(0, 5), _within(0, 10), _within(0, 26)
        elif affinity < CLOSE:
            ring, near, far = (
                _within(0, 5) | _within(1, 1),
                _within(1, 5),
                _within(0, 20) | _within(1, 9),
            )
        else:
            ring, near, far = _within(1, 3), _within(2, 5), _within(3, 11)
        near, far = (near, far) if labels == 2 else (far, set())
        offsets = np.array([*sorted(near), *sorted(far)])
        reach = abs(offsets).max(0)
        self.blocks = Blocks(
            numbers, labels, (reach + VOTE_REACH * bool(far) * (reach > 0)).tolist()
        )
        self.ring = self.blocks.flat(np.array(sorted(ring)))
        # Every way to mirror the offsets, and to turn them where the axes are alike.
        orders = (
            itertools.permutations(range(3)) if 0.9 < affinity < 1.1 else ((0, 1, 2), (0, 2, 1))
        )
        signs = list(itertools.product((1, -1), repeat=3))
        views = self.blocks.flat(
            np.array([offsets[:, order] * way for order in orders for way in signs])
        )
        self._near, self._far = views[:, : len(near)].copy(), views[:, len(near) :].copy()
        by_distance, slices = (FLAT_VOTES, 0) if affinity < CLOSE else (DEEP_VOTES, VOTE_REACH)
        voters = {
            o: by_distance[sum(n * n for n in o)] for o in _within(slices, len(by_distance) - 1)
        }
        self._weights = np.array([voters.get(offset, 0) for offset in sorted(far)], np.int16)
        self._voters = {
            vote: self.blocks.flat(
                np.array([o for o in sorted(voters) if voters[o] == vote])
            ).tolist()
            for vote in (set(voters.values()) if far else ())
        }
        self._most_votes = OWN_VOTE + sum(voters.values())
        self.inputs = [InputOffset(0, 0, column, 1, 1.6) for column in range(len(near))]
        self.inputs += [
            InputOffset(0, 0, column, 128, 200) for column in range(len(near), len(offsets))
        ]

    def read(self, labels: Values) -> Block:
        """Of one padded block, or several in a line."""
        if not self._voters:
            return Block(labels, *np.empty((2, 0), np.int16))
        spins = (labels == 1).view(np.int8) - (labels == 0).view(np.int8)
        votes, rim = spins * np.int16(OWN_VOTE), max(map(max, self._voters.values()))
        for vote, offsets in self._voters.items():
            total = np.zeros(len(spins) - 2 * rim, np.int8)
            for offset in offsets:
                total += spins[rim + offset :][: len(total)]
            votes[rim:-rim] += total * np.int16(vote)
        return Block(labels, spins.astype(np.int16), votes)

    def alike(self, labels: Values) -> Bytes:
        """For each voxel of a block, how many of its ring have its own label."""
        count, rim = np.zeros(len(labels), np.uint8), int(self.ring.max())
        for offset in self.ring.tolist():
            count[rim:-rim] += labels[rim + offset :][: len(labels) - 2 * rim] == labels[rim:-rim]
        return self.blocks.inner(count)

    def beliefs(self, rate: float) -> Bytes:
        """For each total of votes, from the least, the mean spin as a byte."""
        step = math.log(1 / rate - 1) / OWN_VOTE / 2
        totals = range(-self._most_votes, self._most_votes + 1)
        return np.array([round(128 + 127 * math.tanh(step * total)) for total in totals], np.uint8)

    def rows(
        self,
        block: Block,
        places: Places,
        first: Places,
        second: Places,
        beliefs: Bytes,
        views: int | None = None,
    ) -> Bytes:
        """Each place's inputs, as one plane. The places take the first `views` views in turn."""
        # The perceptron reads a little past the last.
        rows, near = np.zeros((len(places) + 1, len(self.inputs)), np.uint8), self._near.shape[1]
        gather(block.labels, places, self._near[:views], first, second, rows[:, :near])
        if self._voters:
            gather_beliefs(
                block.votes,
                places,
                self._far[:views],
                block.spins,
                self._weights,
                beliefs,
                rows[:, near:],
            )
        return rows[None]
