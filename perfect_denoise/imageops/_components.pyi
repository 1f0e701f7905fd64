import numpy as np
from numpy.typing import NDArray

from ..core.arrays import Bytes, Places

def label(ink: Bytes) -> tuple[Places, Places, Places]: ...
def moments(
    places: NDArray[np.intp], numbers: NDArray[np.intp], rows: Places, columns: Places, width: int
) -> NDArray[np.int64]: ...
