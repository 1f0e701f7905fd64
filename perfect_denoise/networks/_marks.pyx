"""Spreads what is known of each component over the places where its runs lie."""

from libc.stdint cimport int32_t, uint8_t

from perfect_denoise.imageops._components cimport Run

import numpy as np

cpdef enum:
    SQUARE = 16
    # A square's channels: the ink of large marks in each 4x4 pixels, then that of small ones,
    # the ink of each size, and the greatest ROW and COPIES. The last four are left for the page's.
    SMALL_INK = 16
    BY_SIZE = 32
    SIZES = 10
    GREATEST = 42
    SQUARE_CHANNELS = 48
    # A quad's channels: its 2x2 pixels, and the CODES of their component.
    QUAD_CHANNELS = 8

# The columns of a table of marks. A SIZE of 0 is no ink, but a place that a row points to.
cpdef enum:
    SIZE
    ROW
    COPIES
    SOLIDITY
    CODES
    SIZE_CLASS = 4
    IS_SMALL
    COLUMNS


cdef inline int quad_of(int y, int x) noexcept nogil:
    """Quads are numbered by quarter, so that four in a line make one place at the next scale."""
    return (y & 8) * 4 + ((x & 8) + (y & 4)) * 2 + (x & 4) + (y & 2) + (x & 2) // 2


def summarise(const int32_t[:, ::1] runs, const uint8_t[:, ::1] marks, shape):
    result = np.zeros((*shape, SQUARE_CHANNELS), np.uint8)
    cdef uint8_t[:, :, ::1] squares = result
    cdef const Run *run
    cdef const uint8_t *mark
    cdef uint8_t *square
    cdef Py_ssize_t i
    cdef int x, end, size
    with nogil:
        for i in range(runs.shape[0]):
            run = <const Run *> &runs[i, 0]
            mark, x = &marks[run.number, 0], run.start
            size = BY_SIZE + mark[SIZE_CLASS]
            while x < run.end:
                square, end = &squares[run.row >> 4, x >> 4, 0], min(run.end, (x | 3) + 1)
                square[GREATEST] = max(square[GREATEST], mark[ROW] >> 2)
                square[GREATEST + 1] = max(square[GREATEST + 1], mark[COPIES] >> 2)
                if mark[SIZE]:
                    square[SMALL_INK * mark[IS_SMALL] + quad_of(run.row, x) // 4] += end - x
                    square[size] = min(square[size] + end - x, 255)
                x = end
    return result


def describe(
    const int32_t[:, ::1] runs, const uint8_t[:, ::1] marks, const int32_t[:, ::1] slots,
    Py_ssize_t count, uint8_t black,
):
    """The quads of each square that has a slot below `count`. The others have -1."""
    result = np.zeros((count, 64, QUAD_CHANNELS), np.uint8)
    cdef uint8_t[:, :, ::1] quads = result
    cdef const Run *run
    cdef const uint8_t *mark
    cdef uint8_t *quad
    cdef Py_ssize_t i
    cdef int x, code, slot
    with nogil:
        for i in range(runs.shape[0]):
            run = <const Run *> &runs[i, 0]
            mark, x = &marks[run.number, 0], run.start
            while x < run.end:
                slot = slots[run.row >> 4, x >> 4]
                if slot < 0:
                    x = (x | 15) + 1
                    continue
                quad = &quads[slot, quad_of(run.row, x), 0]
                if mark[SIZE]:
                    quad[(run.row & 1) * 2 + (x & 1)] = black
                for code in range(CODES):
                    quad[4 + code] = max(quad[4 + code], mark[code])
                x += 1
    return result


def neighbours(const int32_t[:, ::1] slots, Py_ssize_t count, const int32_t[:, :, ::1] pattern):
    """For each place of each listed square, the lines of the 3x3 places round it. `pattern` gives
    which of the 3x3 squares each of those lies in, and its place there."""
    cdef Py_ssize_t places = pattern.shape[1]
    result = np.empty((count * places, 9), np.int32)
    cdef int32_t[:, ::1] table = result
    cdef int32_t around[9]
    cdef int32_t *line
    cdef const int32_t *square = &pattern[0, 0, 0]
    cdef const int32_t *place = &pattern[1, 0, 0]
    cdef Py_ssize_t row, column, i, y, x
    with nogil:
        for row in range(slots.shape[0]):
            for column in range(slots.shape[1]):
                if slots[row, column] < 0:
                    continue
                for i in range(9):
                    y, x = row + i // 3 - 1, column + i % 3 - 1
                    around[i] = -1
                    if 0 <= y < slots.shape[0] and 0 <= x < slots.shape[1]:
                        around[i] = slots[y, x]
                line = &table[slots[row, column] * places, 0]
                for i in range(9 * places):
                    line[i] = max(around[square[i]] * places + place[i], -1)
    return result


def put_levels(
    uint8_t[:, :] levels, const int32_t[:, :] slots, const uint8_t[:, :, ::1] quads,
    const uint8_t[:, :, ::1] output, const uint8_t[:, ::1] tables,
):
    """Write each square that has a slot. A pixel's output is turned to a level by the first table
    if it was paper, and by the second if it was ink."""
    cdef Py_ssize_t y, x, slot
    cdef int quad, pixel, is_ink
    with nogil:
        for y in range(levels.shape[0]):
            x = 0
            while x < levels.shape[1]:
                slot = slots[y >> 4, x >> 4]
                if slot < 0:
                    x += SQUARE
                    continue
                quad, pixel = quad_of(y, x), (y & 1) * 2 + (x & 1)
                is_ink = quads[slot, quad, pixel] > 0
                levels[y, x] = tables[is_ink, output[slot, quad, 4 * is_ink + pixel]]
                x += 1
