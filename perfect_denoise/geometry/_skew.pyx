"""How sharply a page's edges line up along each of several slopes."""

from libc.string cimport memset

import numpy as np


def sharpness(
    const float[::1] x, const float[::1] y, const float[::1] signs, const double[::1] slopes,
    Py_ssize_t lines,
):
    """The sum of squares of the edges' signs, added up along lines that are a unit apart. Every
    `y + slope * x` must be from 0 to `lines - 3`.

    Each edge is spread over three lines, so that the pixel grid does not favour a slope of 0."""
    result = np.zeros(slopes.shape[0])
    cdef double[::1] squares = result
    cdef float[::1] sums = np.empty(lines, np.float32)
    cdef Py_ssize_t number, i, line
    cdef float slope, at, early, late
    with nogil:
        for number in range(slopes.shape[0]):
            slope = slopes[number]
            memset(&sums[0], 0, lines * sizeof(float))
            for i in range(x.shape[0]):
                at = y[i] + slope * x[i]
                line = <Py_ssize_t> at
                at -= line
                early, late = signs[i] * (1 - at) * (1 - at), signs[i] * at * at
                sums[line] += early
                sums[line + 1] += 2 * signs[i] - early - late
                sums[line + 2] += late
            for i in range(lines):
                squares[number] += sums[i] * sums[i]
    return result
