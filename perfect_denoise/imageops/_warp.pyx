"""Resamples through a mapping that takes the result's points to the source's."""

cimport cython
from libc.math cimport floor
from libc.stdint cimport int32_t, uint8_t
from libc.string cimport memchr

import numpy as np

cdef enum:
    PHASES = 64

# Keys's cubic (1981), for each fraction of a pixel, in 1024ths.
cdef int32_t TAPS[PHASES][4]
for _phase in range(PHASES):
    _t = _phase / <double> PHASES
    TAPS[_phase][0] = round(512 * _t * (_t * (2 - _t) - 1))
    TAPS[_phase][2] = round(512 * _t * (_t * (4 - 3 * _t) + 1))
    TAPS[_phase][3] = round(512 * _t * _t * (_t - 1))
    TAPS[_phase][1] = 1024 - TAPS[_phase][0] - TAPS[_phase][2] - TAPS[_phase][3]


@cython.final
cdef class Mapping:
    """A `Frame`. With `undoing_steps`, the matrix is its inverse, and the mesh is undone."""

    cdef double m[9]
    cdef const double[:, :, ::1] mesh
    cdef double across, down
    cdef bint has_mesh
    cdef int undoing_steps

    def __init__(self, matrix, mesh=None, shape=(), int undoing_steps=0):
        self.m, self.has_mesh = matrix.ravel().tolist(), mesh is not None
        if self.has_mesh:
            if min(mesh.shape[:2]) < 2 or mesh.shape[2] != 2:
                raise ValueError("a mesh needs two shifts at each of four or more points")
            self.mesh, self.undoing_steps = mesh, undoing_steps
            self.down, self.across = (len(mesh) - 1) / shape[0], (mesh.shape[1] - 1) / shape[1]

    cdef void shift(self, double x, double y, double *by) noexcept nogil:
        x = min(max(x * self.across, 0), self.mesh.shape[1] - 1.000001)
        y = min(max(y * self.down, 0), self.mesh.shape[0] - 1.000001)
        cdef Py_ssize_t i = <Py_ssize_t> y, j = <Py_ssize_t> x, k
        cdef double above, below
        for k in range(2):
            above = (j + 1 - x) * self.mesh[i, j, k] + (x - j) * self.mesh[i, j + 1, k]
            below = (j + 1 - x) * self.mesh[i + 1, j, k] + (x - j) * self.mesh[i + 1, j + 1, k]
            by[k] = (i + 1 - y) * above + (y - i) * below

    cdef inline void place(self, double x, double y, double *to) noexcept nogil:
        """From the middle of a pixel, to where the other image's middles are whole numbers."""
        cdef const double *m = self.m
        cdef double by[2]
        by[0] = by[1] = 0
        if self.has_mesh and not self.undoing_steps:
            self.shift(x + 0.5, y + 0.5, by)
        x, y = x + 0.5 + by[0], y + 0.5 + by[1]
        cdef double scale = 1 / (m[6] * x + m[7] * y + m[8])
        x, y = (m[0] * x + m[1] * y + m[2]) * scale, (m[3] * x + m[4] * y + m[5]) * scale
        by[0] = by[1] = 0
        for _ in range(self.undoing_steps):
            self.shift(x - by[0], y - by[1], by)
        to[0], to[1] = x - by[0] - 0.5, y - by[1] - 0.5

    cdef void follow(self, Py_ssize_t y, double[:, ::1] points) noexcept nogil:
        """As `place`, for every pixel of one row. The mesh is read once for each of its cells."""
        cdef const double *m = self.m
        cdef Py_ssize_t x, cell, last = -1
        cdef double across, down, scale, at
        cdef double first[2]
        cdef double second[2]
        for x in range(points.shape[0]):
            across, down = x + 0.5, y + 0.5
            if self.has_mesh:
                at = min(across * self.across, self.mesh.shape[1] - 1.000001)
                cell = <Py_ssize_t> at
                if cell != last:
                    self.shift(cell / self.across, down, first)
                    self.shift((cell + 1) / self.across, down, second)
                    last = cell
                across += first[0] + (at - cell) * (second[0] - first[0])
                down += first[1] + (at - cell) * (second[1] - first[1])
            scale = 1 / (m[6] * across + m[7] * down + m[8])
            points[x, 0] = (m[0] * across + m[1] * down + m[2]) * scale - 0.5
            points[x, 1] = (m[3] * across + m[4] * down + m[5]) * scale - 0.5


