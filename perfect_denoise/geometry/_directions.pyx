"""How sharply edges line up along each of several slopes, in each part of an image."""

from libc.math cimport floor
from libc.string cimport memset

import numpy as np


def energies(
    const float[:, ::1] edges, const float[::1] taps, const double[::1] shifts, Py_ssize_t every,
    Py_ssize_t cell,
):
    """`edges` has a row for each narrow strip of the image. Round every so many strips, they are
    weighed by `taps` and summed along a slope, which `shifts` gives from one strip to the next.
    The result is the sum of squares by slope, by those strips, and by cells along them.

    Each edge is spread over three places, so that the pixel grid does not favour a slope of 0."""
    cdef Py_ssize_t strips = edges.shape[0], length = edges.shape[1]
    result = np.zeros((shifts.shape[0], strips // every, length // cell), np.float32)
    cdef float[:, :, ::1] squares = result
    cdef float[::1] buffer = np.empty(length + 1, np.float32)
    cdef float *sums = &buffer[0]
    cdef const float *row
    cdef Py_ssize_t group, slope, tap, strip, whole, i, number
    cdef float part, early, middle, late, total
    cdef double shift
    with nogil:
        for group in range(squares.shape[1]):
            for slope in range(shifts.shape[0]):
                memset(sums, 0, length * sizeof(float))
                for tap in range(taps.shape[0]):
                    strip = group * every + every // 2 + tap - taps.shape[0] // 2
                    if not 0 <= strip < strips:
                        continue
                    shift = shifts[slope] * (tap - taps.shape[0] // 2) + 0.5
                    whole = <Py_ssize_t> floor(shift)
                    part = shift - whole
                    early, late = taps[tap] * (1 - part) * (1 - part), taps[tap] * part * part
                    middle, row = 2 * taps[tap] - early - late, &edges[strip, 0]
                    for i in range(max(0, 1 - whole), min(length, length - 1 - whole)):
                        sums[i] += (
                            early * row[i + whole - 1] + middle * row[i + whole]
                            + late * row[i + whole + 1]
                        )
                for number in range(squares.shape[2]):
                    total = 0
                    for i in range(number * cell, (number + 1) * cell):
                        total += sums[i] * sums[i]
                    squares[slope, group, number] = total
    return result
