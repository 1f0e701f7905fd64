"""The Ising model on any graph: P(x) is proportional to
exp(beta/2 * sum over pairs of J_ij x_i x_j + sum of h_i x_i)."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .arguments import naming
from .arrays import Counts, Places, Values
from .errors import UsageError
from .model import MAX_PIXELS

Numbers = NDArray[np.float64]

# With this share of all the couplings, every row is stored in full.
DENSE = 0.25
# This far past its neighbours' greatest pull, in log-odds, no uniform can turn a site.
SURE = 64
# J_ij and J_ji may differ by this share, as after an inversion in floating point.
SYMMETRY = 1e-6


class GraphModel(NamedTuple):
    """In log-odds, as csrc/graph.h describes it."""

    beta: float
    starts: Counts
    columns: Places | None
    couplings: Numbers
    field: Numbers
    reach: Numbers
    # Of a Potts model.
    states: int | None = None


def graph_model(matrix: Any, beta: float, field: Values) -> GraphModel:
    """`matrix` is an array, or anything with SciPy's `tocoo`. Its diagonal has no effect."""
    with naming("couplings"):
        sites, rows, columns, values = _entries(matrix)
    with naming("field"):
        if field.dtype.kind not in "uif" or np.isnan(field).any():
            raise UsageError("a field must hold real numbers, and no NaN")
        if field.ndim and field.size != sites:
            raise UsageError(f"it has {field.size:,} values, and the graph has {sites:,} sites")
    most = 4 * np.bincount(rows, abs(beta * values), sites).max() + 2 * SURE
    if not math.isfinite(most):
        raise UsageError("beta times the couplings is too large")
    step = 2.0 ** (math.frexp(most)[1] - 52)
    values = np.rint(beta * values / step) * step
    reach = np.bincount(rows, abs(values), sites).astype(np.float64)
    pull = np.clip(2.0 * field.ravel().astype(np.float64), -reach - SURE, reach + SURE)
    pull = np.rint(pull / step) * step
    if len(values) < DENSE * sites**2 and len(values):
        starts = np.searchsorted(rows, np.arange(sites + 1)).astype(np.int64)
        return GraphModel(beta, starts, columns.astype(np.int32), values, pull, reach)
    full = np.zeros((sites, -(-sites // 8) * 8 if len(values) else 0))
    full[rows, columns] = values
    starts = np.arange(sites + 1, dtype=np.int64) * full.shape[1]
    return GraphModel(beta, starts, None, np.append(full, 0), pull, reach)


def _entries(matrix: Any) -> tuple[int, Counts, Counts, Numbers]:
    """Those off the diagonal, row by row. Any that are listed twice are added up."""
    is_sparse = hasattr(matrix, "tocoo")
    matrix = matrix.tocoo() if is_sparse else np.asarray(matrix)
    sites, *others = matrix.shape or (0,)
    if others != [sites] or not 0 < sites <= MAX_PIXELS:
        raise UsageError(f"it must be a square matrix, and has the shape {matrix.shape}")
    rows, columns = (matrix.row, matrix.col) if is_sparse else np.nonzero(matrix)
    values = matrix.data if is_sparse else matrix[rows, columns]
    if values.dtype.kind not in "buif" or not np.isfinite(values).all():
        raise UsageError("it must hold finite real numbers")
    is_kept = (rows != columns) & (values != 0)
    keys, places = np.unique((rows * np.int64(sites) + columns)[is_kept], return_inverse=True)
    values = np.bincount(places, values[is_kept], len(keys))
    rows, columns = np.divmod(keys, sites)
    mirrors = np.argsort(mirrored := columns * sites + rows)
    if (mirrored[mirrors] != keys).any() or not np.allclose(values, values[mirrors], SYMMETRY, 0):
        raise UsageError("it must be symmetric")
    return sites, rows, columns, (values + values[mirrors]) / 2
