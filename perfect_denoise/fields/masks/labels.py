"""A model for a label image or a volume with independent flips.

Each voxel chooses between the two labels that its surroundings favour. The network's log-odds,
from the neighbours alone, and the voxel's own likelihood make the field.
"""

from typing import NamedTuple

import numpy as np

from ...core.arrays import Floats, Values, count_true
from ...core.control import Control
from ...core.stack import affinity
from ...core.volume import VolumeModel
from ...imageops.windows import scattered
from ...networks.label_network import BETA, read_labels
from ..levels import FIELD, TOP_LEVEL, levels_or_fixed
from ._votes import tally
from .blocks import Blocks, Box
from .confusion import Confusion, confusion_of
from .neighbours import Neighbours

# The flips are measured on about this many voxels, from this many blocks.
MEASURED_VOXELS, MEASURED_BLOCKS = 400_000, 6
ROWS_AT_ONCE = 4096
# Past this rate of flips, mirrored readings are worth their time.
HEAVY_RATE = 0.12


class LabelFit(NamedTuple):
    model: VolumeModel
    # None if there are no flips.
    rate: float | None


def fit_labels(
    numbers: Values, labels: int, strength: float, control: Control, evidence: Floats | None = None
) -> LabelFit:
    """`numbers` has three axes, and holds labels from 0. With two labels, any `evidence` scales
    each voxel's own log-odds."""
    neighbours = Neighbours(numbers, labels, affinity(numbers))
    blocks, measured = neighbours.blocks, _measured(neighbours, numbers)
    rivals = None if labels <= 2 else np.stack([numbers, numbers], 3)
    levels = np.multiply(
        numbers, TOP_LEVEL * (labels == 2), dtype=np.uint8, order="C", casting="unsafe"
    )
    model = VolumeModel(BETA, neighbours.beta_between, levels, FIELD, rivals)
    if measured is None:
        return LabelFit(model, None)
    confusion, roughness = measured
    is_heavy = confusion.rate > HEAVY_RATE

    def fill(box: Box) -> None:
        voxels = neighbours.doubtful(block := blocks.padded(box), confusion)
        at, odds = np.unravel_index(voxels.where, blocks.shape), voxels.odds / np.float32(strength)
        asked = np.flatnonzero(np.isfinite(odds))
        if evidence is not None:
            odds[asked] *= evidence[box][at][asked]
        for start in range(0, len(asked), ROWS_AT_ONCE):
            part = asked[start : start + ROWS_AT_ONCE]
            rows = neighbours.rows(block, voxels.only(part), confusion, roughness)
            odds[part] += read_labels(rows, neighbours.is_deep, is_heavy, control.kernel)
        if rivals is None:
            levels[box][at] = levels_or_fixed(np.where(voxels.second == 1, odds, -odds))
        else:
            levels[box][at] = levels_or_fixed(odds)
            rivals[box][at] = np.stack([voxels.first, voxels.second], 1)

    control.map(fill, blocks.boxes)
    return LabelFit(model, round(confusion.rate, 5))


def _measured(neighbours: Neighbours, numbers: Values) -> tuple[Confusion, Floats] | None:
    """The flips, and the roughness of the shapes. None if there are no flips."""
    blocks, ring = neighbours.blocks, neighbours.ring
    excerpt = np.concatenate([blocks.padded(box) for box in _measured_boxes(blocks, numbers)])
    starts = np.arange(0, len(excerpt), int(blocks.size), dtype=np.int32)
    # An odd step keeps out of step with an image that was enlarged.
    step = len(starts) * len(blocks.places) // MEASURED_VOXELS | 1
    places = (starts[:, None] + blocks.places[::step]).ravel()
    votes = tally(excerpt, places, ring, blocks.rim)
    confusion = confusion_of(excerpt[places], votes[0], votes[2], len(ring), blocks.rim)
    return confusion and (confusion, neighbours.roughness(excerpt, places, votes, confusion.rate))


def _measured_boxes(blocks: Blocks, numbers: Values) -> list[Box]:
    """Half are those with most detail, so that the one object in an empty volume is not missed."""

    def detail(box: Box) -> int:
        rows = numbers[box][:, ::8]
        return count_true(
            (rows[..., :-3] == rows[..., 1:-2])
            & (rows[..., 1:-2] != rows[..., 2:-1])
            & (rows[..., 2:-1] == rows[..., 3:])
        )

    boxes, half = sorted(blocks.boxes, key=detail, reverse=True), MEASURED_BLOCKS // 2
    return boxes[:half] + [boxes[half + i] for i in scattered(len(boxes[half:]), half)]
