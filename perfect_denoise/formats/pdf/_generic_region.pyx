"""JBIG2's lossless coding of a bitmap, from ITU-T T.88: the generic region procedure of 6.2, with
template 1, and the arithmetic encoder of Annex E. Template 0 has more contexts to learn, and takes
a little more room on most pages."""

from libc.stdint cimport uint8_t, uint16_t, uint32_t
from libc.string cimport memcpy

import numpy as np

cdef enum:
    STATES = 47
    CONTEXTS = 1 << 13
    # The template reaches this far to the right of a pixel.
    REACH = 3

# Table E.1. By state: the less probable symbol's share of the interval, and the next state after
# the more and the less probable symbol.
cdef uint16_t[STATES] QE = [
    0x5601, 0x3401, 0x1801, 0x0AC1, 0x0521, 0x0221, 0x5601, 0x5401, 0x4801, 0x3801, 0x3001, 0x2401,
    0x1C01, 0x1601, 0x5601, 0x5401, 0x5101, 0x4801, 0x3801, 0x3401, 0x3001, 0x2801, 0x2401, 0x2201,
    0x1C01, 0x1801, 0x1601, 0x1401, 0x1201, 0x1101, 0x0AC1, 0x09C1, 0x08A1, 0x0521, 0x0441, 0x02A1,
    0x0221, 0x0141, 0x0111, 0x0085, 0x0049, 0x0025, 0x0015, 0x0009, 0x0005, 0x0001, 0x5601,
]
cdef uint8_t[STATES] AFTER_MPS = [
    1, 2, 3, 4, 5, 38, 7, 8, 9, 10, 11, 12, 13, 29, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24,
    25, 26, 27, 28, 29, 30, 31, 32, 33, 34, 35, 36, 37, 38, 39, 40, 41, 42, 43, 44, 45, 45, 46,
]
cdef uint8_t[STATES] AFTER_LPS = [
    1, 6, 9, 12, 29, 33, 6, 14, 14, 14, 17, 18, 20, 21, 14, 14, 15, 16, 17, 18, 19, 19, 20, 21,
    22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32, 33, 34, 35, 36, 37, 38, 39, 40, 41, 42, 43, 46,
]


cdef struct Encoder:
    # The registers A, C and CT.
    uint32_t interval
    uint32_t code
    int spare_bits
    # The byte last written, which may yet take a carry.
    uint8_t *last
    # By context: twice its state, plus its more probable symbol.
    uint8_t *contexts


cdef inline void put_byte(Encoder *e) noexcept nogil:
    if e.last[0] != 0xFF and e.code >= 1 << 27:
        e.last[0] += 1
        e.code -= 1 << 27
    # After 0xFF a bit is left free, so that no carry goes further back.
    e.spare_bits = 7 if e.last[0] == 0xFF else 8
    e.last += 1
    e.last[0] = e.code >> (27 - e.spare_bits)
    e.code &= (1 << (27 - e.spare_bits)) - 1


cdef inline void put_bit(Encoder *e, uint32_t context, int bit) noexcept nogil:
    cdef int state = e.contexts[context] >> 1, likelier = e.contexts[context] & 1
    cdef uint32_t share = QE[state]
    e.interval -= share
    if bit == likelier and e.interval & 0x8000:
        e.code += share
        return
    # The more probable symbol always gets the larger part.
    if (bit == likelier) == (e.interval >= share):
        e.code += share
    else:
        e.interval = share
    if bit == likelier:
        e.contexts[context] = 2 * AFTER_MPS[state] + likelier
    else:
        likelier ^= state == 0 or state == 6 or state == 14
        e.contexts[context] = 2 * AFTER_LPS[state] + likelier
    while not e.interval & 0x8000:
        e.interval <<= 1
        e.code <<= 1
        e.spare_bits -= 1
        if not e.spare_bits:
            put_byte(e)


cdef inline void put_row(
    Encoder *e, const uint8_t *second, const uint8_t *first, const uint8_t *row, Py_ssize_t width
) noexcept nogil:
    """`first` and `second` are the rows above. With the adaptive pixel in its nominal place, the
    template is 4, 6 and 3 pixels in a line."""
    cdef uint32_t far = 2 * second[0] + second[1], near = 4 * first[0] + 2 * first[1] + first[2]
    cdef uint32_t own = 0
    cdef Py_ssize_t x
    for x in range(width):
        far = (2 * far + second[x + 2]) & 0xF
        near = (2 * near + first[x + REACH]) & 0x3F
        put_bit(e, far << 9 | near << 3 | own, row[x])
        own = (2 * own + row[x]) & 0x7


cdef inline void flush(Encoder *e) noexcept nogil:
    cdef uint32_t top = e.code + e.interval
    e.code |= 0xFFFF
    if e.code >= top:
        e.code -= 0x8000
    for _ in range(2):
        e.code <<= e.spare_bits
        put_byte(e)
    e.last += e.last[0] != 0xFF
    e.last[0], e.last[1] = 0xFF, 0xAC
    e.last += 1


def encode(const uint8_t[:, ::1] black):
    """`black` holds 0 and 1."""
    cdef Py_ssize_t y, height = black.shape[0], width = black.shape[1]
    cdef uint8_t[::1] contexts = np.zeros(CONTEXTS, np.uint8)
    cdef uint8_t[:, ::1] rows = np.zeros((3, width + REACH), np.uint8)
    # A symbol takes at most 15 bits, and a byte holds at least 7. Unused pages cost no memory.
    coded = np.empty(3 * height * width + 8, np.uint8)
    cdef uint8_t[::1] out = coded
    cdef Encoder e = Encoder(0x8000, 0, 12, &out[0], &contexts[0])
    out[0] = 0
    with nogil:
        for y in range(height):
            memcpy(&rows[y % 3, 0], &black[y, 0], width)
            put_row(&e, &rows[(y + 1) % 3, 0], &rows[(y + 2) % 3, 0], &rows[y % 3, 0], width)
        flush(&e)
    return coded[1 : e.last - &out[0] + 1].tobytes()
