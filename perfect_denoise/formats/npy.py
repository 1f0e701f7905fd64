"""NumPy's array files. The last two axes are a page, and no pickle is ever loaded."""

import math
from collections.abc import Iterator
from functools import cache, partial
from typing import IO, Any

import numpy as np

from ..core.arrays import Values
from ..core.errors import FileError
from .axes import Axes
from .page import Header, Metadata, StoredPage, page_of
from .source import Source

MOST_CHANNELS = 4


def read_header(file: IO[bytes]) -> tuple[tuple[int, ...], bool, np.dtype[Any]]:
    """The shape, whether the order is Fortran's, and the type."""
    npy = np.lib.format
    is_first_version = npy.read_magic(file) == (1, 0)
    return (npy.read_array_header_1_0 if is_first_version else npy.read_array_header_2_0)(file)


def headers(source: Source) -> Iterator[Header]:
    shape, is_fortran, kind = read_header(file := source.file)
    if kind.kind not in "buif" or len(shape) < 2 or not math.prod(shape):
        raise FileError(f"an array of {kind} with the shape {shape} is not an image")
    has_channels = len(shape) > 2 and shape[-1] <= MOST_CHANNELS < shape[-2]
    if has_channels and shape[-1] > 1 and (shape[-1], kind.name) != (3, "uint8"):
        raise FileError(f"its shape, {shape}, ends in several channels; extract one first")
    page_shape = shape[-3:] if has_channels else shape[-2:]
    is_rgb, start = page_shape[2:] == (3,), file.tell()
    size, count = math.prod(page_shape) * kind.itemsize, math.prod(shape) // math.prod(page_shape)
    if start + count * size > file.seek(0, 2):
        raise FileError("the file is damaged or cut off")

    @cache
    def whole() -> Values:
        """In Fortran's order, each page is spread over all the file."""
        file.seek(start)
        return np.frombuffer(file.read(count * size), kind).reshape(shape, order="F")

    def cut(number: int) -> StoredPage:
        if is_fortran:
            values = whole()[np.unravel_index(number, shape[: -len(page_shape)])]
        else:
            file.seek(start + number * size)
            values = np.frombuffer(file.read(size), kind)
        page = page_of(values.reshape(page_shape if is_rgb else page_shape[:2]))
        page.metadata = Metadata(holds_values=True, is_array=True, is_scientific=True)
        return page

    others = shape[: -len(page_shape)]
    series = [] if is_rgb else [Axes(others, "Q" * len(others), True)]
    for number in range(count):
        yield Header(
            page_shape[1],
            page_shape[0],
            partial(cut, number),
            shape[: -1 if is_rgb else None],
            series,
        )
