"""An input file as a sequence of pages."""

import hashlib
import importlib
import io
import math
import mmap
import re
import shutil
import tempfile
import warnings
from collections.abc import Generator, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import IO

from PIL import ExifTags, Image, ImageOps, PpmImagePlugin, UnidentifiedImageError

from ..errors import Argument, FileError, PerfectDenoiseError
from ..model import MAX_PIXELS
from ..tones import Picture
from . import damage
from .detection import HEAD_BYTES, format_like, is_netpbm
from .pixels import picture_of

STANDARD_STREAM = "-"
# Enough for A0 at 600 dpi.
DEFAULT_MAX_PIXELS = 600_000_000
# Pillow's name and module for each decoder that may run. Importing them by name keeps Pillow from
# loading all the others.
DECODERS = {
    "PNG": "Png",
    "TIFF": "Tiff",
    "JPEG": "Jpeg",
    "GIF": "Gif",
    "BMP": "Bmp",
    "WEBP": "WebP",
}
SUBFILE_TYPE, X_RESOLUTION, Y_RESOLUTION, RESOLUTION_UNIT = 254, 282, 283, 296
PLAIN_RASTER = re.compile(rb"(?:[^#P]++|#[^\r\n]*+)*+")
WHITESPACE = re.compile(rb"[\s\0]*+")

Dpi = tuple[float, float]

# Each page's size is checked against the caller's limit instead.
Image.MAX_IMAGE_PIXELS = None


@dataclass(frozen=True)
class Page:
    picture: Picture
    dpi: Dpi | None


@contextmanager
def open_document(name: str, max_pixels: int = DEFAULT_MAX_PIXELS) -> Iterator["Document"]:
    with ExitStack() as stack:
        with _naming_the_cause():
            source = 0 if name == STANDARD_STREAM else Path(name)
            file: IO[bytes] = stack.enter_context(open(source, "rb", closefd=source != 0))
            if not file.seekable() or file.tell():
                pipe, file = file, stack.enter_context(tempfile.TemporaryFile())
                shutil.copyfileobj(pipe, file)
            document = Document(file, min(max_pixels, MAX_PIXELS))
        yield document


