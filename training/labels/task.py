"""What the label network trains on, and what that minimises."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from perfect_denoise.core.stack import RELATED, affinity
from perfect_denoise.fields.masks._votes import tally
from perfect_denoise.fields.masks.confusion import NEVER, Confusion
from perfect_denoise.fields.masks.neighbours import Neighbours
from perfect_denoise.networks.label_network import BETA, run_labels
from perfect_denoise.networks.weights import ODDS

from ..chance import Chance, Plane
from ..grids import FloatGrids, inputs_of
from ..parameters import Parameters
from ..train import Task
from .shapes import draw_labels

# The most voxels that are kept of one image; and for each step, the images and the voxels of each.
KEPT, IMAGES, VOXELS = 3000, 192, 24


class Examples(NamedTuple):
    rows: Plane
    # What the package adds to the network's log-odds, and whether the second label is right.
    added: Plane
    is_second: Plane


def _flipped(truth: Plane, labels: int, chance: Chance) -> tuple[Plane, Confusion]:
    """The package has to estimate the rates."""
    rng = chance.rng
    rate = chance.between(0.03, 0.3) if chance.of(0.75) else chance.scale(0.002, 0.03)
    rates = (rate * np.exp(-rng.exponential(1, labels) * chance.of(0.15))).clip(1e-3)
    steps = rng.integers(1, labels, truth.shape, np.uint8)
    seen = (truth + steps * (rng.random(truth.shape, np.float32) < rates[truth])) % np.uint8(labels)
    told = np.append(rates * np.exp(chance.normal(0.06)), rate)
    arrives = np.append(np.zeros(labels), NEVER)
    logs = np.log(1 - told), np.log(told / (labels - 1)), arrives
    return seen, Confusion(rate, told, *(values.astype(np.float32) for values in logs))


def draw_examples(is_deep: bool, chance: Chance) -> Examples:
    while True:
        truth = draw_labels(chance, is_deep)
        labels = max(2, int(truth.max()) + 1) + chance.whole(1, 12) * chance.of(0.1)
        seen, confusion = _flipped(truth, labels, chance)
        related = affinity(seen)
        neighbours = Neighbours(seen, labels, related)
        if is_deep and related < RELATED:
            continue
        blocks = neighbours.blocks
        block = blocks.padded(blocks.boxes[0])
        true = Neighbours(truth, labels, related).blocks.padded(blocks.boxes[0])
        voxels = neighbours.doubtful(block, confusion)
        right = true[voxels.places]
        is_usable = np.isfinite(voxels.odds) & ((right == voxels.first) | (right == voxels.second))
        if is_usable.sum() >= VOXELS:
            break
    # A small volume is mostly faces and edges, and a real one is not.
    depth = np.unravel_index(voxels.where, blocks.shape)[0]
    is_usable &= (np.minimum(depth, len(truth) - 1 - depth) >= 3 * is_deep) | chance.of(0.3)
    chosen = chance.rng.permutation(np.flatnonzero(is_usable))[:KEPT]
    voxels = voxels.only(chosen)
    steps = blocks.flat(np.vstack([np.eye(3, dtype=int), -np.eye(3, dtype=int)]))
    near = true[voxels.places[:, None] + steps * np.tile([is_deep, 1, 1], 2)]
    spins = 1.0 * (near == voxels.second[:, None]) - (near == voxels.first[:, None])
    pull = spins @ np.tile([neighbours.beta_between, BETA, BETA], 2)
    votes = tally(block, blocks.places, neighbours.ring, labels)
    roughness = neighbours.roughness(block, blocks.places, votes, confusion.rate)
    rows = neighbours.rows(block, voxels, confusion, roughness)
    return Examples(
        rows,
        (voxels.odds + pull).astype(np.float32),
        (right[chosen] == voxels.second).astype(np.float32),
    )


def loss_of(parameters: Parameters, chance: Chance, *pools: Sequence[Examples]) -> Tensor:
    total = torch.zeros(())
    for is_deep, pool in zip((False, True), pools, strict=True):
        images = [image for _ in range(IMAGES) if len((image := chance.pick(pool)).rows) >= VOXELS]
        starts = [chance.whole(0, len(image.rows) - VOXELS) for image in images]
        rows, added, is_second = (
            np.concatenate(
                [values[at : at + VOXELS] for values, at in zip(part, starts, strict=True)]
            )
            for part in zip(*images, strict=True)
        )
        output = run_labels(inputs_of([rows[None]]), is_deep, FloatGrids(parameters, is_tile=True))
        odds = ODDS * output[0, 0, :, 0].float() + torch.from_numpy(added)
        total = total + functional.binary_cross_entropy_with_logits(
            odds, torch.from_numpy(is_second)
        )
    return 10 * total


def task(scans: Sequence[Path]) -> Task:
    flat, deep = (partial(draw_examples, is_deep) for is_deep in (False, True))
    return Task({flat: 1, deep: 1}, 1, loss_of, rate=0.012, pool=2000)
