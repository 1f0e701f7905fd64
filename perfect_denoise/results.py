"""What the functions on arrays return."""

from dataclasses import dataclass
from dataclasses import field as attribute

import numpy as np
from numpy.typing import NDArray

from .core.arrays import Bits, Floats, Values
from .core.labels import Labels
from .core.options import Options
from .core.statistics import Statistics
from .core.tones import Picture
from .fields.diagnosis import Diagnosis
from .fields.fitting import Fit
from .render.removals import Removal


@dataclass(frozen=True)
class Denoised:
    """A cleaned image. For a probability map, read "object" for "black".

    Attributes:
        image: True for black.
        probability: P(black), as float32.
        observed: The input in black and white, before any cleaning.
        statistics: The fields of the statistics record.
        removals: Up to four of the removed marks that were likeliest to be meant.
    """

    image: Bits
    probability: Floats
    observed: Bits
    statistics: Statistics
    removals: tuple[Removal, ...]
    _labels: Labels | None = attribute(default=None, repr=False)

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
    _labels: Labels | None = attribute(default=None, repr=False)

    @property
    def spins(self) -> NDArray[np.int8]:
        """+1 for black and -1 for white."""
        return 2 * self.images.astype(np.int8) - 1

    @property
    def masks(self) -> Values:
        """The draws in the input's own type and values, as `Denoised.mask`."""
        return self._labels.written(self.images) if self._labels else self.images


@dataclass
class Fitted:
    """A model of one image, for `sample` and `denoise`. Its `field` and `beta` may be changed.

    Attributes:
        diagnosis: What was found to be wrong with the image.
        field: The pull h toward black at each pixel, which may be infinite.
        beta: The coupling.
        observed: The input in black and white, with True for black.
    """

    diagnosis: Diagnosis
    field: NDArray[np.float64]
    beta: float
    observed: Bits
    _made: Fit = attribute(repr=False)
    _options: Options = attribute(repr=False)
    _labels: Labels | None = attribute(repr=False)


@dataclass(frozen=True)
class Corrupted:
    """A noisy image.

    Attributes:
        image: True for black, or 8-bit grey under Gaussian noise.
        statistics: The fields of the statistics record.
    """

    image: Picture
    statistics: Statistics
