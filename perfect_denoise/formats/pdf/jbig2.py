"""JBIG2 streams as a PDF embeds them: sequences of the segments of ITU-T T.88, section 7.

Only generic regions are written. They are lossless, whereas matching symbols can swap digits."""

import struct
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...core.arrays import Bits
from ...core.errors import FileError
from . import _generic_region
from .limits import DAMAGED, MOST_SEGMENTS, check_stored_size, over_limit

GENERIC_REGION, PAGE = 38, 48
# Text, halftone, generic and refinement regions. The data of each begins with its size.
REGIONS = {4, 6, 7, 20, 22, 23, 36, 38, 39, 40, 42, 43}
# The ends of a page, a stripe and a file.
ENDS = {49, 50, 51}
UNSTATED = 0xFFFFFFFF
# A page's flags.
LOSSLESS, MAY_OVERRIDE_OPERATOR = 1, 64
OR, XOR = 0, 2
# Template 1, and its adaptive pixel in the nominal place.
CODING = struct.pack("B2b", 1 << 1, 3, -1)
# How many times over the regions may cover their image.
MOST_LAYERS = 16


class Segment(NamedTuple):
    number: int
    kind: int
    page: int
    header: bytes
    data: bytes


def encode(black: Bits) -> bytes:
    page = struct.pack(">4IBH", *black.shape[::-1], 0, 0, LOSSLESS, 0)
    return _segment(0, PAGE, 1, page) + _segment(1, GENERIC_REGION, 1, _region(black, 0, 0, OR))


def patched(stream: bytes, shared: bytes, changes: Bits) -> bytes:
    """The stream with one more region, which flips the `changes`. `shared` is its JBIG2Globals."""
    parts, page, last = [], 1, max((s.number for s in segments(shared)), default=0)
    for segment in segments(stream):
        data, last = segment.data, max(last, segment.number)
        if segment.kind == PAGE:
            # The new region comes after every stripe, so the page no longer has any.
            page, flags = segment.page, data[16] | MAY_OVERRIDE_OPERATOR
            height = len(changes).to_bytes(4) if data[4:8] == UNSTATED.to_bytes(4) else data[4:8]
            data = data[:4] + height + data[8:16] + bytes([flags, 0, 0]) + data[19:]
        if segment.kind not in ENDS:
            parts += [segment.header, data]
    rows, columns = (np.flatnonzero(changes.any(axis)) for axis in (1, 0))
    box = changes[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
    region = _region(box, columns[0], rows[0], XOR)
    return b"".join([*parts, _segment(last + 1, GENERIC_REGION, page, region)])


def checked_width(stream: bytes, shared: bytes, width: int, height: int) -> int:
    """The width of the stream's page. A decoder would fill in what a segment lacks, and would
    allocate whatever one asks for."""
    widths, area = [], 0
    for segment in (*segments(shared), *segments(stream)):
        if segment.kind == PAGE or segment.kind in REGIONS:
            if len(segment.data) < (19 if segment.kind == PAGE else 17):
                raise FileError(DAMAGED)
            across, down = struct.unpack_from(">2I", segment.data)
            down = height if down == UNSTATED else down
            check_stored_size(across * down, width * height)
            if segment.kind == PAGE:
                widths.append(across)
            else:
                area += across * down
    check_stored_size(area // MOST_LAYERS, width * height)
    if len(widths) != 1 or widths[0] < width:
        raise FileError(DAMAGED)
    return widths[0]


def segments(stream: bytes) -> Iterator[Segment]:
    start, end = 0, len(stream.rstrip(b"\0\r\n "))
    for _ in range(MOST_SEGMENTS):
        if start >= end:
            return
        try:
            segment = _segment_at(stream, start)
        except (struct.error, IndexError, ValueError):
            raise FileError(DAMAGED) from None
        start += len(segment.header) + len(segment.data)
        yield segment
    raise over_limit("a JBIG2 image", MOST_SEGMENTS, "segments")


def _segment_at(stream: bytes, start: int) -> Segment:
    number, flags, count = struct.unpack_from(">IBI", stream, start)
    is_long = count >> 29 == 7
    count = count & 0x1FFFFFFF if is_long else count >> 29
    place = start + 5 + (5 + count // 8 if is_long else 1)
    place += count * (1 if number <= 256 else 2 if number <= 65536 else 4)
    ending = struct.Struct(">II" if flags & 64 else ">BI")
    (page, size), place = ending.unpack_from(stream, place), place + ending.size
    if size == UNSTATED:
        # Such a region ends with a marker, which depends on its coding, and its number of rows.
        marker = b"\0\0" if stream[place + 17] & 1 else b"\xff\xac"
        size = stream.index(marker, place + 18) + 6 - place
    if place + size > len(stream) or number == UNSTATED:  # no segment could follow that one
        raise FileError(DAMAGED)
    return Segment(number, flags & 63, page, stream[start:place], stream[place : place + size])


def _segment(number: int, kind: int, page: int, data: bytes) -> bytes:
    layout, flags = (">IBBII", kind | 64) if page > 255 else (">IBBBI", kind)
    return struct.pack(layout, number, flags, 0, page, len(data)) + data


def _region(black: Bits, left: int, top: int, operator: int) -> bytes:
    coded = _generic_region.encode(np.ascontiguousarray(black).view(np.uint8))
    return struct.pack(">4IB", *black.shape[::-1], left, top, operator) + CODING + coded
