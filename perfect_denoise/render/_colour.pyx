"""The passes over every pixel of a page that keeps its colour."""

from libc.stdint cimport uint8_t

import numpy as np


def sums_by_cell(const uint8_t[:, :, :] planes, const uint8_t[:, ::1] weights, int side):
    """Each plane's weighted sum in each cell of this side, and last the sum of the weights."""
    cdef Py_ssize_t count = planes.shape[0], y, x, plane, cell, width = planes.shape[2]
    result = np.zeros((count + 1, (planes.shape[1] - 1) // side + 1, (width - 1) // side + 1), "f")
    cdef float[:, :, ::1] sums = result
    cdef int total
    with nogil:
        for y in range(planes.shape[1]):
            for cell in range(sums.shape[2]):
                total = 0
                for x in range(side * cell, min(side * (cell + 1), width)):
                    total += weights[y, x]
                if not total:
                    continue
                sums[count, y // side, cell] += total
                for plane in range(count):
                    total = 0
                    for x in range(side * cell, min(side * (cell + 1), width)):
                        total += weights[y, x] * planes[plane, y, x]
                    sums[plane, y // side, cell] += total
    return result


def add_standing_out(
    const uint8_t[:, :, ::1] planes, const float[:, :, ::1] paper, int side, float darker,
    float hue, uint8_t[:, ::1] marked, int top, int bottom,
):
    """In these rows, mark the pixels that are under this share of their cell's lightness, or this
    far from its blueness or redness. A cell with no lightness is passed over."""
    cdef Py_ssize_t y, x, cell, plane, width = planes.shape[2]
    cdef int low, high
    cdef const uint8_t *row
    cdef uint8_t *out
    with nogil:
        for y in range(top, bottom):
            out = &marked[y, 0]
            for plane in range(planes.shape[0]):
                row = &planes[plane, y, 0]
                for cell in range(paper.shape[2]):
                    if paper[0, y // side, cell] <= 0:
                        continue
                    low, high = <int> (darker * paper[0, y // side, cell]), 255
                    if plane:
                        low = <int> (paper[plane, y // side, cell] - hue)
                        high = <int> (paper[plane, y // side, cell] + hue)
                    for x in range(side * cell, min(side * (cell + 1), width)):
                        out[x] |= (row[x] < low) | (row[x] > high)


def divide(
    const uint8_t[:, :, ::1] planes, const float[:, :, ::1] gains, int side,
    const uint8_t[:, ::1] shown, uint8_t[:, :, ::1] picture, int top, int bottom,
):
    """In these rows, multiply the pixels that are shown by gains that are given for the middles of
    cells. The last gain multiplies their distance from white. `planes` holds lightness, and
    blueness and redness if `picture` has three channels."""
    cdef Py_ssize_t y, x, channel, above, below, left, right, count = picture.shape[2]
    cdef float low, far, upper, lower, blue, red
    cdef float tones[3]
    cdef float own[4]
    with nogil:
        for y in range(top, bottom):
            low = max((y + 0.5) / side - 0.5, 0)
            above = <Py_ssize_t> low
            below, low = min(above + 1, gains.shape[1] - 1), low - above
            for x in range(picture.shape[1]):
                if not shown[y, x]:
                    continue
                far = max((x + 0.5) / side - 0.5, 0)
                left = <Py_ssize_t> far
                right, far = min(left + 1, gains.shape[2] - 1), far - left
                tones[0] = planes[0, y, x]
                if count == 3:
                    blue, red = planes[1, y, x] - 128, planes[2, y, x] - 128
                    tones[1] = tones[0] - 0.344 * blue - 0.714 * red
                    tones[2] = tones[0] + 1.772 * blue
                    tones[0] += 1.402 * red
                for channel in range(count + 1):
                    upper = gains[channel, above, left] * (1 - far)
                    upper += gains[channel, above, right] * far
                    lower = gains[channel, below, left] * (1 - far)
                    lower += gains[channel, below, right] * far
                    own[channel] = upper + low * (lower - upper)
                for channel in range(count):
                    upper = 255.5 - own[count] * (255 - tones[channel] * own[channel])
                    picture[y, x, channel] = <uint8_t> min(max(upper, 0), 255)
