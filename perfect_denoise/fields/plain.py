"""The plain Ising model: one coupling, and a field of one size toward each observed colour."""

import math
from dataclasses import replace

import numpy as np

from ..core.arrays import Bits
from ..core.control import Control
from ..core.model import Model, phi_for
from ..core.seeds import Randomness, Stream, derive_seed
from ..imageops.windows import excerpt
from ..sampling.exact import ExactSampler, trial_probability
from .bilevel.flip_rates import LEAST_RATE, FlipRates, chance_seen_black
from .bilevel.prior_fit import PriorFit

BETAS = (0.3, 0.5, 0.7, 0.85, 1.0, 1.15, 1.3, 1.45, 1.6, 1.8, 2.0)
EXCERPT_PIXELS = 300_000
TRIAL_DRAWS = 4


def plain_model(ink: Bits, beta: float, field: tuple[float, float]) -> Model:
    """`field` is for the pixels seen white, and those seen black."""
    return Model(beta, ink.view(np.uint8), field)


def fit_beta(ink: Bits, rates: FlipRates, seed: int, control: Control) -> float:
    """The beta under which the other pixels best predict each observed one.

    The search ends at the first beta that is slow to coalesce.
    """
    ink = np.ascontiguousarray(excerpt(ink, EXCERPT_PIXELS, 64))
    seed = derive_seed(seed, Stream.FITTING, epoch=1)
    rates = rates.at_least(LEAST_RATE)
    best_beta, best_loss = BETAS[0], math.inf
    for done, beta in enumerate(BETAS):
        control.progress("fitting", done, len(BETAS))
        model = plain_model(ink, beta, rates.field())
        probability = trial_probability(model, seed, TRIAL_DRAWS, control)
        if probability is None:
            break
        predicted = chance_seen_black(ink, probability, rates)
        loss = float(np.square(predicted - ink).sum())
        if loss < best_loss:
            best_beta, best_loss = beta, loss
        elif loss > 1.01 * best_loss:
            break
    return best_beta


def with_drawn_parameters(
    prior: PriorFit, strength: float, model: Model, randomness: Randomness
) -> Model:
    """The first two levels are the pixels seen white and black. Any others are the masks'."""
    rate, beta, pull = prior.drawn(randomness)
    phi = phi_for(rate) / strength
    return replace(model, beta=beta, field=(pull - phi, pull + phi, *model.field[2:]))


def made_quick(model: Model, control: Control) -> Model:
    """Lower a fitted beta until a pilot run on the whole image coalesces quickly."""
    while not ExactSampler(model, control, seed=0, method="heat-bath").heat_bath_is_quick():
        model = replace(model, beta=round(model.beta - 0.1, 3))
    return model
