"""Fits the model that a page's diagnosis calls for."""

import math
from dataclasses import dataclass, replace

import numpy as np

from ..analysis.diagnosis import NOISY, Diagnosis
from ..analysis.flip_rates import LEAST_RATE, FlipRates
from ..analysis.observation import Observation
from ..arrays import Bits, Bytes, bands, count_true
from ..control import Control
from ..model import Model
from ..options import Options
from .field import EVEN, model_for, with_levels
from .flips import learn_flips
from .grey import BETA as GREY_BETA
from .grey import fit_grey
from .masking import protected, with_empty_gaps, with_filled_gaps
from .plain import fit_beta, made_quick, plain_model
from .speck_split import BETA as SPECK_BETA
from .specks import learn_specks
from .survey import survey

# What is reported for an image with no flips at all, where the field overrules any coupling.
CLEAN_BETA = 0.5
# Specks of the commoner colour are looked for only if the other fills this much of the page.
LEAST_GROUND = 0.2


@dataclass(frozen=True)
class Fit:
    name: str
    model: Model
    phi: float | None = None
    rates: FlipRates | None = None
    speck_cover: float | None = None
    grey_noise: float | None = None


def fit(
    page: Observation, diagnosis: Diagnosis, options: Options, seed: int, control: Control
) -> Fit:
    if diagnosis.kind == "plain":
        fitted = _plain(page, diagnosis, options, seed, control)
        model = with_empty_gaps(fitted.model, page.masks)
    else:
        fitted = _learned(page, diagnosis, options, seed, control)
        model = with_filled_gaps(fitted.model, page.masks)
    model = protected(replace(model, boundary=options.boundary), page.masks, page.ink)
    if options.beta is None:
        return replace(fitted, model=made_quick(model, control))
    return replace(fitted, model=replace(model, beta=options.beta))


def _learned(
    page: Observation, diagnosis: Diagnosis, options: Options, seed: int, control: Control
) -> Fit:
    """A first model, and then a search for specks in what it takes for ink."""
    if diagnosis.kind in ("clean", "few flips"):
        # Few flips are left in at first: on a page with specks, they are its smallest specks.
        ink = page.guessed_ink
        first = Fit("clean", plain_model(ink, CLEAN_BETA, (-math.inf, math.inf)))
    else:
        fit_first = _flips if diagnosis.kind == "flips" else _grey
        first = fit_first(page, diagnosis, options, seed, control)
        # Under heavy noise, small errors of the fit would pass for specks.
        if options.model == "grey" or (options.model == "auto" and (first.grey_noise or 0) > NOISY):
            return first
        ink = first.model.levels > EVEN
    if specked := _with_specks(first, ink, options, seed, control):
        return specked
    if diagnosis.kind == "few flips":
        return _flips(page, diagnosis, options, seed, control)
    return replace(first, rates=diagnosis.rates)


def _plain(
    page: Observation, diagnosis: Diagnosis, options: Options, seed: int, control: Control
) -> Fit:
    rates, phi, beta, strength = diagnosis.rates, diagnosis.phi, options.beta, options.strength
    assert rates is not None and phi is not None
    if beta is None:
        is_clean = max(rates) < LEAST_RATE
        beta = CLEAN_BETA if is_clean else fit_beta(page.seen_ink, rates, seed, control)
    white, black = (-phi, phi) if rates == rates.inverted() else rates.field()
    model = plain_model(page.ink, beta, (white / strength, black / strength))
    return Fit("ising", model, phi / strength, rates)


def _flips(
    page: Observation, diagnosis: Diagnosis, options: Options, seed: int, control: Control
) -> Fit:
    rates = diagnosis.rates
    assert rates is not None
    model = learn_flips(page.guessed_ink, rates, page.masks.known, options.strength, seed, control)
    return Fit("flips", model, diagnosis.phi, rates)


def _grey(
    page: Observation, diagnosis: Diagnosis, options: Options, seed: int, control: Control
) -> Fit:
    levels, noise = fit_grey(page.grey, diagnosis, options.strength, seed, control)
    return Fit("grey", model_for(GREY_BETA, levels), grey_noise=noise)


def _with_specks(
    fitted: Fit, ink: Bits, options: Options, seed: int, control: Control
) -> Fit | None:
    """Look for specks of either colour in what the fit so far takes for ink, and doubt them.
    None if there are none."""
    black = count_true(ink) / ink.size
    scarcer, flip_rate = black <= 0.5, max(fitted.rates or [0])
    colours = (scarcer, not scarcer) if min(black, 1 - black) > LEAST_GROUND else (scarcer,)
    levels, removed = None, 0
    for colour in () if options.states_noise else colours:
        found = survey(ink, colour, control)
        if found.shows_specks(flip_rate) or (options.model == "specks" and colour == scarcer):
            belief = learn_specks(ink, colour, found.sizes, options.strength, seed, control)
            levels = with_levels(fitted.model).levels if levels is None else levels
            removed += _weaken(levels, belief, ink, colour)
    if levels is None:
        return None
    return replace(
        fitted,
        name="specks" if fitted.name == "clean" else f"{fitted.name}+specks",
        model=model_for(max(SPECK_BETA, fitted.model.beta), levels),
        speck_cover=round(removed / ink.size, 6),
    )


def _weaken(levels: Bytes, belief: Bytes, ink: Bits, colour: bool) -> int:
    """Give the pixels of one colour the weaker of two beliefs in it, and count those it rejects."""
    weaker, rejected = np.minimum if colour else np.maximum, 0
    for rows in bands(ink.shape):
        judged = ink[rows] == colour
        rejected += count_true(judged & ((belief[rows] > EVEN) != colour))
        weaker(levels[rows], belief[rows], out=levels[rows], where=judged)
    return rejected
