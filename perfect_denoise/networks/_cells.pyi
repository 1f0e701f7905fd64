import numpy as np
from numpy.typing import NDArray

from ..core.arrays import Bits, Bytes, Places, Values

def number_cells(cells: Bytes) -> tuple[Places, Places, Places]: ...
def neighbours_of(numbers: Places, rows: Places, columns: Places) -> Places: ...
def children_of(
    finer: Places, rows: Places, columns: Places, finer_count: int
) -> tuple[Places, Places]: ...
def inked_cells(page: Bytes, colour: bool) -> Bits: ...
def cells_of(
    page: Bytes, colour: bool, one: int, top: int, left: int, rows: int, columns: int, extra: bytes
) -> Bytes: ...
def extremes_of_ink(
    page: Bytes, colour: bool, rows: Places, columns: Places, values: Values
) -> NDArray[np.int8]: ...
def pixels_below(
    page: Bytes, colour: bool, rows: Places, columns: Places, values: Values, limit: int
) -> tuple[Places, Places]: ...
def put_levels(
    tile: Bytes,
    cells: Bytes,
    kinds: Bytes,
    output: NDArray[np.int8],
    top: int,
    left: int,
    flat: Bytes,
    by_output: Bytes,
) -> None: ...
