"""NIfTI, through nibabel. A slice has the file's first two axes, and the header is kept whole."""

import gzip
import io
import math
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from typing import IO, Any

import nibabel
import numpy as np

from ..core.arrays import Values
from ..core.errors import FileError
from .page import Axes, Header, Metadata, StoredPage, page_of
from .seal import GZIP_COMMENT
from .source import Source

SECOND_VERSION = 540


def headers(source: Source) -> Iterator[Header]:
    file: Any = (
        gzip.GzipFile(fileobj=source.file) if source.head.startswith(b"\x1f\x8b") else source.file
    )
    header = _header_in(file)
    shape, kind = header.get_data_shape()[::-1], header.get_data_dtype()
    if kind.kind not in "uif" or len(shape) < 2 or min(shape) < 1:
        raise FileError(f"an image of {kind} with the shape {shape[::-1]} is unsupported")
    size, (slope, intercept) = math.prod(shape[-2:]) * kind.itemsize, header.get_slope_inter()
    axes = Axes(shape[:-2], len(shape) - 3 if len(shape) > 2 else None, True)

    def cut(number: int) -> StoredPage:
        file.seek(header.get_data_offset() + number * size)
        page = page_of(np.frombuffer(file.read(size), kind).reshape(shape[-2:]))
        page.metadata = Metadata(
            holds_values=True,
            is_array=True,
            is_scientific=True,
            scaling=(slope or 1, intercept or 0),
        )
        if number + 1 == math.prod(shape[:-2]):
            file.read(1)  # the checksum is tested at the end
        return page

    for number in range(math.prod(shape[:-2])):
        yield Header(shape[-1], shape[-2], partial(cut, number), shape, axes, header)


def _header_in(file: IO[bytes]) -> Any:
    first = file.read(4)
    file.seek(0)
    is_second = SECOND_VERSION in (int.from_bytes(first, "little"), int.from_bytes(first, "big"))
    return (nibabel.Nifti2Header if is_second else nibabel.Nifti1Header).from_fileobj(
        file, check=False
    )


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
        header = nibabel.Nifti1Header() if self._original is None else self._original.copy()
        if not (self._has_same_values and values.dtype.name == header.get_data_dtype().name):
            header.set_data_dtype(np.float32 if values.dtype == np.float16 else values.dtype.name)
            header.set_slope_inter(1, 0)
            header["cal_min"] = header["cal_max"] = 0
        if (shape := self._shape_for(values.shape[-2:])[::-1]) != header.get_data_shape():
            header.set_data_shape(shape)
        self._kind = header.get_data_dtype()
        header.write_to(file := io.BytesIO())
        return file.getvalue().ljust(header.get_data_offset(), b"\0")

    def _write(self, data: bytes) -> None:
        self._file.write(self._packer.compress(data) if self._packer else data)
