"""The random-cluster chain: it owns the chains of csrc/clusters.h.

Giving each cluster of an exact bond draw a state at random, and the ghost's cluster that of the
field, gives an exact Ising or Potts draw (Edwards and Sokal, 1988).
"""

from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t

from perfect_denoise.sampling._coupling cimport (BOTTOM_BLACK, TOP_BLACK, UNDECIDED, Coupling,
                                                 Outcome, Past, frame_at)

import numpy as np


cdef extern from "clusters.h" nogil:
    ctypedef struct Network:
        int64_t sites
        int64_t sides[3]
        int64_t steps[7]
        int periodic
        const int64_t *starts
        const int64_t *mirrors
        const int32_t *columns

    ctypedef struct ClusterModel:
        Network network
        int states, has_field, ghost_is_black
        const double *pair_chances
        const double *ghost_chances
        const uint8_t *levels

    ctypedef struct ClusterChain:
        uint8_t *bonds
        uint8_t *marks
        uint32_t *queue
        int64_t steps

    void clusters_start(const ClusterModel *model, ClusterChain *chains)
    void clusters_sweep(
        const ClusterModel *model, ClusterChain *chains, int count, uint8_t *moves,
        const Past *past, int64_t time, int threads,
    )
    int64_t clusters_undecided(const Network *network, const ClusterChain *chains)
    void clusters_colour(
        const ClusterModel *model, ClusterChain *chain, uint64_t key, uint8_t *states
    )

cdef enum:
    FIRST_SWEEPS = 8
    # Costs, in the single-pixel updates that budgets count.
    BYTE_COST = 100
    STEP_COST = 10
    # A sweep of fewer bytes is over before a thread has started.
    FEWEST_FOR_THREADS = 1 << 14


cdef class Clusters(Coupling):
    cdef ClusterModel model
    cdef ClusterChain chains[2]
    cdef uint8_t[:, ::1] configurations
    cdef int threads, count
    cdef object arrays

    def __init__(self, bonds, int threads, bytearray stop):
        super().__init__(FIRST_SWEEPS, stop)
        cdef const double[::1] pairs = bonds.pair_chances, ghosts = bonds.ghost_chances
        self.model.pair_chances, self.model.ghost_chances = &pairs[0], &ghosts[0]
        self.model.states, self.model.ghost_is_black = bonds.states, bonds.ghost_is_black
        self.model.has_field = bonds.ghost_chances.any()
        size = self.load_graph(bonds.entries) if bonds.entries else self.load_lattice(bonds)
        self.threads = threads if size >= FEWEST_FOR_THREADS else 1
        # The top chain, the bottom chain, and a sweep's moves.
        self.configurations = np.empty((3, size), np.uint8)
        scratch = min(self.threads, 2), self.model.network.sites
        cdef uint8_t[:, ::1] marks = np.zeros(scratch, np.uint8)
        cdef uint32_t[:, ::1] queues = np.empty(scratch, np.uint32)
        cdef int i, own
        for i in range(2):
            own = min(i, self.threads - 1)
            self.chains[i] = ClusterChain(
                &self.configurations[i, 0], &marks[own, 0], &queues[own, 0], 0
            )
        self.arrays = bonds, marks, queues

    cdef int64_t load_lattice(self, bonds) except -1:
        cdef const uint8_t[::1] levels = bonds.levels.reshape(-1)
        cdef Network *network = &self.model.network
        *_, height, width = bonds.levels.shape
        depth = levels.shape[0] // (height * width)
        network.sites, network.periodic = levels.shape[0], bonds.periodic
        network.sides = [width, height, depth]
        network.steps = [1, width, -1, -width, width * height, 0, -width * height]
        self.model.levels = &levels[0]
        return network.sites

    cdef int64_t load_graph(self, entries) except -1:
        cdef const int64_t[::1] starts = entries.starts, mirrors = entries.mirrors
        cdef const int32_t[::1] columns = entries.columns
        cdef Network *network = &self.model.network
        network.sites = starts.shape[0] - 1
        network.starts, network.mirrors, network.columns = &starts[0], &mirrors[0], &columns[0]
        return network.sites + columns.shape[0]

    cdef void record_frame(self, uint8_t *frame) noexcept nogil:
        """A pixel shows black if its bond to the right is open."""
        cdef int64_t i, j, pixel
        cdef uint8_t top, bottom
        for i in range(self.past.recording.height):
            for j in range(self.past.recording.width):
                pixel = (i * self.model.network.sides[0] + j) * self.past.recording.stride
                top, bottom = self.chains[0].bonds[pixel], self.chains[self.count - 1].bonds[pixel]
                frame[i * self.past.recording.width + j] = (
                    (top & 1) * TOP_BLACK
                    + (bottom & 1) * BOTTOM_BLACK
                    + (top != bottom) * UNDECIDED
                )

    cdef Outcome run(self) except *:
        cdef int64_t left = self.past.sweeps, undecided = 1
        cdef uint8_t *frame
        with nogil:
            clusters_start(&self.model, self.chains)
            while True:
                # Chains that have met stay together, and the top one stands for both.
                if undecided:
                    undecided = clusters_undecided(&self.model.network, self.chains)
                self.count = 2 if undecided else 1
                frame = frame_at(&self.past.recording, left)
                if frame:
                    self.record_frame(frame)
                if not left or self.past.stop[0]:
                    break
                left -= 1
                clusters_sweep(
                    &self.model, self.chains, self.count, &self.configurations[2, 0], &self.past,
                    left, self.threads,
                )
        cdef double swept = <double> self.past.sweeps * self.configurations.shape[1]
        cdef double steps = self.chains[0].steps + self.chains[1].steps
        return Outcome(undecided, BYTE_COST * swept + STEP_COST * steps, False)

    cdef int doublings_after_first(self, int64_t undecided) noexcept:
        """Near the critical point, a doubling leaves about a thirtieth of the sites undecided."""
        return 1 + (undecided > 500) + (undecided > 15_000)

    def write(self, states):
        """Give the last draw, with 1 for black."""
        cdef uint8_t[::1] line = states.reshape(-1)
        if line.shape[0] != self.model.network.sites or not states.flags.c_contiguous:
            raise ValueError("the array does not have the model's shape")
        with nogil:
            clusters_colour(&self.model, self.chains, self.past.seeds[0], &line[0])
