"""Takes curl and folds out of a page, by the smooth shift that levels its lines and stands its
stems upright."""

import numpy as np

from ..core.arrays import Places, Values
from ..core.frame import Matrix, Points
from ._least_squares import add_equations, solve
from .directions import Directions, Segments, quantile
from .perspective import stems_of_print

# The shift is a cubic B-spline with this many spans each way, and is given at this many places.
SPANS, NODES = 12, 65
# Each round of the fit has a stiffness, and ignores the windows that are further off than a slope.
# Starting stiff keeps one slanted stamp or note from bending the page.
LINE_ROUNDS = (1e-1, 0.5), (1e-2, 0.3), (1e-3, 0.25), (1e-4, 0.2), (3e-5, 0.15), (3e-5, 0.1)
STEM_ROUNDS = (1e-1, 0.2), (1e-2, 0.12), (3e-3, 0.08)
# What it costs to stretch the page, and to move it at all.
STRETCHING, MOVING = 0.02, 1e-4
# A page is curled if this share of its writing is within no less than this slope of its usual one,
# and the fit leaves at most the last share of that. Wandering handwriting fails the second test.
SHARE, LEAST_SLOPE, MOST_LEFT = 0.85, 0.008, 0.7
# About eight lines. Fewer cannot tell a curl from a slanted note.
FEWEST_WINDOWS = 120
# A shift that stretches the page by more than this is a failure of the fit.
MOST_STRETCH = 0.6


def shifts_to_flatten(
    directions: Directions, back: Matrix, shape: tuple[int, ...]
) -> Values | None:
    """How far each of NODES x NODES places must move, as (x, y). `back` takes the page to a view
    of this shape, in which its lines are level on the whole. None if the page is flat."""
    lines = directions.lines
    if not directions.are_of_words or lines.weights.sum() < FEWEST_WINDOWS:
        return None
    bend = quantile(abs(lines.seen(back)[1]), lines.weights, SHARE)
    if bend < LEAST_SLOPE:
        return None
    shifts = np.zeros((NODES, NODES, 2))
    windows = shape[0] * shape[1] / directions.window**2
    shifts[..., 1 - lines.axis], left = _fitted(lines, back, shape, windows, LINE_ROUNDS)
    if quantile(abs(left), lines.weights, SHARE) > MOST_LEFT * bend:
        return None
    if stems := stems_of_print(directions, back):
        shifts[..., lines.axis] = _fitted(stems, back, shape, windows / 7, STEM_ROUNDS)[0]
    stretches = (np.diff(shifts[..., 1 - axis], axis=axis) / shape[axis] for axis in (0, 1))
    return shifts if max(abs(s).max() for s in stretches) * (NODES - 1) < MOST_STRETCH else None


def _fitted(
    segments: Segments,
    back: Matrix,
    shape: tuple[int, ...],
    windows: float,
    rounds: tuple[tuple[float, float], ...],
) -> tuple[Values, Values]:
    """The shift across the segments that levels them, by row and column, and the slopes that it
    leaves. Along each, the coordinate across plus the shift must stay the same."""
    (places, slopes), sides = segments.seen(back), np.array(shape[:: 1 if segments.axis else -1])
    ratio = sides[1] / sides[0]
    unknowns, along = _basis(places / sides, 1, 0)
    factors = ratio * along + slopes[:, None] * _basis(places / sides, 0, 1)[1]
    bending = _cost({(2, 0): ratio**4, (1, 1): ratio**2, (0, 2): 9}) * windows
    moving = _cost({(0, 1): STRETCHING, (0, 0): MOVING}) * windows
    left = slopes
    for stiffness, reach in rounds:
        normal = stiffness * bending + moving
        # Tukey's biweight.
        trust = segments.weights * np.square((1 - np.square(left / reach)).clip(0))
        add_equations(normal, unknowns, factors, -slopes, trust)
        spline = solve(normal)
        left = (factors * spline[unknowns]).sum(1) + slopes
    unknowns, factors = _basis(_grid(np.linspace(0, 1, NODES)), 0, 0)
    shift = sides[1] * (factors * spline[unknowns]).sum(1).reshape(NODES, NODES)
    return shift if segments.axis else shift.T, left


def _cost(weights: dict[tuple[int, int], float]) -> Values:
    """The normal equations of the mean squares of these derivatives of the spline."""
    normal, places = (
        np.zeros(((SPANS + 3) ** 2 + 1, (SPANS + 3) ** 2)),
        _grid(np.linspace(0, 1, 2 * SPANS + 1)),
    )
    for orders, weight in weights.items():
        zeros = np.zeros(len(places))
        add_equations(normal, *_basis(places, *orders), zeros, zeros + weight / len(places))
    return normal


def _grid(steps: Values) -> Points:
    return np.stack(np.meshgrid(steps, steps, indexing="ij"), -1).reshape(-1, 2)


def _basis(places: Points, along: int, across: int) -> tuple[Places, Values]:
    """For each place in the unit square: the 16 coefficients that reach it, and their factors in
    this derivative."""
    span, t = np.divmod(places.clip(0, 1 - 1e-9) * SPANS, 1)
    first, second = (_cubics(t[:, n], order) for n, order in enumerate((along, across)))
    i, j = (span[:, n, None].astype(np.intp) + np.arange(4) for n in range(2))
    unknowns = (SPANS + 3) * i[:, :, None] + j[:, None]
    return unknowns.reshape(-1, 16), (first[:, :, None] * second[:, None]).reshape(-1, 16)


def _cubics(t: Values, order: int) -> Values:
    s = 1 - t
    if order == 0:
        pieces = s * s * s, 4 + t * t * (3 * t - 6), 4 + s * s * (3 * s - 6), t * t * t
    elif order == 1:
        pieces = -3 * s * s, t * (9 * t - 12), s * (12 - 9 * s), 3 * t * t
    else:
        pieces = 6 * s, 18 * t - 12, 18 * s - 12, 6 * t
    return np.stack(pieces, 1) * (SPANS**order / 6)
