"""What a decoded page means, and how a result for it is written back."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice
from typing import Self

import numpy as np

from ..core.arrays import Bits, Floats, Values
from ..core.errors import FileError
from ..core.labels import Labels, void_of
from ..core.options import Options
from ..core.page import Dpi, Page
from ..core.result import Toned
from ..core.tones import Picture
from ..intake import ALONE, Stacking, ink_of, judge_stack, take_in, take_in_stack
from ..render.layers import layers_of
from ..review.maps import probability_picture
from .axes import Axes
from .detection import ARRAY_FORMATS, Format
from .directory import UNIT, X_RESOLUTION, Y_RESOLUTION, without
from .page import Metadata, StoredPage
from .pixels import in_srgb, picture_of
from .resolution import is_photograph
from .result import Raster
from .source import reading

# Pages that state at least this resolution, and hold only black and white, are on paper.
PAGE_DPI = 70


@dataclass
class Content:
    """It has `labels` if its result is to keep its values."""

    metadata: Metadata
    dpi: Dpi | None = None
    strips: Sequence[int] = ()
    labels: Labels | None = None
    kind: str = "page"
    # The ink of a bilevel scan that is cleaned within its PDF.
    original: Bits | None = None
    # Its resolution was not believed.
    is_photograph: bool = False
    # The orientation that it was given as it was decoded, and its shape then.
    orientation: int = 1
    shape: tuple[int, ...] = ()

    @classmethod
    def of(cls, page: StoredPage | None, dpi: Dpi | None = None) -> Self:
        """A `dpi` that is given overrules the file's."""
        if not page:
            return cls(Metadata(), dpi)
        metadata = page.metadata
        if dpi:
            tags = without(metadata.value_tags, X_RESOLUTION, Y_RESOLUTION, UNIT)
            metadata = replace(
                metadata, value_tags=tags, may_be_photograph=False, is_from_camera=False
            )
        return cls(metadata, dpi or page.dpi, page.strips)

    @reading()
    def ink(self, stored: StoredPage) -> Bits:
        """The page in black and white, where its kind does not matter."""
        ink, self.labels = ink_of(values := stored.decode(), self.metadata, self._picture)
        self._note(stored, values)
        return ink

    @reading()
    def page(self, stored: StoredPage, options: Options, stacking: Stacking = ALONE) -> Page:
        to_picture = partial(self._picture, keeps_colour=options.colour == "keep")
        values = _values(stored, options.model)
        page = take_in(values, self.metadata, options.model, stacking, to_picture)
        self.labels, self.kind = page.labels, page.kind
        self._note(stored, values)
        return replace(page, dpi=self.dpi, freedom=stored.freedom)

    @reading()
    def volume(self, slices: Sequence[StoredPage], model: str, axes: Axes, reason: str) -> Page:
        decoded = (_values(stored, model) for stored in slices)
        first = next(decoded)
        values = np.fromiter(chain([first], decoded), (first.dtype, first.shape), len(slices))
        values = values.reshape(*axes.shape, *first.shape)
        page = take_in_stack(values, self.metadata, model, axes.coupled, reason)
        self.labels, self.kind = page.labels, page.kind
        return replace(page, dpi=self.dpi)

    def _note(self, stored: StoredPage, values: Values) -> None:
        self.orientation, self.shape = stored.orientation, values.shape[:2]
        if self.labels:
            return
        if values.dtype == np.bool_:
            self.original = values if stored.strips else None
        else:
            self.is_photograph = is_photograph(values.shape[:2], self.dpi, self.metadata)
            self.dpi = None if self.is_photograph else self.dpi

    def _picture(self, values: Values, keeps_colour: bool = False) -> Picture:
        metadata, values = self.metadata, _as_seen(values, self.metadata)
        if keeps_colour and metadata.profile:
            values = in_srgb(values, metadata.profile)
        return picture_of(values, metadata.holds_values, keeps_colour)

    @property
    def has_fixed_grid(self) -> bool:
        """Whether the file says things about its pixels that another size would make false."""
        metadata = self.metadata
        return (
            metadata.is_array
            or metadata.is_slice
            or bool(metadata.place_tags or metadata.stack_tags)
        )

    def plain(self, values: Values) -> Raster:
        """A picture that shares only the page's resolution and its place on the earth."""
        metadata = self.metadata
        raster = Raster(values, self.dpi, tags=metadata.place_tags, order=metadata.order)
        return raster._replace(fits_paper=self.is_photograph, is_slice=self.has_fixed_grid)

    def result(self, ink: Values, format: Format, *, bilevel: bool, alone: bool = True) -> Raster:
        """Unless `alone`, it is one of several draws, which the input's description misses."""
        labels = self.labels if ink.dtype == np.bool_ else None
        if labels and format in ARRAY_FORMATS and bilevel:
            # An array has no black, so the higher value becomes True, but for a scanned page.
            low, high = _meant(labels.values, self.metadata)
            is_flipped = low > high and (self.kind != "page" or self.metadata.is_array)
            return self.plain(~ink if is_flipped else ink)
        if labels and not bilevel and format != "pdf":
            if self.kind == "map" and labels.values.dtype.kind == "f" and format in ("png", "pbm"):
                labels = replace(labels, values=np.array([0, 255], np.float32))
            if raster := self._in_own_values(labels.written(ink), format, alone, labels.values):
                return raster
            if labels.void is not None:
                raise FileError("its nodata value does not fit this format; write a TIFF")
        # An object is the lighter colour of its map.
        raster = self.plain(~ink if self.kind == "map" else ink)
        is_kept = bool(raster.tags) and not self.metadata.white_is_zero
        return raster._replace(
            strips=self.strips,
            original=self.original,
            black_is_zero=is_kept,
            tags=raster.tags | self._metadata_for(alone).descriptive_tags,
        )

    def labelled(self, values: Values, format: Format, *, alone: bool = True) -> Raster:
        """For one slice of many labels."""
        if raster := self._in_own_values(values, format, alone, values[:0]):
            return raster
        raise FileError("its labels do not fit this format; write a TIFF")

    def toned(self, toned: Toned, format: Format) -> Raster:
        """For a result that has kept its tones."""
        if format != "pdf":
            return self.result(toned.picture, format, bilevel=False)
        ink, ground = layers_of(toned)
        return self.result(toned.mask(), format, bilevel=True)._replace(ink=ink, ground=ground)

    def probability(self, chances: Floats, format: Format) -> Raster:
        labels = self.labels
        if format in ARRAY_FORMATS:
            void = labels.void if labels else None
            return self.plain(
                chances if void is None else np.where(void, np.float32("nan"), chances)
            )
        if self.kind != "map":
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

    def _in_own_values(
        self, values: Values, format: Format, alone: bool, others: Values
    ) -> Raster | None:
        """None if they, or the `others` that the image might have held, do not fit the format."""
        # A NIfTI result keeps its header's scaling, and a map's mask has none.
        if self.kind != "map" and not format.startswith("nii"):
            values, others = _meant(values, self.metadata), _meant(others, self.metadata)
        if format in ("tiff", *ARRAY_FORMATS):
            return self._described(values, alone)
        # PNG and PGM have only unsigned integers, and black at zero.
        used = np.append(others, [values.min(), values.max()])
        is_whole = values.dtype.kind in "ui" or (
            values.dtype.kind == "f" and not (values % 1).any()
        )
        if format not in ("png", "pbm") or not is_whole or (used % 1).any():
            return None
        if not 0 <= used.min() <= used.max() < 1 << 16:
            return None
        if self.metadata.white_is_zero and others.size:
            values = np.where(np.isin(values, others), others.sum(dtype=float) - values, values)
        return self.plain(
            values.astype(np.uint16 if used.max() > 255 or others.itemsize == 2 else np.uint8)
        )


