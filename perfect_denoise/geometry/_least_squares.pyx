"""Sparse linear least squares. A library's would round differently from machine to machine."""

from libc.math cimport sqrt

import numpy as np


def add_equations(
    double[:, ::1] normal, const Py_ssize_t[:, ::1] unknowns, const double[:, ::1] factors,
    const double[::1] targets, const double[::1] weights,
):
    """Each says that the sum of some `unknowns`, listed in rising order, times their `factors`
    is its target. `normal` holds the lower triangle of the normal equations, and then their
    right-hand side as a last row."""
    cdef Py_ssize_t number, i, j, last = normal.shape[1]
    cdef double weighed
    if normal.shape[0] != last + 1 or np.asarray(unknowns).max(initial=0) >= last:
        raise ValueError("the unknowns do not fit the equations")
    with nogil:
        for number in range(unknowns.shape[0]):
            for i in range(unknowns.shape[1]):
                weighed = weights[number] * factors[number, i]
                normal[last, unknowns[number, i]] += weighed * targets[number]
                for j in range(i + 1):
                    normal[unknowns[number, i], unknowns[number, j]] += weighed * factors[number, j]


def solve(double[:, ::1] normal):
    """By Cholesky's method, in place. The equations must have one solution."""
    cdef Py_ssize_t count = normal.shape[1], i, j, k, first
    cdef double total
    with nogil:
        for i in range(count + 1):
            first = 0
            while first < min(i, count) and normal[i, first] == 0:
                first += 1
            for j in range(first, min(i + 1, count)):
                total = normal[i, j]
                for k in range(first, j):
                    total -= normal[i, k] * normal[j, k]
                normal[i, j] = sqrt(total) if i == j else total / normal[j, j]
        for i in range(count - 1, -1, -1):
            normal[count, i] /= normal[i, i]
            for k in range(i):
                normal[count, k] -= normal[i, k] * normal[count, i]
    return np.array(normal[count])