class Document:
    """Only one page is in memory at a time. Every failure is a FileError."""

    def __init__(self, file: IO[bytes], max_pixels: int) -> None:
        self.file, self._max_pixels = file, max_pixels
        file.seek(0)
        self._head = file.read(HEAD_BYTES)
        self.output_format = format_like(self._head)

    @cached_property
    def sha256(self) -> str:
        with _naming_the_cause():
            self.file.seek(0)
            return hashlib.file_digest(self.file, "sha256").hexdigest()  # type: ignore[call-overload]

    @cached_property
    def page_pixels(self) -> list[int]:
        """The size of each page, from the headers alone."""
        sizes = []
        with _naming_the_cause():
            for image in self._frames():
                sizes.append(image.width * image.height)
                if sizes[-1] > self._max_pixels:
                    raise FileError(
                        f"page {len(sizes)} is too large: {image.width}x{image.height} is over the "
                        f"limit of {self._max_pixels:,} pixels (",
                        Argument("max_pixels"),
                        ")",
                    )
        if not sizes:
            raise FileError("it holds thumbnails but no page")
        return sizes

    def pages(self) -> Iterator[Page]:
        frames = self._frames()
        for left in reversed(range(len(self.page_pixels))):
            yield self._decode(frames, is_last=not left)

    def _decode(self, frames: Generator[Image.Image, None, None], is_last: bool) -> Page:
        with _naming_the_cause():
            image = next(frames)
            turned = image.getexif() if image.format == "TIFF" else None
            orientation = turned and turned.get(ExifTags.Base.Orientation)
            dpi = _dpi(image)
            damage.load(image, self.file)
            # Pillow turns a TIFF as it loads it, and leaves the rest to us.
            upright = image
            if image.format != "TIFF":
                orientation = image.getexif().get(ExifTags.Base.Orientation)
                if orientation not in (None, 1):
                    upright = ImageOps.exif_transpose(image)
            picture = picture_of(upright)
            if is_last:
                frames.close()  # lets go of the pixels, and of what the decoder holds
        return Page(picture, dpi[::-1] if dpi and orientation in (5, 6, 7, 8) else dpi)

    def _frames(self) -> Generator[Image.Image, None, None]:
        if not self._head:
            raise FileError("the file is empty")
        if self._head == b"%PDF":
            raise FileError("this is a PDF; extract its images with: pdfimages FILE.pdf page")
        if is_netpbm(self._head):
            yield from self._netpbm_frames()
            return
        image = self._open()
        # The further images of a JPEG are previews.
        for number in range(1 if image.format == "MPO" else damage.count_frames(image)):
            image.seek(number)
            if not getattr(image, "tag_v2", {}).get(SUBFILE_TYPE, 0) & 1:
                yield image

    def _open(self) -> Image.Image:
        for name, module in DECODERS.items():
            importlib.import_module(f"PIL.{module}ImagePlugin")
            _, accepts = Image.OPEN[name]
            self.file.seek(0)
            if accepts and accepts(self.file.read(16)):
                try:
                    return Image.open(self.file, formats=[name])
                except UnidentifiedImageError:
                    raise FileError(f"a damaged or unsupported kind of {name} file") from None
        raise FileError("not a PNG, TIFF, netpbm, JPEG, GIF, BMP or WebP image")

    def _netpbm_frames(self) -> Iterator[Image.Image]:
        """Pillow reads one image of a stream, so it is shown one at a time."""
        with mmap.mmap(self.file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            start = 0
            while start < len(data):
                magic = data[start : start + 2]
                if not re.fullmatch(rb"P[1-6]", magic):
                    raise FileError(f"no PBM, PGM or PPM image at byte {start}")
                self.file.seek(start)
                image = PpmImagePlugin.PpmImageFile(self.file)
                end = raster = image.tile[0].offset
                if magic < b"P4":
                    end = _skip(PLAIN_RASTER, data, raster)
                    image = PpmImagePlugin.PpmImageFile(io.BytesIO(data[start:end]))
                elif magic == b"P4":
                    end += (image.width + 7) // 8 * image.height
                else:
                    depth = 2 if int(data[start:raster].split()[-1]) > 255 else 1
                    end += image.width * image.height * len(image.getbands()) * depth
                yield image
                if end > len(data):
                    raise FileError("the file is cut off")
                start = _skip(WHITESPACE, data, end)


def _skip(pattern: re.Pattern[bytes], data: mmap.mmap, start: int) -> int:
    match = pattern.match(data, start)
    return match.end() if match else start


def _dpi(image: Image.Image) -> Dpi | None:
    """The stated resolution. Pillow invents one for some files that state none."""
    dpi = image.info.get("dpi")
    if image.format == "TIFF" or (
        image.format in ("JPEG", "MPO") and not image.info.get("jfif_unit")
    ):
        tags = image.getexif()
        unit = {2: 1, 3: 2.54}.get(tags.get(RESOLUTION_UNIT, 2), 0)
        across = tags.get(X_RESOLUTION, 0)
        dpi = float(across) * unit, float(tags.get(Y_RESOLUTION, across)) * unit
    if not dpi or not all(1 < value < 1e6 for value in dpi):
        return None
    # Formats that count dots a metre cannot hold a whole number of dots an inch.
    across, down = (round(v) if math.isclose(v, round(v), abs_tol=0.02) else v for v in dpi)
    return across, down


@contextmanager
def _naming_the_cause() -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except (FileError, MemoryError):
        raise
    except PerfectDenoiseError as error:
        raise FileError(*error.args) from None
    # Pillow's decoders report bad data with almost every kind of exception.
    except Exception as error:
        cause = getattr(error, "strerror", None) or f"the file is damaged or cut off ({error})"
        raise FileError(cause) from None