def stacking_of(slices: Iterator[StoredPage], axes: Axes, model: str) -> Stacking:
    """Takes one series from the `slices` of a file."""
    own = islice(slices, axes.pages)
    first = next(own)
    metadata, is_on_paper = first.metadata, min(first.dpi or (0,)) >= PAGE_DPI
    values = (_values(stored, model) for stored in chain([first], own))
    try:
        with reading():
            is_open = axes.pages > 1 and metadata.holds_values
            found = (
                judge_stack(values, axes.shape, axes.coupled, metadata, model) if is_open else ALONE
            )
    except FileError:
        # Among pages, one that cannot be read is reported when its turn comes.
        if axes.is_declared:
            raise
        return ALONE
    if axes.is_declared:
        for _ in own:  # up to the next series
            pass
        return found
    # Each page of a document may be of another kind.
    is_document = is_on_paper and found.mask_values == (0, 255)
    return found._replace(volume_reason=found.volume_reason * (not is_document), are_pictures=False)


def _values(stored: StoredPage, model: str) -> Values:
    """A probability map may be stored as grey in a palette or in three channels, or be scaled."""
    values, metadata = stored.decode(), stored.metadata
    if model != "probability":
        return values
    values = values if metadata.palette is None else metadata.palette[values]
    if values.ndim == 3 and values.shape[2] == 3 and (values == values[..., :1]).all():
        return values[..., 0]
    return _meant(values, metadata)


def _meant(values: Values, metadata: Metadata) -> Values:
    """What stored values stand for."""
    slope, intercept = metadata.scaling
    if (slope, intercept) == (1, 0):
        return values
    # The stored slope is itself rounded, so what is nearly whole was meant to be.
    meant = values * np.float64(slope) + intercept
    return np.where(abs(meant - meant.round()) < abs(slope) / 1000, meant.round(), meant).astype(
        np.float32
    )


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
