"""Pages into a file of any format that can be written, one at a time."""

import io
import struct
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ..arrays import bands
from .detection import Format
from .read import Dpi
from .stamp import KEYWORD

# Booleans with True for black; 8-bit grey; or for PNG, TIFF and netpbm only, a Pillow image.
Raster = NDArray[Any] | Image.Image


class PageWriter:
    def __init__(self, file: IO[bytes], format: Format, pages: int | None = None) -> None:
        """An array file gets a first axis of `pages`, or holds one page if that is None."""
        self._file, self._format, self._pages = file, format, pages
        self._tiff_link = 4

    def add(self, raster: Raster, stamp: str = "", dpi: Dpi | None = None) -> None:
        if self._format == "npy":
            assert isinstance(raster, np.ndarray)
            self._add_array(raster)
        elif self._format == "png":
            self._add_png(raster, stamp, dpi)
        elif self._format == "tiff":
            self._add_tiff(raster, stamp, dpi)
        else:
            self._add_netpbm(raster, stamp)

    def _add_array(self, array: NDArray[Any]) -> None:
        """Takes a page or a stack of them. Booleans become spins."""
        spins = array.dtype == np.bool_
        if not self._file.tell():
            shape = array.shape[-2:] if self._pages is None else (self._pages, *array.shape[-2:])
            kind = "|i1" if spins else array.dtype.str
            header = {"descr": kind, "fortran_order": False, "shape": shape}
            np.lib.format.write_array_header_1_0(self._file, header)
        lines = array.reshape(-1, array.shape[-1])
        for rows in bands(lines.shape):
            band = lines[rows]
            self._file.write((band.view(np.int8) * 2 - 1 if spins else band).data)

    def _add_png(self, raster: Raster, stamp: str, dpi: Dpi | None) -> None:
        from PIL.PngImagePlugin import PngInfo

        info = PngInfo()
        info.add_text(KEYWORD, stamp)
        _image(raster).save(self._file, "PNG", pnginfo=info, dpi=dpi, compress_level=4)

    def _add_netpbm(self, raster: Raster, stamp: str) -> None:
        if _is_ink(raster):
            ink = np.asarray(raster)
            magic, size, data = (
                "P4",
                f"{ink.shape[1]} {ink.shape[0]}",
                np.packbits(ink, 1).tobytes(),
            )
        else:
            image = _image(raster)
            magic, mode = ("P5", "L") if image.mode == "L" else ("P6", "RGB")
            size, data = f"{image.width} {image.height}\n255", image.convert(mode).tobytes()
        self._file.write(f"{magic}\n# {KEYWORD} {stamp}\n{size}\n".encode())
        self._file.write(data)

    def _add_tiff(self, raster: Raster, stamp: str, dpi: Dpi | None) -> None:
        """Pillow compresses the page, and its tags are written again here. Its own way to append
        rereads every earlier page, and its own way to white-is-zero takes a second a page."""
        from PIL import TiffImagePlugin as tiff

        is_ink, encoded = _is_ink(raster), io.BytesIO()
        image = _image(raster, black=1)
        compression = "group4" if is_ink else "tiff_adobe_deflate"
        image.save(
            encoded, "TIFF", compression=compression, tiffinfo={tiff.ROWSPERSTRIP: image.height}
        )
        encoded.seek(0)
        written = tiff.TiffImageFile(encoded).tag_v2
        (start,), (size,) = written[tiff.STRIPOFFSETS], written[tiff.STRIPBYTECOUNTS]

        tags = tiff.ImageFileDirectory_v2()
        tags.update(written)
        tags[tiff.IMAGEDESCRIPTION] = stamp
        tags[tiff.STRIPOFFSETS] = 0  # counted from the end of the tags
        if is_ink:
            tags[tiff.PHOTOMETRIC_INTERPRETATION] = 0
        if dpi:
            tags[tiff.X_RESOLUTION], tags[tiff.Y_RESOLUTION] = dpi
            tags[tiff.RESOLUTION_UNIT] = 2

        file = self._file
        file.write(b"\0" * (file.tell() % 2) if file.tell() else b"II*\0\0\0\0\0")
        offset = file.tell()
        file.write(tags.tobytes(offset))
        file.write(encoded.getbuffer()[start : start + size])
        file.seek(self._tiff_link)
        file.write(struct.pack("<I", offset))
        file.seek(0, io.SEEK_END)
        self._tiff_link = offset + 2 + 12 * len(tags)


def _is_ink(raster: Raster) -> bool:
    return isinstance(raster, np.ndarray) and raster.dtype == np.bool_


def _image(raster: Raster, black: int = 0) -> Image.Image:
    if isinstance(raster, Image.Image):
        return raster
    if not _is_ink(raster):
        return Image.fromarray(raster)
    size, packed = (raster.shape[1], raster.shape[0]), np.packbits(raster, 1).tobytes()
    return Image.frombytes("1", size, packed, "raw", "1" if black else "1;I")
