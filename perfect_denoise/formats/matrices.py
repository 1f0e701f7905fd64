"""The arrays that `sample` is given: a field, and couplings as .npy or Matrix Market."""

import io
import warnings
from contextlib import ExitStack
from typing import IO, Any, NamedTuple

import numpy as np

from ..core.arrays import Values
from ..core.errors import FileError
from .source import Source, reading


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


def read_array(name: str) -> Any:
    try:
        with ExitStack() as stack, reading():
            source = Source(name, stack)
            source.file.seek(0)
            if source.kind == "NPY":
                return np.load(source.file)
            return _matrix_market(io.TextIOWrapper(source.file, "utf-8-sig", "replace"))
    except FileError as error:
        raise FileError(f"{name}: ", *error.args) from None


def _matrix_market(file: IO[str]) -> Entries:
    banner = file.readline().lower().split()
    if banner[:2] != ["%%matrixmarket", "matrix"] or len(banner) != 5:
        raise FileError("it is neither a .npy nor a Matrix Market file")
    layout, kind, symmetry = banner[2:]
    if kind == "complex" or symmetry not in ("general", "symmetric"):
        raise FileError(f"a {kind} {symmetry} matrix cannot hold couplings")
    sizes = next(line for line in file if line.strip() and not line.startswith("%"))
    height, width, *count = map(int, sizes.split())
    with warnings.catch_warnings(action="ignore"):  # a matrix may have no entries
        numbers = np.loadtxt(file, comments="%").ravel()
    if layout == "array":
        size = height * width if symmetry == "general" else height * (height + 1) // 2
        data = numbers.reshape(size)
        col, row = (
            np.divmod(np.arange(size), height) if symmetry == "general" else np.triu_indices(height)
        )
    else:
        table = numbers.reshape(count[0], 2 if kind == "pattern" else 3).T
        (row, col), data = (
            table[:2].astype(np.int64) - 1,
            table[2] if len(table) > 2 else np.ones(count),
        )
    if ((row < 0) | (row >= height) | (col < 0) | (col >= width)).any():
        raise FileError("an entry lies outside the matrix")
    if symmetry == "symmetric":
        row, col, data = np.append(row, col), np.append(col, row), np.tile(data, 2)
    return Entries((height, width), row, col, data)
