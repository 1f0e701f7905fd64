"""The 8-connected components of one tile, with their sizes and places."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..core.arrays import Bytes
from ._components import label, moments


class Components:
    """An array `by component` has an entry for each; one `by pixel`, for each of `places`."""

    def __init__(self, ink: Bytes) -> None:
        self.ink = ink
        places, numbers, table = label(ink)
        # Numpy would widen them again at every use.
        self.places, self.numbers = places.astype(np.intp), numbers.astype(np.intp)
        self.area, top, bottom, left, right = table.T
        self.height, self.width = bottom - top, right - left
        self.row, self.column = (top + bottom) // 2, (left + right) // 2

    def box(self, number: int) -> tuple[slice, slice]:
        height, width = int(self.height[number]), int(self.width[number])
        top, left = int(self.row[number]) - height // 2, int(self.column[number]) - width // 2
        return slice(top, top + height), slice(left, left + width)

    def paint(self, by_component: NDArray[Any]) -> Bytes:
        return self.paint_pixels(by_component.astype(np.uint8).take(self.numbers))

    def paint_pixels(self, by_pixel: NDArray[Any]) -> Bytes:
        plane = np.zeros_like(self.ink)
        plane.reshape(-1)[self.places] = by_pixel.astype(np.uint8, copy=False)
        return plane

    def under(self, plane: NDArray[Any]) -> NDArray[Any]:
        """A plane's values, by pixel."""
        return plane.reshape(-1).take(self.places)

    def at_middle(self, plane: NDArray[Any]) -> NDArray[Any]:
        return plane[self.row, self.column]

    def moments(self) -> NDArray[np.float64]:
        """The means of y, x, yy, xx and xy over each, measured from its middle."""
        sums = moments(self.places, self.numbers, self.row, self.column, self.ink.shape[1])
        return sums.T / self.area

    def mean(self, by_pixel: NDArray[Any]) -> NDArray[np.float64]:
        return np.bincount(self.numbers, by_pixel, len(self.area)) / self.area
