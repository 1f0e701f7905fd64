"""NIfTI 1 and 2. A slice has the file's first two axes, and the header is kept whole."""

import gzip
import math
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from typing import IO, Any

import numpy as np

from ..core.arrays import Values
from ..core.errors import FileError
from .nifti_header import NiftiHeader
from .page import Axes, Header, Metadata, StoredPage, page_of
from .source import Source
from .trailer import GZIP_COMMENT


def headers(source: Source) -> Iterator[Header]:
    file: Any = (
        gzip.GzipFile(fileobj=source.file) if source.head.startswith(b"\x1f\x8b") else source.file
    )
    header = NiftiHeader.read(file)
    shape, kind = header.shape[::-1], header.kind
    if len(shape) < 2 or min(shape) < 1:
        raise FileError(f"an image with the shape {shape[::-1]} is unsupported")
    size = math.prod(shape[-2:]) * kind.itemsize
    axes = Axes(shape[:-2], len(shape) - 3 if len(shape) > 2 else None, True)

    def cut(number: int) -> StoredPage:
        file.seek(len(header.data) + number * size)
        page = page_of(np.frombuffer(file.read(size), kind).reshape(shape[-2:]))
        page.metadata = Metadata(
            holds_values=True,
            is_array=True,
            is_scientific=True,
            scaling=header.scaling,
        )
        if number + 1 == math.prod(shape[:-2]):
            file.read(1)  # the checksum is tested at the end
        return page

    for number in range(math.prod(shape[:-2])):
        yield Header(shape[-1], shape[-2], partial(cut, number), shape, axes, header)


class NiftiWriter:
    """The `original` header is kept. Unless the result `has_same_values`, its scaling is not."""

    def __init__(
        self,
        file: IO[bytes],
        shape_for: Callable[[tuple[int, ...]], tuple[int, ...]],
        original: Any,
        *,
        is_compressed: bool,
        has_same_values: bool,
    ) -> None:
        self._file, self._shape_for, self._original = file, shape_for, original
        self._has_same_values, self._kind = has_same_values, np.dtype(np.void)
        self._packer = zlib.compressobj(3, wbits=31) if is_compressed else None
        self._layout: object = None

    def add(self, page: Any) -> None:
        values: Values = page.view(np.uint8) if page.dtype == np.bool_ else page
        if self._layout is None:
            self._layout = page.dtype, page.shape[-2:]
            self._write(self._header(values))
        elif self._layout != (page.dtype, page.shape[-2:]):
            raise FileError("this page is not of the first one's size or kind, as a stack needs")
        self._write(values.astype(self._kind).tobytes())

    def drop(self) -> None:
        raise NotImplementedError("no slice of a volume is dropped")

    def finish(self) -> None:
        if self._packer:
            self._file.write(self._packer.flush() + GZIP_COMMENT)

    def _header(self, values: Values) -> bytes:
        header = (self._original or NiftiHeader.blank()).with_shape(
            self._shape_for(values.shape[-2:])[::-1]
        )
        if not (self._has_same_values and values.dtype.name == header.kind.name):
            header = header.with_kind(
                "float32" if values.dtype == np.float16 else values.dtype.name
            )
        self._kind = header.kind
        return header.data

    def _write(self, data: bytes) -> None:
        self._file.write(self._packer.compress(data) if self._packer else data)
