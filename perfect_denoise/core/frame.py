"""Where each pixel of a result lies in its input. Points are (x, y), from its top left corner.

No library's linear algebra is used, since its rounding differs between machines.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .arrays import Values

Matrix = NDArray[np.float64]
# One (x, y) in each row.
Points = NDArray[np.float64]

# A mesh is undone by fixed-point iteration.
UNDOING_STEPS = 12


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
    """Takes a point of the result, which has this shape, to the input: first by the `mesh`, if
    there is one, and then by the `matrix`."""

    matrix: Matrix
    shape: tuple[int, ...]
    # Rows by columns of shifts (x, y), in the result's pixels. They are evenly spread from edge to
    # edge, and interpolated. Their slopes must stay well under 1, so that the mesh can be undone.
    mesh: NDArray[np.float64] | None = None

    def scaled(self, factor: int) -> "Frame":
        matrix = product(self.matrix, stretch(1 / factor, 1 / factor))
        mesh = None if self.mesh is None else factor * self.mesh
        return Frame(matrix, tuple(factor * side for side in self.shape), mesh)

    @property
    def is_affine(self) -> bool:
        return self.mesh is None and not self.matrix[2, :2].any()

    def bent(self, x: Values, y: Values) -> tuple[Values, Values]:
        """The coordinates of some of the result's points, as the mesh moves them."""
        if self.mesh is None:
            return x, y
        (row, low), (column, right) = (
            np.divmod(((at / side).clip(0, 1) * (count - 1.000001))[..., None], 1)
            for at, side, count in zip((y, x), self.shape, self.mesh.shape, strict=False)
        )
        i, j = row[..., 0].astype(np.intp), column[..., 0].astype(np.intp)
        above, below = (
            (1 - right) * self.mesh[k, j] + right * self.mesh[k, j + 1] for k in (i, i + 1)
        )
        shifts = (1 - low) * above + low * below
        return x + shifts[..., 0], y + shifts[..., 1]

    def from_input(self, points: Points) -> Points:
        found = wanted = applied(inverse(self.matrix), points)
        for _ in range(0 if self.mesh is None else UNDOING_STEPS):
            found = found + wanted - np.stack(self.bent(*found.T), 1)
        return found
