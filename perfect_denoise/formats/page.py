"""A document, and its pages, cut out of their file so that any process can decode them."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from ..core.arrays import Values
from ..core.errors import Argument, FileError, Message
from ..core.model import MAX_PIXELS
from ..core.page import Dpi, Encoding, Freedom
from ..core.turning import oriented, swaps_axes
from .axes import Axes
from .directory import PAGE_NUMBER, ByteOrder, Tags, without
from .source import DEFAULT_MAX_PIXELS, reading
from .stamp import HEAD_BYTES


@dataclass(frozen=True)
class Metadata(Encoding):
    """What a file says about a page's values, and what of that a result can keep."""

    palette: Values | None = None
    # TIFF tags: those that suit any picture of the page, those that suit only values of its type,
    # those that give the layout of the whole file, and those that say what the document is. Some
    # hold bytes in the file's own order.
    place_tags: Tags = field(default_factory=dict)
    value_tags: Tags = field(default_factory=dict)
    stack_tags: Tags = field(default_factory=dict)
    descriptive_tags: Tags = field(default_factory=dict)
    order: ByteOrder = "<"
    # Whether the resolution may be only a program's default, and whether EXIF tells of an exposure.
    may_be_photograph: bool = False
    is_from_camera: bool = False
    # What multiplies a stored value, and is then added to it, to give its meaning.
    scaling: tuple[float, float] = 1, 0
    # An ICC profile.
    profile: bytes | None = None
    # Whether the file gives one size for all its pages, as slices of a stack.
    is_slice: bool = False

    def excerpted(self) -> "Metadata":
        """For a page that is written without the rest of its file, or among the pages of others."""
        descriptive = without(self.descriptive_tags, PAGE_NUMBER)
        return replace(self, is_slice=False, stack_tags={}, descriptive_tags=descriptive, order="<")


@dataclass
class StoredPage:
    data: bytes
    decoder: Callable[[bytes], Values]
    # As stored, before any turn.
    stored_dpi: Dpi | None = None
    # As in EXIF.
    orientation: int = 1
    # Any text that describes the page and is not in the data.
    description: bytes = b""
    metadata: Metadata = field(default_factory=Metadata)
    # For a scan that is cleaned within its PDF, the height of each image that it is made of.
    strips: list[int] = field(default_factory=list)
    freedom: Freedom = "free"
    # Whether its PDF draws it at a slant.
    is_slanted: bool = False

    @property
    def stamped(self) -> bytes:
        """Where the page's stamp is, if it has one."""
        return self.description or self.data[:HEAD_BYTES]

    @property
    def dpi(self) -> Dpi | None:
        if not self.stored_dpi or not all(1 < value < 1e6 for value in self.stored_dpi):
            return None
        # Formats that count dots a metre cannot hold a whole number of dots an inch.
        x, y = (round(v) if math.isclose(v, round(v), abs_tol=0.02) else v for v in self.stored_dpi)
        return (y, x) if swaps_axes(self.orientation) else (x, y)

    def decode(self) -> Values:
        """The pixels, upright: booleans with True for black, numbers, or grey or RGB with any
        opacity. This lets go of the data, and so works only once."""
        data, self.data = self.data, b""
        with reading():
            values = self.decoder(data)
        return oriented(values, self.orientation)


class Header(NamedTuple):
    """`cut` must be called before the next header is asked for."""

    width: int
    height: int
    cut: Callable[[], StoredPage]
    # Of the whole file, if it is an array.
    array_shape: tuple[int, ...] | None = None
    # Those of the whole file, if its pages may be slices of labels.
    series: Sequence[Axes] = ()
    nifti: object = None


class Selection(NamedTuple):
    """What is wanted of a file."""

    max_pixels: int = DEFAULT_MAX_PIXELS
    # None for all.
    page: int | None = None
    # Whether a PDF's scans are to be replaced within it, and if so, whether the grey ones are.
    in_place: bool = False
    greys: bool = False
    # Whether those scans are wanted the way up that their pages show them.
    as_shown: bool = False

    def check_page(self, pages: int) -> None:
        if self.page and self.page > pages:
            raise FileError(f"it has no page {self.page}, only {pages}")


class Entry(NamedTuple):
    page: int | None
    pixels: int = 0
    reason: Message = ()


class Document(ABC):
    """Checks every header at once, and then hands out one page at a time: one for each entry."""

    def __init__(self, selection: Selection) -> None:
        self.selection = selection
        self.entries: list[Entry] = []
        self.left: list[Entry] = []
        self.array_shape: tuple[int, ...] | None = None
        self.series: Sequence[Axes] = ()
        # The header of a NIfTI file.
        self.nifti: object = None

    def add_entry(self, page: int, width: int, height: int) -> None:
        if min(width, height) < 1:
            raise FileError(f"the file is damaged (page {page} is {width}x{height})")
        if width * height > (limit := min(self.selection.max_pixels, MAX_PIXELS)):
            over = f"page {page} is too large: {width}x{height} is over the limit of {limit:,}"
            raise FileError(f"{over} pixels (", Argument("max_pixels"), ")")
        self.entries.append(Entry(page, width * height))

    @abstractmethod
    def pages(self) -> Iterator[StoredPage]: ...

    def slices(self) -> Iterator[StoredPage]:
        """All the pages of the `series`, whichever were selected."""
        return self.pages()

    @property
    def axes(self) -> Axes | None:
        """Of the selected pages as one array, if the file declares them. Series that are alike
        gain a first axis."""
        if not (self.series and self.series[0].is_declared):
            return None
        first, *others = self.series
        if self.selection.page:
            return first._replace(shape=(), names="")
        if any(axes[:2] != first[:2] for axes in others):
            return None
        return first.repeated(len(self.series), "R") if others else first


def page_of(values: Values, dpi: Dpi | None = None, orientation: int = 1) -> StoredPage:
    """For pixels that had to be decoded where the file is open."""
    data = (np.packbits(values) if values.dtype == np.bool_ else values).tobytes()
    return StoredPage(data, partial(_unpack, values.shape, values.dtype.str), dpi, orientation)


def _unpack(shape: tuple[int, ...], kind: str, data: bytes) -> Values:
    if np.dtype(kind) != np.bool_:
        return np.frombuffer(data, kind).reshape(shape)
    bits = np.unpackbits(np.frombuffer(data, np.uint8), count=math.prod(shape))
    return bits.view(np.bool_).reshape(shape)


def dpi_in(x: float, y: float, unit: int) -> Dpi:
    """From the three tags of TIFF and EXIF."""
    factor = {2: 1, 3: 2.54}.get(unit, 0)
    return float(x) * factor, float(y or x) * factor
