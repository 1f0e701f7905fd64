"""Decodes CCITT fax data, and tells whether it is whole."""

import re
from bisect import bisect_left
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from pikepdf import Dictionary, Name

from ...core.arrays import Bits
from ...core.errors import FileError
from .. import directory as tags
from .. import vips
from ..directory import Directory
from ..group4 import group4
from .limits import DAMAGED, check_stored_size
from .pdfium import colours_of

PADDING = b"\0\r\n"
LINE_END = "000000000001"
# Group 4 data may end with two line ends, and Group 3 data with six.
GROUP_4_END = 2 * LINE_END
GROUP_3_END = re.compile(r"(?:0{11,}1{1,2}){6}\Z")
# A line end, with more after it than one bit and the next line end.
GROUP_3_ROW = re.compile(rf"{LINE_END}(?!1?(?:0{{11}}|\Z))")


def decode(image: Any, data: bytes, given: Any) -> Bits:
    """True for the black runs. There are fewer rows than the image's if an end code says so."""
    k, is_aligned = int(given.get("/K", 0)), bool(given.get("/EncodedByteAlign"))
    columns, height = int(given.get("/Columns", 1728)), int(image.Height)
    check_stored_size(columns * height, int(image.Width) * height)

    has_first_line_end = int.from_bytes(data[:2]) < 1 << 5
    if k >= 0 and given.get("/EndOfLine") and not has_first_line_end:
        # Viewers let the first row go without one.
        data, has_first_line_end = b"\0\1" + data, True

    def by_libtiff(compression: int, rows: int = height) -> Bits:
        """It tells damage best, but knows only the codings that TIFF has."""
        page: tags.Tags = {tags.WIDTH: columns, tags.HEIGHT: rows, tags.BITS: 1}
        page |= {tags.PHOTOMETRIC: 0, tags.COMPRESSION: compression}
        page |= {tags.GROUP_3_OPTIONS: int(k > 0)} if compression == 3 else {}
        return vips.decode(Directory(page, [data]).as_file())

    def by_pdfium(coded: bytes) -> Bits:
        """It never complains."""
        coding = Dictionary(K=k, Columns=columns, EncodedByteAlign=is_aligned)
        plain = {"ColorSpace": Name.DeviceGray, "BitsPerComponent": 1, "Decode": [0, 1]}
        entries = {"Filter": Name.CCITTFaxDecode, "DecodeParms": coding, "Width": columns}
        return colours_of(image, coded, **plain, **entries) < 128

    tail = _bits(data.rstrip(PADDING)[-64:])
    if k < 0 and not is_aligned:
        try:
            return by_libtiff(4)
        except FileError:
            if not tail.endswith(GROUP_4_END):
                raise
            return _rows_before_the_end(data, height, partial(by_libtiff, 4))
    if k >= 0 and has_first_line_end:
        if not GROUP_3_END.search(tail):
            return by_libtiff(3)
        return by_libtiff(3, min(height, len(GROUP_3_ROW.findall(_bits(data)))))
    if k == 0 and is_aligned:
        return by_libtiff(2)
    if k > 0:
        raise FileError(
            "mixed fax coding without line ends is unsupported: programs disagree on it"
        )
    # The rows that depend on what follows the data are missing from it.
    rows = data.rstrip(PADDING).removesuffix(b"\0\x10\x01") if tail.endswith(GROUP_4_END) else data
    first, second = (by_pdfium(rows + ending) for ending in (bytes(8), b"\x35\x14" * 4096))
    missing = np.flatnonzero((first != second).any(1))
    if len(missing) and rows == data:
        raise FileError(DAMAGED)
    return first[: missing.min(initial=height)]


def _rows_before_the_end(data: bytes, height: int, first_rows: Callable[[int], Bits]) -> Bits:
    """Of Group 4. Damage stops a decoder early too, but then the rows do not code to the data."""

    def is_too_many(count: int) -> bool:
        try:
            first_rows(count)
        except FileError:
            return True
        return False

    rows = first_rows(max(1, bisect_left(range(1, height), True, key=is_too_many)))
    if group4(rows).rstrip(PADDING) != data.rstrip(PADDING):
        raise FileError(DAMAGED)
    return rows


def _bits(data: bytes) -> str:
    """Up to the last 1."""
    return f"{int.from_bytes(data):0{8 * len(data)}b}".rstrip("0")
