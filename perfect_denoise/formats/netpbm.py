"""PBM, PGM and PPM, and streams of them. Neither decoding library reads all of those."""

import math
import re
from collections.abc import Iterator
from functools import partial
from typing import IO

import numpy as np

from ..core.arrays import Values
from ..core.errors import FileError
from .page import Header, Metadata, StoredPage
from .source import Source

COMMENT = rb"#[^\r\n]*+"
NUMBER = rb"(?:\s|%b)++(\d++)" % COMMENT
HEADER = re.compile(rb"[\s\0]*+(?:P([14])%b%b|P([2356])%b%b%b)(?:%b)?\s" % (*[NUMBER] * 5, COMMENT))
PLAIN_RASTER = re.compile(rb"(?:[^#P]++|%b)*+" % COMMENT)
# A stamp lists a time for each of up to 10,000 draws.
LONGEST_HEADER = 1 << 17


def headers(source: Source) -> Iterator[Header]:
    file, start = source.file, 0
    while head := _read(file, start, LONGEST_HEADER):
        if not head.strip(b" \t\r\n\0"):
            start += len(head)
            continue
        if not (match := HEADER.match(head)):
            raise FileError(f"the file is damaged or cut off (no netpbm header at byte {start})")
        kind, shape, top = _layout(match)
        size = match.end()
        if kind > 3:
            row = (shape[1] + 7) // 8 if kind == 4 else math.prod(shape[1:]) * (1 + (top > 255))
            size += shape[0] * row
        else:
            file.seek(start + size)
            for line in file:
                size += (length := PLAIN_RASTER.match(line).end())  # type: ignore[union-attr]
                if length < len(line):
                    break
        yield Header(shape[1], shape[0], partial(_cut, file, start, size))
        start += size


def _read(file: IO[bytes], start: int, size: int) -> bytes:
    file.seek(start)
    return file.read(size)


def _cut(file: IO[bytes], start: int, size: int) -> StoredPage:
    return StoredPage(_read(file, start, size), _decode, metadata=Metadata(holds_values=True))


def _layout(header: re.Match[bytes]) -> tuple[int, tuple[int, ...], int]:
    """The digit after the P, the array's shape, and the value of white."""
    kind, width, height, top, *_ = *map(int, filter(None, header.groups())), 1
    return kind, (height, width, 3) if kind in (3, 6) else (height, width), top


def _decode(data: bytes) -> Values:
    header = HEADER.match(data)
    assert header
    kind, shape, top = _layout(header)
    raster, depth = memoryview(data)[header.end() :], np.uint16 if top > 255 else np.uint8
    if kind == 4:
        packed = np.frombuffer(raster, np.uint8).reshape(shape[0], (shape[1] + 7) // 8)
        return np.unpackbits(packed, 1, shape[1]).view(np.bool_)
    if kind == 1:
        digits = np.frombuffer(re.sub(COMMENT, b"", raster).translate(None, b" \t\r\n\0"), np.uint8)
        values = digits - ord("0")
    elif kind < 4:
        values = np.fromstring(re.sub(COMMENT, b"", raster), np.int32, sep=" ")
    else:
        values = np.frombuffer(raster, np.dtype(depth).newbyteorder(">"))
    if not (top and 0 <= values.min() <= values.max() <= top < 1 << 16):
        raise FileError(f"the file is damaged (a value is not from 0 to {top})")
    scale = np.linspace(0, np.iinfo(depth).max, top + 1).round().astype(depth)
    return values.reshape(shape) == 1 if kind == 1 else scale[values.reshape(shape)]
