"""Exact draws on any graph, and in a volume."""

import math

import numpy as np

from ..core.arrays import Bytes, Counts, Floats, bands
from ..core.control import KERNELS, Control
from ..core.graph import GraphModel
from ..core.seeds import Stream, derive_seed
from ..core.volume import VolumeModel
from ._graph import GraphChains
from ._volume import VolumeChains
from .draws import Draws

# On a small graph, the first T is that which settles most of so many pilot draws.
PILOTS, MOST_PILOTED, LONGEST_PILOT = 16, 2000, 64
# Its draws also run side by side in vectors, while so many are left and up to this T.
FEWEST_TOGETHER, LONGEST_TOGETHER = 16, 1024
FIRST_SWEEPS, CONTINUED_SWEEPS = 8, 4
# In a volume, whose critical beta is 0.4433, the heat bath is quick up to this whatever the field.
EASY_BETA = 0.36


class GraphSampler(Draws[GraphChains]):
    def __init__(
        self, model: GraphModel, control: Control, seed: int, max_sweeps: int | None
    ) -> None:
        super().__init__(model.field.shape, control, seed, max_sweeps, model.states)
        self.model, self.kernel, self._first_sweeps = model, KERNELS[control.kernel], FIRST_SWEEPS
        if len(model.field) <= MOST_PILOTED:
            # The pilots' seed is fixed and their stream their own, so they cannot bias a draw.
            chains = GraphChains(model, control.kernel, 1, control.stop)
            runs = (chains.draw(0, Stream.PILOT, n, LONGEST_PILOT, math.inf) for n in range(PILOTS))
            self._first_sweeps = sorted(run[-1][0] for run in runs)[3 * PILOTS // 4]

    def heat_bath_is_quick(self) -> bool:
        is_settled = len(self.model.field) <= MOST_PILOTED and self._first_sweeps < LONGEST_PILOT
        return is_settled or self._pilot_coalesces(self._chains(1))

    def _fill(self, first: int, batch: Bytes) -> None:
        """Side by side or alone, a draw has the same runs and the same result."""
        if len(self.model.field) > MOST_PILOTED or len(batch) < FEWEST_TOGETHER:
            return super()._fill(first, batch)

        def together(places: Counts) -> None:
            chains, sweeps = self._chains(1), self._first_sweeps
            while len(places) >= FEWEST_TOGETHER and sweeps <= longest:
                spins = chains.run_together(self.seed, Stream.DRAWS, first + places, sweeps)
                is_done = spins.all(1)
                batch[places], times[places[is_done]] = spins > 0, sweeps
                places, sweeps = places[~is_done], 2 * sweeps

        times, longest = np.zeros(len(batch), np.int64), min(self._longest, LONGEST_TOGETHER)
        # The very first draw goes alone, since its epochs are reported.
        if not first:
            super()._fill(0, batch[:1])
        done = int(not first)
        parts = min(self.control.threads, 1 + batch.size // 100_000)
        self.control.map(together, np.array_split(np.arange(done, len(batch)), parts))
        for place in (done + np.flatnonzero(times[done:] == 0)).tolist():
            self.coalescence_times += times[done:place].tolist()
            super()._fill(first + place, batch[place : place + 1])
            done = place + 1
        self.coalescence_times += times[done:].tolist()

    def _chains(self, threads: int) -> GraphChains:
        return GraphChains(self.model, self.control.kernel, self._first_sweeps, self.control.stop)


class VolumeSampler(Draws[VolumeChains]):
    def __init__(
        self, model: VolumeModel, control: Control, seed: int, max_sweeps: int | None
    ) -> None:
        super().__init__(model.levels.shape, control, seed, max_sweeps, model.states)
        self.model = model

    def heat_bath_is_quick(self) -> bool:
        return self.model.beta <= EASY_BETA or (
            any(self.model.field) and self._pilot_coalesces(self._chains(1))
        )

    def chances(self, count: int) -> Floats:
        """Estimate each voxel's chance of its second label without bias, from `count` draws."""
        total = np.zeros(self.model.levels.size, np.float32)

        def add(number: int, chains: VolumeChains) -> None:
            key = derive_seed(self.seed, Stream.CONTINUATION, number)
            chains.add_chances(key, CONTINUED_SWEEPS, total)

        for number in range(count):
            self.control.progress("drawing", number, count)
            self._draw(number, 1, add)
        is_second, levels = np.array(self.model.field) == math.inf, self.model.levels.reshape(-1)
        for part in bands((len(total), 1)):
            total[part] /= count * CONTINUED_SWEEPS
            total[part] += is_second.take(levels[part])
        return total.reshape(self.shape)

    def _chains(self, threads: int) -> VolumeChains:
        return VolumeChains(self.model, FIRST_SWEEPS, self.control.stop)
