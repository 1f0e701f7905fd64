"""The pixels of one image object, as a viewer shows them."""

import io
from typing import Any

import numpy as np
import pikepdf
from pikepdf import Array, Dictionary, Name, Stream
from pikepdf.jbig2 import get_decoder

from ...core.arrays import Bits, Bytes, Values
from ...core.errors import FileError
from .. import vips
from . import fax, jbig2, limits
from .limits import DAMAGED, Allowance, check_stored_size
from .objects import as_list, family_of
from .pdfium import colours_of
from .streams import coding, inflated

COMPONENTS = {"/DeviceRGB": 3, "/CalRGB": 3, "/Lab": 3, "/DeviceCMYK": 4}
# In these the samples are grey, or red, green and blue, near enough to tell ink from paper.
DIRECT = "/DeviceGray", "/DeviceRGB", "/CalGray", "/CalRGB", "/ICCBased"


def is_bilevel(image: Any) -> bool:
    if image.get(Name.ImageMask):
        return True
    is_one_bit = image.get(Name.BitsPerComponent) == 1 and coding(image)[0] != Name.JPXDecode
    return is_one_bit and _components(image.get(Name.ColorSpace)) == 1


def is_direct(space: Any, channels: int) -> bool:
    return family_of(space) in DIRECT and _components(space) == channels


def has_mask(image: Any) -> bool:
    is_soft = isinstance(image.get(Name.SMask), Stream) or image.get(Name.SMaskInData)
    return bool(is_soft) or isinstance(image.get(Name.Mask), Stream | Array)


def two_tones(image: Any) -> tuple[float, float]:
    """The lightness, out of 1, of a bilevel image's samples 0 and 1. A stencil's paint is black."""
    space = image.get(Name.ColorSpace)
    if image.get(Name.ImageMask) or space in (None, Name.DeviceGray):
        first, second, *_ = image.get(Name.Decode) or (0, 1)
        return float(first), float(second)
    _check_tables(space, limits.table())
    first, second = colours_of(image, b"\x40", Width=2, Height=1).reshape(2, -1).mean(1) / 255
    return float(first), float(second)


def ink_is_one(image: Any, is_soft_mask: bool = False) -> bool:
    """Ink is the darker colour, a stencil's paint, or the opaque part of a soft mask."""
    zero, one = two_tones(image)
    return (one < zero) != is_soft_mask


def decode(image: Any, is_soft_mask: bool = False) -> Values:
    """Ink, or bytes of grey or RGB, in the size that the PDF states."""
    width, height = int(image.Width), int(image.Height)
    if not is_bilevel(image):
        return _colours(image, width, height)
    ones = _samples(image, width, height)[:height, :width]
    ink = ones if ink_is_one(image, is_soft_mask) else ~ones
    if ink.shape == (height, width):
        return ink
    return np.pad(ink, [(0, height - len(ink)), (0, width - ink.shape[1])])


def coded_data(image: Any) -> bytes:
    """Inflated, but still in any coding that is for images alone."""
    bits = 1 if is_bilevel(image) else max(8, int(image.get(Name.BitsPerComponent, 16)))
    components = 4 if coding(image)[0] == Name.JPXDecode else _components(image.get("/ColorSpace"))
    size = (int(image.Width) * min(components, 32) * min(bits, 16) + 7) // 8 * int(image.Height)
    return inflated(image, limits.data_of_image(size))


def shared_symbols(image: Any) -> bytes:
    shared = coding(image)[1].get("/JBIG2Globals")
    return inflated(shared, limits.table()) if isinstance(shared, Stream) else b""


def _components(space: Any) -> int:
    family = family_of(space)
    if family == "/ICCBased":
        return int(space[1].N)
    return len(space[1]) if family == "/DeviceN" else COMPONENTS.get(family, 1)


def _check_tables(part: Any, allowance: Allowance) -> None:
    """pdfium would inflate a colour space's streams without any limit."""
    allowance.spend(256)
    if isinstance(part, Stream):
        inflated(part, allowance)
    if isinstance(part, Array | Dictionary | Stream):
        for inner in part if isinstance(part, Array) else [part.get(key) for key in part.keys()]:  # noqa: SIM118
            _check_tables(inner, allowance)


def _samples(image: Any, width: int, height: int) -> Bits:
    data, (name, given) = coded_data(image), coding(image)
    if name == Name.CCITTFaxDecode:
        return fax.decode(image, data, given) == bool(given.get("/BlackIs1"))
    if name == Name.JBIG2Decode:
        shared = shared_symbols(image)
        width = jbig2.checked_width(data, shared, width, height)
        data = get_decoder().decode_jbig2(data, shared)
    elif name:
        raise FileError(DAMAGED)
    return np.unpackbits(_rows(data, (width + 7) // 8, height), 1, width).view(np.bool_)


def _rows(data: bytes, row_bytes: int, height: int) -> Bytes:
    if len(data) < row_bytes * height:
        raise FileError(DAMAGED)
    return np.frombuffer(data, np.uint8, row_bytes * height).reshape(height, row_bytes)


def profile_of(image: Any) -> bytes | None:
    """The ICC profile that `decode` leaves unapplied. pdfium applies that of any other image."""
    space = image.get(Name.ColorSpace)
    is_left = family_of(space) == "/ICCBased" and _is_plain(image)
    return inflated(space[1], limits.table()) if is_left else None


def _is_plain(image: Any) -> bool:
    """Whether its samples are bytes of grey or RGB, as they look."""
    space, (name, given) = image.get(Name.ColorSpace), coding(image)
    return (
        (is_direct(space, 1) or is_direct(space, 3))
        and (int(image.get(Name.BitsPerComponent, 8)), bool(given)) == (8, False)
        and name != Name.JPXDecode
        and as_list(image.get(Name.Decode)) in ([], [0, 1] * _components(space))
    )


def _colours(image: Any, width: int, height: int) -> Bytes:
    """Only pdfium knows every colour space, but it passes over damage."""
    space = image.get(Name.ColorSpace)
    components, depth = _components(space), int(image.get(Name.BitsPerComponent, 8))
    values = _checked_samples(image, width, height, (width * components * depth + 7) // 8)
    if _is_plain(image) and (len(values), values.size) == (height, height * width * components):
        return values.reshape((height, width, 3) if components == 3 else (height, width))
    del values
    _check_tables(space, limits.table())
    try:
        colours = colours_of(image)
    except (RuntimeError, ValueError, pikepdf.PdfError):
        raise FileError("the colour space of its image is unsupported") from None
    if colours.shape[:2] == (height, width):
        return colours
    # Viewers fit a JPEG of another size to the place.
    from PIL import Image

    return np.asarray(Image.fromarray(colours).resize((width, height)))


def _checked_samples(image: Any, width: int, height: int, row_bytes: int) -> Values:
    data, name = coded_data(image), coding(image)[0]
    if name is None:
        return _rows(data, row_bytes, height)
    from ..raster import opened  # Pillow is slow to import

    if name == Name.DCTDecode:
        header = opened("JPEG", io.BytesIO(data))
        check_stored_size(header.width * header.height, width * height)
        return vips.decode(data)
    if name == Name.JPXDecode:
        from imagecodecs import jpeg2k_decode

        codestream = data[data.index(b"\xff\x4f\xff\x51") :]
        stored = opened("JPEG 2000", io.BytesIO(codestream))
        check_stored_size(stored.width * stored.height, width * height)
        return jpeg2k_decode(codestream)
    raise FileError(DAMAGED)
