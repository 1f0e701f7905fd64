"""Pages into a file. Any process can `encode` one, and one `PageWriter` joins them."""

import io
import zlib
from collections.abc import Callable
from fractions import Fraction
from typing import IO

import numpy as np

from ..core.arrays import Values, bands
from ..core.errors import FileError
from ..core.tones import lightness
from . import directory as tiff
from .detection import ARRAY_FORMATS, Format
from .directory import Directory
from .group4 import group4
from .pdf.encoding import Embedded, embed
from .result import Raster
from .stamp import KEYWORD

JPEG_QUALITY = 90

Encoded = bytes | Directory | Embedded | Values
# The shape of a whole array file, given that of a page.
ArrayShape = Callable[[tuple[int, ...]], tuple[int, ...]]


def encode(raster: Raster, format: Format, stamp: str) -> Encoded:
    if format in ARRAY_FORMATS:
        return raster.values
    if format == "pdf":
        return embed(raster)
    if format == "jpeg":
        return _jpeg(raster)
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
                self._check_layout(np.array_equal(page.tags[tiff.BITS], 1))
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

    def drop(self) -> None:
        """A page that is left out leaves no trace."""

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
    if values.ndim == 3:
        page.tags |= {tiff.SAMPLES: 3, tiff.BITS: np.full(3, 8, "u2"), tiff.PHOTOMETRIC: 2}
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


def _jpeg(raster: Raster) -> bytes:
    from PIL import Image

    values = raster.values if raster.palette is None else raster.palette[raster.values]
    image = Image.fromarray(lightness(values) if values.dtype == np.bool_ else values)
    # Thin coloured strokes need their colour at full size.
    settings = {"quality": JPEG_QUALITY, "subsampling": 0, "dpi": raster.dpi or (0, 0)}
    image.save(file := io.BytesIO(), "JPEG", **settings)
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
