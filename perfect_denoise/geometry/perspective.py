"""Judges a view of a page by how straight its writing comes out, and corrects it."""

import math

import numpy as np

from ..core.arrays import Values
from ..core.frame import Frame, Matrix, inverse, product, shift, stretch
from .directions import Directions, Segments, quantile

# Stems are those of print if half lie within the first slope of an even trend, and that leans by
# less than the second. Italics and handwriting must keep their slant.
PRINT_SCATTER, MOST_LEAN = 0.03, 0.12
# A trend ignores the windows that are further from it than each of these slopes in turn.
REACHES = 0.3, 0.15, 0.08, 0.05
# A view's crookedness is the slope that this share of its writing is within. Less than the second
# slope is no difference.
SHARE, SLACK = 0.75, 0.003
# A correction must leave no more than this share of the crookedness.
MOST_LEFT = 0.7


def turn(slope: float) -> Matrix:
    """Takes level lines to lines that rise at this slope."""
    cos = 1 / math.sqrt(1 + slope**2)
    return np.array([[cos, slope * cos, 0], [-slope * cos, cos, 0], [0, 0, 1]])


def about_middle(matrix: Matrix, shape: tuple[int, ...]) -> Matrix:
    middle = shift(shape[1] / 2, shape[0] / 2)
    return product(middle, matrix, inverse(middle))


def usual_rise(lines: Segments, back: Matrix) -> float:
    """The median slope of the lines, counter-clockwise, once `back` has moved them."""
    return quantile(lines.seen(back)[1], lines.weights, 0.5) * (1 if lines.axis else -1)


def stems_of_print(directions: Directions, back: Matrix) -> Segments | None:
    """None if the stems are too few, or would not be square to the lines on a flat page."""
    stems = directions.stems
    if not stems.are_enough:
        return None
    places, slopes = stems.seen(product(turn(-usual_rise(directions.lines, back)), back))
    across = places[:, 1] - np.median(places[:, 1])
    lean, spread = _trend(across, slopes, stems.weights)
    scatter = quantile(abs(slopes - lean - spread * across), stems.weights, 0.5)
    return stems if scatter < PRINT_SCATTER and abs(lean) < MOST_LEAN else None


def straightest(view: Frame, directions: Directions, lying: Matrix) -> Matrix | None:
    """The `view` that the sheet's corners give, corrected by its writing where that helps. None if
    the writing is straighter as it is `lying`, which is a matrix too."""
    lines, back = directions.lines, inverse(view.matrix)
    if not lines.are_enough:
        return view.matrix
    corrected = product(_correction(directions, back, view.shape), back)
    stems = stems_of_print(directions, corrected)
    before, plain, better = (_crookedness(lines, stems, m) for m in (lying, back, corrected))
    if better < MOST_LEFT * plain - SLACK or (plain > before + SLACK and better < plain):
        back, plain = corrected, better
    # Taking out a turn is no excuse for fanning out lines that were parallel.
    was, now = (
        _crookedness(lines, None, product(turn(-usual_rise(lines, m)), m)) for m in (lying, back)
    )
    return inverse(back) if plain <= before + SLACK and now <= 1.1 * was + SLACK else None


def _crookedness(lines: Segments, stems: Segments | None, back: Matrix) -> float:
    of_lines = quantile(abs(lines.seen(back)[1]), lines.weights, SHARE)
    if stems is None:
        return of_lines
    return of_lines + quantile(abs(stems.seen(back)[1]), stems.weights, SHARE) / 2


def _correction(directions: Directions, back: Matrix, shape: tuple[int, ...]) -> Matrix:
    """Makes the lines level and parallel, and the stems of print upright and parallel."""
    lines, size = directions.lines, max(shape)
    to_unit = product(stretch(1 / size, 1 / size), shift(-shape[1] / 2, -shape[0] / 2))
    level = product(turn(-usual_rise(lines, back)), to_unit)
    matrix = np.eye(3)
    for segments in filter(None, (lines, stems_of_print(directions, back))):
        (places, slopes), axis = segments.seen(product(level, back)), segments.axis
        crossings = places[:, 1] - slopes * places[:, 0]
        lean, spread = _trend(crossings, slopes, segments.weights, least_extent=0.03)
        matrix[1 - axis, axis], matrix[2, axis] = -lean, np.clip(spread, -0.6, 0.6)
    return product(inverse(to_unit), matrix, level)


def _trend(x: Values, y: Values, weights: Values, least_extent: float = 1) -> tuple[float, float]:
    """A robust line: y at 0, and its slope. Points that span less than `least_extent` give none."""
    start, slope = quantile(y, weights, 0.5), 0.0
    for reach in REACHES:
        trust = weights * np.square((1 - np.square((y - start - slope * x) / reach)).clip(0)) + 1e-9
        trust /= math.fsum(trust)
        mean_x, mean_y = math.fsum(trust * x), math.fsum(trust * y)
        off = x - mean_x
        slope = math.fsum(trust * off * y) / (math.fsum(trust * off * off) + least_extent**2)
        start = mean_y - slope * mean_x
    return start, slope
