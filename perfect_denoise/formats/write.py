"""Pages into a file. Any process can `encode` one, and one `PageWriter` joins them."""

import hashlib
import io
import zlib
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import IO, NamedTuple

import numpy as np

from ..core.arrays import Bytes, Values, bands
from ..core.errors import FileError
from ..core.page import Dpi
from . import directory as tiff
from .detection import Format
from .directory import ByteOrder, Directory, Tags
from .group4 import group4
from .pdf.encoding import Embedded, embed
from .resolution import dpi_to_fit_paper
from .stamp import KEYWORD

Encoded = bytes | Directory | Embedded | Values
# The shape of a whole array file, given that of a page.
ArrayShape = Callable[[tuple[int, ...]], tuple[int, ...]]


class Raster(NamedTuple):
    """With a palette of RGB rows, the values are places in it."""

    values: Values
    dpi: Dpi | None = None
    palette: Bytes | None = None
    # In place of a PDF's scan: the height of each of its strips, and its ink if it was bilevel.
    strips: Sequence[int] = ()
    original: Values | None = None
    # For a TIFF: what it keeps of its input.
    tags: Tags = {}  # noqa: RUF012
    order: ByteOrder = "<"
    black_is_zero: bool = False
    describes_stack: bool = False
    # For a new PDF: whether the page is to be the size of paper, for want of a resolution.
    fits_paper: bool = False

    def digest(self) -> str:
        """Of the pixels as they will be decoded, in any format."""
        digest = hashlib.sha256(b"%dx%d" % self.values.shape[:2])
        for rows in bands(self.values.shape):
            band = self.values[rows] if self.palette is None else self.palette[self.values[rows]]
            band = np.packbits(band, 1) if band.dtype == np.bool_ else band
            digest.update(band.astype(band.dtype.newbyteorder("<"), copy=False).tobytes())
        return digest.hexdigest()


def encode(raster: Raster, format: Format, stamp: str) -> Encoded:
    if format == "npy":
        return raster.values
    if format == "pdf":
        if raster.fits_paper:
            raster = raster._replace(dpi=dpi_to_fit_paper(raster.values.shape[:2]))
        return embed(raster.values, raster.dpi, raster.palette, raster.strips, raster.original)
    if format == "tiff":
        return _tiff(raster, stamp)
    return _png(raster, stamp) if format == "png" else _netpbm(raster, stamp)


class PageWriter:
    def __init__(self, file: IO[bytes], array_shape: ArrayShape) -> None:
        self._file, self._array_shape, self._tiff_link = file, array_shape, 4
        self._layout: object = None

    def add(self, page: Encoded) -> None:
        """An array may hold several pages."""
        assert not isinstance(page, Embedded)
        is_first = not self._file.tell()
        if isinstance(page, bytes):
            self._file.write(page)
        elif isinstance(page, Directory):
            if self._layout or (is_first and page.describes_stack):
                self._check_layout(page.tags[tiff.BITS] == 1)
            self._tiff_link = page.append_to(self._file, self._tiff_link)
        else:
            self._check_layout((page.dtype, page.shape[-2:]))
            if is_first:
                shape = self._array_shape(page.shape[-2:])
                header = {"descr": page.dtype.str, "fortran_order": False, "shape": shape}
                np.lib.format.write_array_header_1_0(self._file, header)
            self._file.write(np.ascontiguousarray(page).data)

    def _check_layout(self, layout: object) -> None:
        self._layout = self._layout or (layout,)
        if self._layout != (layout,):
            raise FileError("this page is not of the first one's size or kind, as a stack needs")

    def finish(self) -> None:
        """These formats have no ending."""


def _tiff(raster: Raster, stamp: str) -> Directory:
    values, is_ink = raster.values, raster.values.dtype == np.bool_
    rows = [slice(0, len(values))] if is_ink else list(bands(values.shape))
    if is_ink:
        strips = [group4(values ^ raster.black_is_zero)]
    else:
        stored = values.dtype.newbyteorder(raster.order)
        strips = [zlib.compress(values[part].astype(stored).tobytes()) for part in rows]
    home = tiff.SOFTWARE if tiff.DESCRIPTION in raster.tags else tiff.DESCRIPTION
    page = Directory(
        {home: tiff.text_tag(stamp.encode())}, strips, raster.order, raster.describes_stack
    )
    page.tags |= {tiff.WIDTH: values.shape[1], tiff.HEIGHT: len(values), tiff.SAMPLES: 1}
    page.tags |= {tiff.STRIP_ROWS: rows[0].stop, tiff.BITS: 1 if is_ink else 8 * values.itemsize}
    page.tags[tiff.COMPRESSION] = 4 if is_ink else 8
    page.tags[tiff.PHOTOMETRIC] = int(not is_ink or raster.black_is_zero)
    if values.dtype.kind in "if":
        page.tags[tiff.SAMPLE_FORMAT] = 2 if values.dtype.kind == "i" else 3
    if raster.palette is not None:
        colours = np.resize(raster.palette, (256, 3)).T.ravel() * np.uint16(257)
        page.tags |= {tiff.PHOTOMETRIC: 3, tiff.COLOUR_MAP: colours}
    if raster.dpi:
        x, y = (Fraction(v).limit_denominator(1000).as_integer_ratio() for v in raster.dpi)
        page.tags |= {
            tiff.X_RESOLUTION: np.array([x], "u4"),
            tiff.Y_RESOLUTION: np.array([y], "u4"),
        }
        page.tags[tiff.UNIT] = 2
    page.tags |= tiff.without(raster.tags, home)
    return page


def _png(raster: Raster, stamp: str) -> bytes:
    from PIL import Image, PngImagePlugin

    values, info = raster.values, PngImagePlugin.PngInfo()
    if values.dtype == np.bool_:
        packed = np.packbits(values, 1).tobytes()
        image = Image.frombytes("1", values.shape[::-1], packed, "raw", "1;I")
    else:
        image = Image.fromarray(values)
    if raster.palette is not None:
        image.putpalette(raster.palette.tobytes())
    info.add_text(KEYWORD, stamp)
    image.save(file := io.BytesIO(), "PNG", pnginfo=info, dpi=raster.dpi, compress_level=4)
    return file.getvalue()


def _netpbm(raster: Raster, stamp: str) -> bytes:
    values = raster.values if raster.palette is None else raster.palette[raster.values]
    kind, size = 4, f"{values.shape[1]} {len(values)}"
    if values.dtype == np.bool_:
        values = np.packbits(values, 1)
    else:
        kind, size = 3 + values.ndim, f"{size}\n{np.iinfo(values.dtype).max}"
    header = f"P{kind}\n# {KEYWORD} {stamp}\n{size}\n".encode()
    return header + values.astype(values.dtype.newbyteorder(">"), copy=False).tobytes()
