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

static void add_block(const Continuation *job, const Link *link, const Tally *tally) {
    const Lattice *lattice = job->lattice;
    int visits = job->draw_count * job->sweeps;
    for (int y = link->y; y < smaller(link->y + BLOCK, lattice->height); y++)
        for (int x = link->x; x < smaller(link->x + BLOCK, lattice->width); x++) {
            size_t pixel = (size_t)y * lattice->width + x;
            int degree = link->on_edge ? degree_of(lattice, y, x) : 4, rest = visits;
            const double *chance = lattice->black_chance[lattice->levels[pixel]] + 4 - degree;
            double sum = 0;
            for (int count = 0; count < degree && rest; count++, chance += 2) {
                int more = tally->more_than[plane_of(y, x)][count][bit_of(y, x)];
                sum += (rest - more) * *chance;
                rest = more;
            }
            job->sum[pixel] += (float)(rest ? sum + rest * *chance : sum);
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
