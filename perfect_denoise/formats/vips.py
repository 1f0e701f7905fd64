"""Decodes with libvips, which fails on damage that other libraries let pass."""

import math
import threading

import numpy as np
import pyvips

from ..core.arrays import BAND_PIXELS, Values, bands
from ..core.errors import FileError

# Sound files from some cameras draw these warnings.
HARMLESS = ("Invalid SOS parameters", "unknown JFIF revision", "bytes before marker 0xd9")
_CACHE_LOCK = threading.Lock()


def decode(data: bytes, fail_on: str = "warning", most_pixels: float = math.inf) -> Values:
    try:
        return _decode(data, fail_on, most_pixels)
    except pyvips.Error as error:
        if fail_on == "warning" and any(words in str(error) for words in HARMLESS):
            return decode(data, "error", most_pixels)
        if "not configured" in str(error):
            raise FileError("its kind of compression is unsupported") from None
        raise FileError("the image data is damaged or cut off") from None
    finally:
        _empty_the_cache()


def _empty_the_cache() -> None:
    """It would hold the decoders of the last fifty pages. Its size is left as it was."""
    with _CACHE_LOCK:
        size = pyvips.cache_get_max()
        pyvips.cache_set_max(0)
        pyvips.cache_set_max(size)


def _decode(data: bytes, fail_on: str, most_pixels: float) -> Values:
    # Our own limit on pixels takes the place of the library's.
    unlimited = {} if data.startswith((b"GIF", b"RIFF")) else {"unlimited": True}
    image = pyvips.Image.new_from_buffer(
        data, "", access="sequential", fail_on=fail_on, **unlimited
    )
    if image.width * image.height > most_pixels:
        raise FileError("the image data is damaged (it is larger than its header says)")
    if image.interpretation in ("cmyk", "lab", "labq", "labs", "xyz"):
        image = image.colourspace("srgb")
    kind = pyvips.vimage.FORMAT_TO_TYPESTR[image.format]
    values = np.empty((image.height, image.width, image.bands), kind)
    # A region decodes on this thread alone. A tall one is slow.
    region = pyvips.Region.new(image)
    for rows in bands(values.shape, min(BAND_PIXELS, 128 * image.width)):
        band = region.fetch(0, rows.start, image.width, rows.stop - rows.start)
        values[rows] = np.frombuffer(band, kind).reshape(values[rows].shape)
    if image.bands > 1:
        return values
    is_bilevel = image.get_typeof("bits-per-sample") and image.get("bits-per-sample") == 1
    return values[..., 0] == 0 if is_bilevel else values[..., 0]
