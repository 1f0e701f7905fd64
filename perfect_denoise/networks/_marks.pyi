from ..core.arrays import Bytes, Places

SQUARE: int
SIZES: int
SQUARE_CHANNELS: int
QUAD_CHANNELS: int
SIZE: int
ROW: int
COPIES: int
SOLIDITY: int
SIZE_CLASS: int
IS_SMALL: int
COLUMNS: int

def summarise(runs: Places, marks: Bytes, shape: tuple[int, ...]) -> Bytes: ...
def describe(runs: Places, marks: Bytes, slots: Places, count: int, black: int) -> Bytes: ...
def neighbours(slots: Places, count: int, pattern: Places) -> Places: ...
def put_levels(
    levels: Bytes, slots: Places, quads: Bytes, output: Bytes, tables: Bytes
) -> None: ...
