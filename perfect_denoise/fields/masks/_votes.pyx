"""The passes over a block of labels. Places and offsets index the flattened block, which has a rim
of a label that is no label."""

from libc.stdint cimport int32_t, uint8_t, uint16_t, uint32_t

import numpy as np

cdef enum:
    MOST_NEIGHBOURS = 256
    SMALL = 1
    LARGE = 2

SMALL_ISLAND = SMALL

ctypedef fused Label:
    uint8_t
    uint16_t
    uint32_t


def tally(const Label[::1] block, const int32_t[::1] places, const int32_t[::1] ring, Label rim):
    """By place, from its ring alone: the commonest label and the next, which is `rim` if there is
    none; and the counts of the commonest and of its own."""
    result = np.empty((4, places.shape[0]), np.int32)
    cdef int32_t[:, ::1] found = result
    cdef uint8_t[::1] counts = np.zeros(rim + 1, np.uint8)
    cdef Py_ssize_t i, j
    cdef Label label, first, second
    with nogil:
        for i in range(places.shape[0]):
            for j in range(ring.shape[0]):
                counts[block[places[i] + ring[j]]] += 1
            counts[rim], first, second = 0, rim, rim
            for j in range(ring.shape[0]):
                label = block[places[i] + ring[j]]
                if counts[label] > counts[first]:
                    first, second = label, first
                elif counts[label] > counts[second] and label != first:
                    second = label
            found[0, i], found[1, i] = first, second
            found[2, i], found[3, i] = counts[first], counts[block[places[i]]]
            for j in range(ring.shape[0]):
                counts[block[places[i] + ring[j]]] = 0
    return result


def gather(
    const Label[::1] block, const int32_t[::1] places, const int32_t[::1] offsets,
    const int32_t[::1] first, const int32_t[::1] second, uint8_t zero, uint8_t one,
    uint8_t[:, ::1] rows,
):
    """Start each place's row with its neighbours: `one` below `zero` for its first label, as much
    above for its second, and `zero` for any other."""
    cdef const Label *middle
    cdef uint8_t *row
    cdef Label a, b
    cdef Label seen[MOST_NEIGHBOURS]
    cdef Py_ssize_t i, j, count = offsets.shape[0]
    if count > min(<Py_ssize_t> MOST_NEIGHBOURS, rows.shape[1]):
        raise ValueError("there are too many neighbours")
    with nogil:
        for i in range(places.shape[0]):
            middle, row, a, b = &block[places[i]], &rows[i, 0], first[i], second[i]
            # Apart from the fetching, the comparisons are vectorised.
            for j in range(count):
                seen[j] = middle[offsets[j]]
            for j in range(count):
                row[j] = zero + (one if seen[j] == b else 0) - (one if seen[j] == a else 0)


def mark_islands(
    const Label[::1] block, const int32_t[::1] ring, Label rim, Py_ssize_t least,
    uint8_t[::1] states,
):
    """Set `states`, which starts at 0, to SMALL in each piece of one label that has fewer voxels
    than `least`, and to LARGE in any other. A search stops as soon as its piece proves large."""
    cdef int32_t[::1] queue = np.empty(min(least, block.shape[0]) + ring.shape[0], np.int32)
    cdef Py_ssize_t start, head, tail, j, other
    cdef bint is_large
    with nogil:
        for start in range(block.shape[0]):
            if states[start] or block[start] == rim:
                continue
            is_large = block[start - 1] == block[start] and states[start - 1] == LARGE
            queue[0], states[start], head, tail = start, SMALL, 0, 1
            while head < tail and not is_large:
                for j in range(ring.shape[0]):
                    other = queue[head] + ring[j]
                    if block[other] == block[start]:
                        is_large |= states[other] == LARGE
                        if not states[other]:
                            queue[tail], states[other] = other, SMALL
                            tail += 1
                head += 1
                is_large |= tail >= least
            for j in range(tail if is_large else 0):
                states[queue[j]] = LARGE
