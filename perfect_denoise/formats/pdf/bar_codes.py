"""Tells a bar code that a program drew from a scan. Its modules would pass for specks."""

import numpy as np

from ...core.arrays import Bits, Values

# No larger image is looked at.
MOST_PIXELS = 1 << 22
# The smallest codes change colour about this often along a line.
LEAST_CHANGES = 6


def is_bar_code(values: Values) -> bool:
    """A code of any kind is about half black, and most of its lines are exact copies of a
    neighbour. Noise leaves no copies, and writing has far less ink."""
    if values.dtype != np.bool_:
        values = (values if values.ndim == 2 else values[..., 1]) < 128
    return _has_modules(values) or _has_modules(values.T)


def _has_modules(ink: Bits) -> bool:
    changes = ink[:, 1:] != ink[:, :-1]
    counts, columns = np.count_nonzero(changes, 1), np.flatnonzero(changes.any(0))
    same = np.pad((ink[1:] == ink[:-1]).all(1), 1)
    copies = (same[1:] | same[:-1]) & (counts >= LEAST_CHANGES)
    if 2 * np.count_nonzero(copies) <= np.count_nonzero(counts):
        return False
    return bool(0.3 < ink[copies, columns[0] + 1 : columns[-1] + 1].mean() < 0.7)
