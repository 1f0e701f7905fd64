"""Checks the buffers for csrc/layer.c, and runs it without the GIL."""

from libc.stdint cimport int16_t, int32_t, int64_t

import numpy as np


cdef extern from "layer.h" nogil:
    enum:
        GROUP
        MAX_INPUTS
        MAX_TAPS

    ctypedef struct Layer:
        int taps, inputs, outputs, rectified, kernel
        const int16_t *weights
        const float *scale
        const float *bias

    void layer_run(
        const Layer *layer, const int16_t *values, const int32_t *table, const int16_t *onto,
        size_t count, int16_t *result,
    )


def run_layer(
    const int16_t[::1] weights, const float[::1] scale, const float[::1] bias,
    const int16_t[:, ::1] values, table, onto, bint rectified, int kernel,
):
    cdef const int32_t[:, ::1] lines = table
    cdef const int16_t[:, ::1] added = onto
    cdef Layer layer = Layer(
        1 if table is None else lines.shape[1], values.shape[1], scale.shape[0], rectified, kernel,
        &weights[0], &scale[0], &bias[0],
    )
    result = np.empty((len(values if table is None else table), layer.outputs), np.int16)
    cdef int16_t[:, ::1] out = result
    if (
        weights.shape[0] != layer.taps * layer.inputs * layer.outputs
        or bias.shape[0] != layer.outputs
        or layer.outputs % GROUP or layer.inputs % 2
        or layer.inputs > MAX_INPUTS or layer.taps > MAX_TAPS
        or onto is not None and onto.shape != result.shape
        or table is not None and table.max(initial=-1) >= values.shape[0]
    ):
        raise ValueError("the layer's sizes do not agree")
    cdef const int32_t *listed = NULL
    cdef const int16_t *extra = NULL
    if table is not None:
        listed = &lines[0, 0]
    if onto is not None:
        extra = &added[0, 0]
    with nogil:
        layer_run(&layer, &values[0, 0], listed, extra, out.shape[0], &out[0, 0])
    return result


def group_means(const int16_t[:, ::1] values, numbers, Py_ssize_t count):
    """The mean of the lines that have each number below `count`, rounded toward zero."""
    cdef const int32_t[::1] group = numbers
    cdef const int64_t[::1] members = np.bincount(numbers, minlength=count)
    if members.shape[0] != count or group.shape[0] != values.shape[0]:
        raise ValueError("the groups' sizes do not agree")
    result = np.empty((count, values.shape[1]), np.int16)
    cdef int16_t[:, ::1] means = result
    cdef int64_t[:, ::1] sums = np.zeros(result.shape, np.int64)
    cdef int64_t *total
    cdef const int16_t *line
    cdef Py_ssize_t i, j, width = values.shape[1]
    with nogil:
        for i in range(values.shape[0]):
            total, line = &sums[group[i], 0], &values[i, 0]
            for j in range(width):
                total[j] += line[j]
        for i in range(count):
            for j in range(width):
                means[i, j] = sums[i, j] // max(members[i], 1)
    return result
