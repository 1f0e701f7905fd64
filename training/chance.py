"""Seeded random choices, and random fields."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

import cv2
import numpy as np
from numpy.typing import NDArray

Item = TypeVar("Item")
Plane = NDArray[Any]


def blur(image: Plane, across: float, down: float | None = None) -> Plane:
    return cv2.GaussianBlur(image, (0, 0), across, sigmaY=down or across)


class Chance:
    def __init__(self, *key: int) -> None:
        self.rng = np.random.default_rng(key)

    def of(self, probability: float) -> bool:
        return bool(self.rng.random() < probability)

    def between(self, low: float, high: float) -> float:
        return low + (high - low) * self.rng.random()

    def scale(self, low: float, high: float) -> float:
        """Uniform in the logarithm."""
        return float(low * (high / low) ** self.rng.random())

    def whole(self, low: int, high: int) -> int:
        """Both ends are included."""
        return int(self.rng.integers(low, high + 1))

    def normal(self, deviation: float) -> float:
        return float(self.rng.normal(0, deviation))

    def pick(self, items: Sequence[Item] | NDArray[Any]) -> Item:
        return items[self.whole(0, len(items) - 1)]

    def weighted(self, weights: Mapping[Item, float]) -> Item:
        totals = np.cumsum(list(weights.values()))
        return list(weights)[int(totals.searchsorted(self.between(0, totals[-1])))]

    def noise(self, shape: Sequence[int], across: float, down: float | None = None) -> Plane:
        """Gaussian noise of unit variance, correlated over these distances."""
        down = down or across
        step_down, step_across = max(1, down / 1.2), max(1, across / 1.2)
        coarse = int(shape[0] / step_down) + 4, int(shape[1] / step_across) + 4
        field = self.rng.random(coarse, np.float32) - np.float32(0.5)
        field = blur(field, across / step_across, down / step_down)
        field /= field.std()
        if step_down == step_across == 1:
            return field[: shape[0], : shape[1]]
        return cv2.resize(field[1:-1, 1:-1], (shape[1], shape[0]), interpolation=cv2.INTER_CUBIC)
