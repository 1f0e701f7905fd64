"""The monotone heat bath, by single pixels or by strips: a top and a bottom chain."""

from libc.stdint cimport uint8_t, uint64_t

from perfect_denoise.sampling._coupling cimport Coupling, Outcome, Past

import numpy as np


cdef extern from "lattice.h" nogil:
    ctypedef struct Spins:
        pass

    ctypedef struct CLattice "Lattice":
        int height, width, block_rows, block_columns
        Spins *start

    CLattice *lattice_new(
        const uint8_t *levels, int height, int width, const double *field, int level_count,
        double beta, int periodic, int kernel, int threads,
    )
    void lattice_free(CLattice *lattice)
    void lattice_unpack(const CLattice *lattice, const Spins *spins, uint8_t *black, int threads)
    size_t block_count(const CLattice *lattice)
    bint is_open(const CLattice *lattice, size_t block)


cdef extern from "chains.h" nogil:
    ctypedef struct Chains:
        int threads
        Spins *bounds

    Chains *chains_new(const CLattice *lattice, int by_strips, int threads)
    void chains_free(Chains *chains)
    void chains_reset(Chains *chains)
    Outcome chains_run(Chains *chains, const Past *past)


cdef extern from "marginals.h" nogil:
    ctypedef struct Continuation:
        const CLattice *lattice
        const Spins **draws
        const uint64_t *keys
        int draw_count, sweeps
        const uint8_t *stop
        float *sum
        float divisor

    int add_marginals(const Continuation *job, int threads)


cdef enum:
    MAX_VISITS = 255


cdef class Lattice:
    """A model in the kernels' layout. Any number of chains may share it."""

    cdef CLattice *c
    cdef const uint8_t[:, ::1] levels

    def __cinit__(self, model, int kernel, int threads):
        cdef double field[128]
        cdef double beta = model.beta
        cdef int periodic = model.periodic, level_count = len(model.field)
        self.levels = model.levels
        for level in range(level_count):
            field[level] = model.field[level]
        with nogil:
            self.c = lattice_new(
                &self.levels[0, 0], self.levels.shape[0], self.levels.shape[1], field, level_count,
                beta, periodic, kernel, threads,
            )
        if not self.c:
            raise MemoryError

    def __dealloc__(self):
        lattice_free(self.c)

    cdef int check_shape(self, Py_ssize_t height, Py_ssize_t width) except -1:
        if height != self.c.height or width != self.c.width:
            raise ValueError("the array does not have the model's shape")

    def open_blocks(self):
        """Those in which the field leaves any pixel free."""
        result = np.empty((self.c.block_rows, self.c.block_columns), np.bool_)
        cdef uint8_t[::1] flags = result.reshape(-1).view(np.uint8)
        cdef size_t block
        for block in range(block_count(self.c)):
            flags[block] = is_open(self.c, block)
        return result

    def settled(self, int threads):
        """A plane that has the colours of the other blocks."""
        result = np.empty((self.c.height, self.c.width), np.bool_)
        cdef uint8_t[:, ::1] black = result.view(np.uint8)
        with nogil:
            lattice_unpack(self.c, self.c.start, &black[0, 0], threads)
        return result

    def add_marginals(
        self, list draws, list keys, int sweeps, float[:, ::1] total, float divisor, bytearray stop,
        int threads,
    ):
        """Continue packed draws, adding each pixel's P(black) to `total` at every sweep, and
        then divide it. Only the open blocks are touched."""
        cdef const Spins *states[MAX_VISITS]
        cdef uint64_t c_keys[MAX_VISITS]
        cdef Continuation job
        cdef int finished
        self.check_shape(total.shape[0], total.shape[1])
        if not 0 < len(draws) * sweeps <= MAX_VISITS:
            raise ValueError(f"a tally holds 1 to {MAX_VISITS} sweeps")
        for i, (draw, key) in enumerate(zip(draws, keys, strict=True)):
            if <size_t> len(draw) != block_count(self.c) * sizeof(Spins):
                raise ValueError("the draw does not have the model's shape")
            states[i] = <const Spins *> <const char *> draw
            c_keys[i] = key
        job = Continuation(
            self.c, &states[0], &c_keys[0], len(draws), sweeps, <uint8_t *> <char *> stop,
            &total[0, 0], divisor,
        )
        with nogil:
            finished = add_marginals(&job, threads)
        if not finished:
            raise MemoryError


cdef class HeatBath(Coupling):
    cdef Lattice lattice
    cdef Chains *chains

    def __init__(
        self, Lattice lattice not None, bint by_strips, int first_sweeps, int threads,
        bytearray stop,
    ):
        super().__init__(first_sweeps, stop)
        self.lattice = lattice
        self.chains = chains_new(lattice.c, by_strips, threads)
        if not self.chains:
            raise MemoryError

    def __dealloc__(self):
        chains_free(self.chains)

    cdef void reset(self) noexcept:
        chains_reset(self.chains)

    cdef Outcome run(self) except *:
        cdef Outcome outcome
        with nogil:
            outcome = chains_run(self.chains, &self.past)
        return outcome

    def write(self, uint8_t[:, ::1] black):
        """Give the last draw, with 1 for black."""
        self.lattice.check_shape(black.shape[0], black.shape[1])
        with nogil:
            lattice_unpack(self.lattice.c, self.chains.bounds, &black[0, 0], self.chains.threads)

    def packed(self):
        """The last draw, for `Lattice.add_marginals`."""
        return (<char *> self.chains.bounds)[:block_count(self.lattice.c) * sizeof(Spins)]
