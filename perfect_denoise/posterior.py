"""One page's model and sampler, and the statistics of what they did."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from .core.arguments import naming
from .core.arrays import Bits, Floats, bands, count_true
from .core.control import Control, Progress
from .core.errors import Argument, BudgetError, UsageError
from .core.model import Model, check_shape, model_of_field
from .core.options import (
    FITTING_OPTIONS,
    SAMPLES_IF_ROUGH,
    SAMPLES_IF_STRONG,
    SAMPLES_IF_WEAK,
    Options,
    root_seed,
)
from .core.statistics import Statistics
from .core.tones import Picture
from .fields.constraints import Masks
from .fields.diagnosis import Diagnosis, diagnose
from .fields.fitting import Fit, fit
from .fields.observation import Observation
from .render.removals import removals
from .results import Denoised
from .sampling.exact import EASY_BETA, ExactSampler
from .sampling.forward import ForwardSampler
from .sampling.mixture import MixtureSampler, Variation
from .sampling.recorder import Recorder

# On a rough picture a change must be likelier right than wrong by this margin, and all the changes
# together must gain by this many deviations.
CAUTION, SURE_GAIN = 0.08, 3


class Posterior:
    """Made by `of_picture` or `of_field`, or by `fit` and then `start`."""

    def __init__(
        self, shape: tuple[int, ...], options: Options, progress: Progress | None = None
    ) -> None:
        check_shape(shape, options.boundary)
        self._options = options
        self._control = Control(options.threads, options.timeout, progress)
        self._facts = Statistics(width=shape[1], height=shape[0], seed=root_seed(options.seed))
        self._sampler: ExactSampler | ForwardSampler | None = None
        self._void: Bits | None = None
        self.observed: Bits | None = None

    @classmethod
    def of_picture(
        cls,
        picture: Picture,
        options: Options,
        masks: Masks,
        progress: Progress | None = None,
        *,
        is_mask: bool = False,
    ) -> Self:
        self = cls(picture.shape[-2:], options, progress)
        return self.start(self.fit(picture, masks, is_mask)[1])

    @classmethod
    def of_field(
        cls,
        field: NDArray[Any],
        size: tuple[int, int] | None,
        options: Options,
        progress: Progress | None = None,
    ) -> Self:
        """The field is an array, or one number for all of a grid of this size."""
        if options.beta is None:
            raise UsageError("a field or the prior needs ", Argument("beta"))
        for name in sorted(FITTING_OPTIONS - {"boundary"}):
            if getattr(options, name) not in (getattr(Options, name), "ising"):
                raise UsageError(Argument(name), " needs an image")
        if size and not field.ndim:
            self = cls(size[::-1], options, progress)
            self._facts = replace(self._facts, model="prior", field=float(field))
            levels = np.zeros(size[::-1], np.uint8)
            self._start_sampler(Model(options.beta, levels, (float(field),), options.boundary))
            return self
        with naming("field"):
            if size and field.shape != tuple(size[::-1]):
                raise UsageError(f"its shape is {field.shape}, and the size is {size}")
            model = model_of_field(field, options.beta, options.boundary)
        self = cls(field.shape, options, progress)
        self._facts = replace(self._facts, model="field")
        self._start_sampler(model)
        return self

    def fit(self, picture: Picture, masks: Masks, is_mask: bool) -> tuple[Diagnosis, Fit]:
        masks.check_shape(picture.shape[-2:])
        page, seed, self._void = Observation(picture, masks, is_mask), self._facts.seed, masks.void
        with self._explaining_budget():
            diagnosis = diagnose(page, self._options, seed, self._control)
            return diagnosis, fit(page, diagnosis, self._options, seed, self._control)

    def start(self, fitted: Fit) -> Self:
        to_black, to_white = fitted.rates or (None, None)
        self.observed = fitted.observed
        self._facts = replace(
            self._facts,
            model=fitted.name,
            phi=fitted.phi,
            white_to_black=to_black,
            black_to_white=to_white,
            flip_rate_error=fitted.flip_rate_error,
            speck_cover=fitted.speck_cover,
            grey_noise=fitted.grey_noise,
            halftoned=fitted.halftoned,
            weights="+".join(fitted.weights) or None,
        )
        self._start_sampler(fitted.model, fitted.vary)
        return self

    def draws(self, count: int) -> Iterator[Bits]:
        """Batches of shape (n, height, width), with True for black."""
        assert self._sampler
        with self._explaining_budget():
            for batch in self._sampler.draws(count):
                if self._facts.changed is None and self.observed is not None:
                    changed = count_true(batch[0] != self.observed)
                    self._facts = replace(self._facts, changed=changed)
                yield batch

    def denoise(self) -> Denoised:
        assert self._sampler and self.observed is not None
        observed, image = self.observed, np.empty_like(self.observed)
        usual = SAMPLES_IF_WEAK if self._sampler.model.beta <= EASY_BETA else SAMPLES_IF_STRONG
        is_rough = isinstance(self._sampler, MixtureSampler)
        usual = SAMPLES_IF_ROUGH if is_rough else usual
        samples = self._options.samples or (1 if self._options.is_forward else usual)

        def decide(rows: slice) -> tuple[int, float]:
            chance = probability[rows]
            if self._void is not None:
                np.copyto(chance, observed[rows], where=self._void[rows])
            # A tie goes to the observed colour, and the probability is made to agree.
            if (ties := chance == 0.5).any():
                chance[ties & observed[rows]] = np.nextafter(np.float32(0.5), np.float32(1))
            np.greater(chance, 0.5, out=image[rows])
            other = 1 - chance
            doubt = np.minimum(chance, other, out=other).sum(1).sum(dtype=np.float64)
            return count_true(image[rows] != observed[rows]), float(doubt)

        with self._explaining_budget():
            probability = self._sampler.probability(samples)
            if is_rough:
                _even_out_weak_changes(probability, observed)
            changed, doubt = zip(*self._control.map(decide, bands(image.shape)), strict=True)
            doubtful, likeliest = removals(observed, image, probability, self._control)
        self._facts = replace(
            self._facts,
            changed=sum(changed),
            expected_errors=round(sum(doubt), 1),
            doubtful=doubtful,
        )
        return Denoised(image, probability, observed, self.statistics, likeliest)

    def record(self) -> Recorder:
        """The first draw's chains, from each start up to coalescence."""
        assert isinstance(self._sampler, ExactSampler)
        with self._explaining_budget():
            return self._sampler.record()

    def facts_of_draw(self, number: int) -> Statistics:
        """The statistics as they would be had this draw been made alone."""
        times = self._sampler and self._sampler.coalescence_times
        return replace(self._facts, coalescence_times=(times[number],) if times else None)

    @property
    def statistics(self) -> Statistics:
        if not isinstance(self._sampler, ExactSampler):
            return self._facts
        times = tuple(self._sampler.coalescence_times)
        return replace(self._facts, coalescence_times=times, epochs=self._sampler.epochs)

    def _start_sampler(self, model: Model, vary: Variation | None = None) -> None:
        options, seed = self._options, self._facts.seed
        self._facts = replace(
            self._facts, beta=model.beta, boundary=model.boundary, field_rounding=model.rounding
        )
        with self._explaining_budget():
            if options.method == "gibbs" or options.method == "metropolis":
                self._sampler = ForwardSampler(
                    model,
                    self._control,
                    seed=seed,
                    method=options.method,
                    start=self.observed,
                    burn_in=options.burn_in,
                    sweeps=options.sweeps,
                )
            elif vary:
                self._sampler = MixtureSampler(
                    model,
                    vary,
                    self._control,
                    seed=seed,
                    method=options.method,
                    max_sweeps=options.max_sweeps,
                )
            else:
                # A fitted beta has passed the pilot run already.
                is_piloted = options.method == "auto" and options.beta is None
                self._sampler = ExactSampler(
                    model,
                    self._control,
                    seed=seed,
                    method="heat-bath" if is_piloted else options.method,
                    max_sweeps=options.max_sweeps,
                )
        sampler = self._sampler
        self._facts = replace(
            self._facts, method=sampler.method, kernel=sampler.kernel, exact=sampler.exact
        )

    @contextmanager
    def _explaining_budget(self) -> Iterator[None]:
        try:
            yield
        except BudgetError as cause:
            budget = Argument("timeout" if self._control.is_overdue else "max_sweeps")
            is_auto = self._options.method == "auto"
            other = ("a lower ", Argument("beta")) if is_auto else (Argument("method", "auto"),)
            error = BudgetError(
                f"{cause}; rerun with ",
                Argument("seed", self._facts.seed),
                " and a larger ",
                budget,
                " (a fresh seed would favour quick draws), or try ",
                *other,
            )
            error.statistics = replace(self.statistics, exact=False)
            raise error from None


def _even_out_weak_changes(probability: Floats, observed: Bits) -> None:
    """Changes at close to even odds gain nothing, and by luck can leave more errors than before."""
    changes = (probability > 0.5) != observed
    leads = abs(probability[changes] - 0.5) - CAUTION
    is_weak = leads <= 0
    if 2 * leads[~is_weak].sum(dtype=np.float64) < SURE_GAIN * count_true(~is_weak) ** 0.5:
        is_weak[:] = True
    probability[changes] = np.where(is_weak, 0.5, probability[changes])
