"""A volume of labels in blocks of one shape, and the neighbourhoods that are read in them."""

import itertools
import math

import numpy as np

from ...core.arrays import Bytes, Places, Values
from ...core.stack import RELATED

Box = tuple[slice, ...]
Offset = tuple[int, ...]

MOST_DEPTH, BLOCK_VOXELS = 16, 1 << 18
# Slices that agree this well are read as a cube would be.
CLOSE = 0.6


def _within(down: int, across: int, reach: int) -> list[Offset]:
    """The offsets whose squared distance is at most `reach`, up to so many slices and pixels away."""
    spans = range(-down, down + 1), *[range(-across, across + 1)] * 2
    return [o for o in itertools.product(*spans) if 0 < sum(n * n for n in o) <= reach]


class Blocks:
    """`rim` is a number that no label has, and stands for what lies outside."""

    def __init__(self, numbers: Values, rim: int, affinity: float) -> None:
        self._numbers, self.rim = numbers, rim
        if affinity < RELATED:
            ring, stencil = _within(0, 2, 5), _within(0, 5, 26)
        elif affinity < CLOSE:
            ring, stencil = (
                sorted({*_within(0, 2, 5), *_within(1, 0, 1)}),
                [*_within(0, 4, 20), *_within(2, 3, 9)],
            )
        else:
            ring, stencil = _within(1, 1, 3), [*_within(0, 4, 17), *_within(3, 3, 11)]
        offsets = np.array(sorted(set(stencil)))
        self._margins = abs(offsets).max(0).tolist()
        depth = min(len(numbers), MOST_DEPTH)
        height = min(
            numbers.shape[1],
            max(math.isqrt(BLOCK_VOXELS // depth), BLOCK_VOXELS // (depth * numbers.shape[2]) // 4),
        )
        width = min(numbers.shape[2], BLOCK_VOXELS // (depth * max(height, 16)))
        self.shape = depth, height, width
        self._padded = tuple(
            side + 2 * m for side, m in zip(self.shape, self._margins, strict=True)
        )
        self.size = math.prod(self._padded)
        steps = np.array([self._padded[1] * self._padded[2], self._padded[2], 1])
        self.ring: Places = (np.array(ring) * steps).sum(1, dtype=np.int32)
        # Every way to mirror the stencil, and to turn it within a slice.
        self.views: Places = np.array(
            [
                (offsets[:, order] * signs * steps).sum(1)
                for order in ([0, 1, 2], [0, 2, 1])
                for signs in itertools.product((1, -1), repeat=3)
            ],
            np.int32,
        )
        self._inner = tuple(
            slice(m, m + side) for m, side in zip(self._margins, self.shape, strict=True)
        )
        self.places: Places = (
            np.arange(self.size, dtype=np.int32).reshape(self._padded)[self._inner].ravel()
        )
        # The last along each axis overlaps the one before.
        starts = [
            [min(start, extent - side) for start in range(0, extent, side)]
            for extent, side in zip(numbers.shape, self.shape, strict=True)
        ]
        self.boxes: list[Box] = [
            tuple(
                slice(start, start + side) for start, side in zip(corner, self.shape, strict=True)
            )
            for corner in itertools.product(*starts)
        ]

    def padded(self, box: Box) -> Values:
        """Flattened."""
        block = np.full(self._padded, self.rim, self._numbers.dtype)
        taken = tuple(
            slice(max(0, p.start - m), p.stop + m) for p, m in zip(box, self._margins, strict=True)
        )
        part = self._numbers[taken]
        z, y, x = (max(0, m - p.start) for p, m in zip(box, self._margins, strict=True))
        block[z : z + part.shape[0], y : y + part.shape[1], x : x + part.shape[2]] = part
        return block.reshape(-1)

    def alike(self, block: Values) -> Bytes:
        """For each of `places`, how many of its ring have its own label."""
        first, last = int(self.places[0]), int(self.places[-1]) + 1
        count = np.zeros(self.size, np.uint8)
        for offset in self.ring.tolist():
            count[first:last] += block[first + offset : last + offset] == block[first:last]
        return count.reshape(self._padded)[self._inner].ravel()
