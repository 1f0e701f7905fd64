"""The 8-connected components of one tile, with their sizes and places."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ..core.arrays import Bits, Bytes, Values
from ._components import label, paint


class Components:
    """An array `by component` has an entry for each; one `by pixel`, for each of `places`."""

    def __init__(self, ink: Bits | Bytes) -> None:
        self.ink: Bytes = np.ascontiguousarray(ink).view(np.uint8)
        # A run is a row, a first column, an end, and the number of its component.
        self.runs, table = label(self.ink)
        self.area, self.top, self.bottom, self.left, self.right = table.T
        self.height, self.width = self.bottom - self.top, self.right - self.left
        self.row, self.column = (self.top + self.bottom) // 2, (self.left + self.right) // 2

    @cached_property
    def places(self) -> NDArray[np.intp]:
        """The flat indices of the ink, in raster order."""
        return np.flatnonzero(self.ink.view(np.bool_))

    @cached_property
    def numbers(self) -> NDArray[np.intp]:
        """By pixel."""
        _, start, end, number = self.runs.T
        return number.astype(np.intp).repeat(end - start)

    def box(self, number: int) -> tuple[slice, slice]:
        return (
            slice(int(self.top[number]), int(self.bottom[number])),
            slice(int(self.left[number]), int(self.right[number])),
        )

    def paint(self, by_component: Values) -> Bytes:
        plane = np.zeros(self.ink.shape, np.uint8)
        paint(self.runs, by_component.astype(np.uint8), plane)
        return plane

    def only(self, is_chosen: Bits) -> Bits:
        return self.paint(is_chosen).view(np.bool_)

    def under(self, plane: Values) -> Values:
        """A plane's values, by pixel."""
        return plane.reshape(-1).take(self.places)

    def mean(self, by_pixel: Values) -> NDArray[np.float64]:
        return np.bincount(self.numbers, by_pixel, len(self.area)) / self.area
