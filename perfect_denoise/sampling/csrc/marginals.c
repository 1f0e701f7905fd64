#include "marginals.h"

#include <stdlib.h>
#include <string.h>

#include "parallel.h"
#include "sweep.h"

/* Each tile runs alone, with its surroundings held at the draw. That is a Gibbs update of the tile,
 * so it keeps the law, and the tallies stay in the cache. */
#define TILE 24
#define TILE_SLOTS ((TILE + 2) * (TILE + 2) + 1)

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

static void add_block(const Continuation *job, const Link *link, const Tally *tally) {
    const Lattice *lattice = job->lattice;
    const int visits = job->draw_count * job->sweeps;
    const size_t columns = smaller(BLOCK, lattice->width - link->x);
    for (int y = link->y; y < smaller(link->y + BLOCK, lattice->height); y++) {
        size_t first = (size_t)y * lattice->width + link->x;
        const uint8_t *restrict levels = lattice->levels + first;
        float *restrict sums = job->sum + first;
        for (size_t j = 0; j < columns; j++) {
            const uint8_t *more_than = (const uint8_t *)tally->more_than[plane_of(y, j)] + bit_of(y, j);
            const double *chance = lattice->black_chance[levels[j]];
            if (link->on_edge)
                sums[j] += summed_chance(chance, more_than, degree_of(lattice, y, link->x + j), visits);
            else /* apart, so that the compiler unrolls it */
                sums[j] += summed_chance(chance, more_than, 4, visits);
        }
    }
}

static int average_tile(const Continuation *job, Region *region, Tally *tallies, Box tile) {
    const Lattice *lattice = job->lattice;
    Box pixels = {tile.top * BLOCK, smaller(tile.bottom * BLOCK, lattice->height), tile.left * BLOCK,
                  smaller(tile.right * BLOCK, lattice->width)};
    if (!region_clear(region, lattice) || !region_cover(region, pixels, 1)) return 0;
    region_link(region);
    memset(tallies, 0, region->end * sizeof *tallies);
    for (int draw = 0; draw < job->draw_count; draw++) {
        for (uint32_t slot = 1; slot < region->end; slot++)
            region->spins[slot] = job->draws[draw][region->links[slot].block];
        for (int time = 0; time < job->sweeps; time++)
            sweep_and_tally(region, tile, job->keys[draw], time, tallies);
    }
    for (uint32_t slot = 1; slot < region->end; slot++)
        if (box_holds(tile, region->links + slot)) add_block(job, region->links + slot, tallies + slot);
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
