"""Decides whether the plain model, with fitted parameters, is the best account of a picture."""

import numpy as np

from ...core.arrays import Bits, is_mostly_black
from ...core.control import Control
from ...core.model import Model
from ...core.seeds import Stream, derive_seed
from ...imageops.windows import excerpt, places_of
from ...networks.blind_spot import FEWEST_EXAMPLES, MARGIN, BlindSpotNetwork, or_everywhere
from ...sampling.exact import trial_probability
from .flip_rates import LEAST_RATE, FlipRates, chance_seen_black
from .prior_fit import PriorFit, fit_prior

TRIED_PIXELS, TRIAL_DRAWS = 300_000, 8
BAND_ROWS = 16
# Print and smooth masks pass for an ordered picture, at a beta over this or under flips this heavy.
# The learned model serves such pictures too.
ORDERED_BETA, HEAVY_RATE = 1.04, 0.14
# It makes a disordered one worse. That has about as much black as white, and little of the
# correlation of neighbours is left a few pixels away.
MOST_IMBALANCE, FAR, MOST_LEFT_FAR = 0.3, 4, 0.4
# The network wins if it predicts better by this many standard errors.
CLEAR_LEAD = 1


def as_prior_draw(ink: Bits, known: Bits | None, seed: int, control: Control) -> PriorFit | None:
    """Under heavy flips, print can pass the prior's own test. So the plain model must also hold its
    own against a network, in predicting pixels that the network was not taught."""
    prior = fit_prior(ink, known)
    if not prior:
        return None
    rate, beta, pull = prior.likeliest
    if not ((rate < HEAVY_RATE and beta < ORDERED_BETA) or _is_disordered(ink, known, rate)):
        return None
    rates = FlipRates(rate, rate).at_least(LEAST_RATE)
    ink, seen = (
        np.ascontiguousarray(excerpt(x, TRIED_PIXELS)) for x in (ink, or_everywhere(known, ink))
    )
    model = Model(beta, ink.view(np.uint8), tuple(own + pull for own in rates.field()))
    key = derive_seed(seed, Stream.FITTING, epoch=2)
    probability = trial_probability(model, key, TRIAL_DRAWS, control)
    if probability is None:
        return None
    by_plain = chance_seen_black(ink, probability, rates)

    is_taught = (np.arange(len(ink)) // BAND_ROWS % 3 != 1)[:, None]
    inverted, held_out = is_mostly_black(ink), seen & ~is_taught
    network = BlindSpotNetwork(rates, inverted, seed, control)
    if not held_out.any() or not network.train(ink, seen & is_taught, FEWEST_EXAMPLES):
        return prior
    odds = network.predict(network.planes(ink, None), places_of(np.pad(held_out, MARGIN), MARGIN))
    # Close to the logistic curve, and the same on every CPU.
    grown = 1 + odds.clip(-12, 12).astype(np.float64) / 2**10
    for _ in range(10):
        grown *= grown
    by_network = rate + (1 - 2 * rate) * (1 if inverted else grown) / (1 + grown)
    lead = np.square(by_plain[held_out] - ink[held_out]) - np.square(by_network - ink[held_out])
    return None if lead.sum() > CLEAR_LEAD * np.sqrt(np.square(lead).sum()) else prior


def _is_disordered(ink: Bits, known: Bits | None, rate: float) -> bool:
    black = float(np.mean(ink if known is None else ink[known]))
    part, seen = (excerpt(plane, TRIED_PIXELS) for plane in (ink, or_everywhere(known, ink)))
    centred = (part - np.float32(black)) * seen
    near, far = (
        sum(
            float((plane[lag:] * plane[:-lag]).mean(dtype=np.float64))
            for plane in (centred, centred.T)
        )
        for lag in (1, FAR)
    )
    return abs(2 * black - 1) < MOST_IMBALANCE * (1 - 2 * rate) and far < MOST_LEFT_FAR * near
