"""Decides what is wrong with a page, and changes nothing."""

from dataclasses import dataclass, field
from typing import Literal

from ..core.arrays import Bits, Bytes
from ..core.control import Control
from ..core.model import flip_rate_for, phi_for
from ..core.options import Options, flip_rates
from ..imageops.background import Background, estimate_background, has_quiet_parts
from ..imageops.blocks import lone_pixels
from ..imageops.windows import excerpt
from .bilevel.flip_rates import LEAST_RATE, NO_FLIPS, FlipRates, fit_rates
from .bilevel.flipped_area import are_independent, flipped_area, has_few_lone_pixels
from .bilevel.prior_check import as_prior_draw
from .bilevel.prior_fit import PriorFit
from .observation import Observation

Kind = Literal["plain", "clean", "flips", "rough", "grey", "gaussian", "probability"]

# Fewer lone pixels than this cannot be told from the finest dust, and go with it.
FEW_FLIPS = 2e-4
# A page is taken as two tones under Gaussian noise if that is past this many grey levels, which
# scanners do not reach, and past this ratio to the contrast.
LOUD, NOISY = 9, 0.1
# Past this ratio the shipped network sees too little, however quiet the noise is.
DROWNED = 0.7
EXCERPT_PIXELS = 150_000


@dataclass(frozen=True)
class Diagnosis:
    """What is wrong with an image. None means "does not apply". Specks are no part of this.

    Attributes:
        kind: "clean" is two tones with no flips, and "rough" is flips on a picture like a draw from
            the prior. "gaussian" is two tones under heavy noise. "plain" and "probability" are as
            the options ask. The others are "flips" and "grey".
        rates: The flip rates, `white_to_black` and `black_to_white`.
        phi: The field of one observation. Under unequal rates, half the gap between the two.
        background: A grey page's `noise` and `paper`, in grey levels, and its `stroke` width.
        area: Which blocks have flips, if the rest of the page has none.
        roughness: The prior's parameters; its `likeliest` are a flip rate, a beta and a field.
    """

    kind: Kind
    rates: FlipRates | None = None
    phi: float | None = None
    background: Background | None = None
    area: Bits | None = field(default=None, compare=False, repr=False)
    roughness: PriorFit | None = field(default=None, compare=False, repr=False)


def diagnose(page: Observation, options: Options, seed: int, control: Control) -> Diagnosis:
    """Measure what the options leave open. Specks are no part of this: they are looked for later,
    in what a first model takes for ink."""
    if options.model == "probability":
        return Diagnosis("probability")
    is_grey = page.is_grey and not options.states_noise and options.model != "flips"
    # A beta given for a two-tone picture is on the plain model's scale.
    is_plain = options.model == "auto" and options.beta is not None and not is_grey
    known = page.masks.known
    is_open = options.beta is None and not options.states_noise
    may_be_prior_draw = options.model in ("ising", "flips") or (
        options.model == "auto" and not is_grey
    )
    if (
        is_open
        and may_be_prior_draw
        and (roughness := as_prior_draw(page.seen_ink, known, seed, control))
    ):
        rate = roughness.likeliest.flip_rate
        return Diagnosis("rough", FlipRates(rate, rate), phi_for(rate), roughness=roughness)
    if is_plain or options.model == "ising":
        return Diagnosis("plain", *_rates_and_phi(page.seen_ink, known, options, seed, control))
    if is_grey or options.model == "grey":
        background = _background(page.grey, control)
        # A gap has been blanked, and so is quiet on any page.
        is_gaussian = _is_noisy(background) and (
            page.masks.missing is not None or not has_quiet_parts(page.grey)
        )
        return Diagnosis("gaussian" if is_gaussian else "grey", background=background)
    if options.model == "specks":
        return Diagnosis("clean")
    ink = page.guessed_ink
    if not options.states_noise:
        counts = lone_pixels(ink, known)
        if found := flipped_area(ink, known, *counts, control):
            area, rates = found
            return Diagnosis("flips", rates, _phi_of(rates), area=area)
        if options.model == "auto" and not page.is_mask and has_few_lone_pixels(*counts):
            return Diagnosis("clean", NO_FLIPS)
    rates, phi = _rates_and_phi(ink, known, options, seed, control)
    if options.states_noise:
        has_flips = max(rates) >= LEAST_RATE
    else:
        least = LEAST_RATE if page.is_mask or options.model == "flips" else FEW_FLIPS
        has_flips = max(rates) >= least and are_independent(ink, rates, known)
    return Diagnosis("flips", rates, phi) if has_flips else Diagnosis("clean", NO_FLIPS)


def _background(grey: Bytes, control: Control) -> Background:
    """An excerpt settles a quiet page with ink all over it, as most are."""
    part = excerpt(grey, EXCERPT_PIXELS, 128)
    background = estimate_background(part, control)
    is_settled = background.depth and background.noise < LOUD / 2 and not _is_noisy(background)
    return background if is_settled or part is grey else estimate_background(grey, control)


def _is_noisy(background: Background) -> bool:
    most = NOISY if background.noise > LOUD else DROWNED
    return background.depth > 0 and background.noise_to_contrast > most


def _rates_and_phi(
    ink: Bits, known: Bits | None, options: Options, seed: int, control: Control
) -> tuple[FlipRates, float]:
    if options.phi is not None:
        return FlipRates(*flip_rates(flip_rate_for(options.phi))), options.phi
    if options.flip_rate is None:
        rates = fit_rates(ink, known, seed, control)
    else:
        rates = FlipRates(*flip_rates(options.flip_rate))
    return rates, _phi_of(rates)


def _phi_of(rates: FlipRates) -> float:
    return sum(map(phi_for, rates)) / 2
