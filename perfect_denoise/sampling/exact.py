"""Exact draws by coupling from the past (Propp and Wilson, 1996), with any of three couplings, and
the probabilities estimated from them."""

import math
from functools import cached_property
from typing import Literal

import numpy as np

from ..core.arrays import Floats
from ..core.chances import Chances
from ..core.control import KERNELS, Control
from ..core.errors import Argument, BudgetError, UsageError
from ..core.model import Model
from ..core.seeds import Stream, derive_seed
from ._cluster import Clusters
from ._heat_bath import HeatBath, Lattice
from .bonds import Bonds, bonds_of, has_bonds
from .draws import PILOT_SWEEPS, UNLIMITED_SWEEPS, Draws
from .recorder import Recorder

ExactMethod = Literal["auto", "heat-bath", "strips", "cluster"]
Chains = HeatBath | Clusters

# Below this, which is short of critical, the heat bath is quick whatever the field.
EASY_BETA = 0.8
# Beyond this the transfer matrix underflows.
STRIPS_MAX_BETA = 12

DRAWS_A_TALLY = 4


class ExactSampler(Draws[Chains]):
    def __init__(
        self,
        model: Model,
        control: Control,
        *,
        seed: int,
        method: ExactMethod = "auto",
        max_sweeps: int | None = None,
    ) -> None:
        super().__init__(model.levels.shape, control, seed, max_sweeps, model.states)
        self.model = model
        self.method: ExactMethod = self._choose_method() if method == "auto" else method
        self.kernel = "portable" if self.method == "cluster" else KERNELS[control.kernel]
        if self.method == "cluster" and not has_bonds(model):
            raise UsageError(
                "the cluster method needs a field of one sign, and this one pulls some pixels to "
                "black and others to white; use ",
                Argument("method", "strips"),
            )
        if self.method == "strips" and model.beta > STRIPS_MAX_BETA:
            raise UsageError(f"the strips method needs a beta of at most {STRIPS_MAX_BETA}")

    def chances(self, count: int) -> Chances:
        """Estimate P(black) without bias from `count` draws."""
        total = np.zeros(self.model.levels.shape, np.float32)
        if self.method == "cluster":
            for batch in self.draws(count):
                for draw in batch:
                    total += draw
            total /= count
            return Chances.of(total)
        # A weak coupling leaves little to average out.
        sweeps = 4 if self.model.beta <= EASY_BETA else 16
        for first in range(0, count, DRAWS_A_TALLY):
            self.control.progress("drawing", first, count)
            numbers = range(first, min(first + DRAWS_A_TALLY, count))
            self._add_continued(
                numbers, sweeps, total, count * sweeps if numbers.stop == count else 1
            )
        is_open = self._lattice.open_blocks()
        if is_open.all():
            return Chances(total, is_open)
        return Chances(total, is_open, self._lattice.settled(self.control.threads))

    def record(self) -> Recorder:
        """Make the first draw again, under a recorder."""
        recorder = Recorder(self.model.levels.shape)
        chains = self._chains(self.control.threads)
        self.control.call(
            lambda: chains.draw(self.seed, Stream.DRAWS, 0, UNLIMITED_SWEEPS, math.inf, recorder)
        )
        return recorder

    def heat_bath_is_quick(self) -> bool:
        return self.model.beta <= EASY_BETA or self._pilot_coalesces(
            self._chains_by("heat-bath", self.control.threads)
        )

    def _choose_method(self) -> ExactMethod:
        if self.states or (self.model.beta > EASY_BETA and not any(self.model.field)):
            return "cluster"
        if self.heat_bath_is_quick():
            return "heat-bath"
        if has_bonds(self.model):
            return "cluster"
        return "strips" if self.model.beta <= STRIPS_MAX_BETA else "heat-bath"

    @cached_property
    def _bonds(self) -> Bonds:
        return bonds_of(self.model)

    @cached_property
    def _lattice(self) -> Lattice:
        return Lattice(self.model, self.control.kernel, self.control.threads)

    def _chains(self, threads: int) -> Chains:
        return self._chains_by(self.method, threads)

    def _chains_by(self, method: ExactMethod, threads: int) -> Chains:
        if method == "cluster":
            return Clusters(self._bonds, threads, self.control.stop)
        by_strips = method == "strips"
        # The first T is about what settles most of a page.
        first_sweeps = 2 if by_strips else 4 if self.model.beta <= EASY_BETA else 16
        return HeatBath(self._lattice, by_strips, first_sweeps, threads, self.control.stop)

    def _add_continued(self, numbers: range, sweeps: int, total: Floats, divisor: int) -> None:
        draws = [b""] * len(numbers)

        def keep(i: int, chains: Chains) -> None:
            assert isinstance(chains, HeatBath)
            draws[i] = chains.packed()

        self._draw(numbers.start, len(numbers), keep)
        keys = [derive_seed(self.seed, Stream.CONTINUATION, number) for number in numbers]
        stop, threads = self.control.stop, self.control.threads
        self.control.call(
            lambda: self._lattice.add_marginals(draws, keys, sweeps, total, divisor, stop, threads)
        )


def trial_probability(model: Model, seed: int, draws: int, control: Control) -> Floats | None:
    """For choosing among models. None if this one is slow to coalesce."""
    sampler = ExactSampler(model, control, seed=seed, method="heat-bath", max_sweeps=PILOT_SWEEPS)
    try:
        return sampler.chances(draws).whole()
    except BudgetError:
        control.check()
        return None
