"""Ordinary Gibbs and Metropolis chains. Nothing tells when they have converged."""

from libc.math cimport exp
from libc.stdint cimport int64_t, uint8_t, uint64_t

from perfect_denoise.core._machine cimport Random, philox, unit_interval


cdef class ForwardChain:
    """Works in place on `black`, which holds 0 and 1."""

    cdef const uint8_t[:, ::1] levels
    cdef uint8_t[:, ::1] black
    cdef bytearray stop
    cdef bint periodic
    cdef uint64_t key, time
    # By level, by 4 + the sum of the neighbours, and by the pixel's colour.
    cdef double flip_chance[128][9][2]

    def __init__(
        self, model, bint metropolis, uint8_t[:, ::1] black, uint64_t key, bytearray stop not None
    ):
        cdef double gain
        if (black.shape[0], black.shape[1]) != model.levels.shape:
            raise ValueError("the array does not have the model's shape")
        self.levels, self.periodic = model.levels, model.periodic
        self.black, self.key, self.stop = black, key, stop
        for level, field in enumerate(model.field):
            for total in range(-4, 5):
                for colour in range(2):
                    gain = (model.beta * total + 2 * field) * (-1 if colour else 1)
                    # A tie is a coin toss in both, or Metropolis would be periodic at beta 0.
                    self.flip_chance[level][total + 4][colour] = (
                        exp(gain) if metropolis and gain else 1 / (1 + exp(-gain))
                    )

    cdef inline int spin(self, int64_t y, int64_t x) noexcept nogil:
        cdef int64_t height = self.black.shape[0], width = self.black.shape[1]
        if not (0 <= y < height and 0 <= x < width):
            if not self.periodic:
                return 0
            y, x = (y + height) % height, (x + width) % width
        return 2 * (self.black[y, x] & 1) - 1

    cdef void update(self, Random random) noexcept nogil:
        cdef int64_t y = (random.first >> 32) * self.black.shape[0] >> 32
        cdef int64_t x = (random.first & 0xFFFFFFFFu) * self.black.shape[1] >> 32
        cdef int total = self.spin(y - 1, x) + self.spin(y + 1, x)
        total += self.spin(y, x - 1) + self.spin(y, x + 1)
        self.black[y, x] ^= (
            unit_interval(random.second)
            < self.flip_chance[self.levels[y, x]][total + 4][self.black[y, x] & 1]
        )

    def run(self, int64_t sweeps):
        """A sweep updates as many randomly chosen pixels as the image has."""
        cdef const volatile uint8_t *stop = <uint8_t *> <char *> self.stop
        cdef uint64_t end = self.time + sweeps
        cdef int64_t visit
        with nogil:
            while self.time < end and not stop[0]:
                for visit in range(self.black.shape[0] * self.black.shape[1]):
                    self.update(philox(self.key, visit, self.time, 0))
                    if stop[0]:
                        break
                self.time += 1
        if stop[0]:
            raise InterruptedError
