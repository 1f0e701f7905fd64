"""Undoes a stream's filters, within a limit on what comes out."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import pikepdf
from pikepdf import Name

from .limits import Allowance
from .objects import as_list

# One LZW code of 12 bits can stand for nearly 4,096 bytes.
LZW_RATIO = 2731
IMAGE_CODINGS = Name.CCITTFaxDecode, Name.JBIG2Decode, Name.DCTDecode, Name.JPXDecode
ABBREVIATIONS = {"/CCF": Name.CCITTFaxDecode, "/DCT": Name.DCTDecode, "/LZW": Name.LZWDecode}


def filters(stream: Any) -> list[tuple[Any, Any]]:
    """Each with its parameters."""
    names = [ABBREVIATIONS.get(str(name), name) for name in as_list(stream.get(Name.Filter))]
    parameters = as_list(stream.get(Name.DecodeParms)) + [None] * len(names)
    return [(name, given or {}) for name, given in zip(names, parameters, strict=False)]


def coding(image: Any) -> tuple[Any, Any]:
    """The last filter and its parameters, if it is one for images alone."""
    return next((last for last in filters(image)[-1:] if last[0] in IMAGE_CODINGS), (None, {}))


def inflated(stream: Any, allowance: Allowance) -> bytes:
    """The data, but for any image `coding`. Its size is taken from the allowance."""
    data, steps = stream.read_raw_bytes(), filters(stream)
    most = allowance.left + len(data)
    for name, given in steps[:-1] if coding(stream)[0] else steps:
        if name in IMAGE_CODINGS:
            raise ValueError("an image's coding must come last")
        if len(data) > most or (name == Name.LZWDecode and not _lzw_fits(data, given, most)):
            raise allowance.error
        with pikepdf.new() as scratch, within(allowance):
            numbers = {key: value for key, value in given.items() if isinstance(value, int)}
            step = scratch.make_stream(data, Filter=Name(str(name)), DecodeParms=numbers or [])
            data = step.read_bytes(pikepdf.StreamDecodeLevel.specialized)
    allowance.spend(len(data))
    return data


@contextmanager
def within(allowance: Allowance) -> Iterator[None]:
    """Limits each stream that qpdf inflates. Its limits are for the whole process."""
    most = min(allowance.left + 1, (1 << 32) - 1)
    before: Any = pikepdf.settings.set_qpdf_limits(
        flate_max_memory=most, run_length_max_memory=most, png_max_memory=most, tiff_max_memory=most
    )
    try:
        yield
    except pikepdf.QpdfRuntimeError:
        raise allowance.error from None
    finally:
        pikepdf.settings.set_qpdf_limits(**before)


def _lzw_fits(data: bytes, given: Any, most: int) -> bool:
    """qpdf has no limit for LZW. TIFF's decoder has, and knows the usual variant."""
    if LZW_RATIO * len(data) <= most:
        return True
    from imagecodecs import lzw_decode  # slow to import

    return given.get("/EarlyChange") != 0 and len(lzw_decode(data, out=most + 1)) <= most
