"""Fits the model that a page's diagnosis calls for."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from ..core.arrays import Bits, count_true
from ..core.control import Control
from ..core.model import Model
from ..core.options import Options
from ..geometry.borders import borders_and_holes
from ..geometry.sheet import Sheet
from ..geometry.streaks import streaks
from ..networks.bilevel_unet import BETA as BILEVEL_BETA
from ..networks.weights import shipped
from ..sampling.mixture import Variation
from .bilevel.field import holds_writing, read_bilevel
from .bilevel.flip_rates import LEAST_RATE, NO_FLIPS, FlipRates
from .diagnosis import Diagnosis
from .grey.doubts import Doubt
from .grey.field import BETA as GREY_BETA
from .grey.field import GreyField
from .grey.gaussian import BETA as GAUSSIAN_BETA
from .grey.gaussian import learn_gaussian
from .levels import EVEN, model_for
from .masks.labels import fit_labels
from .masks.maps import BETA as MAP_BETA
from .masks.maps import is_noisy, own_levels
from .masks.outlines import with_moved_outlines
from .masks.probability import as_given, learn_probability
from .observation import Observation
from .pinning import pinned, with_empty_gaps, with_filled_gaps
from .plain import fit_beta, made_quick, plain_model, with_drawn_parameters

# What is reported for an image with no flips at all, where the field overrules any coupling.
CLEAN_BETA = 0.5
# A grey page holds more planes than a two-tone one, which leaves less memory to search for specks.
GREY_PIXELS_A_THREAD = 16_000_000


class Risks(NamedTuple):
    """What a decision must know of the marks that may be lost."""

    # The ink that the network for 1-bit pages judged, if it ran, and whether it looked for dirt.
    judged: Bits | None = None
    may_have_dirt: bool = False
    # A threshold finds thousands of marks in a grey page's grain, so its doubts count instead.
    doubts: Sequence[Doubt] = ()
    # Only of such a page, by square: whether any ink there is dark, or looks like writing.
    is_firm: Bits | None = None


NO_RISKS = Risks()


@dataclass(frozen=True)
class Fit:
    name: str
    model: Model
    # The page in black and white before any cleaning.
    observed: Bits
    phi: float | None = None
    rates: FlipRates | None = None
    speck_cover: float | None = None
    border_cover: float | None = None
    grey_noise: float | None = None
    # The share of the page that is pictures.
    halftoned: float | None = None
    weights: tuple[str, ...] = ()
    # Where the parameters are in doubt: how each draw gets its own, and the rate's deviation.
    vary: Variation | None = None
    flip_rate_error: float | None = None
    # How each draw gets its own field, if the draws are wanted and not only their mean.
    vary_draws: Variation | None = None
    # How many times the page's size the model is.
    scale: int = 1
    risks: Risks = NO_RISKS
    # Of a 1-bit page, what its borders leave.
    sheet: Sheet | None = None


def fit_grey(
    page: Observation,
    diagnosis: Diagnosis,
    field: GreyField,
    options: Options,
    seed: int,
    control: Control,
) -> Fit:
    """The model of a grey or colour page, from the field that its network gave."""
    background, area = diagnosis.background, field.pictures
    assert background
    missing, protect = (m if m is None else field.moved(m) for m in (page.gaps, page.masks.protect))
    if area is not None and missing is not None:
        area &= ~missing
    fitted = Fit(
        "grey",
        model_for(GREY_BETA, field.levels),
        field.observed,
        grey_noise=round(background.noise_to_contrast, 4) if background.depth else None,
        halftoned=0.0 if area is None else round(count_true(area) / area.size, 6),
        weights=(shipped("grey").name, shipped("sheet").name),
        scale=field.scale,
        risks=Risks(doubts=field.doubts, is_firm=field.is_firm),
    )
    if options.model == "specks" or (options.model == "auto" and field.is_specked):
        fewer = control.at_most(1 + field.levels.size // GREY_PIXELS_A_THREAD)
        fitted = _with_specks(fitted, options, fewer)
    if area is not None:
        protect = area if protect is None else protect | area
    return _finished(fitted, with_filled_gaps(fitted.model, missing), protect, options, control)


def fit(
    page: Observation, diagnosis: Diagnosis, options: Options, seed: int, control: Control
) -> Fit:
    """The model of any other page."""
    if diagnosis.kind == "probability" and options.beta is not None:
        fitted = Fit(
            "probability", as_given(page.chances, options.beta, options.strength), page.ink
        )
        model = with_empty_gaps(fitted.model, page.masks)
    elif diagnosis.kind == "probability" and not is_noisy(page.chances):
        odds = own_levels(page.chances)
        fitted = Fit(
            "probability",
            model_for(MAP_BETA, odds.copy()),
            page.ink,
            vary_draws=partial(with_moved_outlines, odds),
        )
        model = with_filled_gaps(fitted.model, page.gaps)
    elif diagnosis.kind == "probability":
        model = learn_probability(page.chances, page.masks.known, options.strength, seed, control)
        fitted, model = Fit("probability", model, page.ink), with_filled_gaps(model, page.gaps)
    elif diagnosis.kind in ("plain", "rough"):
        fitted = _plain(page, diagnosis, options, seed, control)
        model = with_empty_gaps(fitted.model, page.masks)
    else:
        fit_kind = {"clean": _specks, "flips": _flips, "gaussian": _gaussian}[diagnosis.kind]
        fitted = fit_kind(page, diagnosis, options, seed, control)
        model = with_filled_gaps(fitted.model, page.gaps)
    return _finished(fitted, model, page.masks.protect, options, control)


def _finished(
    fitted: Fit, model: Model, kept: Bits | None, options: Options, control: Control
) -> Fit:
    model = pinned(replace(model, boundary=options.boundary), kept, fitted.observed)
    fitted = replace(fitted, model=model)
    if fitted.vary:
        return fitted
    if options.beta is None:
        return replace(fitted, model=made_quick(model, control))
    return replace(fitted, model=replace(model, beta=options.beta), vary_draws=None)


def _plain(
    page: Observation, diagnosis: Diagnosis, options: Options, seed: int, control: Control
) -> Fit:
    rates, phi, beta, strength = diagnosis.rates, diagnosis.phi, options.beta, options.strength
    assert rates is not None and phi is not None
    if roughness := diagnosis.roughness:
        _, beta, pull = roughness.likeliest
        model = plain_model(page.ink, beta, (pull - phi / strength, pull + phi / strength))
        vary, error = partial(with_drawn_parameters, roughness, strength), roughness.rate_error
        return Fit(
            "ising", model, page.ink, phi / strength, rates, vary=vary, flip_rate_error=error
        )
    if beta is None:
        is_clean = max(rates) < LEAST_RATE
        beta = CLEAN_BETA if is_clean else fit_beta(page.seen_ink, rates, seed, control)
    white, black = (-phi, phi) if rates == rates.inverted() else rates.field()
    model = plain_model(page.ink, beta, (white / strength, black / strength))
    return Fit("ising", model, page.ink, phi / strength, rates)


def _may_have_dirt(
    page: Observation, diagnosis: Diagnosis, options: Options, control: Control
) -> bool:
    """A mask's small objects are meant, unless it is a page of writing."""
    if options.states_noise or options.model != "auto":
        return options.model == "specks"
    return not page.is_mask or holds_writing(page.guessed_ink, diagnosis.rates or NO_FLIPS, control)


