"""A two-tone page as cells of 4x4 pixels, and the tables of a sparse grid of them."""

from libc.stdint cimport int8_t, int32_t, uint8_t, uint32_t
from libc.string cimport memchr, memcpy, memset

import numpy as np

cdef enum:
    CELL = 4
    AREA = 16
    # A word with 1 in each byte.
    ONES = 0x01010101


def number_cells(const uint8_t[:, ::1] cells):
    """Give the row and column of each marked cell, and a plane of their numbers with a border of
    one. It holds -1 elsewhere."""
    cdef Py_ssize_t width = cells.shape[1]
    where = np.empty((2, np.count_nonzero(cells)), np.int32)
    plane = np.full((cells.shape[0] + 2, width + 2), -1, np.int32)
    cdef int32_t[:, ::1] at = where, numbers = plane
    cdef int32_t y, x, count = 0
    cdef const uint8_t *found
    with nogil:
        for y in range(cells.shape[0]):
            x = 0
            while x < width:
                if not cells[y, x]:
                    found = <const uint8_t *> memchr(&cells[y, x], 1, width - x)
                    if not found:
                        break
                    x = found - &cells[y, 0]
                at[0, count], at[1, count], numbers[y + 1, x + 1] = y, x, count
                count += 1
                x += 1
    return where[0], where[1], plane


def neighbours_of(
    const int32_t[:, ::1] numbers, const int32_t[::1] rows, const int32_t[::1] columns
):
    result = np.empty((rows.shape[0], 9), np.int32)
    cdef int32_t[:, ::1] table = result
    cdef Py_ssize_t i, down
    with nogil:
        for i in range(rows.shape[0]):
            for down in range(3):
                memcpy(&table[i, 3 * down], &numbers[rows[i] + down, columns[i]], 12)
    return result


