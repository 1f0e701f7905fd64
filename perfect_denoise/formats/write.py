"""Pages into a file. Any process can `encode` one, and one `PageWriter` joins them."""

import io
import zlib
from fractions import Fraction
from typing import IO

import numpy as np

from ..core.arrays import Values, bands
from ..core.errors import FileError
from ..core.tones import lightness
from . import directory as tiff
from .axes import Axes
from .detection import ARRAY_FORMATS, Format
from .directory import Directory
from .group4 import group4
from .pdf.encoding import Embedded, embed
from .result import Raster
from .stamp import KEYWORD

JPEG_QUALITY = 90
# Of a TIFF's resolution.
NO_UNIT, INCH = 1, 2

Encoded = bytes | Directory | Embedded | Values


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
    """An array file has the `whole` shape, or else that of its `axes` and a page."""

    def __init__(self, file: IO[bytes], axes: Axes, whole: tuple[int, ...] | None) -> None:
        self._file, self._axes, self._whole, self._tiff_link = file, axes, whole, 4
        self._adds_axes = axes.is_declared and bool(axes.shape or axes.voxel)
        self._layout: object = None

    def add(self, page: Encoded) -> None:
        """An array may hold several pages."""
        assert not isinstance(page, Embedded)
        is_first = not self._file.tell()
        if isinstance(page, bytes):
            self._file.write(page)
        elif isinstance(page, Directory):
            self._adds_axes &= page.is_slice and not page.describes_stack
            if self._adds_axes:
                _describe(page, self._axes, is_first)
            if self._layout or (is_first and page.describes_stack):
                self._check_layout(np.array_equal(page.tags[tiff.BITS], 1))
            self._tiff_link = page.append_to(self._file, self._tiff_link)
        else:
            self._check_layout((page.dtype, page.shape[-2:]))
            if is_first:
                shape = self._whole or (*self._axes.shape, *page.shape[-2:])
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
        {home: tiff.text_tag(stamp.encode())},
        strips,
        raster.order,
        raster.describes_stack,
        raster.is_slice,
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
        page.tags |= _resolution(raster.dpi, INCH)
    page.tags |= tiff.without(raster.tags, home)
    return page


def _resolution(pixels_a_unit: tuple[float, float], unit: int) -> tiff.Tags:
    x, y = (
        np.array([Fraction(v).limit_denominator(int(max(1000, 1e3 / v))).as_integer_ratio()], "u4")
        for v in pixels_a_unit
    )
    return {tiff.X_RESOLUTION: x, tiff.Y_RESOLUTION: y, tiff.UNIT: unit}


def _describe(page: Directory, axes: Axes, is_first: bool) -> None:
    """The first page's description gives the axes, so its stamp moves to another tag."""
    if axes.voxel:
        page.tags |= _resolution((1 / axes.voxel.x, 1 / axes.voxel.y), NO_UNIT)
    if is_first:
        stamp = next(iter(page.tags.values()))
        text = axes.tiff_description([int(page.tags[side]) for side in (tiff.HEIGHT, tiff.WIDTH)])
        others = tiff.without(page.tags, tiff.SOFTWARE)
        page.tags = {tiff.SOFTWARE: stamp, **others, tiff.DESCRIPTION: tiff.text_tag(text.encode())}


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