def _specks(
    page: Observation, diagnosis: Diagnosis, options: Options, seed: int, control: Control
) -> Fit:
    """A page with no flips. If nothing on it is likelier to be dirt, it is fixed as it is."""
    ink, added, sheet = page.guessed_ink, 0, None
    unchanged = plain_model(ink, CLEAN_BETA, (-math.inf, math.inf))
    clean = Fit("clean", unchanged, page.ink, rates=diagnosis.rates)
    if not _may_have_dirt(page, diagnosis, options, control):
        return clean
    if options.model == "auto":
        edges, sheet = control.call(partial(borders_and_holes, ink))
        for found in (edges, streaks(ink)):
            if found is not None:
                ink, added = ink > found, added + count_true(found)
    levels = read_bilevel(ink, options.strength, control)
    rejected = count_true((levels > EVEN) != ink)
    if not (rejected or added or options.model == "specks"):
        return clean
    return Fit(
        "specks",
        model_for(BILEVEL_BETA, levels),
        page.ink,
        speck_cover=round(rejected / ink.size, 6),
        border_cover=round(added / ink.size, 6),
        weights=(shipped("bilevel").name,),
        risks=Risks(ink, True),
        sheet=sheet,
    )


def _flips(
    page: Observation, diagnosis: Diagnosis, options: Options, seed: int, control: Control
) -> Fit:
    rates, ink, area = diagnosis.rates, page.guessed_ink, diagnosis.area
    assert rates is not None
    has_dirt = _may_have_dirt(page, diagnosis, options, control)
    # A mask's shapes are unlike print, and simple enough to learn from the mask itself.
    if page.is_mask and not (has_dirt or options.states_noise) and area is None:
        labels = ink.view(np.uint8)[None]
        flat, rate, odds = fit_labels(labels, 2, options.strength, seed, control)
        if rate:
            model = model_for(flat.beta, flat.levels[0])
            vary = partial(with_moved_outlines, odds[0])
            return Fit("flips", model, page.ink, diagnosis.phi, rates, vary_draws=vary)
    levels = read_bilevel(ink, options.strength, control, rates, area, may_have_dirt=has_dirt)
    model, weights = model_for(BILEVEL_BETA, levels), (shipped("bilevel").name,)
    return Fit("flips", model, page.ink, diagnosis.phi, rates, weights=weights, risks=Risks(ink))


def _gaussian(
    page: Observation, diagnosis: Diagnosis, options: Options, seed: int, control: Control
) -> Fit:
    assert diagnosis.background
    levels, noise = learn_gaussian(page.grey, diagnosis.background, options.strength, seed, control)
    fitted = Fit("grey", model_for(GAUSSIAN_BETA, levels), page.ink, grey_noise=noise)
    # Under heavy noise, small errors of the fit would pass for specks.
    return _with_specks(fitted, options, control) if options.model == "specks" else fitted


def _with_specks(fitted: Fit, options: Options, control: Control) -> Fit:
    """Doubt the specks in what a grey page's field takes for ink. If there are none, it stands."""
    levels = fitted.model.levels
    ink = levels > EVEN
    doubted = read_bilevel(ink, options.strength, control)
    rejected = count_true((doubted > EVEN) != ink)
    if not rejected and options.model != "specks":
        return fitted
    # Each pixel gets the weaker of the two beliefs in its colour.
    np.minimum(levels, doubted, out=levels, where=ink)
    np.maximum(levels, doubted, out=levels, where=~ink)
    return replace(
        fitted,
        name="grey+specks",
        speck_cover=round(rejected / ink.size, 6),
        weights=(*fitted.weights, shipped("bilevel").name),
        risks=fitted.risks._replace(judged=ink, may_have_dirt=True),
    )
