"""What comes out for a page: a cleaned image, exact draws, or a noisy copy."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .arrays import Bits, Bytes, Floats, Values
from .frame import Frame
from .labels import Labels
from .page import Dpi
from .statistics import Statistics
from .tones import Picture, lightness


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


class Toned(NamedTuple):
    """A page in its own tones, and how a PDF is to hold it."""

    # Grey, or rows by columns by red, green and blue.
    picture: Bytes
    # The sharp marks on its paper, eight pixels to a byte.
    packed: Bytes
    # Whether it has photographs or panels, whose detail is not in the mask.
    has_pictures: bool

    def mask(self) -> Bits:
        return np.unpackbits(self.packed, 1, self.picture.shape[1]).view(np.bool_)


@dataclass(frozen=True)
class Result:
    """A cleaned image. For a probability map, read "object" for "black". With more than two labels,
    read "not as it was", and take the labels from `mask`.

    Attributes:
        image: True for black.
        statistics: The fields of the statistics record.
        removals: Up to four of the removed marks that were likeliest to be meant. On a grey page
            they include places where writing is in doubt.
        dpi: The resolution of `image`, across and down, if it is known.
    """

    image: Bits
    _probability: Callable[[], Floats] = field(repr=False)
    _observed: Callable[[], Bits] = field(repr=False)
    statistics: Statistics
    removals: tuple[Removal, ...]
    dpi: Dpi | None = None
    _labels: Labels | None = field(default=None, repr=False)
    # Where the page lies in the input, before it is enlarged, if it was moved or cut.
    _frame: Frame | None = field(default=None, repr=False)
    _toned: Toned | None = field(default=None, repr=False)
    # Of many labels, the result in their own values.
    _values: Values | None = field(default=None, repr=False)

    @cached_property
    def probability(self) -> Floats:
        """P(black), as float32."""
        return self._probability()

    @cached_property
    def observed(self) -> Bits:
        """The input in black and white, before any cleaning."""
        return self._observed()

    @property
    def picture(self) -> Bytes:
        """With `colour="keep"`, a grey or colour page in its own tones: bytes of grey, or of red,
        green and blue. Otherwise it is `image`, with 0 for black and 255 for white."""
        return lightness(self.image) if self._toned is None else self._toned.picture

    @property
    def mask(self) -> Values:
        """The result in the input's own type and values, if that was a mask or a probability map.
        Otherwise it is `image`."""
        if self._values is not None:
            return self._values
        return self._labels.written(self.image) if self._labels else self.image

    def _slices(self) -> Iterator["Result"]:
        """Flat results, in the order of a file's pages. A flat one has only itself."""
        for at in np.ndindex(self.image.shape[:-2]):
            labels, values = self._labels, self._values
            if labels and labels.void is not None:
                labels = replace(labels, void=labels.void[at])
            yield replace(
                self,
                image=self.image[at],
                _probability=lambda at=at: self.probability[at],  # type: ignore[misc]
                _observed=lambda at=at: self.observed[at],  # type: ignore[misc]
                _labels=labels,
                _values=None if values is None else values[at],
            )


@dataclass(frozen=True)
class Samples:
    """Independent draws. For a probability map, read "object" for "black".

    Attributes:
        images: True for black, or the states of a Potts model, from 0. The first axis counts the
            draws.
        statistics: The fields of the statistics record.
    """

    images: Values
    statistics: Statistics
    _labels: Labels | None = field(default=None, repr=False)
    _values: Values | None = field(default=None, repr=False)

    @property
    def spins(self) -> NDArray[np.int8]:
        """+1 for black and -1 for white, or the states of a Potts model."""
        return self.images if self.statistics.states else 2 * self.images.astype(np.int8) - 1

    @property
    def masks(self) -> Values:
        """The draws in the input's own type and values, as `Denoised.mask`."""
        if self._values is not None:
            return self._values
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
