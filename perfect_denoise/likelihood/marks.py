"""The connected marks of one tile, and what their sizes and places say of them."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..arrays import Bits, Bytes
from ..imageops.components import Components
from ..imageops.windows import box_max, box_sum
from ._marks import Rows, leader_dots

LONGEST_LETTER = 90
SHORTEST_LETTER = 7
LARGEST_REPEATED = 200
CELL = 16


def near(ink: Bytes, zoom: float = 1) -> Bits:
    """The pixels as close to ink as a dot is to its letter, at `zoom` times 300 dpi."""
    return box_max(ink, 2 * round(12 * zoom) + 1) > 0


class Marks(Components):
    """Components, with the rules that tell lettering, leaders and halftones from dirt."""

    @cached_property
    def leaders(self) -> Bits:
        """The dots of leaders, as a plane, even where dirt has run into them."""
        box_3 = box_sum(self.ink, 3)
        is_dot = (self.at_middle(box_3) >= 8) & (abs(self.height - self.width) <= 1)
        is_dot &= (self.width <= 14) & (5 * self.area >= 3 * self.height * self.width)
        seeds = np.stack([self.row, self.column, self.width], 1)[is_dot]
        return (box_sum(leader_dots(box_3, seeds), 5) > 0) & self.ink.view(np.bool_)

    @cached_property
    def lettering(self) -> Bits:
        """Marks that share a line with their neighbours, across the page or down it."""
        across, down = (self._rows.on_a_line(SHORTEST_LETTER, way) >= 3 for way in (True, False))
        return across if across.sum() >= down.sum() else down

    @cached_property
    def patterned(self) -> Bits:
        """Marks of leaders, dotted lines and halftones."""
        return self._evenly_spaced | self.at_middle(self.halftone)

    @cached_property
    def halftone(self) -> Bits:
        """The areas, as a plane, that are a screen of even dots, a dither of lone pixels, or the
        dark tones of either, where the dots have merged and left pinholes."""
        every, even, lone = (
            self._count_nearby(self.row[chosen], self.column[chosen])
            for chosen in (slice(None), self._evenly_spaced, self.area <= 2)
        )
        is_pinhole = (box_sum(self.ink, 3) >= 7) > self.ink
        pinholes = self._count_nearby(*np.divmod(np.flatnonzero(is_pinhole), self.ink.shape[1]))
        # The counts are for 48x48 pixels. Dirt and print seldom reach them.
        cells = (even >= 14) & (3 * even > every) | (lone >= 25) & (lone > 0.85 * every)
        cells |= pinholes >= 18 + every
        cells = box_sum(np.pad(cells.view(np.uint8), 1), 3)[1:-1, 1:-1] > 0
        return cells.repeat(CELL, 0).repeat(CELL, 1)[: self.ink.shape[0], : self.ink.shape[1]]

    @cached_property
    def _rows(self) -> Rows:
        return Rows(self.table, self.ink.shape, LONGEST_LETTER)

    @cached_property
    def _evenly_spaced(self) -> Bits:
        return self._rows.evenly_spaced(LARGEST_REPEATED)

    def _count_nearby(self, rows: NDArray[Any], columns: NDArray[Any]) -> NDArray[np.intp]:
        """For each cell, how many of these points are in it and in the eight around it."""
        height, width = (side // CELL + 3 for side in self.ink.shape)
        cell = (rows // CELL + 1) * width + columns // CELL + 1
        counts = np.bincount(cell, minlength=height * width).reshape(height, width)
        return box_sum(counts, 3)[1:-1, 1:-1]
