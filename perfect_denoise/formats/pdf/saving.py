"""Saves a PDF within a size, and checks that it reads back as it was meant."""

import io
from collections.abc import Iterator, Sequence
from typing import IO, Any

import pikepdf
from pikepdf import ObjectStreamMode

from ...core.errors import FileError
from ..source import reading
from .archival import pdfa_part
from .drawing import Placed
from .images import decode
from .opening import open_as_it_is
from .replacement import Look

# The first version with JBIG2.
VERSION = "1.4"


class _DeferredErrors(io.RawIOBase):
    """qpdf writes from destructors too, where an error would abort the process."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self.error: OSError | None = None

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        try:
            if not self.error:
                self._file.write(data)
        except OSError as error:
            self.error = error
        return len(data)


def save(pdf: pikepdf.Pdf, file: IO[bytes], has_jbig2: bool, most_bytes: float) -> None:
    pdf.trailer.Size = 0  # qpdf corrects it, but would not add it to a repaired trailer
    for compress, objects in _packings(pdf):
        file.seek(0)
        file.truncate()
        sink: Any = _DeferredErrors(file)
        pdf.save(
            sink,
            min_version=VERSION if has_jbig2 else "",
            compress_streams=compress,
            object_stream_mode=objects,
            stream_decode_level=pikepdf.StreamDecodeLevel.none,
            fix_metadata_version=False,
            deterministic_id=True,
        )
        if sink.error:
            raise sink.error
        if file.seek(0, io.SEEK_END) <= most_bytes:
            return
    raise FileError("rewriting the PDF would make it over a tenth larger")


def _packings(pdf: pikepdf.Pdf) -> Iterator[tuple[bool, ObjectStreamMode]]:
    """Whether to deflate plain streams, and to pack objects: no more than is needed."""
    yield False, ObjectStreamMode.preserve
    yield True, ObjectStreamMode.preserve
    if pdfa_part(pdf) != 1:  # that forbids object streams
        yield True, ObjectStreamMode.generate


def verify(file: IO[bytes], page_count: int, meant: Sequence[tuple[int, Placed, Look]]) -> None:
    """The file, read afresh, has all the pages, and each new image is in its place."""
    with open_as_it_is(file) as written:
        pages = list(written.pages)
        if len(pages) != page_count:
            raise FileError("the PDF did not read back with all its pages")
        for number, placed, look in meant:
            if _look_at(pages[number - 1], placed) != look:
                raise FileError(f"page {number}: its image did not read back as it was meant")


def _look_at(page: pikepdf.Page, placed: Placed) -> Look | None:
    try:
        with reading():
            image: Any = page.get_resources()
            for key in placed.route:
                image = image[key]
            return Look.of(image, decode(image, placed.is_soft_mask))
    except FileError:
        return None
