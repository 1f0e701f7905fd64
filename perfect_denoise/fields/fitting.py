"""Fits the model that a page's diagnosis calls for."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from ..core.arrays import Bits, count_true
from ..core.chances import Costs
from ..core.control import Control
from ..core.masks import Masks
from ..core.model import Model
from ..core.options import Options
from ..imageops.blocks import to_pixels
from ..networks.bilevel_unet import BETA as SPECK_BETA
from ..networks.noise_network import BETA as NOISE_BETA
from ..networks.weights import shipped
from ..sampling.mixture import Variation
from .bilevel.flip_rates import LEAST_RATE, FlipRates
from .bilevel.flips import flips_model
from .bilevel.specks import find_specks
from .diagnosis import Diagnosis
from .grey.doubts import Doubt
from .grey.field import BETA as GREY_BETA
from .grey.field import GreyField
from .grey.gaussian import gaussian_levels
from .levels import EVEN, FIELD, TOP_LEVEL, model_for, uncoupled, with_levels
from .masks.islands import flat_islands
from .masks.maps import BETA as MAP_BETA
from .masks.maps import as_given, is_noisy, noisy_map_levels, own_levels
from .masks.outlines import has_broad_shapes, with_moved_outlines
from .observation import Observation
from .pinning import pinned, with_empty_gaps, with_filled_gaps
from .plain import fit_beta, made_quick, plain_model, with_drawn_parameters

# What is reported for an image with no flips at all, where the field overrules any coupling.
CLEAN_BETA = 0.5
# A grey page holds more planes than a two-tone one, which leaves less memory to search for specks.
GREY_PIXELS_A_THREAD = 16_000_000


class Risks(NamedTuple):
    """What the decision and the statistics must know of the marks that may be lost."""

    # The ink among which to count the marks removed, if it is not all that was observed.
    judged: Bits | None = None
    # A threshold finds thousands of marks in a grey page's grain, so its doubts count instead.
    doubts: Sequence[Doubt] = ()
    is_grey: bool = False
    costs: Sequence[Costs] = ()


NO_RISKS = Risks()


@dataclass(frozen=True)
class PageModel:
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


def fit_grey(
    page: Observation, diagnosis: Diagnosis, field: GreyField, options: Options, control: Control
) -> PageModel:
    """The model of a grey or colour page, from the field that its network gave."""
    background, area = diagnosis.background, field.pictures
    assert background
    missing, protect = (m if m is None else field.moved(m) for m in (page.gaps, page.masks.protect))
    if area is not None and missing is not None:
        area &= ~missing
    fitted = PageModel(
        "grey",
        model_for(GREY_BETA, field.levels),
        field.observed,
        grey_noise=round(background.noise_to_contrast, 4) if background.depth else None,
        halftoned=0.0 if area is None else round(count_true(area) / area.size, 6),
        weights=(shipped("grey").name, shipped("sheet").name),
        scale=field.scale,
        risks=Risks(doubts=field.doubts, is_grey=True),
    )
    if options.model == "specks" or (options.model == "auto" and field.is_specked):
        fewer = control.at_most(1 + field.levels.size // GREY_PIXELS_A_THREAD)
        ink = field.levels > EVEN
        fitted = replace(fitted, risks=fitted.risks._replace(judged=ink))
        fitted = _with_specks(fitted, ink, options, fewer)
    if area is not None:
        protect = area if protect is None else protect | area
    model = with_filled_gaps(fitted.model, missing)
    return _finished(fitted, model, Masks(protect), options, control)


def fit(
    page: Observation,
    diagnosis: Diagnosis,
    borders: Bits | None,
    options: Options,
    seed: int,
    control: Control,
) -> PageModel:
    """The model of any other page."""
    if diagnosis.kind == "probability" and options.beta is not None:
        fitted = PageModel(
            "probability", as_given(page.chances, options.beta, options.strength), page.ink
        )
        model = with_empty_gaps(fitted.model, page.masks)
    elif diagnosis.kind == "probability" and not is_noisy(page.chances):
        odds = own_levels(page.chances)
        fitted = PageModel(
            "probability",
            model_for(MAP_BETA, odds.copy()),
            page.ink,
            vary_draws=partial(with_moved_outlines, odds),
        )
        model = with_filled_gaps(fitted.model, page.gaps)
    elif diagnosis.kind == "probability":
        model = model_for(NOISE_BETA, noisy_map_levels(page.chances, options.strength, control))
        fitted = PageModel("probability", model, page.ink, weights=(shipped("noise").name,))
        fitted, model = _with_moving_outlines(fitted, control), with_filled_gaps(model, page.gaps)
    elif diagnosis.kind in ("plain", "rough"):
        fitted = _plain(page, diagnosis, options, seed, control)
        model = with_empty_gaps(fitted.model, page.masks)
    else:
        fitted = _learned(page, diagnosis, borders, options, seed, control)
        model = with_filled_gaps(fitted.model, page.gaps)
    return _finished(fitted, model, page.masks, options, control)


def _finished(
    fitted: PageModel, model: Model, masks: Masks, options: Options, control: Control
) -> PageModel:
    kept, colours = masks.protect, fitted.observed
    if options.min_size:
        is_learned = model.field is FIELD
        guess = uncoupled(model.levels, -model.beta, control) > EVEN if is_learned else colours
        guess = guess if kept is None else np.where(kept, colours, guess)
        is_small, around = flat_islands(guess, options.min_size * fitted.scale**2, masks.void, kept)
        kept = is_small if kept is None else kept | is_small
        colours = np.where(is_small, around, colours)
    model = pinned(replace(model, boundary=options.boundary), kept, colours)
    fitted = replace(fitted, model=model)
    if fitted.vary:
        return fitted
    if options.beta is None:
        return replace(fitted, model=made_quick(model, control))
    return replace(fitted, model=replace(model, beta=options.beta), vary_draws=None)


def _plain(
    page: Observation, diagnosis: Diagnosis, options: Options, seed: int, control: Control
) -> PageModel:
    rates, phi, beta, strength = diagnosis.rates, diagnosis.phi, options.beta, options.strength
    assert rates is not None and phi is not None
    if roughness := diagnosis.roughness:
        _, beta, pull = roughness.likeliest
        model = plain_model(page.ink, beta, (pull - phi / strength, pull + phi / strength))
        vary, error = partial(with_drawn_parameters, roughness, strength), roughness.rate_error
        return PageModel(
            "ising", model, page.ink, phi / strength, rates, vary=vary, flip_rate_error=error
        )
    if beta is None:
        is_clean = max(rates) < LEAST_RATE
        beta = CLEAN_BETA if is_clean else fit_beta(page.seen_ink, rates, seed, control)
    white, black = (-phi, phi) if rates == rates.inverted() else rates.field()
    model = plain_model(page.ink, beta, (white / strength, black / strength))
    return PageModel("ising", model, page.ink, phi / strength, rates)


def _learned(
    page: Observation,
    diagnosis: Diagnosis,
    borders: Bits | None,
    options: Options,
    seed: int,
    control: Control,
) -> PageModel:
    """A first model, less any borders, and then a search for specks in what it takes for ink."""
    if diagnosis.kind == "clean":
        model = plain_model(page.guessed_ink, CLEAN_BETA, (-math.inf, math.inf))
        first = PageModel("clean", model, page.ink, rates=diagnosis.rates)
    else:
        fit_first = {"flips": _flips, "gaussian": _gaussian}[diagnosis.kind]
        first = fit_first(page, diagnosis, options, seed, control)
    # Under heavy noise, small errors of the fit would pass for specks.
    is_drowned = diagnosis.kind == "gaussian" and options.model == "auto"
    if is_drowned or options.states_noise or options.model in ("flips", "grey"):
        return first
    if not page.may_have_dirt and options.model == "auto":
        return first
    if borders is not None and options.model == "auto":
        first = _without_borders(first, borders)
    levels = first.model.levels
    ink = levels.view(np.bool_) if diagnosis.kind == "clean" else levels > EVEN
    return _with_specks(first, ink, options, control)


def _without_borders(fitted: PageModel, borders: Bits) -> PageModel:
    """The lowest level fixes a pixel as white."""
    model = replace(fitted.model, levels=fitted.model.levels * ~borders)
    cover = round(count_true(borders & fitted.observed) / borders.size, 6)
    fitted = replace(fitted, model=model, border_cover=cover)
    return replace(fitted, name="specks", rates=None) if fitted.name == "clean" else fitted


def _flips(
    page: Observation, diagnosis: Diagnosis, options: Options, seed: int, control: Control
) -> PageModel:
    rates = diagnosis.rates
    assert rates is not None
    ink, known = page.guessed_ink, page.masks.known
    if diagnosis.area is not None:
        area = to_pixels(diagnosis.area, (slice(0, ink.shape[0]), slice(0, ink.shape[1])))
        known = area if known is None else area & known
    model = flips_model(ink, rates, known, options.strength, seed, control)
    if diagnosis.area is not None:
        np.copyto(model.levels, ink * np.uint8(TOP_LEVEL), where=~area)
    fitted = PageModel(
        "flips", model, page.ink, diagnosis.phi, rates, weights=(shipped("flips").name,)
    )
    if page.is_mask and not options.states_noise and has_broad_shapes(model.levels > EVEN):
        return _with_moving_outlines(fitted, control)
    return fitted


def _with_moving_outlines(fitted: PageModel, control: Control) -> PageModel:
    # With its neighbours' pull added, the field is each pixel's own log-odds.
    odds = cache(partial(uncoupled, fitted.model.levels, -fitted.model.beta, control))
    return replace(fitted, vary_draws=lambda *draw: with_moved_outlines(odds(), *draw))


def _gaussian(
    page: Observation, diagnosis: Diagnosis, options: Options, seed: int, control: Control
) -> PageModel:
    assert diagnosis.background
    levels, noise = gaussian_levels(page.grey, diagnosis.background, options.strength, control)
    model, weights = model_for(NOISE_BETA, levels), (shipped("noise").name,)
    return PageModel("grey", model, page.ink, grey_noise=noise, weights=weights)


def _with_specks(fitted: PageModel, ink: Bits, options: Options, control: Control) -> PageModel:
    """Doubt the specks in what the fit so far takes for ink. If there are none, it stands."""
    is_clean, forced = fitted.name in ("clean", "specks"), options.model == "specks"
    found = find_specks(ink, options.strength, forced, control)
    if found is None:
        return fitted
    levels = with_levels(fitted.model).levels
    for specks in found:
        specks.weaken(levels)
    return replace(
        fitted,
        name="specks" if is_clean else f"{fitted.name}+specks",
        model=model_for(SPECK_BETA if is_clean else fitted.model.beta, levels),
        rates=None if is_clean else fitted.rates,
        speck_cover=round(sum(specks.rejected for specks in found) / ink.size, 6),
        weights=(*fitted.weights, shipped("specks").name),
        risks=fitted.risks._replace(costs=[specks.costs for specks in found]),
    )
