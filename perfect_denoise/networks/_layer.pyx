"""Checks the buffers for csrc/layer.c, and runs it without the GIL."""

from libc.stdint cimport int8_t, int32_t, uint8_t

import numpy as np


cdef extern from "layer.h" nogil:
    enum:
        GROUP
        MAX_INPUTS
        MAX_TAPS
        MAX_WEIGHT

    ctypedef struct CLayer "Layer":
        int taps, inputs, outputs, kernel, zero, is_signed, is_onto_signed
        const int8_t *weights
        const int32_t *totals
        const float *scale
        const float *bias

    void layer_on_table(
        const CLayer *layer, const uint8_t *values, const int32_t *table, size_t count,
        const uint8_t *onto, uint8_t *result,
    )
    void layer_on_grid(
        const CLayer *layer, const uint8_t *values, size_t width, int side, int step,
        size_t rows, size_t columns, const uint8_t *onto, uint8_t *result,
    )

LARGEST_WEIGHT = MAX_WEIGHT


cdef class Layer:
    """`matrix` is inputs by outputs. An output is its sum times `scale`, plus `bias`."""

    cdef const int8_t[::1] weights
    cdef const int32_t[::1] totals
    cdef const float[::1] scale, bias

    def __init__(self, matrix, const float[::1] scale, const float[::1] bias):
        inputs, outputs = matrix.shape
        if inputs % 4 or outputs % GROUP or not outputs == len(scale) == len(bias):
            raise ValueError("the layer's sizes do not agree")
        if not -MAX_WEIGHT <= matrix.min() <= matrix.max() <= MAX_WEIGHT:
            raise ValueError("a weight is too large")
        self.weights = matrix.reshape(inputs // 4, 4, -1, GROUP).transpose(2, 0, 3, 1).ravel()
        self.totals, self.scale, self.bias = matrix.sum(0, np.int32), scale, bias

    def on_table(
        self, const uint8_t[:, ::1] values, table, onto, bint rectified, int zero, int kernel
    ):
        cdef const int32_t[:, ::1] lines = table
        if table.max(initial=-1) >= values.shape[0]:
            raise ValueError("the table lists a line that is not there")
        result = self._result((len(table),), onto, rectified)
        cdef CLayer layer = self._described(
            lines.shape[1], values.shape[1], onto, rectified, zero, kernel
        )
        cdef uint8_t[::1] out = _bytes(result)
        cdef const uint8_t[::1] added = _bytes(onto)
        cdef const uint8_t *extra = _start_of(added)
        with nogil:
            layer_on_table(&layer, &values[0, 0], &lines[0, 0], lines.shape[0], extra, &out[0])
        return result

    def on_grid(
        self, const uint8_t[:, :, ::1] values, int side, int step, onto, bint rectified, int zero,
        int kernel,
    ):
        if not 0 < step <= side <= min(values.shape[0], values.shape[1]):
            raise ValueError("the squares do not fit the grid")
        cdef size_t rows = (values.shape[0] - side) // step + 1
        cdef size_t columns = (values.shape[1] - side) // step + 1
        result = self._result((rows, columns), onto, rectified)
        cdef CLayer layer = self._described(
            side * side, values.shape[2], onto, rectified, zero, kernel
        )
        cdef uint8_t[::1] out = _bytes(result)
        cdef const uint8_t[::1] added = _bytes(onto)
        cdef const uint8_t *extra = _start_of(added)
        with nogil:
            layer_on_grid(
                &layer, &values[0, 0, 0], values.shape[1], side, step, rows, columns, extra, &out[0]
            )
        return result

    cdef _result(self, shape, onto, bint rectified):
        result = np.empty((*shape, len(self.scale)), np.uint8 if rectified else np.int8)
        if onto is not None and (onto.shape != result.shape or onto.itemsize != 1):
            raise ValueError("what is added does not fit the result")
        return result

    cdef CLayer _described(
        self, int taps, int inputs, onto, bint rectified, int zero, int kernel
    ) except *:
        cdef int outputs = self.scale.shape[0]
        if (
            self.weights.shape[0] != taps * inputs * outputs
            or inputs % 4 or inputs > MAX_INPUTS or taps > MAX_TAPS
        ):
            raise ValueError("the layer's sizes do not agree")
        return CLayer(
            taps, inputs, outputs, kernel, zero, not rectified,
            onto is not None and onto.dtype == np.int8,
            &self.weights[0], &self.totals[0], &self.scale[0], &self.bias[0],
        )


cdef _bytes(array):
    return None if array is None else np.ascontiguousarray(array).view(np.uint8).reshape(-1)


cdef const uint8_t *_start_of(const uint8_t[::1] line):
    if line is None:
        return NULL
    return &line[0]
