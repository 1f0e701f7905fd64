"""The heat bath on any graph: it owns the chains of csrc/graph.h."""

from libc.stdint cimport int8_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t

from perfect_denoise.core._machine cimport child_seed
from perfect_denoise.sampling._coupling cimport Coupling, Outcome, Past, epoch_of_sweep
from perfect_denoise.sampling._logistic cimport Brackets, tabulate_brackets

import numpy as np


cdef extern from "graph.h" nogil:
    ctypedef struct Graph:
        int64_t sites
        int kernel
        const int64_t *starts
        const int32_t *columns
        const double *couplings
        const double *field
        const double *reach
        const Brackets *brackets

    ctypedef struct Bounds:
        double *middle
        double *doubt
        int8_t *spins
        uint16_t *coarse

    Outcome graph_run(const Graph *graph, const Bounds *bounds, const Past *past)

    enum:
        LANES

    ctypedef struct Lanes:
        float *spins
        float *undecided
        uint16_t *coarse

    void graph_run_lanes(const Graph *graph, const Lanes *lanes, const Past *pasts)

cdef Brackets BRACKETS
tabulate_brackets(&BRACKETS)


cdef class GraphChains(Coupling):
    cdef Graph graph
    cdef Bounds bounds
    cdef object arrays

    def __init__(self, model, int kernel, int64_t first_sweeps, bytearray stop):
        super().__init__(first_sweeps, stop)
        cdef const int64_t[::1] starts = model.starts
        cdef const int32_t[::1] columns = model.columns
        cdef const double[::1] couplings = model.couplings, field = model.field, reach = model.reach
        cdef Py_ssize_t padded = (field.shape[0] + 7) // 8 * 8
        cdef double[:, ::1] odds = np.zeros((2, padded))
        cdef int8_t[::1] spins = np.zeros(padded, np.int8)
        cdef uint16_t[::1] coarse = np.zeros(padded, np.uint16)
        self.arrays = model, odds, spins, coarse
        self.graph = Graph(
            field.shape[0], kernel, &starts[0], NULL, &couplings[0], &field[0], &reach[0], &BRACKETS
        )
        if columns is not None:
            self.graph.columns = &columns[0]
        self.bounds = Bounds(&odds[0, 0], &odds[1, 0], &spins[0], &coarse[0])

    cdef Outcome run(self) except *:
        cdef Outcome outcome
        with nogil:
            outcome = graph_run(&self.graph, &self.bounds, &self.past)
        return outcome

    def run_together(
        self, uint64_t root, uint32_t stream, const int64_t[::1] indices, int64_t sweeps
    ):
        """The spins of many draws after a run from -T, with 0 where they are undecided."""
        cdef Py_ssize_t sites = self.graph.sites, group, first, used, lane, site
        cdef float[:, ::1] state = np.zeros((2, (sites + 7) * LANES), np.float32)
        cdef uint16_t[::1] coarse = np.zeros((sites + 7) * LANES, np.uint16)
        cdef int8_t[:, ::1] spins = np.empty((indices.shape[0], sites), np.int8)
        cdef Lanes lanes = Lanes(&state[0, 0], &state[1, 0], &coarse[0])
        cdef Past pasts[LANES]
        cdef int epoch
        self.past.sweeps = sweeps
        with nogil:
            for lane in range(LANES):
                pasts[lane] = self.past
            for group in range((indices.shape[0] + LANES - 1) // LANES):
                first = group * LANES
                used = min(<Py_ssize_t> LANES, indices.shape[0] - first)
                for epoch in range(epoch_of_sweep(pasts, sweeps - 1) + 1):
                    for lane in range(used):
                        pasts[lane].seeds[epoch] = child_seed(
                            root, stream, indices[first + lane], epoch
                        )
                graph_run_lanes(&self.graph, &lanes, pasts)
                for lane in range(used):
                    for site in range(sites):
                        spins[first + lane, site] = <int8_t> lanes.spins[LANES * site + lane]
        if self.past.stop[0]:
            raise InterruptedError
        return np.asarray(spins)

    def write(self, black):
        """Give the last draw, with 1 for +1."""
        cdef uint8_t[::1] line = black
        cdef Py_ssize_t site
        if line.shape[0] != self.graph.sites:
            raise ValueError("the array does not have the model's shape")
        for site in range(self.graph.sites):
            line[site] = self.bounds.spins[site] > 0
