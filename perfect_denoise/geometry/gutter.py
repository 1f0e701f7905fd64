"""Where the two pages of an open book meet."""

from typing import NamedTuple

import numpy as np

from ..core.arrays import Bits, Floats, Values

# A row shows the gutter at these log-odds, and this share of the sheet's rows must, within this
# many blocks of one line.
LEAST_ODDS, LEAST_ROWS, NEAR = 0, 0.5, 2
STEEPEST = 0.35
# Both sides are pages if the narrower has this share of the other's width, and the wider the
# second share of its own height. A tall page in two columns has not.
LEAST_HALF, NARROWEST_PAGE = 0.6, 0.48
# Cutting off a facing page loses it, so that takes these log-odds in this share of the rows.
SURE_ODDS, SURE_ROWS = 1, 0.6


class Gutter(NamedTuple):
    """The line x = start + slope * y, in the page's pixels."""

    start: float
    slope: float

    def at(self, y: Values | float) -> Values:
        return np.asarray(self.start + self.slope * y)


class Fold(NamedTuple):
    """One side of a gutter: -1 for the left and 1 for the right."""

    gutter: Gutter
    side: int

    def excludes(self, x: Values, y: Values, slack: float = 0) -> Bits:
        return self.side * (x - self.gutter.at(y)) < -slack


class Opening(NamedTuple):
    gutter: Gutter
    # Whether both pages show. Otherwise, the one that does, if the frame cuts off the other.
    is_spread: bool
    whole_page: Fold | None


def find_opening(odds: Floats, on_sheet: Bits, side: int) -> Opening | None:
    """From each block's log-odds of lying on a gutter. A block has this side in pixels."""
    rows = np.flatnonzero(on_sheet.any(1) & (odds.max(1) > LEAST_ODDS))
    height = np.count_nonzero(on_sheet.any(1))
    needed = max(8, LEAST_ROWS * height)
    if len(rows) < needed:
        return None
    # The middle of each row's peak, and the median of the slopes between them (Theil, 1950).
    near = (odds[rows].argmax(1)[:, None] + np.arange(-NEAR, NEAR + 1)).clip(0, odds.shape[1] - 1)
    weights = (odds[rows[:, None], near] - LEAST_ODDS + 1).clip(0).astype(np.float64)
    x, y, half = (weights * near).sum(1) / weights.sum(1) + 0.5, rows + 0.5, len(rows) // 2
    slope = float(np.median((x[-half:] - x[:half]) / (y[-half:] - y[:half])))
    start = float(np.median(x - slope * y))
    is_on_line = abs(x - start - slope * y) <= NEAR
    if np.count_nonzero(is_on_line) < needed or abs(slope) > STEEPEST:
        return None
    is_left = np.arange(odds.shape[1]) + 0.5 < (start + slope * y)[:, None]
    left, right = (np.median((on_sheet[rows] & part).sum(1)) for part in (is_left, ~is_left))
    gutter = Gutter(side * start, slope)
    if max(left, right) < NARROWEST_PAGE * height:
        return None
    if min(left, right) >= LEAST_HALF * max(left, right):
        return Opening(gutter, True, None)
    is_cut = on_sheet[rows, 0 if left < right else -1].mean() > 0.5
    is_cut &= np.count_nonzero(is_on_line & (odds[rows].max(1) > SURE_ODDS)) >= SURE_ROWS * height
    return Opening(gutter, False, Fold(gutter, 1 if left < right else -1) if is_cut else None)
