from libc.stdint cimport int64_t, uint8_t, uint64_t


cdef extern from "past.h" nogil:
    enum:
        MAX_EPOCHS
        BOTTOM_BLACK
        TOP_BLACK
        UNDECIDED

    ctypedef struct Recording:
        int count, height, width, stride, whole
        const int64_t *times
        uint8_t *frames

    ctypedef struct Past:
        int64_t sweeps, first_sweeps
        uint64_t seeds[MAX_EPOCHS]
        const volatile uint8_t *stop
        Recording recording

    ctypedef struct Outcome:
        int64_t undecided
        double work
        int out_of_memory

    int epoch_of_sweep(const Past *past, int64_t sweep)
    uint64_t seed_of_sweep(const Past *past, int64_t sweep)
    uint8_t *frame_at(const Recording *recording, int64_t left)


cdef class Coupling:
    cdef Past past
    cdef bytearray stop

    cdef void reset(self) noexcept
    cdef Outcome run(self) except *
    cdef int doublings_after_first(self, int64_t undecided) noexcept
    cdef int load_recording(self, recorder) except -1
