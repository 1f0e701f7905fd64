"""The passes over a block of labels. Places and offsets index the flattened block, which has a rim
of a label that is no label."""

from libc.stdint cimport int16_t, int32_t, uint8_t, uint16_t, uint32_t

import numpy as np

cdef enum:
    MOST_NEIGHBOURS = 256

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
    const Label[::1] block, const int32_t[::1] places, const int32_t[:, ::1] views,
    const int32_t[::1] first, const int32_t[::1] second, uint8_t[:, :] rows,
):
    """Fill each place's row: 0 where a neighbour has its first label, 2 for its second, and 1 for
    any other. The places take the views in turn."""
    cdef const int32_t *offsets
    cdef const Label *middle
    cdef uint8_t *row
    cdef Label a, b
    cdef Label seen[MOST_NEIGHBOURS]
    cdef Py_ssize_t i, j, count = views.shape[1]
    if count > MOST_NEIGHBOURS:
        raise ValueError("there are too many neighbours")
    with nogil:
        for i in range(places.shape[0]):
            offsets, middle, row = &views[i % views.shape[0], 0], &block[places[i]], &rows[i, 0]
            a, b = first[i], second[i]
            # Apart from the fetching, the comparisons are vectorised.
            for j in range(count):
                seen[j] = middle[offsets[j]]
            for j in range(count):
                row[j] = 1 + (seen[j] == b) - (seen[j] == a)


def gather_beliefs(
    const int16_t[::1] votes, const int32_t[::1] places, const int32_t[:, ::1] views,
    const int16_t[::1] spins, const int16_t[::1] weights, const uint8_t[::1] table,
    uint8_t[:, :] rows,
):
    """Fill each place's row with the table's entries for its neighbours' votes, less its own part
    in those. The middle of the table is for no votes."""
    cdef const int32_t *offsets
    cdef const int16_t *middle
    cdef const uint8_t *entries = &table[table.shape[0] // 2]
    cdef uint8_t *row
    cdef Py_ssize_t i, j, count = views.shape[1]
    cdef int spin
    with nogil:
        for i in range(places.shape[0]):
            offsets, middle, row = &views[i % views.shape[0], 0], &votes[places[i]], &rows[i, 0]
            spin = spins[places[i]]
            for j in range(count):
                row[j] = entries[middle[offsets[j]] - spin * weights[j]]


def uncoupled(
    const uint8_t[:, :, ::1] levels, const Label[:, :, :, ::1] rivals, const float[::1] chances,
    float within, float between,
):
    """The levels, less the mean pull of each free voxel's neighbours. The couplings are in levels,
    and `chances` gives each level's chance of the second label. With no `rivals`, there are two
    labels."""
    result = np.array(levels)
    cdef uint8_t[:, :, ::1] field = result
    cdef Py_ssize_t z, y, x, k, j, i, side, top = chances.shape[0] - 1
    cdef Label first, second, a, b
    cdef float pull, chance
    cdef bint has_rivals = rivals.shape[0] > 0
    with nogil:
        for z in range(levels.shape[0]):
            for y in range(levels.shape[1]):
                for x in range(levels.shape[2]):
                    if not 0 < levels[z, y, x] < top:
                        continue
                    pull, first, second, a, b = 0, 0, 1, 0, 1
                    for side in range(6):
                        k = z + (side == 0) - (side == 1)
                        j = y + (side == 2) - (side == 3)
                        i = x + (side == 4) - (side == 5)
                        if not (0 <= k < levels.shape[0] and 0 <= j < levels.shape[1]):
                            continue
                        if not 0 <= i < levels.shape[2]:
                            continue
                        if has_rivals:
                            first, second = rivals[z, y, x, 0], rivals[z, y, x, 1]
                            a, b = rivals[k, j, i, 0], rivals[k, j, i, 1]
                        chance = chances[levels[k, j, i]]
                        pull += (between if side < 2 else within) * (
                            (1 - chance) * ((a == second) - (a == first))
                            + chance * ((b == second) - (b == first))
                        )
                    field[z, y, x] = <uint8_t> min(max(levels[z, y, x] - pull + 0.5, 1), top - 1)
    return result
