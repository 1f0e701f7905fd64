"""Exact draws from a mixture of models, which carries the doubt about fitted parameters."""

from collections.abc import Callable, Iterator

import numpy as np

from ..core.arrays import Bits
from ..core.chances import Chances
from ..core.control import Control
from ..core.model import Model
from ..core.seeds import Randomness, Stream, derive_seed
from .exact import ExactMethod, ExactSampler
from .recorder import Recorder

Variation = Callable[[Model, Randomness], Model]


class MixtureSampler(ExactSampler):
    """Each draw first takes its own model from `vary`, by a stream that the draw does not use."""

    def __init__(
        self,
        model: Model,
        vary: Variation,
        control: Control,
        *,
        seed: int,
        method: ExactMethod,
        max_sweeps: int | None,
    ) -> None:
        super().__init__(model, control, seed=seed, method=method, max_sweeps=max_sweeps)
        self._vary = vary

    def draws(self, count: int) -> Iterator[Bits]:
        for sampler in self._samplers(count):
            yield from sampler.draws(1)

    def chances(self, count: int) -> Chances:
        total = np.zeros(self.model.levels.shape, np.float32)
        for sampler in self._samplers(count):
            total += sampler.chances(1).whole()
        return Chances.of(total / np.float32(count))

    def record(self) -> Recorder:
        return self._sampler(0).record()

    def _sampler(self, number: int) -> ExactSampler:
        model = self._vary(self.model, Randomness(self.seed, Stream.PARAMETERS, number))
        seed = derive_seed(self.seed, Stream.PARAMETERS, number, 1)
        quiet = self.control.without_progress()
        sampler = ExactSampler(
            model, quiet, seed=seed, method=self.method, max_sweeps=self.max_sweeps
        )
        sampler.coalescence_times = self.coalescence_times
        return sampler

    def _samplers(self, count: int) -> Iterator[ExactSampler]:
        for number in range(count):
            self.control.progress("drawing", number, count)
            sampler = self._sampler(number)
            yield sampler
            self.epochs = self.epochs or sampler.epochs
