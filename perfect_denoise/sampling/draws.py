"""What every exact sampler shares: the budget, the threads, and the record of each draw."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, Generic, Protocol, TypeVar

import numpy as np

from ..core.arrays import Bytes, Values
from ..core.control import Control
from ..core.errors import BudgetError
from ..core.seeds import Stream
from ..core.statistics import Epoch

# Work is counted in single-pixel updates. Small images get the budget of a larger one.
DEFAULT_WORK_A_PIXEL = 2**16
LEAST_PIXELS_BUDGETED = 2**20
UNLIMITED_SWEEPS = 2**62
# Draws are made in batches of this many pixels. Small ones share a batch and the threads.
BATCH_PIXELS = 2**22
# Draws this small are over before another thread could take its turn.
TINY_PIXELS = 200
PILOT_SWEEPS = 512
PILOT_WORK_A_PIXEL, LEAST_PIXELS_PILOTED = 200, 2**17


class Coupled(Protocol):
    def draw(
        self, root: int, stream: int, index: int, max_sweeps: int, max_work: float
    ) -> list[tuple[int, int, int]]: ...

    def write(self, black: Bytes) -> None: ...


Chains = TypeVar("Chains", bound=Coupled)


def _write_draw(batch: Bytes, place: int, chains: Coupled) -> None:
    chains.write(batch[place])


class Draws(ABC, Generic[Chains]):
    """Independent exact draws. Draw k is a function of the model, the method, the seed and k."""

    exact = True
    method: Any = "heat-bath"
    kernel = "portable"

    def __init__(
        self,
        shape: tuple[int, ...],
        control: Control,
        seed: int,
        max_sweeps: int | None,
        states: int | None = None,
    ) -> None:
        self.shape, self.control, self.seed = shape, control, seed
        self.max_sweeps, self.states = max_sweeps, states
        self.coalescence_times: list[int] = []
        self.epochs: tuple[Epoch, ...] = ()
        self._longest = min(max_sweeps or UNLIMITED_SWEEPS, UNLIMITED_SWEEPS)
        default_work = DEFAULT_WORK_A_PIXEL * max(math.prod(shape), LEAST_PIXELS_BUDGETED)
        self._max_work = math.inf if max_sweeps else default_work

    def draws(self, count: int) -> Iterator[Values]:
        """Yield batches of shape (n, *shape), with True for black, or of a Potts model's states."""
        size = max(1, BATCH_PIXELS // math.prod(self.shape))
        for first in range(0, count, size):
            self.control.progress("drawing", first, count)
            batch = np.empty((min(size, count - first), *self.shape), np.uint8)
            self._fill(first, batch)
            yield batch.view(np.int8 if self.states else np.bool_)

    def _pilot_coalesces(self, chains: Coupled) -> bool:
        """A pilot's seed is fixed and its stream is its own, so the answer depends on the model
        alone and cannot bias a draw."""
        work = PILOT_WORK_A_PIXEL * max(math.prod(self.shape), LEAST_PIXELS_PILOTED)
        epochs = self.control.call(lambda: chains.draw(0, Stream.PILOT, 0, PILOT_SWEEPS, work))
        return not Epoch(*epochs[-1]).undecided

    def _fill(self, first: int, batch: Bytes) -> None:
        self._draw(first, len(batch), partial(_write_draw, batch))

    @abstractmethod
    def _chains(self, threads: int) -> Chains: ...

    def _draw(self, first: int, count: int, keep: Callable[[int, Chains], None]) -> None:
        """Make draws `first` onward, and hand each to `keep` with its place among them."""
        pixels = math.prod(self.shape)
        lanes = min(count, self.control.threads) if TINY_PIXELS < pixels < BATCH_PIXELS else 1
        team = [self._chains(self.control.threads // lanes) for _ in range(lanes)]
        histories: list[list[tuple[int, int, int]]] = [[]] * count

        def work(lane: int) -> None:
            for i in range(lane, count, lanes):
                histories[i] = team[lane].draw(
                    self.seed, Stream.DRAWS, first + i, self._longest, self._max_work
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
