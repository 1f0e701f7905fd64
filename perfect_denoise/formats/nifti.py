"""NIfTI 1 and 2. A slice has the file's first two axes, and the header is kept whole."""

import gzip
import math
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from typing import IO, Any

import numpy as np

from ..core.errors import FileError
from .axes import Axes
from .nifti_header import NiftiHeader
from .page import Header, Metadata, StoredPage, page_of
from .source import Source
from .trailer import GZIP_START, gzip_ending


def headers(source: Source) -> Iterator[Header]:
    file: Any = (
        gzip.GzipFile(fileobj=source.file) if source.head.startswith(b"\x1f\x8b") else source.file
    )
    header = NiftiHeader.read(file)
    shape, kind = header.shape[::-1], header.kind
    if len(shape) < 2 or min(shape) < 1:
        raise FileError(f"an image with the shape {shape[::-1]} is unsupported")
    size = math.prod(shape[-2:]) * kind.itemsize
    series = [Axes(shape[:-2], "ZTCQQ"[: len(shape) - 2][::-1], True, header.voxel)]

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
        yield Header(shape[-1], shape[-2], partial(cut, number), shape, series, header)


class NiftiWriter:
    """The `original` header is kept. Unless the result `has_same_values`, its scaling is not.

    Slices come in the order of their `axes`, which need not be NIfTI's. So each is put in its place
    in a plain file, which is compressed at the end."""

    def __init__(
        self,
        file: IO[bytes],
        axes: Axes,
        original: NiftiHeader | None,
        stack: ExitStack,
        *,
        is_compressed: bool,
        has_same_values: bool,
    ) -> None:
        self._file, self._header = file, original or NiftiHeader.blank(axes.voxel)
        self._plain = stack.enter_context(tempfile.TemporaryFile()) if is_compressed else file  # noqa: SIM115
        self._has_same_values = has_same_values
        self._layout: object = None
        order = axes.in_nifti()
        self._shape = [1 if axis is None else axes.shape[axis] for axis in order]
        slowest_first = [axis for axis in reversed(order) if axis is not None]
        sources = np.arange(axes.pages).reshape(axes.shape).transpose(slowest_first)
        self._places = iter(np.argsort(sources, None).tolist())

    def add(self, page: Any) -> None:
        if self._layout is None:
            self._layout, header = (page.dtype, page.shape[-2:]), self._header
            if not (self._has_same_values and page.dtype.name == header.kind.name):
                kind = {"bool": "uint8", "float16": "float32"}.get(page.dtype.name, page.dtype.name)
                header = header.with_kind(kind)
            self._header = header.with_shape((*page.shape[:-3:-1], *self._shape))
            self._plain.write(self._header.data)
        elif self._layout != (page.dtype, page.shape[-2:]):
            raise FileError("this page is not of the first one's size or kind, as a stack needs")
        for values in page.reshape(-1, *page.shape[-2:]):
            data = values.astype(self._header.kind).tobytes()
            self._plain.seek(len(self._header.data) + next(self._places) * len(data))
            self._plain.write(data)

    def finish(self) -> None:
        if self._plain is self._file:
            return
        packer, checksum, size = zlib.compressobj(3, wbits=-15), 0, self._plain.seek(0)
        self._file.write(GZIP_START)
        while data := self._plain.read(1 << 20):
            checksum, size = zlib.crc32(data, checksum), size + len(data)
            self._file.write(packer.compress(data))
        self._file.write(packer.flush(zlib.Z_SYNC_FLUSH) + gzip_ending(b"", checksum, size))
