"""The pixels of one image object."""

import io
import struct
from typing import Any

import numpy as np
import pikepdf
from pikepdf import Array, Name

from ...core.arrays import Bits, Values
from ...core.errors import FileError
from .. import directory as tags
from .. import vips
from ..directory import Directory

DAMAGED = "its image data is damaged or cut off"
# In these colour spaces a higher value is more ink, and so darker.
INKS = (Name.Separation, Name.DeviceN, Name.DeviceCMYK)


def is_bilevel(image: Any) -> bool:
    if image.get(Name.ImageMask):
        return True
    is_one_bit = image.get(Name.BitsPerComponent) == 1 and Name.JPXDecode not in _filters(image)[0]
    return is_one_bit and _components(image.get(Name.ColorSpace)) == 1


def ink_is_one(image: Any) -> bool:
    """Whether a bilevel image's darker colour, or a stencil's paint, is the sample 1."""
    space = None if image.get(Name.ImageMask) else image.get(Name.ColorSpace)
    is_one = _family(space) in INKS
    if space is not None and _family(space) == Name.Indexed:
        table = space[3].read_bytes() if isinstance(space[3], pikepdf.Stream) else bytes(space[3])
        size = _components(space[1])
        is_one = (sum(table[size : 2 * size]) < sum(table[:size])) != (
            size == 4 or _family(space[1]) in INKS
        )
    first, second, *_ = image.get(Name.Decode) or (0, 1)
    return is_one != (first > second)


def decode(image: Any) -> Values:
    if is_bilevel(image):
        return _samples(image) == ink_is_one(image)
    if _filters(image)[0][-1:] == [Name.DCTDecode]:
        vips.decode(_before_last_filter(image))  # Pillow would pass damage
    try:
        picture = pikepdf.PdfImage(image).as_pil_image(apply_mask=False)
    except (pikepdf.NotExtractableError, pikepdf.UnsupportedImageTypeError, NotImplementedError):
        raise FileError("the colour space of its image is unsupported") from None
    return np.asarray(picture if picture.mode in ("L", "I;16") else picture.convert("RGB"))


def _family(space: Any) -> Any:
    return space[0] if isinstance(space, Array) else space


def _components(space: Any) -> int:
    family = _family(space)
    if family == Name.ICCBased:
        return int(space[1].N)
    if family == Name.DeviceN:
        return len(space[1])
    return (
        4 if family == Name.DeviceCMYK else 3 if family in ("/DeviceRGB", "/CalRGB", "/Lab") else 1
    )


def _filters(image: Any) -> tuple[list[Any], list[Any]]:
    """Their names, and the parameters of each."""
    names, parameters = (
        list(value) if isinstance(value, Array) else [] if value is None else [value]
        for value in (image.get(Name.Filter), image.get(Name.DecodeParms))
    )
    return names, (parameters + [None] * len(names))[: len(names)]


def _before_last_filter(image: Any) -> bytes:
    names, parameters = _filters(image)
    if len(names) == 1:
        return image.read_raw_bytes()
    with pikepdf.new() as scratch:
        stream = scratch.make_stream(
            image.read_raw_bytes(), Filter=[Name(str(n)) for n in names[:-1]]
        )
        stream.DecodeParms = [p and pikepdf.Object.parse(p.unparse(True)) for p in parameters[:-1]]
        return stream.read_bytes(pikepdf.StreamDecodeLevel.specialized)


def _samples(image: Any) -> Bits:
    width, height, (names, parameters) = int(image.Width), int(image.Height), _filters(image)
    if names[-1:] == [Name.CCITTFaxDecode]:
        given = parameters[-1] or {}
        black = _fax(_before_last_filter(image), given, height)[:, :width]
        black = np.pad(black, [(0, 0), (0, width - black.shape[1])])
        return black == bool(given.get("/BlackIs1"))
    if names[-1:] == [Name.JBIG2Decode] and not _has_whole_segments(_before_last_filter(image)):
        raise FileError(DAMAGED)
    data = image.read_bytes(pikepdf.StreamDecodeLevel.specialized)
    if len(data) < (size := (width + 7) // 8 * height):
        raise FileError(DAMAGED)
    packed = np.frombuffer(data, np.uint8, size).reshape(height, -1)
    return np.unpackbits(packed, 1, width).view(np.bool_)


def _has_whole_segments(jbig2: bytes) -> bool:
    """The decoder fills in what a segment lacks. Their headers are as in ITU-T T.88, 7.2."""
    start, end = 0, len(jbig2.rstrip(b"\0\r\n "))
    while start < end:
        number, flags, count = struct.unpack_from(">IBI", jbig2, start)
        is_long = count >> 29 == 7
        count = count & 0x1FFFFFFF if is_long else count >> 29
        start += 5 + (5 + count // 8 if is_long else 1) + (4 if flags & 64 else 1)
        start += count * (1 if number <= 256 else 2 if number <= 65536 else 4)
        (size,) = struct.unpack_from(">I", jbig2, start)
        if size == 0xFFFFFFFF:  # unstated
            return True
        start += 4 + size
    return start <= len(jbig2)


def _fax(data: bytes, given: Any, height: int) -> Bits:
    """libtiff tells damage best, but knows only the codings that TIFF has."""
    k, is_aligned = int(given.get("/K", 0)), bool(given.get("/EncodedByteAlign"))
    columns = min(int(given.get("/Columns", 1728)), 1 << 16)
    has_line_ends = int.from_bytes(data[:2]) < 1 << 5
    if k < 0 and not is_aligned:
        coding = {tags.COMPRESSION: 4}
    elif k >= 0 and has_line_ends:
        coding = {tags.COMPRESSION: 3, tags.GROUP_3_OPTIONS: int(k > 0)}
    elif k == 0 and is_aligned:
        coding = {tags.COMPRESSION: 2}
    elif k > 0:
        raise FileError(
            "mixed fax coding without line ends is unsupported: programs disagree on it"
        )
    else:
        # pdfium never complains. If what follows the data changes the picture, it ends too soon.
        ends = bytes(8), b"\x35\x14" * 4096
        first, second = (_by_pdfium(data + end, k, is_aligned, columns, height) for end in ends)
        if not np.array_equal(first, second):
            raise FileError(DAMAGED)
        return first
    page = {tags.WIDTH: columns, tags.HEIGHT: height, tags.BITS: 1, tags.PHOTOMETRIC: 0, **coding}
    return vips.decode(Directory({**page}, [data]).as_file())


def _by_pdfium(data: bytes, k: int, is_aligned: bool, width: int, height: int) -> Bits:
    import pypdfium2

    with pikepdf.new() as pdf:
        image = pdf.make_stream(data, Subtype=Name.Image, Width=width, Height=height)
        image.BitsPerComponent, image.ColorSpace = 1, Name.DeviceGray
        image.Filter = Name.CCITTFaxDecode
        image.DecodeParms = pikepdf.Dictionary(K=k, Columns=width, EncodedByteAlign=is_aligned)
        page = pdf.add_blank_page()
        page.obj.Contents = pdf.make_stream(f"{page.add_resource(image, Name.XObject)} Do".encode())
        pdf.save(file := io.BytesIO())
    with pypdfium2.PdfDocument(file.getvalue()) as document:
        (drawn,) = document[0].get_objects()
        return drawn.get_bitmap().to_numpy().reshape(height, width) < 128
