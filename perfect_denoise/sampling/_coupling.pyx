"""Coupling from the past (Propp and Wilson, 1996): the epochs, seeds, doubling and budget that
every exact method shares."""

from libc.stdint cimport uint32_t

from perfect_denoise.core._machine cimport child_seed


cdef class Coupling:
    """Chains that can be run from time -T to 0. A subclass says how."""

    def __init__(self, int64_t first_sweeps, bytearray stop not None):
        self.stop = stop
        self.past.stop = <uint8_t *> <char *> stop
        self.past.first_sweeps = first_sweeps

    cdef void reset(self) noexcept:
        pass

    cdef Outcome run(self) except *:
        """Subclasses written in Python define `replay` instead."""
        keys = (seed_of_sweep(&self.past, sweep) for sweep in reversed(range(self.past.sweeps)))
        return Outcome(self.replay(self.past.sweeps, keys), self.past.sweeps, False)

    cdef int doublings_after_first(self, int64_t undecided) noexcept:
        """More than one skips runs that would fail. No draw depends on this."""
        return 1

    cdef int load_recording(self, recorder) except -1:
        # The recorder keeps both arrays alive.
        cdef const int64_t[::1] times
        cdef uint8_t[:, :, ::1] frames
        times, frames = recorder.load(self.past.sweeps)
        if not 0 < times.shape[0] == frames.shape[0]:
            raise ValueError("a recording needs one frame for each time")
        self.past.recording = Recording(
            frames.shape[0], frames.shape[1], frames.shape[2], recorder.stride, recorder.whole,
            &times[0], &frames[0, 0, 0],
        )

    def draw(
        self, uint64_t root, uint32_t stream, uint64_t index, int64_t max_sweeps, double max_work,
        recorder=None,
    ):
        """Double T until the chains agree at time 0, and return (T, seed, undecided) for each run.

        A run keeps the seeds of the runs before it, and adds one for the sweeps further back. If
        the budget ends first, the last run has pixels undecided. There is never a second try.
        """
        cdef Outcome outcome
        cdef double spent = 0
        cdef int epoch = 0
        epochs = []
        self.reset()
        self.past.recording = Recording(0, 0, 0, 1, False, NULL, NULL)
        self.past.sweeps = min(self.past.first_sweeps, max_sweeps)
        self.past.seeds[0] = child_seed(root, stream, index, 0)
        while True:
            if recorder is not None:
                self.load_recording(recorder)
            outcome = self.run()
            if outcome.out_of_memory:
                raise MemoryError
            if self.past.stop[0]:
                raise InterruptedError
            epochs.append((self.past.sweeps, self.past.seeds[epoch], outcome.undecided))
            spent += outcome.work
            # The next run may cost twice the last.
            if (
                not outcome.undecided
                or self.past.sweeps == max_sweeps
                or spent + 2 * outcome.work > max_work
            ):
                return epochs
            for _ in range(1 if epoch else self.doublings_after_first(outcome.undecided)):
                if self.past.sweeps < max_sweeps:
                    self.past.sweeps += min(self.past.sweeps, max_sweeps - self.past.sweeps)
                    epoch += 1
                    self.past.seeds[epoch] = child_seed(root, stream, index, epoch)
