import numpy as np
from numpy.typing import NDArray

from ..core.arrays import Floats, Places

def run_layer(
    weights: NDArray[np.int16],
    scale: Floats,
    bias: Floats,
    values: NDArray[np.int16],
    table: Places | None,
    onto: NDArray[np.int16] | None,
    rectified: bool,
    kernel: int,
) -> NDArray[np.int16]: ...
def group_means(values: NDArray[np.int16], numbers: Places, count: int) -> NDArray[np.int16]: ...
