"""The random-cluster chain, which is monotone in its bonds and fast at any beta.

A field of one sign becomes bonds to one extra site, the ghost. Colouring each cluster of an exact
bond draw by a fair coin, and the ghost's by the field, gives an exact Ising draw.
"""

cimport cython
from libc.math cimport expm1, fabs
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t

from perfect_denoise.core._machine cimport Random, philox, unit_interval
from perfect_denoise.sampling._coupling cimport (BOTTOM_BLACK, TOP_BLACK, UNDECIDED, Coupling,
                                                 Outcome, frame_at, seed_of_sweep)

import numpy as np

# A pixel's byte has bit d set if its bond in direction d is open. Directions run clockwise.
cdef enum:
    RIGHT = 0
    DOWN = 1
    LEFT = 2
    UP = 3
    GHOST = 4
    SEEN_FROM_START = 32
    SEEN_FROM_END = 64
    ON_EDGE = 128

# The purposes of random numbers.
cdef enum:
    PAIR_BONDS
    GHOST_BOND
    COIN

# Costs, in the single-pixel updates that budgets count.
cdef enum:
    PIXEL_COST = 200
    STEP_COST = 40

ctypedef struct Search:
    uint32_t *queue
    int64_t step, head, tail  # the queue grows by `step`, which is +1 or -1
    uint8_t mark
    bint found_ghost

# A walk round a face of the graph of open bonds, keeping to its wall.
ctypedef struct Walk:
    int64_t pixel, winding
    int came_from

cdef enum Verdict:
    WALKING
    JOINED
    APART
    WOUND  # round the torus, where a closed walk need not part two clusters

# By a pixel's open bonds and one of them: the next open one clockwise.
cdef uint8_t NEXT_BOND[16][4]
for _bonds in range(1, 16):
    for _bond in range(4):
        NEXT_BOND[_bonds][_bond] = [d % 4 for d in range(_bond + 1, 9) if _bonds >> d % 4 & 1][0]


