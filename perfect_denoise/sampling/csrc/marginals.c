#include "marginals.h"

#include <stdlib.h>
#include <string.h>

#include "parallel.h"
#include "sweep.h"

/* Each tile runs alone, with its surroundings held at the draw. That is a Gibbs update of the tile,
 * so it keeps the law, and the tallies stay in the cache. */
#define TILE 24
#define TILE_SLOTS ((TILE + 2) * (TILE + 2) + 1)
/* A block with less doubt than this is held at the draw too, and tallied once. */
#define STILL_DOUBT 0.01f

typedef struct {
    const Continuation *job;
    Region regions[MAX_THREADS];
    Tally *tallies[MAX_THREADS];
    atomic_int out_of_memory;
} Averaging;

static int degree_of(const Lattice *lattice, int y, int x) {
    if (lattice->periodic) return 4;
    return (y > 0) + (y + 1 < lattice->height) + (x > 0) + (x + 1 < lattice->width);
}

static inline float summed_chance(const double *chance, const uint8_t *more_than, int degree,
                                  int visits) {
    double sum = 0;
    for (int count = 0; count < degree; count++) {
        sum += (visits - more_than[64 * count]) * chance[4 - degree + 2 * count];
        visits = more_than[64 * count];
    }
    return (float)(sum + visits * chance[4 + degree]);
}

/* Whether the block has one level, and none of its pixels ever had a black neighbour. */
static int is_blank(const Summary *summary, const Tally *tally) {
    static const uint8_t never[64];
    for (int plane = 0; plane < 4; plane++)
        if (summary->highest[plane] != summary->lowest[0] || summary->lowest[plane] != summary->lowest[0] ||
            memcmp(tally->more_than[plane][0], never, sizeof never))
            return 0;
    return 1;
}

static void add_block(const Continuation *job, const Link *link, const Tally *tally) {
    const Lattice *lattice = job->lattice;
    const Summary *summary = lattice->summaries + link->block;
    const int weight = link->is_still ? job->sweeps : 1, visits = job->draw_count * job->sweeps / weight;
    const size_t columns = smaller(BLOCK, lattice->width - link->x);
    const int is_even = !link->on_edge && is_blank(summary, tally);
    const float even = (float)(visits * lattice->black_chance[summary->lowest[0]][0]) * weight;
    for (int y = link->y; y < smaller(link->y + BLOCK, lattice->height); y++) {
        size_t first = (size_t)y * lattice->width + link->x;
        const uint8_t *restrict levels = lattice->levels + first;
        float *restrict sums = job->sum + first;
        if (is_even) {
            for (int j = 0; j < BLOCK; j++) sums[j] = (sums[j] + even) / job->divisor;
            continue;
        }
        for (size_t j = 0; j < columns; j++) {
            const uint8_t *more_than = (const uint8_t *)tally->more_than[plane_of(y, j)] + bit_of(y, j);
            const double *chance = lattice->black_chance[levels[j]];
            if (link->on_edge)
                sums[j] += summed_chance(chance, more_than, degree_of(lattice, y, link->x + j), visits);
            else if (!*more_than)
                sums[j] += (float)(visits * chance[0]) * weight;
            else /* apart, so that the compiler unrolls it */
                sums[j] += summed_chance(chance, more_than, 4, visits) * weight;
        }
        for (size_t j = 0; j < columns; j++) sums[j] /= job->divisor;
    }
}

static int is_tallied(const Lattice *lattice, Box tile, const Link *link) {
    return box_holds(tile, link) && is_open(lattice, link->block);
}

static int average_tile(const Continuation *job, Region *region, Tally *tallies, Box tile) {
    const Lattice *lattice = job->lattice;
    if (!region_clear(region, lattice)) return 0;
    for (int y = tile.top * BLOCK; y < tile.bottom * BLOCK; y += BLOCK)
        for (int x = tile.left * BLOCK; x < tile.right * BLOCK; x += BLOCK) {
            Box pixels = {y, smaller(y + BLOCK, lattice->height), x, smaller(x + BLOCK, lattice->width)};
            if (is_open(lattice, block_of(lattice, y, x)) && !region_cover(region, pixels, 1)) return 0;
        }
    if (region->end == 1) return 1;
    region_link(region);
    for (Link *link = region->links + 1; link < region->links + region->end; link++)
        link->is_still = !is_tallied(lattice, tile, link) ||
                         (!link->on_edge && lattice->summaries[link->block].doubt < STILL_DOUBT);
    memset(tallies, 0, region->end * sizeof *tallies);
    for (int draw = 0; draw < job->draw_count; draw++) {
        for (uint32_t slot = 1; slot < region->end; slot++)
            region->spins[slot] = job->draws[draw][region->links[slot].block];
        for (uint32_t slot = 1; slot < region->end; slot++)
            if (region->links[slot].is_still && is_tallied(lattice, tile, region->links + slot))
                tally_block(region, slot, tallies + slot);
        for (int time = 0; time < job->sweeps; time++)
            sweep_and_tally(region, job->keys[draw], time, tallies);
    }
    for (uint32_t slot = 1; slot < region->end; slot++)
        if (is_tallied(lattice, tile, region->links + slot)) add_block(job, region->links + slot, tallies + slot);
    return 1;
}

static void tile_task(void *context, long tile, int worker) {
    Averaging *all = context;
    if (*all->job->stop) return;
    if (!all->tallies[worker]) all->tallies[worker] = malloc(TILE_SLOTS * sizeof(Tally));
    if (!all->tallies[worker] || !average_tile(all->job, all->regions + worker, all->tallies[worker],
                                               tile_blocks(all->job->lattice, TILE, tile)))
        all->out_of_memory = 1;
}

int add_marginals(const Continuation *job, int threads) {
    Averaging all = {.job = job};
    parallel_for(tile_count(job->lattice, TILE), threads, tile_task, &all);
    for (int worker = 0; worker < MAX_THREADS; worker++) {
        region_free(all.regions + worker);
        free(all.tallies[worker]);
    }
    return !all.out_of_memory;
}
