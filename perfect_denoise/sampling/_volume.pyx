"""The heat bath in a volume: a top and a bottom chain.

With many labels a neighbour may pull either way, so each chain reads whichever of the two bounds
the pull (Häggström and Nelander, 1998).
"""

from libc.math cimport exp, isinf
from libc.stdint cimport int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcpy

from perfect_denoise.core._machine cimport Random, philox
from perfect_denoise.sampling._coupling cimport Coupling, Outcome, seed_of_sweep
from perfect_denoise.sampling._logistic cimport (
    Brackets, coarse_of, tabulate_brackets, threshold_for
)

import numpy as np

# The bits of a voxel's state.
cdef enum:
    BOTTOM = 1
    TOP = 2
    FREE = 4

cdef Brackets BRACKETS
tabulate_brackets(&BRACKETS)


cdef class VolumeChains(Coupling):
    cdef const uint8_t[::1] levels, rivals
    cdef uint8_t[::1] state
    cdef double odds[128]
    cdef double beta[3]
    cdef Py_ssize_t shape[3]
    cdef Py_ssize_t size, label_bytes
    cdef bint periodic

    def __init__(self, model, int64_t first_sweeps, bytearray stop):
        super().__init__(first_sweeps, stop)
        self.levels, self.size = model.levels.reshape(-1), model.levels.size
        self.shape, self.periodic = model.levels.shape, model.periodic
        self.beta = [model.beta_between, model.beta, model.beta]
        for level, field in enumerate(model.field):
            self.odds[level] = 2 * field
        self.state = np.zeros(self.size + 8, np.uint8)
        if model.rivals is not None:
            if model.rivals.shape != (*model.levels.shape, 2) or model.rivals.itemsize > 4:
                raise ValueError("the rivals do not fit the levels")
            self.rivals = model.rivals.reshape(-1).view(np.uint8)
            self.label_bytes = model.rivals.itemsize

    cdef inline uint32_t label(self, Py_ssize_t site, bint is_second) noexcept nogil:
        site = 2 * site + is_second
        if self.label_bytes == 1:
            return self.rivals[site]
        if self.label_bytes == 2:
            return (<const uint16_t *> &self.rivals[0])[site]
        return (<const uint32_t *> &self.rivals[0])[site]

    cdef inline void add_pull(
        self, Py_ssize_t site, Py_ssize_t other, double beta, double *bounds
    ) noexcept nogil:
        cdef int low = self.state[other] & BOTTOM, high = self.state[other] & TOP
        cdef uint32_t first, second, a, b
        if self.label_bytes:
            first, second = self.label(site, False), self.label(site, True)
            a, b = self.label(other, low), self.label(other, high > 0)
            low, high = (a == second) - (a == first), (b == second) - (b == first)
            low, high = min(low, high), max(low, high)
        else:
            low, high = 2 * low - 1, high - 1
        bounds[0] += beta * low
        bounds[1] += beta * high

    cdef int64_t sweep(self, uint64_t key, int64_t time, float *sums) noexcept nogil:
        """Update the free voxels in order, and count those left undecided. Each one's chance of its
        second label is added to any `sums`."""
        cdef Py_ssize_t first, site, axis, line, seam
        cdef Py_ssize_t at[3]
        cdef Py_ssize_t *steps = [self.shape[1] * self.shape[2], self.shape[2], 1]
        cdef double bounds[2]
        cdef double threshold
        cdef uint64_t eight
        cdef Random random
        cdef int64_t undecided = 0
        for first in range(0, self.size, 8):
            memcpy(&eight, &self.state[first], 8)
            if not eight & <uint64_t> 0x0101010101010101 * FREE:
                continue
            random = philox(key, first // 8, time, 0)
            for site in range(first, first + 8):
                if not self.state[site] & FREE:
                    continue
                line = <uint32_t> site // <uint32_t> self.shape[2]
                at[0] = <uint32_t> line // <uint32_t> self.shape[1]
                at[1], at[2] = line - at[0] * self.shape[1], site - line * self.shape[2]
                bounds[0] = bounds[1] = self.odds[self.levels[site]]
                for axis in range(3):
                    seam = (self.shape[axis] - 1) * steps[axis]
                    if at[axis] > 0:
                        self.add_pull(site, site - steps[axis], self.beta[axis], bounds)
                    elif self.periodic:
                        self.add_pull(site, site + seam, self.beta[axis], bounds)
                    if at[axis] + 1 < self.shape[axis]:
                        self.add_pull(site, site + steps[axis], self.beta[axis], bounds)
                    elif self.periodic:
                        self.add_pull(site, site - seam, self.beta[axis], bounds)
                threshold = threshold_for(
                    &BRACKETS, coarse_of(random, site), bounds[0], bounds[1], key, time, site
                )
                self.state[site] = (
                    FREE + BOTTOM * (bounds[0] > threshold) + TOP * (bounds[1] > threshold)
                )
                undecided += self.state[site] == FREE + TOP
                if sums:
                    sums[site] += <float> (1 / (1 + exp(-bounds[0])))
        return undecided

    cdef Outcome run(self) except *:
        cdef uint8_t starts[128]
        cdef Py_ssize_t site
        cdef int64_t time, undecided = 0
        for site in range(128):
            starts[site] = FREE + TOP
            if isinf(self.odds[site]):
                starts[site] = (TOP + BOTTOM) * (self.odds[site] > 0)
        with nogil:
            for site in range(self.size):
                self.state[site] = starts[self.levels[site]]
            for time in range(self.past.sweeps - 1, -1, -1):
                if not self.past.stop[0]:
                    undecided = self.sweep(seed_of_sweep(&self.past, time), time, NULL)
        return Outcome(undecided, <double> self.past.sweeps * self.size, False)

    def write(self, black):
        """Give the last draw, with 1 for the second label."""
        np.bitwise_and(np.asarray(self.state)[:self.size].reshape(black.shape), BOTTOM, out=black)

    def add_chances(self, uint64_t key, int sweeps, float[::1] sums):
        """Continue the last draw, adding each free voxel's chance at every sweep."""
        cdef int time
        if sums.shape[0] != self.size:
            raise ValueError("the array does not have the model's shape")
        with nogil:
            for time in range(sweeps):
                self.sweep(key, time, &sums[0])
