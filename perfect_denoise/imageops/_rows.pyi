import numpy as np
from numpy.typing import NDArray

from ..core.arrays import Bytes, Places

class Rows:
    def __init__(self, shapes: NDArray[np.float64], ink: Bytes) -> None: ...
    def find(self) -> tuple[NDArray[np.float64], Places, Bytes]: ...
