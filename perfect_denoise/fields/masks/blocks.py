"""A volume of labels in blocks of one shape, each with a rim round it."""

import itertools
import math

import numpy as np

from ...core.arrays import Places, Values

Box = tuple[slice, ...]

MOST_DEPTH, BLOCK_VOXELS = 24, 1 << 18


class Blocks:
    """`rim` is a number that no label has, and stands for what lies outside the volume."""

    def __init__(self, numbers: Values, rim: int, margins: list[int]) -> None:
        self._numbers, self.rim, self._margins = numbers, rim, margins
        depth = min(len(numbers), MOST_DEPTH)
        height = min(numbers.shape[1], math.isqrt(BLOCK_VOXELS // depth))
        longest = depth, height, BLOCK_VOXELS // (depth * max(height, 16))
        counts = [-(-extent // side) for extent, side in zip(numbers.shape, longest, strict=True)]
        self.shape = tuple(-(-extent // n) for extent, n in zip(numbers.shape, counts, strict=True))
        self._padded = tuple(side + 2 * m for side, m in zip(self.shape, margins, strict=True))
        self._inner = tuple(slice(m, m + side) for m, side in zip(margins, self.shape, strict=True))
        self.size = math.prod(self._padded)
        self.places: Places = self.inner(np.arange(self.size, dtype=np.int32))
        # The last along each axis may overlap the one before.
        spans = [
            [slice(start := min(n * side, extent - side), start + side) for n in range(count)]
            for extent, side, count in zip(numbers.shape, self.shape, counts, strict=True)
        ]
        self.boxes: list[Box] = list(itertools.product(*spans))

    def flat(self, offsets: Values) -> Places:
        """From steps along the three axes, to steps in a flattened block."""
        steps = self._padded[1] * self._padded[2], self._padded[2], 1
        return (offsets * steps).sum(-1, dtype=np.int32)

    def padded(self, box: Box) -> Values:
        """Flattened."""
        block = np.full(self._padded, self.rim, self._numbers.dtype)
        spans = [(p.start - m, p.stop + m) for p, m in zip(box, self._margins, strict=True)]
        part = self._numbers[tuple(slice(max(0, start), stop) for start, stop in spans)]
        z, y, x = (max(0, -start) for start, _ in spans)
        block[z : z + part.shape[0], y : y + part.shape[1], x : x + part.shape[2]] = part
        return block.reshape(-1)

    def inner(self, block: Values) -> Values:
        """Its values at `places`."""
        return block.reshape(self._padded)[self._inner].ravel()
