import numpy as np
from numpy.typing import NDArray

from ..core.arrays import Floats

def energies(
    edges: Floats, taps: Floats, shifts: NDArray[np.float64], every: int, cell: int
) -> Floats: ...
