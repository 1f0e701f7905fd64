"""The passes of a decision over the pixels."""

from libc.math cimport nextafterf
from libc.stdint cimport uint8_t
from libc.string cimport memcmp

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


def losses_by_block(
    const float[:, ::1] chance, const uint8_t[:, ::1] is_open, const uint8_t[:, ::1] before,
    const uint8_t[:, ::1] after, Py_ssize_t first, float least, float[:, :, ::1] sums,
):
    """Add up the pixels that changed, in some rows of blocks from the `first`. Those beside one
    that kept their old colour are left out. A block's sums are of: 1; the pixel's chance of its old
    colour, but no less than `least`; and that chance times its row, and column, in the block."""
    cdef Py_ssize_t y, x, i, j, block, start, stop, height = len(chance), width = chance.shape[1]
    cdef bint colour, is_beside
    cdef float own
    cdef float *total
    with nogil:
        for y in range(BLOCK * first, min(BLOCK * (first + sums.shape[0]), height)):
            if not memcmp(&before[y, 0], &after[y, 0], width):
                continue
            for block in range(is_open.shape[1]):
                start, stop = BLOCK * block, min(BLOCK * (block + 1), width)
                if not memcmp(&before[y, start], &after[y, start], stop - start):
                    continue
                total = &sums[y // BLOCK - first, block, 0]
                for x in range(start, stop):
                    colour, is_beside = before[y, x], False
                    if colour == after[y, x]:
                        continue
                    for i in range(max(y - 1, 0), min(y + 2, height)):
                        for j in range(max(x - 1, 0), min(x + 2, width)):
                            is_beside |= (before[i, j] == colour) & (after[i, j] == colour)
                    if is_beside:
                        continue
                    own = least
                    if is_open[y // BLOCK, block]:
                        own = max(least, chance[y, x] if colour else 1 - chance[y, x])
                    total[0] += 1
                    total[1] += own
                    total[2] += own * (y % BLOCK)
                    total[3] += own * (x - start)
