"""A model for a label image or a volume with independent flips.

Each voxel chooses between the two labels that its surroundings favour. A perceptron learns, from
the volume itself, to tell which from the neighbours alone (Noise2Self: Batson and Royer, 2019). Its
log-odds and the voxel's own likelihood make the field.
"""

import math
from typing import NamedTuple

import numpy as np

from ...core.arrays import Bytes, Floats, Places, Values, count_true
from ...core.control import Control
from ...core.seeds import Randomness, Stream
from ...core.stack import RELATED, affinity
from ...core.volume import VolumeModel
from ...imageops.windows import scattered
from ...networks.perceptron import Perceptron
from ..levels import FIELD, MEAN_SPIN, STEPS_A_UNIT, TOP_LEVEL, levels_for
from ._votes import tally, uncoupled
from .blocks import Blocks, Box
from .confusion import NEVER, Confusion, confusion_of
from .neighbours import Block, Neighbours

# With four neighbours, and with six.
BETA_FLAT, BETA_DEEP = 0.4, 0.25
TRAINING_BLOCKS, LAYERS, LEARNING_RATE = 6, (48, 16), 0.008
EXAMPLES_A_VOXEL, FEWEST_EXAMPLES, MOST_EXAMPLES, ROWS_AT_ONCE = 30, 300_000, 2_400_000, 40_000
# A voxel is surely right if no more of its ring differ from it than flips explain, within the first
# number of deviations. Examples are drawn from past the second, but for this share.
RIGHT, BUSY, ANYWHERE = 0.3, 1.7, 0.2
# Past these log-odds a voxel is fixed.
SURE = 6


class LabelFit(NamedTuple):
    model: VolumeModel
    # None if there are no flips.
    rate: float | None


def fit_labels(
    numbers: Values,
    labels: int,
    strength: float,
    seed: int,
    control: Control,
    evidence: Floats | None = None,
) -> LabelFit:
    """`numbers` has three axes, and holds labels from 0. With two labels, any `evidence` scales
    each voxel's own log-odds."""
    related = affinity(numbers)
    neighbours = Neighbours(numbers, labels, related)
    blocks = neighbours.blocks
    excerpt = np.concatenate([blocks.padded(box) for box in _training_boxes(blocks, numbers)])
    starts = np.arange(0, len(excerpt), int(blocks.size), dtype=np.int32)
    places = (starts[:, None] + blocks.places).ravel()
    votes = tally(excerpt, places, neighbours.ring, labels)
    confusion = confusion_of(excerpt[places], votes[0], votes[2], len(neighbours.ring), labels)
    beta = BETA_FLAT if related < RELATED else BETA_DEEP
    between = 0 if related < RELATED else round(beta * min(related, 1), 3)
    rivals = None if labels <= 2 else numbers[..., None].repeat(2, 3)
    levels = np.multiply(
        numbers, TOP_LEVEL * (labels == 2), dtype=np.uint8, order="C", casting="unsafe"
    )
    if confusion is None:
        return LabelFit(VolumeModel(beta, between, levels, FIELD, rivals), None)

    judge = _Judge(neighbours, confusion, seed, control)
    judge.learn(neighbours.read(excerpt), places, votes)
    del excerpt, places, votes

    def fill(box: Box) -> None:
        where, first, second, odds = judge.of(
            box, strength, None if evidence is None else evidence[box]
        )
        at = np.unravel_index(where, blocks.shape)
        levels[box][at] = levels_for(np.where(abs(odds) > SURE, np.copysign(np.inf, odds), odds))
        if rivals is not None:
            rivals[box][at] = np.stack([first, second], 1)

    control.map(fill, blocks.boxes)
    pairs = np.empty((0, 0, 0, 2), np.uint8) if rivals is None else rivals
    chances = np.array([0, *(1 + MEAN_SPIN[1:-1]) / 2, 1], np.float32)
    field = control.call(
        lambda: uncoupled(levels, pairs, chances, STEPS_A_UNIT * beta, STEPS_A_UNIT * between)
    )
    return LabelFit(VolumeModel(beta, between, field, FIELD, rivals), round(confusion.rate, 5))


