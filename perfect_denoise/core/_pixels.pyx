"""Passes over every pixel of a page, for which numpy would need wide copies."""

from libc.stdint cimport int64_t, uint8_t

import numpy as np


def count_bytes(const uint8_t[::1] values):
    # Paper repeats one value, and a single table would wait on itself.
    tables = np.zeros((4, 256), np.int64)
    cdef int64_t[:, ::1] counts = tables
    cdef Py_ssize_t i
    with nogil:
        for i in range(values.shape[0]):
            counts[i & 3, values[i]] += 1
    return tables.sum(0)


def colour_planes(const uint8_t[:, :, :] rgb):
    """Lightness, blueness and redness, as in JPEG. The lightness is Pillow's grey."""
    if rgb.shape[2] != 3:
        raise ValueError("a pixel must have three colours")
    result = np.empty((3, rgb.shape[0], rgb.shape[1]), np.uint8)
    cdef uint8_t[:, :, ::1] planes = result
    cdef Py_ssize_t y, width = rgb.shape[1]
    cdef uint8_t[:, ::1] line = np.empty((3, width), np.uint8)
    with nogil:
        for y in range(rgb.shape[0]):
            # With the colours apart, the compiler can vectorise the arithmetic.
            _gather(&rgb[y, 0, 0], rgb.strides[1], rgb.strides[2], width, &line[0, 0])
            _convert(&line[0, 0], width, &planes[0, y, 0], &planes[1, y, 0], &planes[2, y, 0])
    return result


cdef void _gather(
    const uint8_t *pixel, Py_ssize_t step, Py_ssize_t apart, Py_ssize_t width, uint8_t *line
) noexcept nogil:
    cdef Py_ssize_t x
    for x in range(width):
        line[x], line[width + x], line[2 * width + x] = pixel[0], pixel[apart], pixel[2 * apart]
        pixel += step


cdef void _convert(
    const uint8_t *line, Py_ssize_t width, uint8_t *light, uint8_t *blue, uint8_t *red
) noexcept nogil:
    cdef const uint8_t *greens = line + width
    cdef const uint8_t *blues = greens + width
    cdef Py_ssize_t x
    for x in range(width):
        light[x] = (19595 * line[x] + 38470 * greens[x] + 7471 * blues[x] + 32768) >> 16
    for x in range(width):
        blue[x] = _hue(blues[x] - light[x], 144)
    for x in range(width):
        red[x] = _hue(line[x] - light[x], 182)


cdef inline uint8_t _hue(int difference, int gain) noexcept nogil:
    return min(max((difference * gain + 128) >> 8, -128), 127) + 128
