"""Labels connected components, by union-find over runs of ink."""

from libc.stdint cimport uint8_t
from libc.string cimport memchr, memset

import numpy as np

# The columns of a table of components. Ends are excluded.
cdef enum:
    AREA
    TOP
    BOTTOM
    LEFT
    RIGHT
    COLUMNS


cdef inline int32_t root_of(Run *runs, int32_t run) noexcept nogil:
    """While runs are being joined, a run's number is its parent's place."""
    while runs[run].number != run:
        runs[run].number = runs[runs[run].number].number
        run = runs[run].number
    return run


def label(const uint8_t[:, ::1] ink):
    """Give the runs in raster order, each with the number of its 8-connected component, and a
    table of the components. `ink` holds 0 and 1."""
    cdef Py_ssize_t most = np.count_nonzero(ink) + 1, width = ink.shape[1]
    runs_array, table_array = np.empty((most, 4), np.int32), np.empty((most, COLUMNS), np.int32)
    cdef int32_t[:, ::1] lines = runs_array, table = table_array
    cdef Run *runs = <Run *> &lines[0, 0]
    cdef Run *run
    cdef int32_t y, x, i, other, a, b, above = 0, count = 0, total = 0
    cdef int32_t *own
    cdef const uint8_t *found
    with nogil:
        for y in range(ink.shape[0]):
            x = 0
            while x < width:
                found = <const uint8_t *> memchr(&ink[y, x], 1, width - x)
                if not found:
                    break
                run, x = runs + count, found - &ink[y, 0]
                run[0] = Run(y, x, x, count)
                while x < width and ink[y, x]:
                    x += 1
                run.end = x
                while runs[above].row < y - 1 or (
                    runs[above].row == y - 1 and runs[above].end < run.start
                ):
                    above += 1
                other = above
                while runs[other].row == y - 1 and runs[other].start <= x:
                    a, b = root_of(runs, other), root_of(runs, count)
                    runs[max(a, b)].number = min(a, b)
                    other += 1
                count += 1
        # A parent comes before its children, so its entry is already a component's number.
        for i in range(count):
            run = runs + i
            if run.number == i:
                run.number, own = total, &table[total, 0]
                own[AREA], own[TOP], own[LEFT], own[RIGHT] = 0, run.row, run.start, run.end
                total += 1
            else:
                run.number = runs[run.number].number
                own = &table[run.number, 0]
            own[AREA] += run.end - run.start
            own[BOTTOM] = run.row + 1
            own[LEFT], own[RIGHT] = min(own[LEFT], run.start), max(own[RIGHT], run.end)
    return runs_array[:count], table_array[:total]


def paint(const int32_t[:, ::1] lines, const uint8_t[::1] by_component, uint8_t[:, ::1] plane):
    """A value of 0 leaves the plane as it is."""
    cdef const Run *run
    cdef Py_ssize_t i
    with nogil:
        for i in range(lines.shape[0]):
            run = <const Run *> &lines[i, 0]
            if by_component[run.number]:
                memset(&plane[run.row, run.start], by_component[run.number], run.end - run.start)
