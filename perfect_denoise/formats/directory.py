"""One page of a TIFF, with its data still compressed, that can be put into any TIFF."""

import io
import struct
from dataclasses import dataclass
from typing import IO, Any, Literal

import numpy as np
from numpy.typing import NDArray

from ..core.errors import FileError

WIDTH, HEIGHT, BITS, COMPRESSION, PHOTOMETRIC, DESCRIPTION = 256, 257, 258, 259, 262, 270
SAMPLES, STRIP_ROWS, X_RESOLUTION, Y_RESOLUTION, UNIT = 277, 278, 282, 283, 296
GROUP_3_OPTIONS, PAGE_NUMBER, SOFTWARE, XMP, IPTC = 292, 297, 305, 700, 33723
COLOUR_MAP, TILE_WIDTH, EXTRA_SAMPLES, SAMPLE_FORMAT = 320, 322, 338, 339
# TIFF's number for each type. A rational is a pair of the fourth.
TYPES = {"u1": 1, "S1": 2, "u2": 3, "u4": 4, "f4": 11, "f8": 12}
RATIONAL = 5

Tags = dict[int, NDArray[Any] | int]
ByteOrder = Literal["<", ">"]


@dataclass
class Directory:
    """Values are written in the order of `tags`. A bare number is a short one if it fits."""

    tags: Tags
    segments: list[bytes]
    order: ByteOrder = "<"
    # Whether its description gives one number type for every page of the file.
    describes_stack: bool = False
    # Whether the file's axes apply to it.
    is_slice: bool = False

    def as_file(self) -> bytes:
        self.append_to(file := io.BytesIO())
        return file.getvalue()

    def append_to(self, file: IO[bytes], link: int = 4) -> int:
        """`link` is where the file must point to this page. Gives the same for the next page."""
        if not file.tell():
            file.write(b"II*\0\0\0\0\0" if self.order == "<" else b"MM\0*\0\0\0\0")
        offsets, sizes = (324, 325) if TILE_WIDTH in self.tags else (273, 279)
        lengths = np.array([len(segment) for segment in self.segments], np.uint32)
        tags = {code: _array(value) for code, value in self.tags.items()}
        tags |= {sizes: lengths, offsets: lengths}
        start = file.tell() + file.write(bytes(file.tell() % 2))
        place = (next_link := start + 2 + 12 * len(tags)) + 4
        first = place + sum(v.nbytes + v.nbytes % 2 for v in tags.values() if v.nbytes > 4)
        if first + int(lengths.sum()) >= 1 << 32:
            raise FileError("the pages do not fit in the 4 GB of a TIFF")
        tags[offsets] = first + lengths.cumsum(dtype=np.uint32) - lengths
        entries, values = {}, []
        for code, array in tags.items():
            value = array.astype(array.dtype.newbyteorder(self.order)).tobytes()
            if len(value) > 4:
                values.append(value + bytes(len(value) % 2))
                value, place = struct.pack(f"{self.order}I", place), place + len(values[-1])
            kind = RATIONAL if array.ndim == 2 else TYPES[array.dtype.str[1:]]
            entries[code] = struct.pack(f"{self.order}HHI4s", code, kind, len(array), value)
        file.write(struct.pack(f"{self.order}H", len(tags)))
        file.writelines([*(entries[code] for code in sorted(tags)), bytes(4), *values])
        file.writelines(self.segments)
        file.seek(link)
        file.write(struct.pack(f"{self.order}I", start))
        file.seek(0, io.SEEK_END)
        return next_link


def count_directories(file: IO[bytes]) -> int:
    """Follow a file's chain of pages to its end. tifffile only logs one that is cut off, and can
    follow a loop for ever."""

    def number_at(place: int, width: int) -> int:
        if place + width > size:
            raise FileError("the file is damaged or cut off (its list of pages does not end)")
        file.seek(place)
        return int.from_bytes(file.read(width), "little" if head.startswith(b"II") else "big")

    file.seek(0)
    head, size = file.read(4), file.seek(0, io.SEEK_END)
    # In bytes, in BigTIFF or TIFF: a link, the number of tags, and one tag.
    link, count, tag = (8, 8, 20) if b"+" in head else (4, 2, 12)
    seen, start = set(), number_at(link, link)
    while start:
        if start in seen:
            raise FileError("the file is damaged (its list of pages loops)")
        seen.add(start)
        start = number_at(start + count + tag * number_at(start, count), link)
    file.seek(0)
    return len(seen)


def without(tags: Tags, *codes: int) -> Tags:
    return {code: value for code, value in tags.items() if code not in codes}


def text_tag(text: bytes) -> NDArray[Any]:
    return np.frombuffer(text.rstrip(b"\0") + b"\0", "S1")


def _array(value: NDArray[Any] | int) -> NDArray[Any]:
    return np.array([value], "u2" if value < 1 << 16 else "u4") if isinstance(value, int) else value
