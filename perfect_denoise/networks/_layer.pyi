import numpy as np
from numpy.typing import NDArray

from ..core.arrays import Bytes, Floats, Places, Values

LARGEST_WEIGHT: int

class Layer:
    def __init__(self, matrix: NDArray[np.int8], scale: Floats, bias: Floats) -> None: ...
    def on_table(
        self,
        values: Bytes,
        table: Places,
        onto: Values | None,
        rectified: bool,
        zero: int,
        kernel: int,
    ) -> Values: ...
    def on_grid(
        self,
        values: Bytes,
        side: int,
        step: int,
        onto: Values | None,
        rectified: bool,
        zero: int,
        kernel: int,
    ) -> Values: ...
