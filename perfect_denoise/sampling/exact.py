"""Exact draws by coupling from the past (Propp and Wilson, 1996), with any of three couplings, and
the probabilities estimated from them."""

import math
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from typing import Literal

import numpy as np

from ..core.arrays import Bits, Bytes, Floats
from ..core.control import KERNELS, Control
from ..core.errors import Argument, BudgetError, UsageError
from ..core.model import Model
from ..core.seeds import Stream, derive_seed
from ..core.statistics import Epoch
from ._cluster import Clusters
from ._heat_bath import HeatBath, Lattice
from .recorder import Recorder

ExactMethod = Literal["auto", "heat-bath", "strips", "cluster"]
Chains = HeatBath | Clusters

# Work is counted in single-pixel updates. Small images get the budget of a larger one.
DEFAULT_WORK_A_PIXEL = 2**16
LEAST_PIXELS_BUDGETED = 2**20
UNLIMITED_SWEEPS = 2**62

# Below this, which is short of critical, the heat bath is quick whatever the field.
EASY_BETA = 0.8
PILOT_SWEEPS = 512
PILOT_WORK_A_PIXEL, LEAST_PIXELS_PILOTED = 200, 2**17
# Beyond this the transfer matrix underflows.
STRIPS_MAX_BETA = 12

# Draws are made in batches of this many pixels. Small ones share a batch and the threads.
BATCH_PIXELS = 2**22
# Draws this small are over before another thread could take its turn.
TINY_PIXELS = 200
DRAWS_A_TALLY = 4


def _write_draw(batch: Bytes, place: int, chains: Chains) -> None:
    chains.write(batch[place])


