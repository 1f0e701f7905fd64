from libc.stdint cimport int64_t, uint16_t, uint64_t

from perfect_denoise.core._machine cimport Random


cdef extern from "logistic.h" nogil:
    ctypedef struct Brackets:
        pass

    void tabulate_brackets(Brackets *table)
    uint16_t coarse_of(Random eight, int64_t site)
    double threshold_for(
        const Brackets *table, uint16_t coarse, double low, double high, uint64_t key,
        int64_t sweep, int64_t site,
    )
