"""The stamp of a PDF, an array or a JPEG. It stands at the end, and hashes all before it."""

import hashlib
import io
import re
import struct
from collections.abc import Callable
from typing import IO

from .stamp import HEAD_BYTES, KEYWORD, Origin, origin_in

GZIP = b"\x1f\x8b"
NIFTI = [struct.pack(order, size) for size in (348, 540) for order in ("<i", ">i")]
# By name, and by how they begin. Their pages have no stamps of their own.
TRAILER_FORMATS = "pdf", "npy", "jpeg", "nii", "nii.gz"
TRAILER_SIGNATURES = b"%PDF", b"\x93NUMPY", b"\xff\xd8\xff", GZIP, *NIFTI
# An empty gzip member, whose comment takes the stamp, and its last bytes.
GZIP_END = b"\0\x03" + bytes(9)
GZIP_COMMENT = GZIP + b"\x08\x10" + bytes(6) + GZIP_END
# A comment here moves no offset of a PDF, and a program that saves the file again drops it.
ENDING = rb"(?:startxref\s+\d+\s+%%EOF\s*)?\Z"
TRAILER = re.compile(rb"%%%b (.*)\n" % KEYWORD.encode())


def add_trailer(file: IO[bytes], stamp_for: Callable[[str], str]) -> None:
    start, tail = _tail(file)
    ending = re.search(_ending(file), tail)
    assert ending
    stamp = stamp_for(_digest(file, start + ending.start()))
    file.seek(start + ending.start())
    file.write(f"%{KEYWORD} {stamp}\n".encode() + ending[0])


def trailer_origin(file: IO[bytes]) -> Origin | None:
    found = TRAILER.search(_tail(file)[1])
    return origin_in(found[1]) if found else None


def matches_trailer(file: IO[bytes], origin: Origin) -> bool:
    start, tail = _tail(file)
    found = re.search(TRAILER.pattern + _ending(file), tail)
    return bool(found and _digest(file, start + found.start()) == origin.pixels_sha256)


def _ending(file: IO[bytes]) -> bytes:
    file.seek(0)
    return re.escape(GZIP_END) + rb"\Z" if file.read(2) == GZIP else ENDING


def _tail(file: IO[bytes]) -> tuple[int, bytes]:
    return file.seek(max(0, file.seek(0, io.SEEK_END) - HEAD_BYTES)), file.read()


def _digest(file: IO[bytes], size: int) -> str:
    digest = hashlib.sha256()
    file.seek(0)
    for done in range(0, size, 1 << 20):
        digest.update(file.read(min(1 << 20, size - done)))
    return digest.hexdigest()
