"""The network that tells which way up some writing is. Its layers are written once, for training
and for use."""

import numpy as np

from ..core.arrays import Bytes, Floats
from .grids import IntegerGrids
from .unet import OUTPUTS, Grid, GridArithmetic, refined
from .weights import CENTRE, STEP, shipped

# It reads a mosaic of square patches of this side, whose letters are about this many pixels across.
PATCH, LETTER = 64, 8
# It takes in squares of the first side, and gives a verdict for each square of the second.
CELL, SQUARE = 4, 16


def cells_of(cover: Bytes) -> Bytes:
    """From the share of each pixel that is ink, in 255ths, to the network's inputs."""
    rows, columns = (side // CELL for side in cover.shape)
    cells = cover.reshape(rows, CELL, columns, CELL).swapaxes(1, 2).reshape(rows, columns, -1)
    return (cells >> 2) + np.uint8(CENTRE - 16)


def run_upright(cells: Grid, use: GridArithmetic) -> Grid:
    """The first four channels are the logits of 0 to 3 quarter turns, counter-clockwise."""
    grid = refined(use, "across1", use.layer("cells", 32, cells, 3, is_input=True))
    grid = refined(use, "again2", refined(use, "across2", use.layer("down2", 64, grid, 2)))
    grid = refined(use, "across3", use.layer("down3", 64, grid, 2))
    return use.layer("output", OUTPUTS, grid, rectified=False)


def read_turns(mosaic: Bytes, kernel: int) -> Floats:
    """By row and column of patches, the logits of each turn. The mosaic is shown in all four
    positions, which cancels any leaning of the network's own."""
    use, side = IntegerGrids(shipped("upright"), kernel, is_tile=True), PATCH // SQUARE
    total = np.zeros((len(mosaic) // SQUARE, mosaic.shape[1] // SQUARE, 4), np.int32)
    for turns in range(4):
        logits = run_upright(cells_of(np.rot90(mosaic, turns)), use)[..., :4]
        total += np.roll(np.rot90(logits, -turns), -turns, 2)
    by_patch = total.reshape(len(total) // side, side, -1, side, 4).sum((1, 3))
    return (by_patch * (STEP / 4 / side**2)).astype(np.float32)
