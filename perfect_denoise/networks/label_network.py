"""The network that chooses between two labels for a voxel, from its neighbours. It is a pair of
perceptrons, for a flat image and for a volume, written once for training and for use."""

import numpy as np

from ..core.arrays import Bytes, Floats, Values
from ..imageops.windows import disc
from .grids import IntegerGrids
from .unet import OUTPUTS, Grid, GridArithmetic
from .weights import STEP, shipped

# It was trained through a coupling of this strength, and so allows for its pull.
BETA = 0.4


def offsets_within(*reaches: int) -> Values:
    """Steps along the three axes. In a slice that is k away, they go up to a squared distance of
    `reaches[k]` within the slice."""
    slices = range(1 - len(reaches), len(reaches))
    return np.array([(z, y, x) for z in slices for y, x in disc(reaches[abs(z)]) if z or y or x])


# By whether slices are coupled: the neighbours that it reads, and its inputs in all. A neighbour is
# -1 for the first label, 1 for the second and 0 for any other. The rest describe the noise.
NEIGHBOURS = {False: offsets_within(41), True: offsets_within(25, 13, 8, 4)}
INPUTS = {False: 144, True: 256}


def run_labels(rows: Grid, is_deep: bool, use: GridArithmetic) -> Grid:
    """The first channel is the log-odds of the second label, before the voxel's own evidence."""
    name, width = "deep" if is_deep else "flat", 96
    found = use.layer(f"{name}_neighbours", width, rows, is_input=True)
    found = use.layer(f"{name}_mix", width, use.layer(f"{name}_narrow", 48, found), onto=found)
    return use.layer(
        f"{name}_output", OUTPUTS, use.layer(f"{name}_last", 32, found), rectified=False
    )


def read_labels(rows: Bytes, is_deep: bool, mirrored: bool, kernel: int) -> Floats:
    """`mirrored` also reads three mirror images, to average out some of the network's error."""
    use, offsets = IntegerGrids(shipped("labels"), kernel, is_tile=True), NEIGHBOURS[is_deep]
    outputs = [run_labels(rows[None], is_deep, use)]
    for signs in [(-1, -1, 1), (1, -1, -1), (-1, 1, -1)] * mirrored:
        order = np.r_[np.lexsort((offsets * signs).T[::-1]), len(offsets) : rows.shape[1]]
        outputs.append(run_labels(rows[None].take(order, 2), is_deep, use))
    return np.asarray(STEP * np.mean([each[0, :, 0] for each in outputs], 0), np.float32)
