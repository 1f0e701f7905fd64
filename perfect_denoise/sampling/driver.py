"""Runs the sampler that the options call for, and keeps one page's statistics."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, TypeVar

from ..core.arrays import Bits, Values, count_true
from ..core.chances import Chances
from ..core.control import Control, Progress
from ..core.errors import Argument, BudgetError
from ..core.model import Model, check_shape
from ..core.options import (
    SAMPLES_IF_MIXTURE,
    SAMPLES_IF_STRONG,
    SAMPLES_IF_WEAK,
    Options,
    root_seed,
)
from ..core.seeds import Stream, derive_seed
from ..core.statistics import Statistics
from .draws import Draws
from .exact import EASY_BETA, ExactSampler
from .forward import ForwardSampler
from .mixture import MixtureSampler, Variation
from .recorder import Recorder

Sampler = TypeVar("Sampler", bound=Draws[Any])


class Driver:
    """It is made before the model is, since fitting shares its seed, threads and deadline."""

    def __init__(
        self, shape: tuple[int, ...], options: Options, progress: Progress | None = None
    ) -> None:
        check_shape(shape, options.boundary)
        self.options, self.seed = options, root_seed(options.seed)
        self.control = Control(options.threads, options.timeout, progress)
        self.observed: Bits | None = None
        self._vary_draws: Variation | None = None
        self._facts = Statistics(width=shape[1], height=shape[0], seed=self.seed)
        self._sampler: Draws[Any] | ForwardSampler | None = None

    def note(self, **facts: Any) -> None:
        """Add to the statistics."""
        self._facts = replace(self._facts, **facts)

    def start(
        self,
        model: Model,
        observed: Bits | None = None,
        vary: Variation | None = None,
        vary_draws: Variation | None = None,
    ) -> None:
        """Forward chains start from `observed`, and changes are counted from it. With `vary`, each
        draw has a model of its own. With `vary_draws`, only those that `draws` gives have."""
        self.observed, self._vary_draws = observed, vary_draws
        self.note(beta=model.beta, boundary=model.boundary, field_rounding=model.rounding)
        with self.explaining_budget():
            sampler = self._sampler = self._sampler_for(model, vary)
        self.note(method=sampler.method, kernel=sampler.kernel, exact=sampler.exact)

    def start_other(self, kind: Callable[..., Sampler], model: Any, number: int = 0) -> Sampler:
        """A sampler of a graph or a volume. Each `number` has a seed, and all one record."""
        seed = derive_seed(self.seed, Stream.PARAMETERS, number) if number else self.seed
        with self.explaining_budget():
            sampler = kind(model, self.control, seed, self.options.max_sweeps)
        if isinstance(self._sampler, Draws):
            sampler.coalescence_times, sampler.epochs = (
                self._sampler.coalescence_times,
                self._sampler.epochs,
            )
        else:
            self.note(beta=model.beta, method=sampler.method, kernel=sampler.kernel, exact=True)
        self._sampler = sampler
        return sampler

    @property
    def shape(self) -> tuple[int, ...]:
        """Of one draw."""
        assert self._sampler
        return self._sampler.shape

    @property
    def is_mixture(self) -> bool:
        """Whether each draw has parameters of its own."""
        return isinstance(self._sampler, MixtureSampler)

    def chances(self) -> Chances:
        """P(black), from as many draws as the options ask for, or else as the model needs."""
        assert isinstance(self._sampler, ExactSampler | ForwardSampler)
        usual = SAMPLES_IF_WEAK if self._sampler.model.beta <= EASY_BETA else SAMPLES_IF_STRONG
        usual = SAMPLES_IF_MIXTURE if self.is_mixture else usual
        samples = self.options.samples or (1 if self.options.is_forward else usual)
        with self.explaining_budget():
            return self._sampler.chances(samples)

    def draws(self, count: int) -> Iterator[Values]:
        """Batches of shape (n, *shape), with True for black, or of a Potts model's states."""
        assert self._sampler
        with self.explaining_budget():
            if self._vary_draws and isinstance(self._sampler, ExactSampler):
                self._sampler = self._sampler_for(self._sampler.model, self._vary_draws)
            for batch in self._sampler.draws(count):
                if self._facts.changed is None and self.observed is not None:
                    self.note(changed=count_true(batch[0] != self.observed))
                yield batch

    def record(self) -> Recorder:
        """The first draw's chains, from each start up to coalescence."""
        assert isinstance(self._sampler, ExactSampler)
        with self.explaining_budget():
            return self._sampler.record()

    def facts_of_draw(self, number: int) -> Statistics:
        """The statistics as they would be had this draw been made alone."""
        times = self._sampler and self._sampler.coalescence_times
        return replace(self._facts, coalescence_times=(times[number],) if times else None)

    @property
    def statistics(self) -> Statistics:
        if not isinstance(self._sampler, Draws):
            return self._facts
        times = tuple(self._sampler.coalescence_times)
        return replace(self._facts, coalescence_times=times, epochs=self._sampler.epochs)

    @contextmanager
    def explaining_budget(self) -> Iterator[None]:
        try:
            yield
        except BudgetError as cause:
            budget = Argument("timeout" if self.control.is_overdue else "max_sweeps")
            is_auto = self.options.method == "auto"
            other = ("a lower ", Argument("beta")) if is_auto else (Argument("method", "auto"),)
            error = BudgetError(
                f"{cause}; rerun with ",
                Argument("seed", self.seed),
                " and a larger ",
                budget,
                " (a fresh seed would favour quick draws), or try ",
                *other,
            )
            error.statistics = replace(self.statistics, exact=False)
            raise error from None

    def _sampler_for(self, model: Model, vary: Variation | None) -> ExactSampler | ForwardSampler:
        options, control, seed = self.options, self.control, self.seed
        if options.method == "gibbs" or options.method == "metropolis":
            return ForwardSampler(
                model,
                control,
                seed=seed,
                method=options.method,
                start=self.observed,
                burn_in=options.burn_in,
                sweeps=options.sweeps,
            )
        if vary:
            return MixtureSampler(
                model,
                vary,
                control,
                seed=seed,
                method=options.method,
                max_sweeps=options.max_sweeps,
            )
        # A fitted beta has passed the pilot run already.
        is_piloted = options.method == "auto" and options.beta is None
        method = "heat-bath" if is_piloted else options.method
        return ExactSampler(model, control, seed=seed, method=method, max_sweeps=options.max_sweeps)
