"""Checks the buffers for csrc/tones.c, and runs it without the GIL."""

from libc.stdint cimport int16_t, uint8_t

import numpy as np


cdef extern from "tones.h" nogil:
    enum:
        CELL_SIDE "CELL"
        CELLS_REACHED "REACH"
        CHANNELS
        WORK_PLANES

    void features_of(
        const uint8_t *pixels, int planes, size_t rows, size_t columns, int16_t *work,
        uint8_t *quads, uint8_t *cells, int kernel,
    )

CELL, REACH = CELL_SIDE, CELLS_REACHED


def describe(const uint8_t[:, :, ::1] pixels, int kernel):
    """The features of each 2x2 pixels, and of each cell, inside a margin of REACH cells."""
    cdef Py_ssize_t rows = pixels.shape[1] // CELL_SIDE, columns = pixels.shape[2] // CELL_SIDE
    if (
        pixels.shape[0] not in (1, 3) or min(rows, columns) <= 2 * CELLS_REACHED
        or pixels.shape[1] % CELL_SIDE or pixels.shape[2] % CELL_SIDE
    ):
        raise ValueError("the pixels must be one or three planes of whole cells, with a margin")
    height, width = rows - 2 * CELLS_REACHED, columns - 2 * CELLS_REACHED
    quads = np.empty((2 * height, 2 * width, CHANNELS), np.uint8)
    cells = np.empty((height, width, CHANNELS), np.uint8)
    cdef uint8_t[:, :, ::1] to_quads = quads, to_cells = cells
    cdef int16_t[::1] work = np.zeros(WORK_PLANES * rows * columns, np.int16)
    with nogil:
        features_of(
            &pixels[0, 0, 0], pixels.shape[0], rows, columns, &work[0],
            &to_quads[0, 0, 0], &to_cells[0, 0, 0], kernel,
        )
    return quads, cells