def cubic(const uint8_t[:, :, ::1] planes, Mapping forward, uint8_t[:, :, :] result, int top):
    """Fill rows that begin at `top`. Beyond the source, its edge repeats."""
    cdef Py_ssize_t height = planes.shape[1], width = planes.shape[2], y, x, i, plane, row, column
    cdef Py_ssize_t rows[4]
    cdef Py_ssize_t columns[4]
    cdef double[:, ::1] points = np.empty((result.shape[2], 2))
    cdef int32_t *down
    cdef int32_t *across
    cdef uint8_t square[16]
    cdef size_t at
    with nogil:
        for y in range(result.shape[1]):
            forward.follow(top + y, points)
            for x in range(result.shape[2]):
                at = <Py_ssize_t> (min(max(points[x, 0], 0), width - 1) * PHASES + 0.5)
                across, column = TAPS[at % PHASES], at // PHASES - 1
                at = <Py_ssize_t> (min(max(points[x, 1], 0), height - 1) * PHASES + 0.5)
                down, row = TAPS[at % PHASES], at // PHASES - 1
                if 0 <= column < width - 3 and 0 <= row < height - 3:
                    for plane in range(planes.shape[0]):
                        result[plane, y, x] = weighed(
                            &planes[plane, row, column], width, down, across
                        )
                    continue
                for i in range(4):
                    columns[i] = min(max(column + i, 0), width - 1)
                    rows[i] = min(max(row + i, 0), height - 1)
                for plane in range(planes.shape[0]):
                    for i in range(16):
                        square[i] = planes[plane, rows[i // 4], columns[i % 4]]
                    result[plane, y, x] = weighed(square, 4, down, across)


cdef inline uint8_t weighed(
    const uint8_t *line, Py_ssize_t stride, const int32_t *down, const int32_t *across
) noexcept nogil:
    cdef int32_t total = 1 << 19
    cdef int i
    for i in range(4):
        total += down[i] * (
            across[0] * line[0] + across[1] * line[1] + across[2] * line[2] + across[3] * line[3]
        )
        line += stride
    return min(max(total >> 20, 0), 255)


def under(Mapping forward, Py_ssize_t height, Py_ssize_t width, Py_ssize_t[:, ::1] places, int top):
    """Fill rows that begin at `top` with the flat index of the source's pixel under each middle,
    or with -1 if there is none."""
    cdef double[:, ::1] points = np.empty((places.shape[1], 2))
    cdef Py_ssize_t y, x
    cdef double across, down
    with nogil:
        for y in range(places.shape[0]):
            forward.follow(top + y, points)
            for x in range(places.shape[1]):
                across, down = points[x, 0] + 0.5, points[x, 1] + 0.5
                if 0 <= across < width and 0 <= down < height:
                    places[y, x] = <Py_ssize_t> down * width + <Py_ssize_t> across
                else:
                    places[y, x] = -1


cdef inline int inked(const uint8_t[:, ::1] ink, Py_ssize_t y, Py_ssize_t x) noexcept nogil:
    return ink[y, x] if 0 <= y < ink.shape[0] and 0 <= x < ink.shape[1] else 0


cdef inline void mark(uint8_t[:, ::1] result, double x, double y) noexcept nogil:
    if 0 <= y + 0.5 < result.shape[0] and 0 <= x + 0.5 < result.shape[1]:
        result[<Py_ssize_t> (y + 0.5), <Py_ssize_t> (x + 0.5)] = 1


cdef inline bint is_mostly_ink(const uint8_t[:, ::1] ink, const double *point) noexcept nogil:
    cdef Py_ssize_t x = <Py_ssize_t> (point[0] + 4) - 4, y = <Py_ssize_t> (point[1] + 4) - 4
    cdef double right = point[0] - x, low = point[1] - y
    cdef double above = (1 - right) * inked(ink, y, x) + right * inked(ink, y, x + 1)
    cdef double below = (1 - right) * inked(ink, y + 1, x) + right * inked(ink, y + 1, x + 1)
    return (1 - low) * above + low * below > 0.5


def turn(const uint8_t[:, ::1] ink, Mapping forward, Mapping back, uint8_t[:, ::1] result):
    """Mark the pixels that are mostly ink. A line one pixel wide would break, so its own pixels,
    and the corners at which they meet, are also carried over one by one. `back` is the inverse."""
    cdef Py_ssize_t y, x, i, j, top, left, side, width = ink.shape[1]
    cdef double point[2]
    cdef const uint8_t *found
    with nogil:
        for y in range(ink.shape[0]):
            x = 0
            while x < width:
                if not ink[y, x]:
                    found = <const uint8_t *> memchr(&ink[y, x], 1, width - x)
                    if not found:
                        break
                    x = found - &ink[y, 0]
                back.place(x, y, point)
                left, top = <Py_ssize_t> floor(point[0]), <Py_ssize_t> floor(point[1])
                if not (
                    (inked(ink, y, x - 1) or inked(ink, y, x + 1))
                    and (inked(ink, y - 1, x) or inked(ink, y + 1, x))
                ):
                    mark(result, point[0], point[1])
                for side in range(-1, 2, 2):
                    if inked(ink, y + 1, x + side) > inked(ink, y + 1, x) + inked(ink, y, x + side):
                        back.place(x + 0.5 * side, y + 0.5, point)
                        mark(result, point[0], point[1])
                for i in range(max(top, 0), min(top + 2, result.shape[0])):
                    for j in range(max(left, 0), min(left + 2, result.shape[1])):
                        if not result[i, j]:
                            forward.place(j, i, point)
                            result[i, j] = is_mostly_ink(ink, point)
                x += 1
