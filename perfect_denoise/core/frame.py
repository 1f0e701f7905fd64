"""Where each pixel of a result lies in its input. Points are (x, y), from its top left corner.

No library's linear algebra is used, since its rounding differs between machines.
"""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.float64]
# One (x, y) in each row.
Points = NDArray[np.float64]


def product(*matrices: Matrix) -> Matrix:
    first, *rest = matrices
    return np.ascontiguousarray((first[:, :, None] * product(*rest)).sum(1) if rest else first)


def inverse(matrix: Matrix) -> Matrix:
    cofactors = np.cross(np.roll(matrix, -1, 0), np.roll(matrix, -2, 0))
    return np.ascontiguousarray(cofactors.T / (cofactors[0] * matrix[0]).sum())


def applied(matrix: Matrix, points: Points) -> Points:
    x, y, depth = (row[0] * points[:, 0] + row[1] * points[:, 1] + row[2] for row in matrix)
    return np.stack([x / depth, y / depth], 1)


def shift(x: float, y: float) -> Matrix:
    return np.array([[1, 0, x], [0, 1, y], [0, 0, 1]], np.float64)


def stretch(x: float, y: float) -> Matrix:
    return np.diag(np.array([x, y, 1], np.float64))


class Frame(NamedTuple):
    """`matrix` takes a point of the result, which has this shape, to the input."""

    matrix: Matrix
    shape: tuple[int, ...]

    def scaled(self, factor: int) -> Self:
        matrix = product(self.matrix, stretch(1 / factor, 1 / factor))
        return self._replace(matrix=matrix, shape=tuple(factor * side for side in self.shape))

    @property
    def is_affine(self) -> bool:
        return not self.matrix[2, :2].any()
