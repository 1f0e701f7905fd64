"""Decides what is wrong with a page, and fits the model for it."""

from dataclasses import dataclass, replace

from ..arrays import Bits
from ..control import Control
from ..model import Model, flip_rate_for, phi_for
from ..options import Options, flip_rates
from ..tones import Picture, as_ink
from .flips import fit_rates, learn_flips
from .masks import Masks
from .plain import fit_beta, made_quick, plain_model
from .rates import LEAST_RATE, FlipRates

# What is reported for an image with no flips at all, where the field overrules any coupling.
CLEAN_BETA = 0.5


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
    ink = as_ink(picture)
    if options.model == "ising" or options.beta is not None:
        plain = _fit_plain(ink, options, masks, seed, control)
        return replace(plain, model=masks.without_evidence(plain.model))
    filled = masks.fill(ink, seed, control)
    rates = _given_rates(options) or fit_rates(filled.ink, masks.known, seed, control)
    if max(rates) < LEAST_RATE:
        model = plain_model(filled.ink, CLEAN_BETA, rates.field())
        return Fit("clean", filled.into(model), ink, None, rates)
    model = learn_flips(filled.ink, rates, masks.known, options.strength, seed, control)
    return Fit("flips", filled.into(model), ink, _phi(rates), rates)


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
