"""Decides what is wrong with a page, and fits the model for it."""

import math
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Bits, bands
from ..control import Control
from ..model import Model, flip_rate_for, phi_for
from ..options import Options, flip_rates
from ..tones import Picture, as_ink
from .field import EVEN, model_for, with_levels
from .flips import fit_rates, learn_flips
from .grey import BETA as GREY_BETA
from .grey import NOISY, fit_grey
from .masks import Masks
from .plain import fit_beta, made_quick, plain_model
from .rates import LEAST_RATE, FlipRates
from .specks import BETA as SPECK_BETA
from .specks import learn_specks
from .survey import survey

# What is reported for an image with no flips at all, where the field overrules any coupling.
CLEAN_BETA = 0.5
# Up to this rate, the lone pixels on a page with specks are taken for its smallest specks.
FEW_FLIPS = 0.005


@dataclass(frozen=True)
class Fit:
    name: str
    model: Model
    observed: Bits
    phi: float | None = None
    rates: FlipRates | None = None
    speck_cover: float | None = None
    grey_noise: float | None = None


def fit(picture: Picture, options: Options, masks: Masks, seed: int, control: Control) -> Fit:
    fitted = _fit_unprotected(picture, options, masks, seed, control)
    model = masks.protected(replace(fitted.model, boundary=options.boundary), fitted.observed)
    if options.beta is None:
        return replace(fitted, model=made_quick(model, control))
    return replace(fitted, model=replace(model, beta=options.beta))


def _fit_unprotected(
    picture: Picture, options: Options, masks: Masks, seed: int, control: Control
) -> Fit:
    observed = as_ink(picture)
    is_grey = picture.dtype == np.uint8 and not options.states_noise
    if (
        options.model == "ising"
        or (options.model == "auto" and options.beta is not None and not is_grey)
        or options.is_explicit
    ):
        plain = _fit_plain(observed, options, masks, seed, control)
        return replace(plain, model=masks.without_evidence(plain.model))

    filled = masks.fill(observed, seed, control)
    if is_grey or options.model == "grey":
        field = fit_grey(filled.grey(picture), options.strength, seed, control)
        fitted = Fit("grey", model_for(GREY_BETA, field.levels), observed, grey_noise=field.noise)
        # Under heavy noise, small errors of the fit would pass for specks.
        if options.model == "specks" or (options.model == "auto" and (field.noise or 0) <= NOISY):
            fitted = _with_specks(fitted, field.levels > EVEN, options, seed, control)
    else:
        fitted = _fit_two_tone(filled.ink, observed, options, masks, seed, control)
    return replace(fitted, model=filled.into(fitted.model))


def _fit_two_tone(
    ink: Bits, observed: Bits, options: Options, masks: Masks, seed: int, control: Control
) -> Fit:
    as_seen = Fit("clean", plain_model(ink, CLEAN_BETA, (-math.inf, math.inf)), observed)
    if options.model == "specks":
        return _with_specks(as_seen, ink, options, seed, control)
    rates = _given_rates(options) or fit_rates(ink, masks.known, seed, control)
    if max(rates) < FEW_FLIPS:
        fitted = _with_specks(as_seen, ink, options, seed, control)
        if fitted is not as_seen:
            return fitted
    if max(rates) < LEAST_RATE:
        return replace(as_seen, rates=rates)
    model = learn_flips(ink, rates, masks.known, options.strength, seed, control)
    fitted = Fit("flips", model, observed, _phi(rates), rates)
    if max(rates) < FEW_FLIPS:
        return fitted
    return _with_specks(fitted, model.levels > EVEN, options, seed, control)


def _with_specks(fitted: Fit, ink: Bits, options: Options, seed: int, control: Control) -> Fit:
    """Look for specks of either colour in what the fit so far takes for ink, and doubt them."""
    if options.states_noise:
        return fitted
    scarcer = bool(2 * np.count_nonzero(ink) <= ink.size)
    levels, cover = None, 0.0
    for colour in (scarcer, not scarcer):
        has_specks, sizes = survey(ink, colour, control)
        if not (has_specks or (options.model == "specks" and colour == scarcer)):
            continue
        doubt = learn_specks(ink, colour, sizes, options.strength, seed, control)
        levels = with_levels(fitted.model).levels if levels is None else levels
        for rows in bands(ink.shape):
            judged = ink[rows] == colour
            cover += np.count_nonzero(judged & ((doubt[rows] > EVEN) != colour)) / ink.size
            weaker = np.minimum if colour else np.maximum
            weaker(levels[rows], doubt[rows], out=levels[rows], where=judged)
    if levels is None:
        return fitted
    name = "specks" if fitted.name == "clean" else f"{fitted.name}+specks"
    return replace(
        fitted, name=name, model=model_for(SPECK_BETA, levels), speck_cover=round(cover, 6)
    )


def _given_rates(options: Options) -> FlipRates | None:
    if options.phi is not None:
        return FlipRates(*flip_rates(flip_rate_for(options.phi)))
    return None if options.flip_rate is None else FlipRates(*flip_rates(options.flip_rate))


def _phi(rates: FlipRates) -> float:
    """Half the gap between the fields of a black and a white observation."""
    return (phi_for(rates.white_to_black) + phi_for(rates.black_to_white)) / 2


def _fit_plain(ink: Bits, options: Options, masks: Masks, seed: int, control: Control) -> Fit:
    seen = ink if masks.missing is None else ink & ~masks.missing
    rates = _given_rates(options) or fit_rates(seen, masks.known, seed, control)
    phi = _phi(rates) if options.phi is None else options.phi
    beta = options.beta
    if beta is None:
        beta = CLEAN_BETA if max(rates) < LEAST_RATE else fit_beta(seen, rates, seed, control)
    field = (-phi, phi) if rates.white_to_black == rates.black_to_white else rates.field()
    model = plain_model(ink, beta, (field[0] / options.strength, field[1] / options.strength))
    return Fit("ising", model, ink, phi / options.strength, rates)
