"""The page that goes into the pipeline, and what its source says about its values."""

from dataclasses import dataclass, field, replace
from typing import Literal, Self

import numpy as np

from .arrays import Bits, Bytes, Values
from .labels import Labels
from .masks import Masks
from .tones import as_ink, lightness

# Across and down.
Dpi = tuple[float, float]
Kind = Literal["page", "mask", "labels", "map"]
# How a page may be moved: not at all, by a turn and a shift, or in any way.
Freedom = Literal["fixed", "rigid", "free"]


@dataclass(frozen=True)
class Page:
    """One upright image or one stack of slices, and all that is known about it.

    Attributes:
        pixels: Booleans with True for black. A page may instead have bytes with 0 for black, or
            three planes of bytes: lightness, blueness and redness. A map has P(object) as float32,
            and many labels have each pixel's place among them.
        kind: What `intake` took it for.
        reason: Why, for the statistics.
        dpi: None if it is not known.
        labels: The values in which its result is written, if it is to keep them.
        masks: The pixels to protect, and those that are missing.
        freedom: Which geometric changes are allowed. A PDF's text layer can follow a rotation.
        axis: Of a stack, the one that runs through a volume. The others hold separate volumes.
        may_have_dirt: False for a mask that is no drawing, whose small marks are its objects.
    """

    pixels: Values
    kind: Kind
    reason: str
    dpi: Dpi | None = None
    labels: Labels | None = None
    masks: Masks = field(default_factory=Masks)
    freedom: Freedom = "free"
    axis: int | None = None
    may_have_dirt: bool = True

    @property
    def shape(self) -> tuple[int, ...]:
        """Height and width."""
        return self.pixels.shape[-2:]

    @property
    def aspect(self) -> float:
        """How many times as tall as it is wide a pixel is."""
        return self.dpi[0] / self.dpi[1] if self.dpi else 1

    @property
    def is_grey(self) -> bool:
        """True of a colour page too."""
        return self.kind == "page" and self.pixels.dtype != np.bool_

    @property
    def is_colour(self) -> bool:
        return self.is_grey and self.pixels.ndim == 3

    @property
    def is_stack(self) -> bool:
        """Whether its model is that of a volume. A flat image of labels has such a model too."""
        return self.kind == "labels" or (self.pixels.ndim > 2 and not self.is_grey)

    def seen(self) -> Values:
        """Of a stack, each voxel's colour or label before any cleaning."""
        return self.ink() if self.kind == "map" else self.pixels

    def ink(self) -> Bits:
        """A page that is not bilevel is cut at one threshold."""
        return as_ink(self.pixels)

    def lightness(self) -> Bytes:
        return lightness(self.pixels)

    def with_masks(self, masks: Masks) -> Self:
        """Pixels that hold no data are missing as well."""
        masks.check_shape(self.shape)
        return replace(self, masks=masks.with_void(self.labels.void if self.labels else None))


@dataclass(frozen=True)
class Encoding:
    """What the source of an array says about its values."""

    # Whether the values are exact, and so may be a mask's.
    holds_values: bool = False
    # In an array file, booleans and spins are masks too.
    is_array: bool = False
    # In the files that scientists use, any two values are kept as they are.
    is_scientific: bool = False
    white_is_zero: bool = False
    nodata: float | None = None
