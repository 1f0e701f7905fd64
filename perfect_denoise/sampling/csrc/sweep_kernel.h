/* The body of sweep.c, compiled once for each instruction set. */
#include "compare_lanes.h"
#include "philox_lanes.h"

#define INLINE static inline __attribute__((always_inline)) TARGET

/* Colour 0 is planes 0 and 3; colour 1 is planes 1 and 2. */
INLINE void KERNEL(draw_coarse)(const Link *link, int colour, Moment now, Coarse coarse[2]) {
    static const uint64_t rows[8] = {0, 1, 2, 3, 4, 5, 6, 7};
    for (int row = 0; row < 8; row += WORD_LANES) {
        Words lanes = *(const Words *)(rows + row);
        Words place[2] = {lanes + first_place(link, colour), lanes + first_place(link, 3 - colour)};
        Words *high[2] = {(Words *)(coarse[0].high + 8 * row), (Words *)(coarse[1].high + 8 * row)};
        Words *low[2] = {(Words *)(coarse[0].low + 8 * row), (Words *)(coarse[1].low + 8 * row)};
        KERNEL(philox_pair)(now.key, place, now.time, (const uint32_t[2]){0}, high, low);
    }
}

INLINE void KERNEL(update_plane)(Region *region, uint32_t slot, int plane, const Coarse *coarse,
                                 Moment now, Tally *tally) {
    const Lattice *lattice = region->lattice;
    const Link *link = region->links + slot;
    Spins *spins = region->spins + slot;
    uint64_t black_if[5], more_than[4];
    uint64_t ties = KERNEL(compare)(lattice, link, plane, coarse, black_if);
    if (__builtin_expect(ties != 0, 0)) {
        uint64_t settled[5]; /* a copy, so that black_if can stay in registers */
        for (int count = 0; count <= 4; count++) settled[count] = black_if[count];
        settle_ties(lattice, link, plane, coarse, now, ties, settled);
        for (int count = 0; count <= 4; count++) black_if[count] = settled[count];
    }
    uint64_t inner = link->on_edge ? inner_bits(lattice, link, plane) : UINT64_MAX;
    count_neighbours(region->spins, link, slot, 1, plane, more_than);
    spins->top[plane] ^= (spins->top[plane] ^ new_spins(black_if, more_than)) & inner;
    if (tally) {
        for (int count = 0; count < 4; count++)
            KERNEL(increment)(tally->more_than[plane][count], more_than[count] & inner);
    } else {
        count_neighbours(region->spins, link, slot, 0, plane, more_than);
        spins->bottom[plane] ^= (spins->bottom[plane] ^ new_spins(black_if, more_than)) & inner;
    }
    if (link->on_edge) update_edge(region, slot, plane, coarse, now, tally);
}

/* Random numbers are made for a batch of blocks first, in a loop that no branch interrupts. */
INLINE void KERNEL(update_colour)(Region *region, int colour, Moment now, Tally *tallies,
                                  int is_tallied) {
    enum { BATCH = 16 };
    Coarse coarse[BATCH][2];
    for (uint32_t first = 1; first < region->end; first += BATCH) {
        uint32_t end = first + BATCH < region->end ? first + BATCH : region->end;
        for (uint32_t slot = first; slot < end; slot++) {
            if (is_tallied && region->links[slot].is_still) continue;
            __builtin_prefetch(plane_levels(region->lattice, region->links + slot, colour));
            __builtin_prefetch(plane_levels(region->lattice, region->links + slot, 3 - colour));
            KERNEL(draw_coarse)(region->links + slot, colour, now, coarse[slot - first]);
        }
        for (uint32_t slot = first; slot < end; slot++) {
            if (is_tallied && region->links[slot].is_still) continue;
            Tally *tally = is_tallied ? tallies + slot : NULL;
            KERNEL(update_plane)(region, slot, colour, &coarse[slot - first][0], now, tally);
            KERNEL(update_plane)(region, slot, 3 - colour, &coarse[slot - first][1], now, tally);
        }
    }
}

static TARGET void KERNEL(sweep_both)(Region *region, Moment now) {
    KERNEL(update_colour)(region, 0, now, NULL, 0);
    KERNEL(update_colour)(region, 1, now, NULL, 0);
}

static TARGET void KERNEL(sweep_and_tally)(Region *region, Moment now, Tally *tallies) {
    KERNEL(update_colour)(region, 0, now, tallies, 1);
    KERNEL(update_colour)(region, 1, now, tallies, 1);
}

static TARGET void KERNEL(tally_block)(const Region *region, uint32_t slot, Tally *tally) {
    for (int plane = 0; plane < 4; plane++) {
        uint64_t more_than[4];
        count_neighbours(region->spins, region->links + slot, slot, 1, plane, more_than);
        for (int count = 0; count < 4 && more_than[count]; count++)
            KERNEL(increment)(tally->more_than[plane][count], more_than[count]);
    }
}
