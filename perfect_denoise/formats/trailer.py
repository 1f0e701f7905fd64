"""The stamp of a PDF, an array or a JPEG. It stands at the end, and hashes all before it."""

import hashlib
import io
import re
import struct
import zlib
from collections.abc import Callable
from typing import IO

from .stamp import HEAD_BYTES, KEYWORD, Origin, origin_in

GZIP = b"\x1f\x8b"
NIFTI = [struct.pack(order, size) for size in (348, 540) for order in ("<i", ">i")]
# By name, and by how they begin. Their pages have no stamps of their own.
TRAILER_FORMATS = "pdf", "npy", "jpeg", "nii", "nii.gz"
TRAILER_SIGNATURES = b"%PDF", b"\x93NUMPY", b"\xff\xd8\xff", GZIP, *NIFTI
# A header with no name and no time.
GZIP_START = GZIP + b"\x08" + bytes(7)
# In bytes: the head of a deflate block that is not compressed, and gzip's checksum and size.
BLOCK_HEAD, GZIP_TAIL = 5, 8
# 0.3.0 put the stamp in the comment of a second, empty gzip member, which ended so.
SECOND_MEMBER_END = b"\0\x03" + bytes(9)
# A comment here moves no offset of a PDF, and a program that saves the file again drops it.
ENDING = rb"(?:startxref\s+\d+\s+%%EOF\s*)?\Z"
TRAILER = re.compile(rb"%%%b (.*)\n" % KEYWORD.encode())


def gzip_ending(text: bytes, checksum: int, size: int) -> bytes:
    """A last block that holds `text` as it is, after data of this checksum and size. Browsers
    refuse a second member."""
    block = struct.pack("<BHH", 1, len(text), len(text) ^ 0xFFFF) + text
    return block + struct.pack("<II", zlib.crc32(text, checksum), (size + len(text)) % 2**32)


def add_trailer(file: IO[bytes], stamp_for: Callable[[str], str]) -> None:
    (start, tail), is_gzip = _tail(file), _is_gzip(file)
    ending = re.search(ENDING, tail)
    assert ending
    place = start + (len(tail) - BLOCK_HEAD - GZIP_TAIL if is_gzip else ending.start())
    text = f"%{KEYWORD} {stamp_for(_digest(file, place))}\n".encode()
    file.seek(place)
    if is_gzip:
        file.write(gzip_ending(text, *struct.unpack("<II", tail[-GZIP_TAIL:])))
    else:
        file.write(text + ending[0])


def trailer_origin(file: IO[bytes]) -> Origin | None:
    found = TRAILER.search(_tail(file)[1])
    return origin_in(found[1]) if found else None


def matches_trailer(file: IO[bytes], origin: Origin) -> bool:
    start, tail = _tail(file)
    is_in_block = _is_gzip(file) and not tail.endswith(SECOND_MEMBER_END)
    ending = rb"(?s:.{%d})\Z" % (GZIP_TAIL if is_in_block else len(SECOND_MEMBER_END))
    found = re.search(TRAILER.pattern + (ending if _is_gzip(file) else ENDING), tail)
    size = found and start + found.start() - BLOCK_HEAD * is_in_block
    return bool(size and _digest(file, size) == origin.pixels_sha256)


def _is_gzip(file: IO[bytes]) -> bool:
    file.seek(0)
    return file.read(2) == GZIP


def _tail(file: IO[bytes]) -> tuple[int, bytes]:
    return file.seek(max(0, file.seek(0, io.SEEK_END) - HEAD_BYTES)), file.read()


def _digest(file: IO[bytes], size: int) -> str:
    digest = hashlib.sha256()
    file.seek(0)
    for done in range(0, size, 1 << 20):
        digest.update(file.read(min(1 << 20, size - done)))
    return digest.hexdigest()
