"""Decides what is wrong with a page, and fits the model for it."""

import math
from dataclasses import dataclass, replace

import numpy as np

from ..analysis.flip_rates import LEAST_RATE, FlipRates
from ..arrays import Bits, Bytes, bands, count_true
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
from .speck_split import BETA as SPECK_BETA
from .specks import learn_specks
from .survey import survey

# What is reported for an image with no flips at all, where the field overrules any coupling.
CLEAN_BETA = 0.5
# Up to this rate, the lone pixels on a page with specks are taken for its smallest specks.
FEW_FLIPS = 0.005
# Specks of the commoner colour are looked for only if the other fills this much of the page.
LEAST_GROUND = 0.2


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
    picture = masks.blanked(picture)
    fitted = _Fitter(as_ink(picture), options, masks, seed, control).fit(picture)
    model = masks.protected(replace(fitted.model, boundary=options.boundary), fitted.observed)
    if options.beta is None:
        return replace(fitted, model=made_quick(model, control))
    return replace(fitted, model=replace(model, beta=options.beta))


@dataclass(frozen=True)
class _Fitter:
    observed: Bits
    options: Options
    masks: Masks
    seed: int
    control: Control

    def fit(self, picture: Picture) -> Fit:
        options = self.options
        is_grey = picture.dtype == np.uint8 and not options.states_noise
        # A beta given for a two-tone picture is on the plain model's scale.
        is_plain = options.model == "auto" and options.beta is not None and not is_grey
        if is_plain or options.model == "ising":
            return self._plain()
        if is_grey or options.model == "grey":
            grey = picture.view(np.uint8) if is_grey else ~self.observed * np.uint8(255)
            fitted = self._grey(grey)
        else:
            fitted = self._two_tone(self.masks.guessed(self.observed))
        return replace(fitted, model=self.masks.filled(fitted.model))

    def _plain(self) -> Fit:
        missing, strength = self.masks.missing, self.options.strength
        seen = self.observed if missing is None else self.observed & ~missing
        rates, phi = self._rates_and_phi(seen)
        beta = self.options.beta
        if beta is None:
            is_clean = max(rates) < LEAST_RATE
            beta = CLEAN_BETA if is_clean else fit_beta(seen, rates, self.seed, self.control)
        white, black = (-phi, phi) if rates == rates.inverted() else rates.field()
        model = plain_model(self.observed, beta, (white / strength, black / strength))
        return Fit(
            "ising", self.masks.without_evidence(model), self.observed, phi / strength, rates
        )

    def _grey(self, grey: Bytes) -> Fit:
        levels, noise = fit_grey(grey, self.options.strength, self.seed, self.control)
        fitted = Fit("grey", model_for(GREY_BETA, levels), self.observed, grey_noise=noise)
        # Under heavy noise, small errors of the fit would pass for specks.
        if self.options.model == "grey" or (self.options.model == "auto" and (noise or 0) > NOISY):
            return fitted
        return self._with_specks(fitted, levels > EVEN)

    def _two_tone(self, ink: Bits) -> Fit:
        as_seen = Fit("clean", plain_model(ink, CLEAN_BETA, (-math.inf, math.inf)), self.observed)
        if self.options.model == "specks":
            return self._with_specks(as_seen, ink)
        rates, phi = self._rates_and_phi(ink)
        has_few_flips = max(rates) < FEW_FLIPS
        if has_few_flips and (specked := self._with_specks(as_seen, ink)) is not as_seen:
            return specked
        if max(rates) < LEAST_RATE:
            return replace(as_seen, rates=rates)
        known, strength = self.masks.known, self.options.strength
        model = learn_flips(ink, rates, known, strength, self.seed, self.control)
        fitted = Fit("flips", model, self.observed, phi, rates)
        return fitted if has_few_flips else self._with_specks(fitted, model.levels > EVEN)

    def _with_specks(self, fitted: Fit, ink: Bits) -> Fit:
        """Look for specks of either colour in what the fit so far takes for ink, and doubt them."""
        options, black = self.options, count_true(ink) / ink.size
        scarcer, flip_rate = black <= 0.5, max(fitted.rates or [0])
        colours = (scarcer, not scarcer) if min(black, 1 - black) > LEAST_GROUND else (scarcer,)
        levels, removed = None, 0
        for colour in () if options.states_noise else colours:
            found = survey(ink, colour, self.control)
            if found.shows_specks(flip_rate) or (options.model == "specks" and colour == scarcer):
                belief = learn_specks(
                    ink, colour, found.sizes, options.strength, self.seed, self.control
                )
                levels = with_levels(fitted.model).levels if levels is None else levels
                removed += _weaken(levels, belief, ink, colour)
        if levels is None:
            return fitted
        return replace(
            fitted,
            name="specks" if fitted.name == "clean" else f"{fitted.name}+specks",
            model=model_for(max(SPECK_BETA, fitted.model.beta), levels),
            speck_cover=round(removed / ink.size, 6),
        )

    def _rates_and_phi(self, ink: Bits) -> tuple[FlipRates, float]:
        """Under unequal rates, phi is half the gap between the fields of the two colours."""
        phi, given = self.options.phi, self.options.flip_rate
        if phi is not None:
            return FlipRates(*flip_rates(flip_rate_for(phi))), phi
        if given is None:
            rates = fit_rates(ink, self.masks.known, self.seed, self.control)
        else:
            rates = FlipRates(*flip_rates(given))
        return rates, sum(map(phi_for, rates)) / 2


def _weaken(levels: Bytes, belief: Bytes, ink: Bits, colour: bool) -> int:
    """Give the pixels of one colour the weaker of two beliefs in it, and count those it rejects."""
    weaker, rejected = np.minimum if colour else np.maximum, 0
    for rows in bands(ink.shape):
        judged = ink[rows] == colour
        rejected += count_true(judged & ((belief[rows] > EVEN) != colour))
        weaker(levels[rows], belief[rows], out=levels[rows], where=judged)
    return rejected
