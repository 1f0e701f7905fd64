"""The tables of a `Graph`, which numpy would build through several large index arrays."""

from libc.stdint cimport int8_t, int32_t, uint8_t
from libc.string cimport memchr, memcpy

import numpy as np


def number_cells(const uint8_t[:, ::1] cells):
    """Give the row and column of each marked cell, and a plane of their numbers with a border of
    one. It holds -1 elsewhere."""
    cdef Py_ssize_t width = cells.shape[1]
    where = np.empty((2, np.count_nonzero(cells)), np.int32)
    plane = np.full((cells.shape[0] + 2, width + 2), -1, np.int32)
    cdef int32_t[:, ::1] at = where, numbers = plane
    cdef int32_t y, x, count = 0
    cdef const uint8_t *found
    with nogil:
        for y in range(cells.shape[0]):
            x = 0
            while x < width:
                if not cells[y, x]:
                    found = <const uint8_t *> memchr(&cells[y, x], 1, width - x)
                    if not found:
                        break
                    x = found - &cells[y, 0]
                at[0, count], at[1, count], numbers[y + 1, x + 1] = y, x, count
                count += 1
                x += 1
    return where[0], where[1], plane


def neighbours_of(
    const int32_t[:, ::1] numbers, const int32_t[::1] rows, const int32_t[::1] columns
):
    result = np.empty((rows.shape[0], 9), np.int32)
    cdef int32_t[:, ::1] table = result
    cdef Py_ssize_t i, down
    with nogil:
        for i in range(rows.shape[0]):
            for down in range(3):
                memcpy(&table[i, 3 * down], &numbers[rows[i] + down, columns[i]], 12)
    return result


def children_of(
    const int32_t[:, ::1] finer, const int32_t[::1] rows, const int32_t[::1] columns,
    Py_ssize_t finer_count,
):
    """Give the four finer cells within each, and for each finer cell its place in that table."""
    result, places = np.empty((rows.shape[0], 4), np.int32), np.empty(finer_count, np.int32)
    cdef int32_t[:, ::1] table = result
    cdef int32_t[::1] slots = places
    cdef int32_t i, k, child
    with nogil:
        for i in range(rows.shape[0]):
            for k in range(4):
                child = table[i, k] = finer[2 * rows[i] + 1 + k // 2, 2 * columns[i] + 1 + k % 2]
                if child >= 0:
                    slots[child] = 4 * i + k
    return result, places


def patches_of(
    const uint8_t[:, ::1] padded, const uint8_t[:, ::1] hidden, const int32_t[::1] rows,
    const int32_t[::1] columns,
):
    """For each finest cell: the 8x8 pixels round it, of ink that has a border of three, and then
    its own four of `hidden`."""
    result = np.empty((rows.shape[0], 68), np.uint8)
    cdef uint8_t[:, ::1] table = result
    cdef Py_ssize_t i, down
    with nogil:
        for i in range(rows.shape[0]):
            for down in range(8):
                memcpy(&table[i, 8 * down], &padded[2 * rows[i] + down, 2 * columns[i]], 8)
            for down in range(2):
                memcpy(&table[i, 64 + 2 * down], &hidden[2 * rows[i] + down, 2 * columns[i]], 2)
    return result


def put_cells(
    int8_t[:, :] plane, const int8_t[:, :] values, const int32_t[::1] rows,
    const int32_t[::1] columns, int margin,
):
    """Write each cell's four values, `margin` pixels up and left, where that is in the plane."""
    cdef Py_ssize_t i, k, y, x
    with nogil:
        for i in range(rows.shape[0]):
            for k in range(4):
                y, x = 2 * rows[i] + k // 2 - margin, 2 * columns[i] + k % 2 - margin
                if 0 <= y < plane.shape[0] and 0 <= x < plane.shape[1]:
                    plane[y, x] = values[i, k]
