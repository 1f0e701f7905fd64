"""A grey page cut at a threshold that follows its paper."""

import numpy as np

from ..core.arrays import Bits, Bytes
from .blocks import by_cell, enlarged
from .windows import Tile, box_max, box_min, scaled, tiles, with_margin, without_margin

CELL = 4
# In cells: wider than a stroke, and about a letter.
PAPER_WINDOW, INK_WINDOW = 15, 7
# Ink is at least this share of its paper's brightness below it, and this many deviations of noise.
LEAST_DEPTH, LEAST_DEVIATIONS = 0.06, 4
# An even area that is darker than this is solid ink, and no shadow.
SOLID = 32


def local_cut(grey: Bytes, noise: float) -> Bits:
    """Ink is nearer the darkest tone close by than the paper (after Bernsen, 1986). Closing the
    picture finds the paper: it wipes out strokes, but follows stains and shadows."""
    ink = np.empty(grey.shape, np.bool_)

    def cut(cells: Tile) -> None:
        tile = scaled(cells, CELL)
        values = with_margin(grey, tile, CELL * PAPER_WINDOW, mirror=True)
        # The darkest of each 2x2 is not lifted by noise, nor by the bright side of an edge.
        lights = by_cell(by_cell(values, 2, np.minimum), 2, np.maximum)
        paper = box_min(box_min(box_max(lights, PAPER_WINDOW), PAPER_WINDOW), 3).astype(np.float32)
        darkest = box_min(by_cell(values, CELL, np.minimum), INK_WINDOW)
        least = np.maximum(paper * np.float32(LEAST_DEPTH), np.float32(LEAST_DEVIATIONS * noise))
        level = np.where(paper < SOLID, SOLID, paper - np.maximum((paper - darkest) / 2, least))
        level = enlarged(without_margin(level.clip(0).astype(np.uint8), PAPER_WINDOW), CELL)
        height, width = grey[tile].shape
        ink[tile] = grey[tile] < level[:height, :width]

    for cells in tiles([-(-side // CELL) for side in grey.shape], 1 << 16):
        cut(cells)
    return ink
