from ..core.arrays import Bytes

CELL: int
REACH: int

def describe(pixels: Bytes, kernel: int) -> tuple[Bytes, Bytes]: ...
