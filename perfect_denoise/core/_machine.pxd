from libc.stdint cimport uint32_t, uint64_t


cdef extern from "philox.h" nogil:
    ctypedef struct Random:
        uint64_t first, second

    Random philox(uint64_t key, uint32_t place, uint64_t time, uint32_t purpose)
    double unit_interval(uint64_t bits)


cdef inline uint64_t child_seed(
    uint64_t root, uint32_t stream, uint64_t index, uint32_t epoch
) noexcept nogil:
    # 53 bits, which every JSON reader keeps whole.
    return philox(root, epoch, index, stream).first >> 11
