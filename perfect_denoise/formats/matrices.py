"""The arrays that `sample` is given: a field, and couplings as .npy or Matrix Market."""

import gzip
import io
import math
import warnings
from contextlib import ExitStack
from typing import IO, Any, NamedTuple

import numpy as np

from ..core.arrays import Values
from ..core.errors import Argument, FileError
from .npy import read_header
from .source import Source, reading
from .trailer import GZIP


class Entries(NamedTuple):
    """A sparse matrix, as SciPy's coordinate form has it."""

    shape: tuple[int, int]
    row: Values
    col: Values
    data: Values

    def tocoo(self) -> "Entries":
        return self


def dimensions_of(name: str) -> int:
    """0 unless the file is a .npy."""
    try:
        return np.lib.format.open_memmap(name, "r").ndim
    except (OSError, ValueError):
        return 0


def read_array(name: str, most_sites: int, *, is_matrix: bool) -> Any:
    """The sites are a matrix's rows, or a field's values."""
    try:
        with ExitStack() as stack, reading():
            source = Source(name, stack)
            source.file.seek(0)
            if source.kind == "NPY":
                shape = read_header(source.file)[0]
                _check_sites(max(shape, default=1) if is_matrix else math.prod(shape), most_sites)
                source.file.seek(0)
                return np.load(source.file)
            file: Any = gzip.open(source.file) if source.head.startswith(GZIP) else source.file  # noqa: SIM115
            return _matrix_market(io.TextIOWrapper(file, "utf-8-sig", "replace"), most_sites)
    except FileError as error:
        raise FileError(f"{name}: ", *error.args) from None


def _check_sites(sites: int, most: int) -> None:
    if sites > most:
        raise FileError(f"its {sites:,} sites are over the limit (", Argument("max_pixels"), ")")


def _matrix_market(file: IO[str], most_sites: int) -> Entries:
    banner = file.readline().lower().split()
    if banner[:2] != ["%%matrixmarket", "matrix"] or len(banner) != 5:
        raise FileError("it is neither a .npy nor a Matrix Market file")
    layout, kind, symmetry = banner[2:]
    if kind == "complex" or symmetry not in ("general", "symmetric", "hermitian"):
        raise FileError(f"a {kind} {symmetry} matrix cannot hold couplings")
    sizes = next(line for line in file if line.strip() and not line.startswith("%"))
    height, width, *count = map(int, sizes.split())
    _check_sites(max(height, width), most_sites)
    size = height * width if symmetry == "general" else height * (height + 1) // 2
    with warnings.catch_warnings(action="ignore"):  # a matrix may have no entries
        # One line more than was declared shows a file to be wrong, however long it is.
        numbers = np.loadtxt(file, comments="%", max_rows=[*count, size][0] + 1).ravel()
    if layout == "array":
        data = numbers.reshape(size)
        col, row = (
            np.divmod(np.arange(size), height) if symmetry == "general" else np.triu_indices(height)
        )
    else:
        table = numbers.reshape(count[0], 2 if kind == "pattern" else 3).T
        if (table[:2] % 1 != 0).any():
            raise FileError("a row or column number is not a whole number")
        (row, col), data = (
            table[:2].astype(np.int64) - 1,
            table[2] if len(table) > 2 else np.ones(count),
        )
    if ((row < 0) | (row >= height) | (col < 0) | (col >= width)).any():
        raise FileError("an entry lies outside the matrix")
    if symmetry != "general":
        row, col, data = np.append(row, col), np.append(col, row), np.tile(data, 2)
    return Entries((height, width), row, col, data)
