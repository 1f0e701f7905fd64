"""The slope of a page's lines: that along which the tops and the feet of its marks line up most
sharply (Postl, 1986). It is sought near the direction that is most widespread on the page."""

import math

import numpy as np

from ..core.arrays import Bits, Floats, Values
from ..core.frame import Matrix, Points, applied
from ._skew import sharpness
from .directions import Segments, quantile
from .letters import Letters

# A little over 15 degrees.
STEEPEST = 0.28
# Windows agree on a direction if they are within this slope of it. It counts if this share of them
# do.
AGREEING, LEAST_SHARE = 0.02, 0.12
# The first search takes so many slopes within that, edges and lines. The second takes so many
# slopes, this far apart, round the best, in this many columns, and edges.
SLOPES, FIRST_EDGES, FIRST_LINES = 11, 15_000, 500
FINE_SLOPES, FINE_STEP, COLUMNS, MOST_EDGES = 41, 0.0003, 1500, 300_000
FEWEST_EDGES = 200
# A slope nearly ties with the sharpest if it has this share of its sharpness.
NEARLY = 0.85
# A mark that spans this share of the image is more likely a scanner's edge than a line of the page.
# One that is shorter than the second share of the usual letter is a speck.
MOST_SPAN, LEAST_MARK = 0.8, 0.5


def slope_of(letters: Letters, lines: Segments, matrix: Matrix) -> float | None:
    """Counter-clockwise, of the ink as `matrix` would move it. None if there are no clear lines."""
    rough = _widespread(*lines.seen(matrix), lines.weights) if lines.are_enough else None
    if rough is None:
        return None
    ink, order = _telling(letters), slice(None, None, -1 if lines.axis else 1)
    points, signs, columns = _edges(ink.T if lines.axis else ink)
    if len(signs) < FEWEST_EDGES:
        return None
    slope = _sharpest(applied(matrix, points[:, order])[:, order], signs, columns, -rough)
    return -slope if lines.axis else slope


def _widespread(places: Points, slopes: Values, weights: Values) -> float | None:
    """Print is found all over a page. A stamp, a note or a graph may have more ink, but lies in
    one place."""
    tried = np.arange(-STEEPEST, STEEPEST, AGREEING / 4)
    votes = weights * (1 - np.square((slopes - tried[:, None]) / AGREEING)).clip(0)
    support = np.pad(votes.sum(1), 1)
    is_peak = (support[1:-1] > support[:-2]) & (support[1:-1] >= support[2:])
    is_peak &= support[1:-1] >= LEAST_SHARE * weights.sum()

    def extent(number: int) -> float:
        own = votes[number]
        spans = (quantile(at, own, 0.9) - quantile(at, own, 0.1) for at in places.T)
        return math.sqrt(own.sum()) * math.hypot(*spans)

    peaks = np.flatnonzero(is_peak).tolist()
    return float(tried[max(peaks, key=extent)]) if peaks else None


def _telling(letters: Letters) -> Bits:
    """The marks that lie along the page's lines. If there are few, all the ink must serve."""
    marks, (height, width) = letters.marks, letters.ink.shape
    is_telling = np.maximum(marks.height, marks.width) >= LEAST_MARK * letters.size
    is_telling &= (marks.height < MOST_SPAN * height) & (marks.width < MOST_SPAN * width)
    is_enough = 4 * marks.area[is_telling].sum() > marks.area.sum()
    return marks.only(is_telling) if is_enough else letters.ink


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


def _sharpest(points: Points, signs: Floats, columns: Values, near: float) -> float:
    points = points - points.min(0)
    slopes = near + np.linspace(-AGREEING, AGREEING, SLOPES)
    # Whole columns are left out, so that the two edges of a stroke still cancel.
    kept = columns % -(-len(signs) // FIRST_EDGES) == 0
    coarse = _sharpness(points[kept] / max(1, points.max() / FIRST_LINES), signs[kept], slopes)
    slopes = slopes[coarse.argmax()] + FINE_STEP * (np.arange(FINE_SLOPES) - FINE_SLOPES // 2)
    fine = _sharpness(points, signs, slopes)
    # On a warped page several slopes nearly tie, and their middle is steadier than the best.
    weights = (fine - NEARLY * fine.max()).clip(0) + 1e-9
    return round(math.fsum(weights * slopes) / math.fsum(weights), 6)


def _sharpness(points: Points, signs: Floats, slopes: Values) -> Values:
    x, y = np.ascontiguousarray(points.T, np.float32)
    rise = np.float32(np.ceil(abs(slopes).max() * x.max()) + 1)
    return sharpness(x, y + rise, signs, slopes, int(y.max() + 2 * rise) + 4)
