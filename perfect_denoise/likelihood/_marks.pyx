"""The marks that stand in rows."""

from libc.math cimport fabs, lround
from libc.stdint cimport int32_t, uint8_t
from libc.stdlib cimport abs

import numpy as np

# The columns of a table of marks, as in imageops/_components.pyx.
cdef enum:
    AREA
    TOP
    BOTTOM
    LEFT
    RIGHT
    COLUMNS

cdef enum:
    CELL = 16
    LONGEST_ROW = 16
    SHORTEST_LEADER = 8


cdef inline bint is_solid(const uint8_t[:, ::1] box_3, int y, int x) noexcept nogil:
    return 0 <= x < box_3.shape[1] and box_3[y, x] >= 8


cdef int follow_leader(
    const uint8_t[:, ::1] box_3, int y, int x, int step, int32_t *dots
) noexcept nogil:
    """List the solid points that follow x in steps of about this size, if most gaps are clear."""
    cdef int count = 0, clear = 0, here, last = x
    while count < LONGEST_ROW:
        here = last + (lround((last - x) / <double> count) if count else step)
        if not is_solid(box_3, y, here):
            here += 1 if is_solid(box_3, y, here + 1) else -1
        if not is_solid(box_3, y, here):
            break
        clear += box_3[y, (last + here) // 2] <= 4
        last = dots[count] = here
        count += 1
    return count if count >= SHORTEST_LEADER and 3 * clear >= 2 * count else 0


def leader_dots(const uint8_t[:, ::1] box_3, const int32_t[:, ::1] seeds):
    """Mark the middles of level rows of dots, each row starting from a seed (row, column, width).

    Dirt only adds ink, so a leader's dots are all still there when most have ceased to be marks of
    their own. `box_3` is the ink in each 3x3 box.
    """
    result = np.zeros((box_3.shape[0], box_3.shape[1]), np.uint8)
    cdef uint8_t[:, ::1] middles = result
    cdef int32_t dots[LONGEST_ROW]
    cdef int seed, y, x, step, way, i
    with nogil:
        for seed in range(seeds.shape[0]):
            y, x = seeds[seed, 0], seeds[seed, 1]
            for step in range(seeds[seed, 2] + 3, 7 * seeds[seed, 2]):
                for way in range(-1, 2, 2):
                    if is_solid(box_3, y, x + way * step):
                        for i in range(follow_leader(box_3, y, x, way * step, dots)):
                            middles[y, x] = middles[y, dots[i]] = 1
    return result


cdef class Rows:
    """Finds order among marks, which dirt lacks. Only marks of at most `longest` pixels a side
    take part."""

    cdef const int32_t[:, ::1] table
    cdef int32_t[:, ::1] first_in_cell
    cdef int32_t[::1] next_in_cell
    cdef int longest

    def __init__(self, const int32_t[:, ::1] table, shape, int longest):
        cdef int mark, i, j
        self.table, self.longest = table, longest
        self.first_in_cell = np.full([side // CELL + 1 for side in shape], -1, np.int32)
        self.next_in_cell = np.empty(table.shape[0], np.int32)
        for mark in range(table.shape[0]):
            if self.takes_part(mark):
                i, j = self.cell(self.middle(mark, TOP), 0), self.cell(self.middle(mark, LEFT), 1)
                self.next_in_cell[mark] = self.first_in_cell[i, j]
                self.first_in_cell[i, j] = mark

    cdef inline int extent(self, int mark, int edge) noexcept nogil:
        return self.table[mark, edge + 1] - self.table[mark, edge]

    cdef inline double middle(self, int mark, int edge) noexcept nogil:
        return (self.table[mark, edge + 1] + self.table[mark, edge]) / 2.0

    cdef inline bint takes_part(self, int mark) noexcept nogil:
        return max(self.extent(mark, TOP), self.extent(mark, LEFT)) <= self.longest

    cdef inline int cell(self, double position, int axis) noexcept nogil:
        return min(max(<int> position // CELL, 0), self.first_in_cell.shape[axis] - 1)

    cdef int around(
        self, double y, double x, double down, double across, int32_t *found, int room
    ) noexcept nogil:
        """List the marks whose middles are within this reach of a point."""
        cdef int i, j, mark, count = 0
        for i in range(self.cell(y - down, 0), self.cell(y + down, 0) + 1):
            for j in range(self.cell(x - across, 1), self.cell(x + across, 1) + 1):
                mark = self.first_in_cell[i, j]
                while mark >= 0 and count < room:
                    if (
                        fabs(self.middle(mark, TOP) - y) <= down
                        and fabs(self.middle(mark, LEFT) - x) <= across
                    ):
                        found[count] = mark
                        count += 1
                    mark = self.next_in_cell[mark]
        return count

    cdef inline bint alike(self, int a, int b) noexcept nogil:
        cdef int larger = max(self.table[a, AREA], self.table[b, AREA])
        cdef int slack = 1 + self.extent(a, TOP) // 8
        return (
            abs(self.table[a, AREA] - self.table[b, AREA]) <= 1 + larger // 4
            and abs(self.extent(a, TOP) - self.extent(b, TOP)) <= slack
            and abs(self.extent(a, LEFT) - self.extent(b, LEFT)) <= slack
        )

    cdef void follow(self, int first, int second, uint8_t *even) noexcept nogil:
        """Walk on from two like marks in equal steps, and flag them all if enough more follow."""
        cdef int32_t row[2 * LONGEST_ROW]
        cdef int32_t near[4]
        cdef double y = self.middle(first, TOP), x = self.middle(first, LEFT)
        cdef double down = self.middle(second, TOP) - y, across = self.middle(second, LEFT) - x
        cdef bint is_dot = self.table[first, AREA] >= 6
        # Rows that run level or upright are rarely chance, and may have gaps.
        cdef int spare = 2 if is_dot and min(fabs(down), fabs(across)) <= 0.5 else 0
        cdef int steps, mark, count = 2, hits = 2, kept = 2
        row[0], row[1] = first, second
        for steps in range(2, LONGEST_ROW):
            mark = -1
            if self.around(y + steps * down, x + steps * across, 1.01, 1.01, near, 4):
                mark = row[count] = near[0]
                count += 1
            if mark >= 0 and self.alike(first, mark):
                hits, kept = hits + 1, count
                down = (self.middle(mark, TOP) - y) / steps
                across = (self.middle(mark, LEFT) - x) / steps
            elif steps + 1 - hits > spare:
                break
        if hits >= (5 if is_dot else 7):
            for steps in range(kept):
                even[row[steps]] = True

    def evenly_spaced(self, int largest_area):
        """Flag like marks that repeat in equal steps: leader dots, dashed lines and halftones."""
        result = np.zeros(self.table.shape[0] + 1, np.uint8)
        cdef uint8_t[::1] even = result
        cdef int32_t near[256]
        cdef int mark, i
        cdef double reach
        with nogil:
            for mark in range(self.table.shape[0]):
                if self.table[mark, AREA] > largest_area or not self.takes_part(mark):
                    continue
                reach = 7 + 5 * min(self.extent(mark, TOP), self.extent(mark, LEFT))
                for i in range(self.around(
                    self.middle(mark, TOP), self.middle(mark, LEFT), reach, reach, near, 256
                )):
                    if near[i] != mark and not (even[mark] and even[near[i]]):
                        if self.alike(mark, near[i]):
                            self.follow(mark, near[i], &even[0])
        return result[:self.table.shape[0]].view(np.bool_)

    def on_a_line(self, int shortest, bint upright):
        """Count each mark's close neighbours that share its top or bottom, as letters do. If not
        `upright`, lines of text run down the page."""
        result = np.zeros(self.table.shape[0], np.int32)
        cdef int32_t[::1] partners = result
        cdef int32_t near[256]
        cdef int mark, other, i, size, slack, edge = TOP if upright else LEFT
        with nogil:
            for mark in range(self.table.shape[0]):
                size = self.extent(mark, edge)
                if size < shortest or not self.takes_part(mark):
                    continue
                slack = size // 14
                for i in range(self.around(
                    self.middle(mark, TOP), self.middle(mark, LEFT),
                    size * (0.5 if upright else 3.0), size * (3.0 if upright else 0.5), near, 256,
                )):
                    other = near[i]
                    partners[mark] += (
                        other != mark
                        and max(shortest, size * 0.6) <= self.extent(other, edge) <= size / 0.6
                        and min(
                            abs(self.table[other, edge] - self.table[mark, edge]),
                            abs(self.table[other, edge + 1] - self.table[mark, edge + 1]),
                        ) <= slack
                    )
        return result
