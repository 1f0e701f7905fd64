"""The page that goes into the pipeline, and how an array of values becomes one."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Literal, Self

import numpy as np

from .arrays import Bits, Bytes, Values
from .errors import UsageError
from .labels import Labels, chances_of, labels_of_mask
from .masks import Masks
from .stack import Stack, has_many_labels
from .tones import Picture, as_ink, as_picture, lightness

# Across and down.
Dpi = tuple[float, float]
PageKind = Literal["bilevel", "grey", "colour", "probability"]
# How a page may be moved: not at all, by a turn and a shift, or in any way.
Freedom = Literal["fixed", "rigid", "free"]


@dataclass(frozen=True)
class Page:
    """One upright page, and all that is known about it.

    Attributes:
        pixels: By kind: booleans with True for black; bytes with 0 for black; three planes of
            bytes, which are lightness, blueness and redness; or P(object) as float32.
        dpi: None if it is not known.
        labels: For a mask or a probability map, the values in which its result is written.
        masks: The pixels to protect, and those that are missing.
        freedom: How far what else refers to its pixels can follow them.
    """

    pixels: Picture
    kind: PageKind
    dpi: Dpi | None = None
    labels: Labels | None = None
    masks: Masks = field(default_factory=Masks)
    freedom: Freedom = "free"

    @property
    def shape(self) -> tuple[int, ...]:
        """Height and width."""
        return self.pixels.shape[-2:]

    @property
    def is_grey(self) -> bool:
        """True of a colour page too."""
        return self.kind in ("grey", "colour")

    @property
    def is_mask(self) -> bool:
        """Whether it shows objects and not writing, as a probability map does too."""
        return self.labels is not None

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
    is_scientific: bool = False
    # The two values of the stack that it is a slice of.
    mask_values: tuple[float, ...] | None = None
    white_is_zero: bool = False
    nodata: float | None = None


def read_page(
    values: Values,
    encoding: Encoding = Encoding(holds_values=True),
    *,
    is_probability: bool = False,
    dpi: Dpi | None = None,
    to_picture: Callable[[Values], Picture] = as_picture,
) -> Page:
    """Tell a mask from a picture. `to_picture` converts values that prove to be a picture's."""
    if is_probability:
        chances, of_map = chances_of(values, encoding.nodata)
        return Page(chances, "probability", dpi, of_map)
    if labels := _labels(values, encoding):
        return Page(labels.ink_of(values), "bilevel", dpi, labels)
    picture = to_picture(values)
    if picture.dtype == np.bool_:
        return Page(picture, "bilevel", dpi)
    return Page(picture, "colour" if picture.ndim == 3 else "grey", dpi)


def read_labels(values: Values, encoding: Encoding, model: str) -> Stack | None:
    """None unless it is an image of more than two labels, or the model says that it has labels."""
    if model == "labels":
        if values.ndim != 2 or not encoding.holds_values or values.dtype.kind not in "buif":
            raise UsageError("labels need one channel, in a lossless format and with no palette")
        return Stack(values, nodata=encoding.nodata)
    if model != "auto" or values.ndim != 2 or not values.size:
        return None
    if not encoding.holds_values or values.dtype.kind not in "uif" or _labels(values, encoding):
        return None
    has_many = has_many_labels(values, encoding.nodata, encoding.is_scientific)
    return Stack(values, nodata=encoding.nodata) if has_many else None


def _labels(values: Values, encoding: Encoding) -> Labels | None:
    if encoding.is_array and values.dtype == np.bool_:
        return Labels(np.array([False, True]))
    if encoding.is_array and values.dtype == np.int8 and (abs(values) == 1).all():
        return Labels(np.array([-1, 1], np.int8))  # spins, as `sample` writes them
    if not encoding.holds_values:
        return None
    labels = labels_of_mask(
        values, encoding.nodata, encoding.is_scientific or bool(encoding.mask_values)
    )
    if labels and encoding.mask_values:
        labels = replace(labels, values=np.array(encoding.mask_values[::-1], values.dtype))
    if labels and encoding.white_is_zero:
        return replace(labels, values=labels.values[::-1])
    return labels
