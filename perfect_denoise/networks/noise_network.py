"""The network for two tones under continuous noise: a noisy page, or a noisy probability map. Its
layers are written once, for training and for use."""

from typing import NamedTuple

import numpy as np

from ..core.arrays import Bytes, Floats, Values
from ..imageops.windows import box_sum
from .grids import IntegerGrids, dealt_out
from .unet import OUTPUTS, Grid, GridArithmetic, merged, refined
from .weights import CENTRE, ONE, shipped

# It reads squares of 2x2 pixels, and needs this many pixels round those that it judges.
CELL, MARGIN = 2, 32
# It was trained through a coupling of this strength, and so allows for its pull.
BETA = 0.25


class Noise(NamedTuple):
    # Over the gap between the two tones.
    deviation: float
    # How much pixels that are 1 and 3 apart differ, over what white noise would give.
    near: float = 1
    far: float = 1
    is_map: bool = False


def inputs_for(tone: Floats, noise: Noise) -> Bytes:
    """Before the noise, `tone` was -1/2 for white and 1/2 for black. Both its sides are even."""
    rows, columns = (side // CELL for side in tone.shape)
    cells = np.empty((rows, columns, 4, CELL**2), np.uint8)
    deviation, near, far, is_map = noise
    # Under smooth noise, only the finest detail shows where an edge is.
    detail = tone - box_sum(tone, 3) / np.float32(9)
    planes = (
        (tone, deviation + 0.25),
        (tone, 3 * deviation**2),
        (detail, deviation * near**2 + 0.03),
    )
    for number, (plane, spread) in enumerate(planes):
        steps = _as_bytes(plane / np.float32(spread))
        for place, (down, right) in enumerate(np.ndindex(CELL, CELL)):
            cells[:, :, number, place] = steps[down::CELL, right::CELL]
    facts = 1 - 1 / (deviation + 0.3), 2 * (1 - near), 2 * (1 - far), is_map
    cells[:, :, 3] = _as_bytes(np.array(facts, np.float32))
    return cells.reshape(rows, columns, -1)


def _as_bytes(values: Floats) -> Bytes:
    return (values * ONE + np.float32(CENTRE + 0.5)).clip(0, 255).astype(np.uint8)


def run_noise(cells: Grid, use: GridArithmetic) -> Grid:
    """The first four channels are the log-odds that each pixel of a cell is black."""
    halves = use.layer("cells", 16, cells, 3, is_input=True)
    quarters = use.layer("down2", 48, refined(use, "across1", halves), 2)
    quarters = refined(use, "across2", quarters)
    eighths = refined(use, "again3", refined(use, "across3", use.layer("down3", 48, quarters, 2)))
    halves = merged(use, "up1", merged(use, "up2", eighths, quarters), halves)
    return use.layer("output", OUTPUTS, refined(use, "again1", halves), rectified=False)


def read_noise(tone: Floats, noise: Noise, kernel: int) -> Values:
    """For each pixel of a tile, the output as a signed byte."""
    height, width = tone.shape
    cells = inputs_for(np.pad(tone, [(0, height % 2), (0, width % 2)], "edge"), noise)
    output = run_noise(cells, IntegerGrids(shipped("noise"), kernel, is_tile=True))
    return dealt_out(np.ascontiguousarray(output[..., : CELL**2]), CELL)[:height, :width, 0]
