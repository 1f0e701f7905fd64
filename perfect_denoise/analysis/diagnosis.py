"""Decides what is wrong with a page, and changes nothing."""

from dataclasses import dataclass, field
from typing import Literal

from ..arrays import Bits
from ..control import Control
from ..imageops.background import Background, estimate_background, has_quiet_parts
from ..model import flip_rate_for, phi_for
from ..options import Options, flip_rates
from .flip_rates import LEAST_RATE, FlipRates, fit_rates
from .flipped_area import are_independent, flipped_area
from .observation import Observation

# "plain" is a page for which the options ask for the plain Ising model. A "clean" one has two tones
# and no flips.
Kind = Literal["plain", "clean", "flips", "grey", "gaussian"]

# Fewer lone pixels than this cannot be told from the finest dust, and go with it.
FEW_FLIPS = 2e-4
# A page is taken as two tones under Gaussian noise if that is past this many grey levels, which
# scanners do not reach, and past this ratio to the contrast.
LOUD, NOISY = 9, 0.1
# Past this ratio the shipped network sees too little, however quiet the noise is.
DROWNED = 0.7


@dataclass(frozen=True)
class Diagnosis:
    """None means "does not apply"."""

    kind: Kind
    rates: FlipRates | None = None
    # Under unequal rates, half the gap between the fields of the two colours.
    phi: float | None = None
    background: Background | None = None
    # The blocks that have flips, if the rest of the page has none.
    area: Bits | None = field(default=None, compare=False, repr=False)


def diagnose(page: Observation, options: Options, seed: int, control: Control) -> Diagnosis:
    """Measure what the options leave open. Specks are no part of this: they are looked for later,
    in what a first model takes for ink."""
    is_grey = page.is_grey and not options.states_noise
    # A beta given for a two-tone picture is on the plain model's scale.
    is_plain = options.model == "auto" and options.beta is not None and not is_grey
    known = page.masks.known
    if is_plain or options.model == "ising":
        return Diagnosis("plain", *_rates_and_phi(page.seen_ink, known, options, seed, control))
    if is_grey or options.model == "grey":
        background = estimate_background(page.grey, control)
        # A gap has been blanked, and so is quiet on any page.
        is_gaussian = _is_noisy(background) and (
            page.masks.missing is not None or not has_quiet_parts(page.grey)
        )
        return Diagnosis("gaussian" if is_gaussian else "grey", background=background)
    if options.model == "specks":
        return Diagnosis("clean")
    ink = page.guessed_ink
    if not options.states_noise and (found := flipped_area(ink, known)):
        area, rates = found
        return Diagnosis("flips", rates, _phi_of(rates), area=area)
    rates, phi = _rates_and_phi(ink, known, options, seed, control)
    if options.states_noise:
        has_flips = max(rates) >= LEAST_RATE
    else:
        has_flips = max(rates) >= FEW_FLIPS and are_independent(ink, rates, known)
    return Diagnosis("flips", rates, phi) if has_flips else Diagnosis("clean", FlipRates(0, 0))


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