@cython.final
cdef class Clusters(Coupling):
    cdef const uint8_t[:, ::1] levels
    cdef uint8_t[::1] top, bottom
    cdef uint32_t[::1] queue
    cdef int64_t height, width, pixels, steps
    cdef int64_t offset[4]
    cdef bint periodic, ghost_is_black, has_field
    cdef double bond_chance
    cdef double ghost_chance[128]

    def __init__(self, model, bytearray stop):
        super().__init__(8, stop)
        self.levels = model.levels
        self.height, self.width = model.levels.shape
        self.pixels = self.height * self.width
        self.offset = [1, self.width, -1, -self.width]
        self.periodic = model.periodic
        self.ghost_is_black = model.field_sign > 0
        self.has_field = any(model.field)
        self.bond_chance = -expm1(-model.beta)
        for level, field in enumerate(model.field):
            self.ghost_chance[level] = -expm1(-2 * fabs(field))
        self.top = np.empty(self.pixels, np.uint8)
        self.bottom = np.empty(self.pixels, np.uint8)
        self.queue = np.empty(self.pixels, np.uint32)

    cdef inline int64_t beside(self, uint8_t flags, int64_t pixel, int direction) noexcept nogil:
        if flags & ON_EDGE and self.leaves_image(pixel, direction):
            return pixel - self.offset[direction] * (
                (self.height if direction % 2 else self.width) - 1
            )
        return pixel + self.offset[direction]

    cdef inline bint leaves_image(self, int64_t pixel, int direction) noexcept nogil:
        if direction % 2:
            return not 0 <= pixel + self.offset[direction] < self.pixels
        return pixel % self.width == (self.width - 1 if direction == RIGHT else 0)

    cdef inline void start(self, Search *search, uint8_t *bonds, int64_t pixel) noexcept nogil:
        search.queue[search.tail] = pixel
        search.tail += search.step
        search.found_ghost |= bonds[pixel] >> GHOST & 1
        bonds[pixel] |= search.mark

    cdef inline bint advance(self, Search *search, uint8_t *bonds) noexcept nogil:
        """Visit one more pixel, and say whether it touches the other search."""
        cdef int64_t pixel = search.queue[search.head], other
        cdef uint8_t flags = bonds[pixel], seen
        cdef int direction
        search.head += search.step
        for direction in range(4):
            if flags >> direction & 1:
                other = self.beside(flags, pixel, direction)
                seen = bonds[other] & (SEEN_FROM_START | SEEN_FROM_END)
                if not seen:
                    self.start(search, bonds, other)
                elif seen != search.mark:
                    return True
        return False

    cdef inline Verdict walk_on(
        self, Walk *walk, const uint8_t *bonds, int64_t home, int bond, int64_t goal
    ) noexcept nogil:
        cdef uint8_t flags = bonds[walk.pixel]
        cdef int direction = NEXT_BOND[flags & 15][walk.came_from]
        cdef int64_t pixel = walk.pixel
        if pixel == goal and direction == bond ^ 2:
            return JOINED
        if pixel == home and direction == bond:
            return WOUND if walk.winding else APART
        walk.pixel, walk.came_from = self.beside(flags, pixel, direction), direction ^ 2
        # Crossing a seam one way adds what crossing it back takes away.
        if walk.pixel != pixel + self.offset[direction]:
            walk.winding += (1 if direction < LEFT else -1) * (<int64_t> 1 << 32 * (direction % 2))
        return WALKING

    cdef Verdict walk_round(
        self, const uint8_t *bonds, int64_t pixel, int direction, int64_t other
    ) noexcept nogil:
        """Follow the wall from both ends of an open bond. In the plane, coming back to the end one
        started from shows that the bond is a bridge. Walls are much shorter than clusters."""
        cdef Walk a = Walk(pixel, 0, direction), b = Walk(other, 0, direction ^ 2)
        cdef Verdict first = WALKING, second = WALKING
        cdef int64_t steps = 0
        while True:
            if first == WALKING:
                first = self.walk_on(&a, bonds, pixel, direction, other)
            if second == WALKING:
                second = self.walk_on(&b, bonds, other, direction ^ 2, pixel)
            steps += 1
            if first in (JOINED, APART) or second in (JOINED, APART) or first == second == WOUND:
                self.steps += steps // 2
                return first if first in (JOINED, APART) else second

    cdef bint connected(
        self, uint8_t *bonds, int64_t pixel, int direction, int64_t other
    ) noexcept nogil:
        """Whether a bond's ends are joined without it. Leaves the bond in any state."""
        cdef Verdict verdict
        if not self.has_field:
            self.set_bond(bonds, pixel, direction, other, True)
            verdict = self.walk_round(bonds, pixel, direction, other)
            if verdict != WOUND:
                return verdict == JOINED
        self.set_bond(bonds, pixel, direction, other, False)
        return self.search_between(bonds, pixel, other)

    cdef bint search_between(self, uint8_t *bonds, int64_t pixel, int64_t other) noexcept nogil:
        """Search from both ends in turn, so that the smaller cluster sets the cost.

        The other end is the ghost if it is negative.
        """
        cdef Search a = Search(&self.queue[0], 1, 0, 0, SEEN_FROM_START, False)
        cdef Search b = Search(&self.queue[self.pixels - 1], -1, 0, 0, SEEN_FROM_END, other < 0)
        cdef bint joined = True
        cdef int64_t i
        self.start(&a, bonds, pixel)
        if other >= 0:
            self.start(&b, bonds, other)
        while not (a.found_ghost and b.found_ghost):
            if a.head == a.tail and not a.found_ghost or b.head == b.tail and not b.found_ghost:
                joined = False
                break
            if not a.found_ghost and self.advance(&a, bonds):
                break
            if not b.found_ghost and self.advance(&b, bonds):
                break
        for i in range(a.tail):
            bonds[a.queue[i]] &= ~SEEN_FROM_START
        for i in range(-b.tail):
            bonds[b.queue[-i]] &= ~SEEN_FROM_END
        self.steps += a.tail - b.tail
        return joined

    cdef inline void set_bond(
        self, uint8_t *bonds, int64_t pixel, int direction, int64_t other, bint is_open
    ) noexcept nogil:
        bonds[pixel] = bonds[pixel] & ~(1 << direction) | is_open << direction
        if other >= 0:
            bonds[other] = bonds[other] & ~(1 << (direction ^ 2)) | is_open << (direction ^ 2)

    cdef inline void update(
        self, int64_t pixel, int direction, double chance, uint64_t bits, bint merged
    ) noexcept nogil:
        """A bond opens with this chance if its ends are joined without it, and else with half the
        odds. Whatever is joined in the bottom chain is joined in the top one."""
        cdef uint8_t *top = &self.top[0]
        cdef uint8_t *bottom = &self.bottom[0]
        cdef int64_t other = -1 if direction == GHOST else self.beside(top[pixel], pixel, direction)
        cdef double uniform = unit_interval(bits)
        cdef bint in_bottom = uniform * (2 - chance) < chance
        cdef bint in_top = in_bottom
        if not in_bottom and uniform < chance:
            in_top = self.connected(top, pixel, direction, other)
            in_bottom = in_top and (merged or self.connected(bottom, pixel, direction, other))
        self.set_bond(top, pixel, direction, other, in_top)
        self.set_bond(bottom, pixel, direction, other, in_bottom)

    cdef void sweep(self, int64_t time, bint merged) noexcept nogil:
        cdef uint64_t key = seed_of_sweep(&self.past, time)
        cdef int64_t y, x, pixel
        cdef Random pair
        for y in range(self.height):
            for x in range(self.width):
                if self.past.stop[0]:
                    return
                pixel = y * self.width + x
                pair = philox(key, pixel, time, PAIR_BONDS)
                if self.periodic or x + 1 < self.width:
                    self.update(pixel, RIGHT, self.bond_chance, pair.first, merged)
                if self.periodic or y + 1 < self.height:
                    self.update(pixel, DOWN, self.bond_chance, pair.second, merged)
                if self.has_field:
                    self.update(
                        pixel, GHOST, self.ghost_chance[self.levels[y, x]],
                        philox(key, pixel, time, GHOST_BOND).first, merged,
                    )

    cdef void start_at_extremes(self) noexcept nogil:
        cdef int64_t y, x
        cdef uint8_t inside, edge
        for y in range(self.height):
            for x in range(self.width):
                inside = (x + 1 < self.width) << RIGHT | (y + 1 < self.height) << DOWN
                inside |= (x > 0) << LEFT | (y > 0) << UP
                edge = ON_EDGE if self.periodic and inside != 15 else 0
                self.top[y * self.width + x] = (
                    edge | (15 if self.periodic else inside) | self.has_field << GHOST
                )
                self.bottom[y * self.width + x] = edge

    cdef int64_t undecided(self) noexcept nogil:
        cdef int64_t pixel, count = 0
        for pixel in range(self.pixels):
            count += self.top[pixel] != self.bottom[pixel]
        return count

    cdef void record_frame(self, uint8_t *frame) noexcept nogil:
        """A pixel shows black if its bond to the right is open."""
        cdef int64_t i, j, pixel
        for i in range(self.past.recording.height):
            for j in range(self.past.recording.width):
                pixel = (i * self.width + j) * self.past.recording.stride
                frame[i * self.past.recording.width + j] = (
                    (self.top[pixel] & 1) * TOP_BLACK
                    + (self.bottom[pixel] & 1) * BOTTOM_BLACK
                    + (self.top[pixel] != self.bottom[pixel]) * UNDECIDED
                )

    cdef Outcome run(self) except *:
        cdef int64_t left = self.past.sweeps, undecided
        cdef uint8_t *frame
        self.steps = 0
        with nogil:
            self.start_at_extremes()
            while True:
                undecided = self.undecided()
                frame = frame_at(&self.past.recording, left)
                if frame:
                    self.record_frame(frame)
                if not left or self.past.stop[0]:
                    break
                left -= 1
                self.sweep(left, not undecided)
        return Outcome(
            undecided,
            <double> self.past.sweeps * self.pixels * PIXEL_COST + <double> self.steps * STEP_COST,
            False,
        )

    def write(self, uint8_t[:, ::1] black):
        """Colour the last draw's clusters, with 1 for black. This uses the draw up."""
        cdef uint8_t *bonds = &self.top[0]
        cdef uint8_t *out = &black[0, 0]
        cdef Search search
        cdef int64_t pixel, i
        cdef uint8_t colour
        if black.shape[0] != self.height or black.shape[1] != self.width:
            raise ValueError("the array does not have the model's shape")
        with nogil:
            for pixel in range(self.pixels):
                if bonds[pixel] & SEEN_FROM_START:
                    continue
                search = Search(&self.queue[0], 1, 0, 0, SEEN_FROM_START, False)
                self.start(&search, bonds, pixel)
                while search.head != search.tail:
                    self.advance(&search, bonds)
                colour = philox(self.past.seeds[0], pixel, 0, COIN).first & 1
                for i in range(search.tail):
                    out[search.queue[i]] = self.ghost_is_black if search.found_ghost else colour