class ExactSampler:
    """Independent exact draws. Draw k is a function of the model, the method, the seed and k."""

    exact = True

    def __init__(
        self,
        model: Model,
        control: Control,
        *,
        seed: int,
        method: ExactMethod = "auto",
        max_sweeps: int | None = None,
    ) -> None:
        self.model, self.control, self.seed = model, control, seed
        self.coalescence_times: list[int] = []
        self.epochs: tuple[Epoch, ...] = ()
        self._max_sweeps = min(max_sweeps or UNLIMITED_SWEEPS, UNLIMITED_SWEEPS)
        default_work = DEFAULT_WORK_A_PIXEL * max(model.levels.size, LEAST_PIXELS_BUDGETED)
        self._max_work = math.inf if max_sweeps else default_work
        self.method = self._choose_method() if method == "auto" else method
        self.kernel = "portable" if self.method == "cluster" else KERNELS[control.kernel]
        if self.method == "cluster" and model.field_sign is None:
            raise UsageError(
                "the cluster method needs a field of one sign, and this one pulls some pixels to "
                "black and others to white; use ",
                Argument("method", "strips"),
            )
        if self.method == "strips" and model.beta > STRIPS_MAX_BETA:
            raise UsageError(f"the strips method needs a beta of at most {STRIPS_MAX_BETA}")

    def draws(self, count: int) -> Iterator[Bits]:
        """Yield batches of shape (n, height, width), with True for black."""
        shape = self.model.levels.shape
        size = max(1, BATCH_PIXELS // self.model.levels.size)
        for first in range(0, count, size):
            self.control.progress("drawing", first, count)
            batch = np.empty((min(size, count - first), *shape), np.uint8)
            self._draw(first, len(batch), partial(_write_draw, batch))
            yield batch.view(np.bool_)

    def probability(self, count: int) -> Floats:
        """Estimate P(black) without bias from `count` draws."""
        total = np.zeros(self.model.levels.shape, np.float32)
        if self.method == "cluster":
            for batch in self.draws(count):
                for draw in batch:
                    total += draw
            total /= count
            return total
        # A weak coupling leaves little to average out.
        sweeps = 4 if self.model.beta <= EASY_BETA else 16
        for first in range(0, count, DRAWS_A_TALLY):
            self.control.progress("drawing", first, count)
            self._add_continued(range(first, min(first + DRAWS_A_TALLY, count)), sweeps, total)
        total /= count * sweeps
        return total

    def record(self) -> Recorder:
        """Make the first draw again, under a recorder."""
        recorder = Recorder(self.model.levels.shape)
        chains = self._chains(self.method, self.control.threads)
        self.control.call(
            lambda: chains.draw(self.seed, Stream.DRAWS, 0, UNLIMITED_SWEEPS, math.inf, recorder)
        )
        return recorder

    def heat_bath_is_quick(self) -> bool:
        """Judge by a pilot run. Its seed is fixed and its stream is its own, so the answer depends
        on the model alone and cannot bias a draw."""
        if self.model.beta <= EASY_BETA:
            return True
        chains = self._chains("heat-bath", self.control.threads)
        work = PILOT_WORK_A_PIXEL * max(self.model.levels.size, LEAST_PIXELS_PILOTED)
        epochs = self.control.call(lambda: chains.draw(0, Stream.PILOT, 0, PILOT_SWEEPS, work))
        return not Epoch(*epochs[-1]).undecided

    def _choose_method(self) -> ExactMethod:
        if self.model.beta > EASY_BETA and not any(self.model.field):
            return "cluster"
        if self.heat_bath_is_quick():
            return "heat-bath"
        if self.model.field_sign is not None:
            return "cluster"
        return "strips" if self.model.beta <= STRIPS_MAX_BETA else "heat-bath"

    @cached_property
    def _lattice(self) -> Lattice:
        return Lattice(self.model, self.control.kernel, self.control.threads)

    def _chains(self, method: ExactMethod, threads: int) -> Chains:
        if method == "cluster":
            return Clusters(self.model, self.control.stop)
        by_strips = method == "strips"
        # The first T is about what settles most of a page.
        first_sweeps = 2 if by_strips else 4 if self.model.beta <= EASY_BETA else 16
        return HeatBath(self._lattice, by_strips, first_sweeps, threads, self.control.stop)

    def _add_continued(self, numbers: range, sweeps: int, total: Floats) -> None:
        draws = [b""] * len(numbers)

        def keep(i: int, chains: Chains) -> None:
            assert isinstance(chains, HeatBath)
            draws[i] = chains.packed()

        self._draw(numbers.start, len(numbers), keep)
        keys = [derive_seed(self.seed, Stream.CONTINUATION, number) for number in numbers]
        stop, threads = self.control.stop, self.control.threads
        self.control.call(
            lambda: self._lattice.add_marginals(draws, keys, sweeps, total, stop, threads)
        )

    def _draw(self, first: int, count: int, keep: Callable[[int, Chains], None]) -> None:
        """Make draws `first` onward, and hand each to `keep` with its place among them."""
        pixels = self.model.levels.size
        lanes = min(count, self.control.threads) if TINY_PIXELS < pixels < BATCH_PIXELS else 1
        team = [self._chains(self.method, self.control.threads // lanes) for _ in range(lanes)]
        histories: list[list[tuple[int, int, int]]] = [[]] * count

        def work(lane: int) -> None:
            for i in range(lane, count, lanes):
                histories[i] = team[lane].draw(
                    self.seed, Stream.DRAWS, first + i, self._max_sweeps, self._max_work
                )
                if histories[i][-1][2]:
                    return
                keep(i, team[lane])

        self.control.map(work, range(lanes))
        self.epochs = self.epochs or tuple(Epoch(*epoch) for epoch in histories[0])
        for history in histories:
            sweeps, _, undecided = history[-1]
            if undecided:
                raise BudgetError(f"no coalescence: {undecided:,} pixels undecided at T = {sweeps}")
            self.coalescence_times.append(sweeps)


def trial_probability(model: Model, seed: int, draws: int, control: Control) -> Floats | None:
    """For choosing among models. None if this one is slow to coalesce."""
    sampler = ExactSampler(model, control, seed=seed, method="heat-bath", max_sweeps=PILOT_SWEEPS)
    try:
        return sampler.probability(draws)
    except BudgetError:
        control.check()
        return None
