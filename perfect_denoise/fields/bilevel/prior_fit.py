"""Finds whether a picture is a draw from the Ising prior under flips, and with which parameters.

No pattern is certain in such a picture, so the rate cannot be read off the surest ones. But what a
true pixel does beyond what its four neighbours predict is uncorrelated with every other pixel,
whatever the boundary or phase (Callen, 1963). Flips scale each product of k pixels by a known
factor, so the true rate is the one whose undoing makes that identity hold. It is fitted by the
generalised method of moments (Hansen, 1982), whose leftover misfit tests the model.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...core.arrays import Bits, count_true
from ...core.seeds import Randomness
from ...imageops.windows import box_min, box_sum, tiles, with_margin, without_margin
from ...networks.blind_spot import or_everywhere

Numbers = NDArray[np.float64]

REACH = 3
LEAST_SIDE, TRIAL_SIDE, BLOCKS = 24, 256, 256
RATES = np.linspace(0, 0.36, 73)
# Past these the picture has flat areas, whose flips are easy to count, or hardly any structure.
LEAST_BETA, MOST_BETA, MOST_FIELD = 0.2, 1.1, 0.4
# Within those, neighbours differ at least about this often.
LEAST_DISAGREEMENT = 0.06
# A true draw misfits by more than this about once in ten thousand times.
MOST_MISFIT = 18
# Neighbouring blocks share pixels, so their scatter understates the variance by about this much.
OVERLAP = 1.5
ROUNDS = 12
# Of beta, and of the field, which is taken to be slight.
PRIOR_PRECISION = np.diag([1e-6, 0.05**-2])
CROSS = [(0, 1), (1, 0), (0, -1), (-1, 0)]

# For each pattern of a pixel, which is the lowest bit, and its neighbours.
SPINS = 2.0 * (np.arange(32)[:, None] >> np.arange(5) & 1) - 1
CENTRE, AROUND = SPINS[:, 0], SPINS[:, 1:].sum(1)
AGREEING = (SPINS[:, None] == SPINS).sum(2)


class Parameters(NamedTuple):
    flip_rate: float
    beta: float
    field: float


class PriorFit(NamedTuple):
    """An approximate posterior of the parameters. At each rate, beta and the field are normal."""

    weights: Numbers
    means: Numbers
    # Cholesky factors.
    spreads: Numbers

    @property
    def likeliest(self) -> Parameters:
        return _rounded(self.means[self.weights.argmax()])

    @property
    def rate_error(self) -> float:
        rates = self.means[:, 0]
        return round(math.sqrt(self.weights @ (rates - self.weights @ rates) ** 2), 4)

    def drawn(self, randomness: Randomness) -> Parameters:
        (pick,) = randomness.uniform(1)
        place = min(int(np.searchsorted(self.weights.cumsum(), pick)), len(self.weights) - 1)
        beta, field = self.means[place, 1:] + self.spreads[place] @ randomness.normal(2)
        return _rounded(np.array([self.means[place, 0], min(max(beta, 0), MOST_BETA), field]))


def fit_prior(ink: Bits, known: Bits | None) -> PriorFit | None:
    """None if the prior does not explain the picture. Its middle is tried first, for speed."""
    middle = tuple(
        slice(max(0, side - TRIAL_SIDE) // 2, (side + TRIAL_SIDE) // 2) for side in ink.shape
    )
    part = ink[middle]
    if min(part.shape) < LEAST_SIDE:
        return None
    if count_true(part[1:] != part[:-1]) < LEAST_DISAGREEMENT * part.size:
        return None
    found = _fit(_sums(part, None if known is None else known[middle]))
    return _fit(_sums(ink, known)) if found and part.size < ink.size else found


def _rounded(values: Numbers) -> Parameters:
    """The last bits of linear algebra depend on the CPU."""
    return Parameters(*(round(value, 4) + 0.0 for value in values.tolist()))


def _sums(ink: Bits, known: Bits | None) -> Numbers:
    """By block and pattern: the count, and the sums of the spins in three rings further out."""
    side = max(6, math.isqrt(ink.size // BLOCKS))
    down, across = (-(-extent // side) for extent in ink.shape)
    sums = np.zeros((4, down * across * 32))
    for tile in tiles(ink.shape):
        seen = with_margin(ink, tile, REACH).astype(np.int8)
        inside = with_margin(or_everywhere(known, ink), tile, REACH)
        used = without_margin(box_min(inside, 2 * REACH + 1), REACH)
        own, near, far = (
            [without_margin(np.roll(seen, step, (0, 1)), REACH) for step in steps]
            for steps in ([(0, 0)], CROSS, [(2 * y, 2 * x) for y, x in CROSS])
        )
        small, large = (without_margin(box_sum(seen, size), REACH) for size in (3, 2 * REACH + 1))
        rings = [(small - sum(own + near), 4), (sum(far), 4), (large - small - sum(far), 36)]
        rows, columns = (np.arange(part.start, part.stop) // side for part in tile)
        code = 32 * (across * rows[:, None] + columns) + sum(
            b << i for i, b in enumerate(own + near)
        )
        for total, (black, pixels) in zip(sums, [(used, 1), *rings], strict=True):
            total += np.bincount(code[used], 2.0 * np.asarray(black)[used] - pixels, len(total))
    by_block = sums.reshape(4, -1, 32)
    return by_block[:, by_block[0].any(1)]


def _fit(sums: Numbers) -> PriorFit | None:
    if sums.shape[1] < 16:
        return None
    found = _posterior(sums, RATES)
    if found:
        # A large picture pins the rate down more finely than the first grid.
        likely = found.means[found.weights > 1e-4 * found.weights.max(), 0]
        low, high = max(likely.min() - RATES[1], 0), likely.max() + RATES[1]
        found = _posterior(sums, np.linspace(low, high, len(RATES)))
    return found


def _posterior(sums: Numbers, rates: Numbers) -> PriorFit | None:
    """Every array here has the rates for its first axis."""
    kept, blocks = 1 - 2 * rates[:, None], sums.shape[1]
    # The unbiased weight of each true pattern, for each pattern that is seen.
    undone = ((1 + 1 / kept) ** np.arange(6) * (1 - 1 / kept) ** np.arange(5, -1, -1))[
        :, AGREEING
    ] / 32
    # Each equation sums the centre's surprise times a ring, or a power of its neighbours' sum.
    sums = sums[[0, 1, 2, 3, 0, 0]]
    factors = np.tile(np.stack([np.ones(32)] * 4 + [AROUND, AROUND**3]), (len(rates), 1, 1))
    factors[:, 1:4] /= kept[..., None]
    totals, pulls = (sums.sum(1) @ undone) * factors, np.stack([AROUND / 2, np.ones(32)], 1)

    values, step = np.tile([0.5, 0.0], (len(rates), 1)), np.zeros((len(rates), 2, 1))
    for round_number in range(ROUNDS):
        values = (values + step[..., 0].clip(-0.15, 0.15)).clip([0, -1], [2.5, 1])
        predicted = np.tanh(values @ pulls.T)
        slopes = (totals * (1 - predicted**2)[:, None]) @ pulls
        errors = totals @ (CENTRE - predicted)[..., None]
        if round_number % 3 == 0:
            as_seen = (factors * (CENTRE - predicted)[:, None]) @ undone
            centred = (as_seen.swapaxes(0, 1) @ sums.mT).swapaxes(0, 1) - errors / blocks
            variance = OVERLAP * centred @ centred.mT + 1e-3 * np.eye(len(errors[0]))
            precision = np.linalg.inv(variance)
        information = slopes.mT @ precision @ slopes + PRIOR_PRECISION
        pull = slopes.mT @ precision @ errors - PRIOR_PRECISION @ values[..., None]
        step = np.linalg.solve(information, pull)

    misfit = (errors.mT @ precision @ errors)[:, 0, 0]
    score = misfit + PRIOR_PRECISION[1, 1] * values[:, 1] ** 2
    # A small picture leaves room for a strong coupling under heavy flips, which is slow to draw.
    score[values[:, 0] > MOST_BETA] = np.inf
    best = int(score.argmin())
    beta, field = values[best]
    if misfit[best] > MOST_MISFIT or not LEAST_BETA < beta < MOST_BETA or abs(field) > MOST_FIELD:
        return None
    chances = np.exp((score[best] - score) / 2)
    spreads = np.linalg.cholesky(np.linalg.inv(information))
    return PriorFit(chances / chances.sum(), np.column_stack([rates, values]), spreads)
