import numpy as np
from numpy.typing import NDArray

from ..core.arrays import Floats

def sharpness(
    x: Floats, y: Floats, signs: Floats, slopes: NDArray[np.float64], lines: int
) -> NDArray[np.float64]: ...
