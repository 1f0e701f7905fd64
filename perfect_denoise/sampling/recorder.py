"""Snapshots of both chains during one draw, thinned so that their memory is bounded."""

import math
from dataclasses import dataclass

import numpy as np

from ..core.arrays import Bytes, Counts

# The bits of a frame's pixel, as in csrc/past.h.
BOTTOM_BLACK, TOP_BLACK, UNDECIDED = 1, 2, 4

LONGEST_SIDE = 400
FRAMES_A_CYCLE = 13
# Up to this side, every cycle reruns every pixel, as in the textbook.
WHOLE_IMAGE_SIDE = 512


@dataclass(frozen=True)
class Cycle:
    """One run from -T. Frame i was taken at time -times[i]."""

    times: Counts
    frames: Bytes


class Recorder:
    """Records every `stride`-th row and column. The chains fill the frames that it loads."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        self.stride = math.ceil(max(shape) / LONGEST_SIDE)
        self.whole = max(shape) <= WHOLE_IMAGE_SIDE
        self.cycles: list[Cycle] = []
        self._thinned = [math.ceil(side / self.stride) for side in shape]

    def load(self, sweeps: int) -> tuple[Counts, Bytes]:
        # Most of the change comes early in a run, so frames are closer together there.
        steps = FRAMES_A_CYCLE - 1
        elapsed = {-(-sweeps * step**2 // steps**2) for step in range(FRAMES_A_CYCLE)}
        times = sweeps - np.array(sorted(elapsed), np.int64)
        frames = np.empty((len(times), *self._thinned), np.uint8)
        frames[:] = self.cycles[-1].frames[-1] if self.cycles else TOP_BLACK | UNDECIDED
        self.cycles.append(Cycle(times, frames))
        return times, frames