def _training_boxes(blocks: Blocks, numbers: Values) -> list[Box]:
    """Half are those with most detail, so that the one object in an empty volume is not missed."""

    def detail(box: Box) -> int:
        rows = numbers[box][:, ::8]
        return count_true(
            (rows[..., :-3] == rows[..., 1:-2])
            & (rows[..., 1:-2] != rows[..., 2:-1])
            & (rows[..., 2:-1] == rows[..., 3:])
        )

    boxes = sorted(blocks.boxes, key=detail, reverse=True)
    richest, rest = boxes[: TRAINING_BLOCKS // 2], boxes[TRAINING_BLOCKS // 2 :]
    return richest + [rest[i] for i in scattered(len(rest), TRAINING_BLOCKS // 2)]


class _Judge:
    def __init__(
        self, neighbours: Neighbours, confusion: Confusion, seed: int, control: Control
    ) -> None:
        self._neighbours, self._blocks, self._confusion = neighbours, neighbours.blocks, confusion
        self._is_binary, self._beliefs = self._blocks.rim == 2, neighbours.beliefs(confusion.rate)
        inputs = neighbours.inputs
        self._network = Perceptron(
            inputs, LAYERS, seed, control.without_progress(), symmetric=False
        )
        self._randomness, self._control = Randomness(seed, Stream.SYNTHETIC), control

    def learn(self, block: Block, places: Places, votes: Places) -> None:
        """Nothing about a voxel's own label may enter into its choice as an example, but whether it
        is one of its two."""
        first, second = self._rivals(votes[0], votes[1])
        seen, is_busy = block.labels[places], votes[2] < self._flat(BUSY)[votes[0]]
        is_usable = ((seen == first) | (seen == second)) & (second != self._blocks.rim)
        busy, usable = (
            np.flatnonzero(where).astype(np.int32) for where in (is_usable & is_busy, is_usable)
        )
        if not len(usable):
            return
        busy = busy if len(busy) else usable
        some = usable[:: len(usable) // ROWS_AT_ONCE + 1]
        errors = [
            self._error(true[some], other[some])
            for true, other in ((first, second), (second, first))
        ]
        count = min(max(EXAMPLES_A_VOXEL * len(busy), FEWEST_EXAMPLES), MOST_EXAMPLES)
        rates = np.linspace(LEARNING_RATE, 0, count // ROWS_AT_ONCE + 1).tolist()
        for done in range(len(rates) - 1):
            self._control.progress("learning", done, len(rates) - 1)
            pools = (busy, 1 - ANYWHERE), (usable, ANYWHERE)
            chosen = np.concatenate(
                [
                    pool[self._randomness.below(len(pool), int(share * ROWS_AT_ONCE))]
                    for pool, share in pools
                ]
            )
            rows = self._neighbours.rows(
                block, places[chosen], first[chosen], second[chosen], self._beliefs
            )
            truth = (seen[chosen] == second[chosen]).view(np.uint8)

            def examples(
                randomness: Randomness, count: int, truth: Bytes = truth
            ) -> tuple[Places, Bytes]:
                picked = randomness.below(len(truth), count)
                return (picked * len(self._neighbours.inputs)).astype(np.int32), truth[picked]

            self._network.train(
                rows,
                examples,
                ROWS_AT_ONCE,
                rates=(rates[done], rates[done + 1]),
                views=1,
                label_errors=(errors[0], errors[1]),
            )

    def of(
        self, box: Box, strength: float, evidence: Floats | None
    ) -> tuple[Values, Places, Places, Floats]:
        """A block's doubtful voxels, their two labels, and the log-odds of the second."""
        blocks, confusion = self._blocks, self._confusion
        neighbours, labels = self._neighbours, blocks.padded(box)
        own = blocks.inner(labels)
        where = np.flatnonzero(
            (neighbours.alike(labels) < self._flat(RIGHT)[own]) & (confusion.arrives[own] > NEVER)
        )
        places, seen = blocks.places[where], own[where].astype(np.int32)
        commonest, next_commonest, _, alike = tally(labels, places, neighbours.ring, blocks.rim)
        # Its own label is one of the two, unless that has next to no support and two others have.
        is_third = (
            (seen != commonest)
            & (alike < 2)
            & (next_commonest != blocks.rim)
            & (confusion.rates[commonest] > 0)
        )
        first, second = self._rivals(
            commonest, np.where((seen == commonest) | is_third, next_commonest, seen)
        )
        odds = (
            confusion.log_chance(second, seen) - confusion.log_chance(first, seen)
        ) / np.float32(strength)
        if evidence is not None:
            odds *= evidence.reshape(-1)[where]
        # With no neighbour like it, a voxel that can be a flip is one.
        is_lone = (
            (alike == 0)
            & ((seen == first) | (seen == second))
            & (commonest != blocks.rim)
            & (abs(odds) < -NEVER / 8)
        )
        odds[is_lone] = np.where(commonest == second, np.inf, -np.inf)[is_lone]
        odds[second == blocks.rim] = -np.inf
        odds[first == blocks.rim] = np.inf
        asked = np.flatnonzero(np.isfinite(odds))
        block = neighbours.read(labels)
        for part in np.array_split(asked, len(asked) // ROWS_AT_ONCE + 1):
            rows = neighbours.rows(block, places[part], first[part], second[part], self._beliefs, 1)
            odds[part] += self._network.predict(
                rows, np.arange(len(part), dtype=np.int32) * rows.shape[2]
            )
        return where, first, second, odds

    def _flat(self, deviations: float) -> Values:
        """By label: the fewest of a voxel's ring that are alike, if only flips differ."""
        ring, rates = len(self._neighbours.ring), self._confusion.rates
        spread = np.sqrt(ring * rates * (1 - rates))
        return ring - np.floor(ring * rates + deviations * spread).astype(np.int8)

    def _rivals(self, commonest: Places, other: Places) -> tuple[Places, Places]:
        return (
            (np.zeros_like(other), np.ones_like(other)) if self._is_binary else (commonest, other)
        )

    def _error(self, true: Places, other: Places) -> float:
        """The chance that a voxel is seen as the other of its two labels, if as either."""
        odds = self._confusion.log_chance(true, other) - self._confusion.log_chance(true, true)
        return round(1 / (1 + math.exp(-float(np.median(odds)))), 5)
