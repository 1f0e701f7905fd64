"""The Ising model with six neighbours, and with any number of labels.

Each voxel chooses between two labels, and each pair of neighbours that agree adds its coupling to
the log-probability. With two labels in all, that is the law of `Model`.
"""

from typing import NamedTuple

import numpy as np

from .arrays import Bytes, Values


class VolumeModel(NamedTuple):
    """Voxel i has h_i = field[levels[i]] toward its second label. It may be infinite."""

    # Within a slice, and between slices.
    beta: float
    beta_between: float
    levels: Bytes
    field: tuple[float, ...]
    # Each voxel's first label and then its second, as unsigned integers. None means 0 and 1.
    rivals: Values | None = None
    periodic: bool = False
    # Of a Potts model.
    states: int | None = None

    def chosen(self, is_second: Values) -> Values:
        """Each voxel's label."""
        if self.rivals is None:
            return is_second
        return np.where(is_second, self.rivals[..., 1], self.rivals[..., 0])
