"""Approximate draws from forward chains, for comparison and for what no exact method finishes.

The updates are those of Geman and Geman (1984) and of Metropolis and others (1953).
"""

from collections.abc import Iterator
from typing import Literal

import numpy as np

from ..core.arrays import Bits, Bytes, bands
from ..core.chances import Chances
from ..core.control import Control
from ..core.model import Model
from ..core.options import DEFAULT_BURN_IN, DEFAULT_SWEEPS
from ..core.seeds import Randomness, Stream, derive_seed
from ._forward import ForwardChain

ForwardMethod = Literal["gibbs", "metropolis"]


class ForwardSampler:
    """Independent chains, each from the observed image, or from coin tosses if there is none."""

    exact = False
    kernel = "portable"
    coalescence_times = None
    epochs = None

    def __init__(
        self,
        model: Model,
        control: Control,
        *,
        seed: int,
        method: ForwardMethod,
        start: Bits | None = None,
        burn_in: int | None = None,
        sweeps: int | None = None,
    ) -> None:
        self.model, self.control, self.seed, self.method = model, control, seed, method
        self.shape, self._start = model.levels.shape, start
        self._burn_in = DEFAULT_BURN_IN if burn_in is None else burn_in
        self._sweeps = sweeps or DEFAULT_SWEEPS

    def draws(self, count: int) -> Iterator[Bits]:
        """Yield each chain's last state, in batches of shape (n, height, width)."""

        def last_state(number: int) -> Bytes:
            chain, black = self._burnt_in(number)
            chain.run(self._sweeps)
            return black

        size = max(1, 2**22 // self.model.levels.size)
        for first in range(0, count, size):
            self.control.progress("running", first, count)
            numbers = range(first, min(first + size, count))
            yield np.stack(self.control.map(last_state, numbers)).view(np.bool_)

    def chances(self, count: int) -> Chances:
        """The mean of the states after the burn-in."""
        total = np.zeros(self.model.levels.shape, np.float32)
        steps = count * self._sweeps

        def add_states() -> None:
            for number in range(count):
                chain, black = self._burnt_in(number)
                for sweep in range(self._sweeps):
                    self.control.progress("running", number * self._sweeps + sweep, steps)
                    chain.run(1)
                    np.add(total, black, out=total)

        self.control.call(add_states)
        total /= steps
        return Chances.of(total)

    def _burnt_in(self, number: int) -> tuple[ForwardChain, Bytes]:
        key = derive_seed(self.seed, Stream.FORWARD, number)
        black = np.empty_like(self.model.levels)
        if self._start is None:
            coins = Randomness(self.seed, Stream.FORWARD_START, number)
            for rows in bands(black.shape):
                black[rows] = coins.chance(0.5, *black[rows].shape)
        else:
            black[:] = self._start
        chain = ForwardChain(self.model, self.method == "metropolis", black, key, self.control.stop)
        chain.run(self._burn_in)
        return chain, black
