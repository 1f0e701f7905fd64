"""What comes out for a page: a cleaned image, exact draws, or a noisy copy."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .arrays import Bits, Floats, Values
from .labels import Labels
from .page import Dpi
from .statistics import Statistics
from .tones import Picture


class Removal(NamedTuple):
    """A mark that was removed.

    Attributes:
        chance: That it was part of the picture.
        row: Of its middle.
        column: Of its middle.
    """

    chance: float
    row: int
    column: int


@dataclass(frozen=True)
class Result:
    """A cleaned image. For a probability map, read "object" for "black".

    Attributes:
        image: True for black.
        probability: P(black), as float32.
        observed: The input in black and white, before any cleaning.
        statistics: The fields of the statistics record.
        removals: Up to four of the removed marks that were likeliest to be meant. On a grey page
            they include places where writing is in doubt.
        dpi: The resolution of `image`, across and down, if it is known.
    """

    image: Bits
    probability: Floats
    observed: Bits
    statistics: Statistics
    removals: tuple[Removal, ...]
    dpi: Dpi | None = None
    _labels: Labels | None = field(default=None, repr=False)

    @property
    def mask(self) -> Values:
        """The result in the input's own type and values, if that was a mask or a probability map.
        Otherwise it is `image`."""
        return self._labels.written(self.image) if self._labels else self.image


@dataclass(frozen=True)
class Samples:
    """Independent draws. For a probability map, read "object" for "black".

    Attributes:
        images: Of the shape (n, height, width), and True for black.
        statistics: The fields of the statistics record.
    """

    images: Bits
    statistics: Statistics
    _labels: Labels | None = field(default=None, repr=False)

    @property
    def spins(self) -> NDArray[np.int8]:
        """+1 for black and -1 for white."""
        return 2 * self.images.astype(np.int8) - 1

    @property
    def masks(self) -> Values:
        """The draws in the input's own type and values, as `Denoised.mask`."""
        return self._labels.written(self.images) if self._labels else self.images


@dataclass(frozen=True)
class Corrupted:
    """A noisy image.

    Attributes:
        image: True for black, or 8-bit grey under Gaussian noise.
        statistics: The fields of the statistics record.
    """

    image: Picture
    statistics: Statistics
