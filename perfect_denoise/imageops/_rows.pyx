"""Finds small components that stand in a row: alike and evenly spaced, on a line or a curve."""

from libc.math cimport fabs, frexp, sqrt
from libc.stdint cimport int32_t, uint8_t
from libc.string cimport memset

import numpy as np

# The columns of a table of shapes.
cdef enum:
    Y
    X
    AREA
    HEIGHT
    WIDTH
    DENSITY

cdef enum:
    BUCKET = 12
    PARTNERS = 12
    STEPS = 8
    MEASURES = 7

cdef double MOST_UNLIKE = 0.45, SLACK = 2.8, ENOUGH = 45, DITHER = 0.03
# The log-odds for a row, of a place where its mark is under other ink, and where it is absent.
cdef double COVERED = 1.0, ABSENT = -4.0

ctypedef struct Walk:
    int count, covered
    int32_t members[STEPS]
    double covered_y[STEPS]
    double covered_x[STEPS]
    double score, error, unlikeness, turn


cdef inline double rough_log(double value) noexcept nogil:
    """Unlike the C library's, it is the same everywhere."""
    cdef int exponent
    cdef double fraction = frexp(value, &exponent)
    return 0.693 * (exponent + 2 * fraction - 2)


cdef class Rows:
    """`shapes` has a line for each small component: its centre (y, x), area, height and width, and
    how many like it there are to a pixel nearby."""

    cdef const double[:, ::1] shapes
    cdef const uint8_t[:, ::1] ink
    cdef int32_t[:, ::1] first_in_bucket, links
    cdef int32_t[::1] next_in_bucket
    cdef double[:, ::1] measures
    cdef uint8_t[:, ::1] hidden

    def __init__(self, const double[:, ::1] shapes, const uint8_t[:, ::1] ink):
        cdef int mark, i, j, count = shapes.shape[0]
        if shapes.shape[1] != DENSITY + 1:
            raise ValueError("the table of shapes has the wrong width")
        self.shapes, self.ink = shapes, ink
        size = ink.shape[0] // BUCKET + 1, ink.shape[1] // BUCKET + 1
        self.first_in_bucket = np.full(size, -1, np.int32)
        self.next_in_bucket = np.empty(count, np.int32)
        self.measures, self.links = np.zeros((count, MEASURES)), np.full((count, 2), -1, np.int32)
        self.hidden = np.zeros((ink.shape[0], ink.shape[1]), np.uint8)
        for mark in range(count):
            i, j = self.bucket(shapes[mark, Y], 0), self.bucket(shapes[mark, X], 1)
            self.next_in_bucket[mark] = self.first_in_bucket[i, j]
            self.first_in_bucket[i, j] = mark

    def find(self):
        """For each component's likeliest row, give the measures and its two neighbours there.

        The measures are the row's log-odds against chance, its marks, its step, the mean error of
        place, the mean unlikeness, its slant from level or upright, and its turn at each step.
        They are 0, and the neighbours -1, where there is no row.

        Last comes a plane that is up to 4 where a row's mark should lie under other ink."""
        cdef int32_t near[PARTNERS]
        cdef int mark, i
        with nogil:
            for mark in range(self.shapes.shape[0]):
                if self.measures[mark, 0] < ENOUGH and not self.is_woven_in(mark):
                    for i in range(self.partners(mark, near)):
                        if self.links[mark, 0] != near[i] != self.links[mark, 1]:
                            self.try_row(mark, near[i])
                        if self.is_woven_in(mark):
                            break
        return np.asarray(self.measures), np.asarray(self.links), np.asarray(self.hidden)

    cdef inline bint is_woven_in(self, int mark) noexcept nogil:
        """In a dither no row is surprising, and trying them all would take a long time."""
        return self.shapes[mark, DENSITY] > DITHER and self.measures[mark, 1] > STEPS

    cdef inline int bucket(self, double position, int axis) noexcept nogil:
        return min(max(<int> position // BUCKET, 0), self.first_in_bucket.shape[axis] - 1)

    cdef inline double unlikeness(self, int a, int b) noexcept nogil:
        cdef const double *p = &self.shapes[a, 0]
        cdef const double *q = &self.shapes[b, 0]
        cdef double sides = fabs(p[HEIGHT] - q[HEIGHT]) + fabs(p[WIDTH] - q[WIDTH])
        return (
            fabs(p[AREA] - q[AREA]) / (max(p[AREA], q[AREA]) + 3)
            + sides / (p[HEIGHT] + q[HEIGHT] + p[WIDTH] + q[WIDTH] + 6)
        )

    cdef int partners(self, int mark, int32_t *found) noexcept nogil:
        """List the like components that are nearest and most alike, of those that come later."""
        cdef double y = self.shapes[mark, Y], x = self.shapes[mark, X]
        cdef double reach = min(4 + 18 * sqrt(self.shapes[mark, AREA]), 96), far, unlike
        cdef double costs[PARTNERS]
        cdef int i, j, other, at, count = 0
        for i in range(self.bucket(y - 3, 0), self.bucket(y + reach, 0) + 1):
            for j in range(self.bucket(x - reach, 1), self.bucket(x + reach, 1) + 1):
                other = self.first_in_bucket[i, j]
                while other > mark:
                    far = (self.shapes[other, Y] - y) ** 2 + (self.shapes[other, X] - x) ** 2
                    unlike = self.unlikeness(mark, other) if 1 < far < reach * reach else 1
                    far *= 1 + 40 * unlike
                    if unlike < MOST_UNLIKE and (count < PARTNERS or far < costs[count - 1]):
                        count = min(count + 1, PARTNERS)
                        at = count - 1
                        while at and costs[at - 1] > far:
                            costs[at], found[at] = costs[at - 1], found[at - 1]
                            at -= 1
                        costs[at], found[at] = far, other
                    other = self.next_in_bucket[other]
        return count

    cdef int nearest(self, double y, double x, double slack, double *squared) noexcept nogil:
        cdef int i, j, mark, best = -1
        cdef double far
        squared[0] = slack * slack
        for i in range(self.bucket(y - slack, 0), self.bucket(y + slack, 0) + 1):
            for j in range(self.bucket(x - slack, 1), self.bucket(x + slack, 1) + 1):
                mark = self.first_in_bucket[i, j]
                while mark >= 0:
                    far = (self.shapes[mark, Y] - y) ** 2 + (self.shapes[mark, X] - x) ** 2
                    if far < squared[0]:
                        best, squared[0] = mark, far
                    mark = self.next_in_bucket[mark]
        return best

    cdef inline bint is_ink(self, double y, double x) noexcept nogil:
        if not (0 <= y < self.ink.shape[0] - 1 and 0 <= x < self.ink.shape[1] - 1):
            return False
        cdef const uint8_t *above = &self.ink[<int> y, <int> x]
        cdef const uint8_t *below = above + self.ink.shape[1]
        return above[0] + above[1] + below[0] + below[1] >= 2

    cdef Walk walk(self, int first, int second, double turn) noexcept nogil:
        """Go on past `second` for as long as that makes a row likelier."""
        cdef double y = self.shapes[second, Y], x = self.shapes[second, X]
        cdef double down = y - self.shapes[first, Y], across = x - self.shapes[first, X]
        cdef double squared_step = down * down + across * across, squared, unlike, dy, dx, shrink
        cdef double surprise = -rough_log(5 * self.shapes[first, DENSITY])
        cdef double doubt, gain
        cdef int step, mark, missed = 0
        cdef Walk now, best
        memset(&now, 0, sizeof(now))
        now.turn = turn
        best = now
        for step in range(STEPS):
            shrink = 1 / sqrt(1 + now.turn * now.turn)
            down, across = (down + now.turn * across) * shrink, (across - now.turn * down) * shrink
            y, x = y + down, x + across
            # Until the row's turn is known, and after a gap, its next place is less sure.
            doubt = 1 + min(squared_step / 300, 2) * (not step and not turn) + 0.5 * missed
            mark = self.nearest(y, x, SLACK * sqrt(doubt), &squared)
            if mark == second or mark == first:
                break
            unlike = self.unlikeness(first, mark) if mark >= 0 else 1
            if unlike < MOST_UNLIKE:
                dy, dx = self.shapes[mark, Y] - y, self.shapes[mark, X] - x
                now.score += surprise + 1.5 - 0.5 * doubt - 0.6 * squared / doubt - 6 * unlike
                now.error += sqrt(squared)
                now.unlikeness += unlike
                gain = 1 / (1 + 2 / doubt + 0.4 * step + 2 * missed)
                now.turn += gain * (dy * across - dx * down) / squared_step
                y, x = y + dy, x + dx
                gain = 0.7 / (1 + 0.6 * missed)
                down, across = down + gain * dy, across + gain * dx
                missed = 0
            else:
                missed += 1
                # Dirt only adds ink, so a mark that it has run into is still there.
                if self.is_ink(y, x):
                    now.score += COVERED
                    now.covered_y[now.covered], now.covered_x[now.covered] = y, x
                    now.covered += 1
                else:
                    now.score, mark = now.score + ABSENT, -1
                    if not step or missed > 1:
                        break
                if missed > 3:
                    break
            if mark >= 0:
                now.members[now.count] = mark
                now.count += 1
            if now.score > best.score:
                best = now
        return best

    cdef void mark_hidden(self, const Walk *walk, double area, double score) noexcept nogil:
        cdef int i, y, x, top, left, reach = <int> sqrt(area / 3) + 1
        cdef uint8_t level = <uint8_t> min(score / 6, 4)
        cdef double far
        for i in range(walk.covered):
            top, left = <int> walk.covered_y[i] - reach, <int> walk.covered_x[i] - reach
            for y in range(max(top, 0), min(top + 2 * reach + 2, self.ink.shape[0])):
                for x in range(max(left, 0), min(left + 2 * reach + 2, self.ink.shape[1])):
                    far = (y - walk.covered_y[i]) ** 2 + (x - walk.covered_x[i]) ** 2
                    if 3 * far < area + 3:
                        self.hidden[y, x] = max(self.hidden[y, x], level)

    cdef void try_row(self, int first, int second) noexcept nogil:
        cdef Walk ahead = self.walk(first, second, 0)
        cdef Walk behind = self.walk(second, first, -ahead.turn)
        cdef int i, mark, count = ahead.count + behind.count + 2
        if count < 3:
            return
        cdef double down = fabs(self.shapes[second, Y] - self.shapes[first, Y])
        cdef double across = fabs(self.shapes[second, X] - self.shapes[first, X])
        cdef double step = sqrt(down * down + across * across)
        cdef double unlike = self.unlikeness(first, second)
        cdef double score = ahead.score + behind.score - 6 * unlike
        score -= rough_log(1 + 3 * step * step * self.shapes[first, DENSITY])
        if score >= 6:
            self.mark_hidden(&ahead, self.shapes[first, AREA], score)
            self.mark_hidden(&behind, self.shapes[first, AREA], score)
        cdef int32_t row[2 * STEPS + 2]
        for i in range(behind.count):
            row[behind.count - 1 - i] = behind.members[i]
        row[behind.count], row[behind.count + 1] = first, second
        for i in range(ahead.count):
            row[behind.count + 2 + i] = ahead.members[i]
        for i in range(count):
            mark = row[i]
            if score > self.measures[mark, 0]:
                self.measures[mark, 0], self.measures[mark, 1] = score, count
                self.measures[mark, 2] = step
                self.measures[mark, 3] = (ahead.error + behind.error) / (count - 2)
                self.measures[mark, 4] = (ahead.unlikeness + behind.unlikeness + unlike) / count
                self.measures[mark, 5] = min(down, across) / step
                self.measures[mark, 6] = fabs(ahead.turn - behind.turn) / 2
                self.links[mark, 0] = row[i - 1] if i else -1
                self.links[mark, 1] = row[i + 1] if i + 1 < count else -1
