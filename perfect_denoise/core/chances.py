"""Each pixel's probability of black, without a whole page of floats unless that is asked for."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from .arrays import Bits, Floats, Places, bands

# The sampler's blocks have this side.
BLOCK = 16


class Costs(NamedTuple):
    """Pixels at which it is worse to lose this colour than to keep it wrongly."""

    colour: bool
    places: Places
    # How many times worse.
    times: Floats


@dataclass
class Chances:
    # It holds zeros outside the open blocks, where its memory has never been touched.
    plane: Floats
    # By block: whether the field leaves any pixel free.
    is_open: Bits
    # The colours of the pixels outside those blocks.
    settled: Bits | None = None

    @classmethod
    def of(cls, plane: Floats) -> Self:
        return cls(plane, np.ones([-(-side // BLOCK) for side in plane.shape], np.bool_))

    def whole(self) -> Floats:
        if self.settled is not None:
            for rows in bands(self.is_open.shape, 1 << 10):
                pixels = slice(BLOCK * rows.start, BLOCK * rows.stop)
                band, is_settled = self.plane[pixels], ~self.is_open[rows]
                where = is_settled.repeat(BLOCK, 1).repeat(BLOCK, 0)[: len(band), : band.shape[1]]
                np.copyto(band, self.settled[pixels], where=where)
            self.is_open, self.settled = np.ones_like(self.is_open), None
        return self.plane
