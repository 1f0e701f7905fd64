"""The slope of a page's lines: that along which the tops and the feet of its marks line up most
sharply (Postl, 1986)."""

import math

import numpy as np

from ..core.arrays import Bits, Floats, Values
from ..core.frame import Matrix, Points, applied
from ._skew import sharpness

# A little over 15 degrees.
STEEPEST = 0.28
# The first search takes so many slopes, edges and lines. The second takes so many slopes round the
# best, in this many columns, and edges.
SLOPES, FIRST_EDGES, FIRST_LINES = 141, 15_000, 500
FINE_SLOPES, COLUMNS, MOST_EDGES = 41, 1500, 300_000
# Lines are clear if their slope is this many times as sharp as the median one.
CLEAR, FEWEST_EDGES = 2.2, 200
# A slope nearly ties with the sharpest if it has this share of its sharpness.
NEARLY = 0.85


def slope_of(ink: Bits, matrix: Matrix) -> float | None:
    """Counter-clockwise, of the ink as `matrix` would move it. None if there are no clear lines.
    If the page lies on its side, the lines that run down it count."""
    for is_sideways in (False, True):
        points, signs, columns = _edges(ink.T if is_sideways else ink)
        if len(signs) < FEWEST_EDGES:
            continue
        points = applied(matrix, points[:, ::-1] if is_sideways else points)
        slope = _sharpest(points[:, ::-1] if is_sideways else points, signs, columns)
        if slope is not None:
            return -slope if is_sideways else slope
    return None


def _edges(ink: Bits) -> tuple[Points, Floats, Values]:
    """Where ink begins and ends down some of the columns, which of the two, and in which."""
    step = -(-ink.shape[1] // COLUMNS)
    while True:
        columns = np.ascontiguousarray(ink[:, ::step])
        is_edge = columns[1:] != columns[:-1]
        if (count := int(np.count_nonzero(is_edge))) <= MOST_EDGES or step >= ink.shape[1]:
            break
        step *= -(-count // MOST_EDGES)
    places = np.flatnonzero(is_edge)
    y, x = np.divmod(places, columns.shape[1])
    signs = columns.take(places) * np.float32(2) - np.float32(1)
    return np.stack([step * x + 0.5, y + 1.0], 1), signs, x


def _sharpest(points: Points, signs: Floats, columns: Values) -> float | None:
    points = points - points.min(0)
    slopes = np.arange(SLOPES) * (2 * STEEPEST / (SLOPES - 1)) - STEEPEST
    # Whole columns are left out, so that the two edges of a stroke still cancel.
    kept = columns % -(-len(signs) // FIRST_EDGES) == 0
    coarse = _sharpness(points[kept] / max(1, points.max() / FIRST_LINES), signs[kept], slopes)
    best = int(coarse.argmax())
    if coarse[best] < CLEAR * np.median(coarse) or best in (0, SLOPES - 1):
        return None
    step = 3 * (slopes[1] - slopes[0]) / (FINE_SLOPES - 1)
    slopes = slopes[best] + step * (np.arange(FINE_SLOPES) - FINE_SLOPES // 2)
    fine = _sharpness(points, signs, slopes)
    # On a warped page several slopes nearly tie, and their middle is steadier than the best.
    weights = (fine - NEARLY * fine.max()).clip(0) + 1e-9
    return round(math.fsum(weights * slopes) / math.fsum(weights), 6)


def _sharpness(points: Points, signs: Floats, slopes: Values) -> Values:
    x, y = np.ascontiguousarray(points.T, np.float32)
    rise = np.float32(np.ceil(abs(slopes).max() * x.max()) + 1)
    return sharpness(x, y + rise, signs, slopes, int(y.max() + 2 * rise) + 4)
