"""Checks the buffers for csrc/perceptron.c, and runs it without the GIL."""

from libc.stdint cimport int32_t, uint8_t

import numpy as np


cdef extern from "perceptron.h" nogil:
    enum:
        MAX_INPUTS
        MAX_UNITS
        UNIT_STEP
        VIEWS
        LONGEST_RUN

    ctypedef struct Run:
        pass

    ctypedef struct Perceptron:
        int inputs, first, second, kernel
        float *weights
        const uint8_t *bytes
        const Run *runs
        int run_count
        const float *scale
        const float *shift
        const int32_t *order

    ctypedef struct Examples:
        const int32_t *places
        const uint8_t *labels
        long count
        int views
        float false_one, false_zero, first_rate, last_rate, decay
        float *momentum
        float *energy

    int weight_count(const Perceptron *net)
    int perceptron_train(const Perceptron *net, const Examples *examples)
    int perceptron_predict(
        const Perceptron *net, const int32_t *places, long count, int view, float *log_odds
    )


cdef Perceptron describe(reader, float[::1] weights, places) except *:
    """The caller keeps every array alive."""
    cdef const uint8_t[::1] data = reader.bytes
    cdef const int32_t[:, ::1] runs = reader.runs, order = reader.order
    cdef const float[::1] scale = reader.scale, shift = reader.shift
    first, second = reader.layers
    offsets, lengths = reader.runs.T
    cdef Perceptron net = Perceptron(
        order.shape[1], first, second, reader.kernel, &weights[0], &data[0],
        <const Run *> &runs[0, 0], runs.shape[0], &scale[0], &shift[0], &order[0, 0],
    )
    if (
        not lengths.sum() <= net.inputs == scale.shape[0] == shift.shape[0] <= MAX_INPUTS
        or order.shape[0] != VIEWS
        or max(first, second) > MAX_UNITS
        or any(size % UNIT_STEP for size in (net.inputs, first, second))
        or weights.shape[0] != weight_count(&net)
    ):
        raise ValueError("the network's sizes do not agree")
    lowest, highest = int(places.min()) + int(offsets.min()), int(places.max()) + int(offsets.max())
    if lowest < 0 or highest + LONGEST_RUN > data.shape[0]:
        raise ValueError("an input falls outside the planes")
    return net


def train(
    reader, float[:, ::1] state, places, const uint8_t[::1] labels, int views, label_errors,
    rates, float decay,
):
    """`state` has the weights in row 0, and Adam's two averages below."""
    cdef Perceptron net = describe(reader, state[0], places)
    cdef const int32_t[::1] where = places
    cdef int finished
    if state.shape[0] != 3 or labels.shape[0] != where.shape[0] or not 0 < views <= VIEWS:
        raise ValueError("the examples' sizes do not agree")
    cdef Examples examples = Examples(
        &where[0], &labels[0], where.shape[0], views, label_errors[0], label_errors[1], rates[0],
        rates[1], decay, &state[1, 0], &state[2, 0],
    )
    with nogil:
        finished = perceptron_train(&net, &examples)
    if not finished:
        raise MemoryError


def predict(reader, float[::1] weights, places, int view):
    result = np.empty(len(places), np.float32)
    if not len(places):
        return result
    cdef Perceptron net = describe(reader, weights, places)
    cdef const int32_t[::1] where = places
    cdef float[::1] log_odds = result
    cdef int finished
    if not 0 <= view < VIEWS:
        raise ValueError("no such view")
    with nogil:
        finished = perceptron_predict(&net, &where[0], where.shape[0], view, &log_odds[0])
    if not finished:
        raise MemoryError
    return result
