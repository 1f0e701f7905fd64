"""The formats of one picture or an animation. Pillow reads the headers, and decodes what libvips
cannot."""

import io
import threading
from collections.abc import Iterator
from functools import partial
from importlib import import_module
from typing import IO, Any

import numpy as np
from PIL import Image
from PIL.ExifTags import IFD
from PIL.ExifTags import Base as Tag

from ..core.arrays import Values
from ..core.errors import FileError
from . import vips
from .page import Header, Metadata, StoredPage, dpi_in, page_of
from .source import Source

PLUGINS = {"WebP": "WebP", "JPEG 2000": "Jpeg2K"}
FOR_VIPS = "PNG", "JPEG", "GIF", "WebP"
# A mask's values do not survive these.
LOSSY = "JPEG", "JPEG 2000", "AVIF", "HEIC"
EXPOSURE_TAGS = {Tag.ExposureTime, Tag.FNumber, Tag.FocalLength}
_ONE_AT_A_TIME = threading.Lock()


def headers(source: Source) -> Iterator[Header]:
    kind = str(source.kind)
    image = opened(kind, source.file)
    frames = getattr(image, "n_frames", 1)

    def cut(frame: int) -> StoredPage:
        # A PNG's own method would decode the pixels, in case the tags come after them.
        tags, dpi = Image.Image.getexif(image), image.info.get("dpi")
        if not dpi or (kind == "JPEG" and not image.info.get("jfif_unit")):
            x, y = tags.get(Tag.XResolution, 0), tags.get(Tag.YResolution, 0)
            dpi = dpi_in(x, y, tags.get(Tag.ResolutionUnit, 2))
        orientation = tags.get(Tag.Orientation, 1)
        if frames == 1:
            source.file.seek(0)
            decoder = vips.decode if kind in FOR_VIPS else partial(_decode, kind)
            page = StoredPage(source.file.read(), decoder, dpi, orientation)
        else:
            image.seek(frame)
            page = page_of(_values(image), dpi, orientation)
        page.metadata = Metadata(
            holds_values=kind not in LOSSY,
            may_be_photograph=True,
            is_from_camera=_is_exposed(tags),
            profile=image.info.get("icc_profile"),
        )
        return page

    for frame in range(frames):
        # Only there may the pictures differ in size. Seeking in the others decodes them.
        if kind == "HEIC":
            image.seek(frame)
        yield Header(image.width, image.height, partial(cut, frame))


def opened(kind: str, file: IO[bytes]) -> Any:
    """Reads only the header. Image.open would import every plug-in."""
    if kind == "HEIC":
        try:
            from pillow_heif import HeifImageFile
        except ImportError:
            raise FileError("HEIC needs an extra: pip install 'perfect-denoise[heic]'") from None
        return HeifImageFile(file)
    plugin = PLUGINS.get(kind, kind.title())
    reader = getattr(import_module(f"PIL.{plugin}ImagePlugin"), f"{plugin}ImageFile")
    # Pillow's limit on pixels is lower than ours, which the caller checks on the header.
    with _ONE_AT_A_TIME:
        limit, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, None
        try:
            return reader(file)
        finally:
            Image.MAX_IMAGE_PIXELS = limit


def _decode(kind: str, data: bytes) -> Values:
    image = opened(kind, io.BytesIO(data))
    # Pillow rounds deep colour to bytes, and its brightest values wrap round to black.
    if kind == "JPEG 2000" and image.mode in ("LA", "RGB", "RGBA") and _jpeg_2000_bits(data) > 8:
        from imagecodecs import jpeg2k_decode

        return jpeg2k_decode(data, numthreads=1)
    return _values(image)


def _jpeg_2000_bits(data: bytes) -> int:
    """The first component's depth, from the SIZ segment that begins the codestream."""
    return (data[data.index(b"\xff\x4f\xff\x51") + 42] & 0x7F) + 1


def _values(image: Image.Image) -> Values:
    plain = image if image.mode in ("1", "L", "I;16", "RGB") else image.convert("RGBA")
    return ~np.asarray(plain) if plain.mode == "1" else np.asarray(plain)


def _is_exposed(tags: Image.Exif) -> bool:
    # Damaged EXIF raises almost any exception, and is no reason to refuse the pixels.
    try:
        return not EXPOSURE_TAGS.isdisjoint(tags.get_ifd(IFD.Exif))
    except Exception:
        return False
