"""The 8-connected components of one tile, with their sizes and places."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..arrays import Bits, Bytes
from ._components import label
from .windows import box_max


class Components:
    """An array `by component` has an entry for each; one `by pixel`, for each of `places`."""

    def __init__(self, ink: Bytes) -> None:
        self.ink = ink
        self.places, numbers, self.table = label(ink)
        self.numbers = numbers.astype(np.intp)
        self.area, top, bottom, left, right = self.table.T
        self.height, self.width = bottom - top, right - left
        self.row, self.column = (top + bottom) // 2, (left + right) // 2

    def paint(self, by_component: NDArray[Any]) -> Bytes:
        return self.paint_pixels(by_component.astype(np.uint8)[self.numbers])

    def paint_pixels(self, by_pixel: NDArray[Any]) -> Bytes:
        plane = np.zeros_like(self.ink)
        plane.reshape(-1)[self.places] = by_pixel
        return plane

    def under(self, plane: NDArray[Any]) -> NDArray[Any]:
        """A plane's values, by pixel."""
        return plane.reshape(-1).take(self.places)

    def at_middle(self, plane: NDArray[Any]) -> NDArray[Any]:
        return plane[self.row, self.column]

    def mean(self, by_pixel: NDArray[Any]) -> NDArray[np.float64]:
        return np.bincount(self.numbers, by_pixel, len(self.area)) / self.area

    def inside(self, margin: int) -> Bits:
        height, width = self.ink.shape
        down, across = self.row - margin, self.column - margin
        return (
            (down >= 0)
            & (down < height - 2 * margin)
            & (across >= 0)
            & (across < width - 2 * margin)
        )

    @cached_property
    def alone(self) -> Bits:
        """Components with more than two clear pixels all round."""
        group = self.groups(np.ones(len(self.area), np.bool_), 2)
        return np.bincount(group)[group] == 1

    def groups(self, chosen: Bits, gap: int) -> NDArray[np.intp]:
        """Number the chosen components from 1, alike where at most `gap` clear pixels part them."""
        joined = Components(box_max(self.paint(chosen), gap + 1))
        a_pixel = np.empty_like(self.area)
        a_pixel[self.numbers] = self.places
        group = np.zeros(len(self.area), np.intp)
        group[chosen] = 1 + joined.numbers[np.searchsorted(joined.places, a_pixel[chosen])]
        return group