def children_of(
    const int32_t[:, ::1] finer, const int32_t[::1] rows, const int32_t[::1] columns,
    Py_ssize_t finer_count,
):
    """Give the four finer cells within each, and for each finer cell its place in that table."""
    result, places = np.empty((rows.shape[0], 4), np.int32), np.empty(finer_count, np.int32)
    cdef int32_t[:, ::1] table = result
    cdef int32_t[::1] slots = places
    cdef int32_t i, k, child
    with nogil:
        for i in range(rows.shape[0]):
            for k in range(4):
                child = table[i, k] = finer[2 * rows[i] + 1 + k // 2, 2 * columns[i] + 1 + k % 2]
                if child >= 0:
                    slots[child] = 4 * i + k
    return result, places


cdef inline uint32_t _four(
    const uint8_t *row, Py_ssize_t x, Py_ssize_t width, bint colour
) noexcept nogil:
    """Four pixels as the bytes of a word: 1 for this colour, and 0 for the other or none."""
    cdef uint32_t other = 0 if colour else ONES
    cdef uint32_t word = other
    if x + CELL <= width:
        memcpy(&word, row + x, CELL)
    else:
        memcpy(&word, row + x, width - x)
    return word ^ other


def inked_cells(const uint8_t[:, ::1] page, bint colour):
    """The cells that hold this colour, but for those deep within a solid area of it."""
    cdef Py_ssize_t y, x, width = page.shape[1]
    shape = (page.shape[0] + CELL - 1) // CELL, (width + CELL - 1) // CELL
    found, filled = np.zeros(shape, np.bool_), np.ones((shape[0] + 2, shape[1] + 2), np.bool_)
    cdef uint8_t[:, ::1] some = found.view(np.uint8), full = filled.view(np.uint8)
    cdef uint8_t *has_some
    cdef uint8_t *is_full
    cdef const uint8_t *row
    cdef uint32_t word, other = 0 if colour else ONES
    cdef Py_ssize_t whole = width // CELL
    with nogil:
        for y in range(page.shape[0]):
            row, has_some, is_full = &page[y, 0], &some[y // CELL, 0], &full[y // CELL + 1, 1]
            for x in range(whole):
                memcpy(&word, row + CELL * x, CELL)
                has_some[x] |= word != other
                is_full[x] &= word == other ^ ONES
            if width % CELL:
                has_some[whole] |= _four(row, CELL * whole, width, colour) != 0
                is_full[whole] = False
    for length in shape:
        filled = (filled[:length] & filled[1:length + 1] & filled[2:]).T
    return found > filled


def cells_of(
    const uint8_t[:, ::1] page, bint colour, uint8_t one, Py_ssize_t top, Py_ssize_t left,
    Py_ssize_t rows, Py_ssize_t columns, bytes extra,
):
    """For each cell of a window: its pixels, with `one` for this colour, and then `extra`, which is
    a word or nothing. Cells beyond the page hold zeros."""
    cdef Py_ssize_t y, x, channels = AREA + len(extra), width = page.shape[1]
    cdef Py_ssize_t first = max(left, 0), last = min(left + columns, (width + CELL - 1) // CELL)
    result = np.zeros((rows, columns, channels), np.uint8)
    cdef uint8_t[:, :, ::1] cells = result
    cdef uint8_t *line
    cdef const uint8_t *row
    cdef uint32_t word, added = int.from_bytes(extra, "little")
    with nogil:
        for y in range(CELL * max(top, 0), min(CELL * (top + rows), page.shape[0])):
            row, line = &page[y, 0], &cells[y // CELL - top, 0, y % CELL * CELL]
            for x in range(first, last):
                word = _four(row, CELL * x, width, colour) * one
                memcpy(line + (x - left) * channels, &word, CELL)
            if channels > AREA and y % CELL == 0:
                for x in range(first, last):
                    memcpy(line + (x - left) * channels + AREA, &added, CELL)
    return result


def extremes_of_ink(
    const uint8_t[:, ::1] page, bint colour, const int32_t[::1] rows, const int32_t[::1] columns,
    const int8_t[:, :] values,
):
    """`values` has a line for each of these cells. Give the least and the greatest value among each
    cell's pixels of this colour."""
    result = np.empty((2, len(rows)), np.int8)
    cdef int8_t[:, ::1] extremes = result
    cdef Py_ssize_t i, y, x
    cdef int8_t least, most, value
    cdef bint is_inked
    with nogil:
        for i in range(rows.shape[0]):
            least, most = 127, -128
            for y in range(CELL * rows[i], min(CELL * (rows[i] + 1), page.shape[0])):
                for x in range(CELL * columns[i], min(CELL * (columns[i] + 1), page.shape[1])):
                    value, is_inked = values[i, y % CELL * CELL + x % CELL], page[y, x] == colour
                    least = min(least, value if is_inked else 127)
                    most = max(most, value if is_inked else -128)
            extremes[0, i], extremes[1, i] = least, most
    return result


def pixels_below(
    const uint8_t[:, ::1] page, bint colour, const int32_t[::1] rows, const int32_t[::1] columns,
    const int8_t[:, :] values, int limit,
):
    """`values` has a line for each of these cells. Of their pixels of this colour whose value is
    below the limit, give the flat places in the page and in `values`."""
    places, indices = np.empty((2, AREA * len(rows)), np.int32)
    cdef int32_t[::1] in_page = places, in_values = indices
    cdef Py_ssize_t i, k, y, x, count = 0
    cdef bint is_inked
    with nogil:
        for i in range(rows.shape[0]):
            for y in range(CELL * rows[i], min(CELL * (rows[i] + 1), page.shape[0])):
                for x in range(CELL * columns[i], min(CELL * (columns[i] + 1), page.shape[1])):
                    k, is_inked = y % CELL * CELL + x % CELL, page[y, x] == colour
                    in_page[count], in_values[count] = y * page.shape[1] + x, AREA * i + k
                    count += is_inked & (values[i, k] < limit)
    return places[:count].copy(), indices[:count]


def put_levels(
    uint8_t[:, :] tile, const uint8_t[:, :, ::1] cells, const uint8_t[:, ::1] kinds,
    const int8_t[:, ::1] output, Py_ssize_t top, Py_ssize_t left, const uint8_t[:, ::1] flat,
    const uint8_t[:, ::1] by_output,
):
    """Fill a tile, whose first cell is at (top, left) in `kinds`, from the tables of `Levels`. A
    kind is 0 or 1 for a flat cell, and 2 for one that has the next line of `output`. `cells` is as
    from `cells_of`, with one more on each side."""
    cdef Py_ssize_t i, j, k, y, x, line = 0
    cdef uint8_t levels[AREA]
    cdef const uint8_t *seen
    cdef uint8_t kind
    with nogil:
        for i in range(kinds.shape[0]):
            for j in range(kinds.shape[1]):
                kind, y, x = kinds[i, j], CELL * (i - top), CELL * (j - left)
                line += kind == 2
                if not (0 <= y < tile.shape[0] and 0 <= x < tile.shape[1]):
                    continue
                seen = &cells[i + 1, j + 1, 0]
                if kind == 2:
                    for k in range(AREA):
                        levels[k] = by_output[seen[k] > 0, <uint8_t> output[line - 1, k]]
                elif flat[0, kind] == flat[1, kind]:
                    memset(levels, flat[0, kind], AREA)
                else:
                    for k in range(AREA):
                        levels[k] = flat[seen[k] > 0, kind]
                for k in range(min(CELL, tile.shape[0] - y)):
                    if x + CELL <= tile.shape[1]:
                        memcpy(&tile[y + k, x], levels + CELL * k, CELL)
                    else:
                        memcpy(&tile[y + k, x], levels + CELL * k, tile.shape[1] - x)
