"""One root seed feeds every use of randomness, each through a stream of its own."""

import math
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from ._machine import derive_seed, fill_random

__all__ = ["Randomness", "Stream", "derive_seed"]


class Stream(IntEnum):
    DRAWS = 0
    PILOT = 1
    CONTINUATION = 2
    FORWARD = 3
    FITTING = 4
    NOISE = 5
    FORWARD_START = 6
    PARAMETERS = 8


class Randomness:
    """Arrays of random numbers. numpy's generators may change between releases; this will not."""

    def __init__(self, root: int, stream: Stream, index: int = 0) -> None:
        self._key = derive_seed(root, stream, index)
        self._calls = 0

    def words(self, *shape: int) -> NDArray[np.uint32]:
        count = math.prod(shape)
        words = np.empty(((count + 3) // 4, 4), np.uint32)
        fill_random(self._key, self._calls, words)
        self._calls += 1
        return words.ravel()[:count].reshape(shape)

    def below(self, limit: int, count: int) -> NDArray[np.int64]:
        return self.words(count) * np.int64(limit) >> 32

    def chance(self, probability: float, *shape: int) -> NDArray[np.bool_]:
        return self.words(*shape) < round(probability * 2**32)

    def uniform(self, *shape: int) -> NDArray[np.float64]:
        """On the open interval (0, 1)."""
        return (self.words(*shape) + 0.5) / 2**32

    def normal(self, *shape: int) -> NDArray[np.float64]:
        radius = np.sqrt(-2 * np.log(self.uniform(*shape)))
        return np.asarray(radius * np.cos(2 * np.pi * self.uniform(*shape)))
