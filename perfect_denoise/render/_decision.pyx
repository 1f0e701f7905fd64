"""The passes of a decision over the pixels of the open blocks."""

from libc.math cimport nextafterf
from libc.stdint cimport uint8_t

import numpy as np

cdef enum:
    BLOCK = 16


def likelier(
    float[:, ::1] chance, const uint8_t[:, ::1] is_open, const uint8_t[:, :] observed,
    uint8_t[:, ::1] image,
):
    """Write each pixel's likelier colour, and give the sum of the chances of the other. A tie goes
    to the observed colour, and `chance` is changed to agree."""
    cdef Py_ssize_t y, x, block
    cdef double doubt = 0
    cdef float p
    with nogil:
        for y in range(chance.shape[0]):
            for block in range(is_open.shape[1]):
                if not is_open[y // BLOCK, block]:
                    continue
                for x in range(BLOCK * block, min(BLOCK * (block + 1), chance.shape[1])):
                    p = chance[y, x]
                    if p == 0.5 and observed[y, x]:
                        p = chance[y, x] = nextafterf(0.5, 1)
                    image[y, x] = p > 0.5
                    doubt += min(p, 1 - p)
    return doubt


def doubtful_losses(
    const float[:, :] chance, const uint8_t[:, :] is_open, const uint8_t[:, :] before,
    const uint8_t[:, :] after, float least,
):
    """Two planes, for white and for black: the pixels that had that colour and lost it, though they
    have at least this chance of it. Those beside one that kept it are left out."""
    result = np.zeros((2, chance.shape[0], chance.shape[1]), np.uint8)
    cdef uint8_t[:, :, ::1] lost = result
    cdef Py_ssize_t y, x, i, j, block, height = chance.shape[0], width = chance.shape[1]
    cdef bint colour, is_beside
    with nogil:
        for y in range(height):
            for block in range(is_open.shape[1]):
                if not is_open[y // BLOCK, block]:
                    continue
                for x in range(BLOCK * block, min(BLOCK * (block + 1), width)):
                    colour, is_beside = before[y, x], False
                    if colour == after[y, x]:
                        continue
                    if (chance[y, x] if colour else 1 - chance[y, x]) < least:
                        continue
                    for i in range(max(y - 1, 0), min(y + 2, height)):
                        for j in range(max(x - 1, 0), min(x + 2, width)):
                            is_beside |= before[i, j] == colour and after[i, j] == colour
                    lost[colour, y, x] = not is_beside
    return result
