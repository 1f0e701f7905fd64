"""What a decoded page means, and how a result for it is written back."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from ..core.arrays import Bits, Floats, Values
from ..core.errors import FileError
from ..core.labels import Labels, void_of
from ..core.page import Dpi, Page, read_labels, read_page
from ..core.result import Result
from ..core.stack import Stack
from ..render.layers import layers_of
from ..review.maps import probability_picture
from .detection import ARRAY_FORMATS, Format
from .directory import UNIT, X_RESOLUTION, Y_RESOLUTION, without
from .page import Metadata, StoredPage
from .pixels import picture_of
from .resolution import is_photograph
from .result import Raster
from .source import reading


@dataclass
class Content:
    """A mask or a probability map has `labels`."""

    metadata: Metadata
    dpi: Dpi | None = None
    strips: Sequence[int] = ()
    labels: Labels | None = None
    is_probability: bool = False
    # The ink of a bilevel scan that is cleaned within its PDF.
    original: Bits | None = None
    # Its resolution was not believed.
    is_photograph: bool = False

    @classmethod
    def of(cls, page: StoredPage | None, dpi: Dpi | None = None) -> Self:
        """A `dpi` that is given overrules the file's."""
        if not page:
            return cls(Metadata(), dpi)
        metadata = page.metadata
        if dpi:
            tags = without(metadata.value_tags, X_RESOLUTION, Y_RESOLUTION, UNIT)
            metadata = replace(metadata, value_tags=tags)
        return cls(metadata, dpi or page.dpi, page.strips)

    @classmethod
    def read(cls, stored: StoredPage, *, dpi: Dpi | None = None) -> tuple[Self, Page]:
        self, page = cls.read_for("", stored, dpi)
        assert isinstance(page, Page)
        return self, page

    @classmethod
    @reading()
    def read_for(cls, model: str, stored: StoredPage, dpi: Dpi | None) -> tuple[Self, Page | Stack]:
        self, values, metadata = cls.of(stored, dpi), stored.decode(), stored.metadata
        if stack := read_labels(values, metadata, model):
            return self, stack
        is_probability = model == "probability"
        values = as_chances(values, metadata) if is_probability else values
        page = read_page(
            values,
            metadata,
            is_probability=is_probability,
            to_picture=lambda values: picture_of(_as_seen(values, metadata), metadata.holds_values),
        )
        self.labels, self.is_probability = page.labels, is_probability
        if not (dpi or page.is_mask or values.dtype == np.bool_):
            self.is_photograph = is_photograph(page.shape, self.dpi, metadata)
            self.dpi = None if self.is_photograph else self.dpi
        if stored.strips and values.dtype == np.bool_ and not page.is_mask:
            self.original = values
        return self, replace(page, dpi=self.dpi, freedom=stored.freedom)

    @property
    def has_fixed_grid(self) -> bool:
        """Whether the file says things about its pixels that another size would make false."""
        metadata = self.metadata
        return metadata.is_array or bool(metadata.place_tags or metadata.stack_tags)

    def plain(self, values: Values) -> Raster:
        """A picture that shares only the page's resolution and its place on the earth."""
        metadata = self.metadata
        raster = Raster(values, self.dpi, tags=metadata.place_tags, order=metadata.order)
        return raster._replace(fits_paper=self.is_photograph)

    def result(self, ink: Values, format: Format, *, bilevel: bool, alone: bool = True) -> Raster:
        """Unless `alone`, it is one of several draws, which the input's description misses."""
        labels = self.labels
        if labels and not bilevel and format != "pdf" and ink.dtype == np.bool_:
            if format in ("tiff", *ARRAY_FORMATS):
                return self._described(labels.written(ink), alone)
            if labels := self._within_16_bits(labels):
                return self.plain(labels.written(ink))
        # An object is the lighter colour of its map.
        raster = self.plain(~ink if self.is_probability else ink)
        is_kept = bool(raster.tags) and not self.metadata.white_is_zero
        return raster._replace(
            strips=self.strips,
            original=self.original,
            black_is_zero=is_kept,
            tags=raster.tags | self._metadata_for(alone).descriptive_tags,
        )

    def labelled(self, values: Values, format: Format, *, alone: bool = True) -> Raster:
        """For one slice of a label image or a volume, in its own values."""
        if format in ARRAY_FORMATS or (format == "tiff" and values.dtype != np.bool_):
            return self._described(values, alone)
        if values.dtype == np.bool_:
            return self.plain(~values)
        if format in ("png", "pbm") and 0 <= values.min() <= values.max() < 1 << 16:
            is_wide = values.max() > 255 or values.dtype.itemsize == 2
            return self.plain(values.astype(np.uint16 if is_wide else np.uint8))
        raise FileError("its labels do not fit this format; write a TIFF")

    def toned(self, result: Result, format: Format) -> Raster:
        """For a result that has kept its tones."""
        if format != "pdf":
            return self.result(result.picture, format, bilevel=False)
        mask, ink, ground = layers_of(result.picture, result.image, result._photographs)
        return self.result(mask, format, bilevel=True)._replace(ink=ink, ground=ground)

    def probability(self, chances: Floats, format: Format) -> Raster:
        labels = self.labels
        if format in ARRAY_FORMATS:
            void = labels.void if labels else None
            return self.plain(
                chances if void is None else np.where(void, np.float32("nan"), chances)
            )
        if not self.is_probability:
            return self.plain(probability_picture(chances))
        assert labels
        if format != "tiff" or labels.values.dtype == np.bool_:
            return self.plain(255 - probability_picture(chances))
        scaled = chances * labels.values[1]
        scaled = scaled if labels.values.dtype.kind == "f" else np.rint(scaled)
        return self._described(labels.voided(scaled.astype(labels.values.dtype)), True)

    def _described(self, values: Values, alone: bool) -> Raster:
        metadata, raster = self._metadata_for(alone), self.plain(values)
        tags = raster.tags | metadata.descriptive_tags | metadata.value_tags | metadata.stack_tags
        return raster._replace(tags=tags, describes_stack=bool(metadata.stack_tags))

    def _metadata_for(self, alone: bool) -> Metadata:
        return self.metadata if alone else self.metadata.excerpted()

    def _within_16_bits(self, labels: Labels) -> Labels | None:
        """For PNG and PGM, which have only unsigned integers, and black at zero."""
        if labels.values.dtype == np.bool_:
            return None
        values = labels.values[::-1] if self.metadata.white_is_zero else labels.values
        if self.is_probability and values.dtype.kind == "f":
            values = np.array([0, 255], np.uint8)
        used: list[Any] = [*values.tolist(), *([] if labels.void is None else [labels.nodata])]
        if all(0 <= value < 1 << 16 and value == int(value) for value in used):
            is_wide = max(used) > 255 or values.dtype.itemsize == 2
            return replace(labels, values=values.astype(np.uint16 if is_wide else np.uint8))
        if labels.void is not None:
            raise FileError("its nodata value does not fit this format; write a TIFF")
        return None


def as_chances(values: Values, metadata: Metadata) -> Values:
    """A probability map may be stored as grey in a palette or in three channels, or be scaled."""
    values = values if metadata.palette is None else metadata.palette[values]
    if values.ndim == 3 and values.shape[2] == 3 and (values == values[..., :1]).all():
        return values[..., 0]
    slope, intercept = metadata.scaling
    if (slope, intercept) == (1, 0):
        return values
    # The stored slope is itself rounded.
    return (values * np.float32(slope) + np.float32(intercept)).round(6)


def _as_seen(values: Values, metadata: Metadata) -> Values:
    if values.dtype == np.bool_:
        return values
    if metadata.palette is not None:
        return metadata.palette[values]
    # In a picture, a nodata value that is no tone is taken for paper.
    void = (
        None
        if metadata.nodata is None or metadata.nodata >= 0
        else void_of(values, metadata.nodata)
    )
    if void is not None:
        values = np.where(void, values[~void].max(initial=0), values)
    if metadata.white_is_zero:
        return max(values.max(), 1) - values if values.dtype.kind == "f" else ~values
    return values
