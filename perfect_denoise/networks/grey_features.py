"""What the networks for grey pages read of one tile. csrc/tones.h has the details."""

from typing import NamedTuple

import numpy as np

from ..core.arrays import Bytes
from ..imageops.windows import Tile
from ._features import CELL, REACH, describe
from .weights import CENTRE, ONE

# The layout describes squares of this side, in pixels.
SQUARE = 2 * CELL
# The channel of a cell that says how near the edge of the image is.
EDGE = -1


class Features(NamedTuple):
    # By 2x2 pixels, and by cell.
    quads: Bytes
    cells: Bytes


def squares_in(shape: tuple[int, ...]) -> tuple[int, int]:
    return -(-shape[-2] // SQUARE), -(-shape[-1] // SQUARE)


def features_of(planes: Bytes, squares: Tile, kernel: int) -> Features:
    """`planes` is the lightness, and two planes of colour if the page has them."""
    quads, cells = describe(_pixels_of(planes, squares), kernel)
    down, across = (
        _nearness(np.arange(2 * part.start, 2 * part.stop), 2 * side)
        for part, side in zip(squares, squares_in(planes.shape), strict=True)
    )
    cells[..., EDGE] = np.maximum.outer(down, across)
    return Features(quads, cells)


def _nearness(cells: np.ndarray, side: int) -> Bytes:
    gap = np.minimum(cells, side - 1 - cells)
    return (CENTRE + np.maximum(2 * ONE - gap // 2, 0)).astype(np.uint8)


def _pixels_of(planes: Bytes, squares: Tile) -> Bytes:
    """With the margin that the features need. Beyond the page, its edge is repeated."""
    margin = CELL * REACH
    spans = [(SQUARE * part.start - margin, SQUARE * part.stop + margin) for part in squares]
    inside = planes[:, max(0, spans[0][0]) : spans[0][1], max(0, spans[1][0]) : spans[1][1]]
    lacking = [
        (max(0, -start), max(0, stop - side))
        for (start, stop), side in zip(spans, planes.shape[1:], strict=True)
    ]
    return np.ascontiguousarray(np.pad(inside, [(0, 0), *lacking], "edge"))
