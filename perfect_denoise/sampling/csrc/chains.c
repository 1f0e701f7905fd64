#include "chains.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "sweep.h"

#define TILE 32 /* blocks */

typedef struct {
    Chains *chains;
    const Past *past;
    int margin, tile_side, covers_all;
} Run;

Chains *chains_new(const Lattice *lattice, int by_strips, int threads) {
    Chains *chains = calloc(1, sizeof *chains);
    Spins *bounds = calloc(block_count(lattice), sizeof *bounds);
    if (!chains || !bounds) {
        free(chains);
        free(bounds);
        return NULL;
    }
    chains->lattice = lattice;
    chains->by_strips = by_strips;
    chains->threads = smaller(threads, MAX_THREADS);
    chains->bounds = bounds;
    return chains;
}

void chains_free(Chains *chains) {
    if (!chains) return;
    for (int i = 0; i < chains->threads; i++) {
        region_free(&chains->workers[i].region);
        strip_scratch_free(chains->workers[i].scratch);
    }
    free(chains->bounds);
    free(chains);
}

void chains_reset(Chains *chains) {
    chains->is_fresh = 1;
    memcpy(chains->bounds, chains->lattice->start, block_count(chains->lattice) * sizeof(Spins));
}

/* Covers the undecided pixels of a tile, and a margin round them. */
static int cover_undecided(const Run *run, Region *region, Box tile) {
    const Lattice *lattice = region->lattice;
    if (run->covers_all) {
        Box pixels = {tile.top * BLOCK, smaller(tile.bottom * BLOCK, lattice->height),
                      tile.left * BLOCK, smaller(tile.right * BLOCK, lattice->width)};
        return region_cover(region, pixels, run->margin);
    }
    for (int y = tile.top * BLOCK; y < tile.bottom * BLOCK; y += BLOCK)
        for (int x = tile.left * BLOCK; x < tile.right * BLOCK; x += BLOCK) {
            const Spins *bounds = run->chains->bounds + block_of(lattice, y, x);
            uint64_t open = run->past->recording.whole ? UINT64_MAX : 0;
            for (int plane = 0; plane < 4; plane++)
                open |= bounds->top[plane] ^ bounds->bottom[plane];
            if (!open) continue;
            uint64_t columns = open;
            for (int shift = 32; shift >= 8; shift /= 2) columns |= columns >> shift;
            Box box = {y + __builtin_ctzll(open) / 8 * 2,
                       smaller(lattice->height, y + BLOCK - __builtin_clzll(open) / 8 * 2),
                       x + __builtin_ctzll(columns) * 2,
                       smaller(lattice->width, x + BLOCK - __builtin_clzll(columns << 56) * 2)};
            if (!region_cover(region, box, run->margin)) return 0;
        }
    return 1;
}

static void record_frame(const Region *region, Box tile, const Recording *recording, uint8_t *frame) {
    int stride = recording->stride, tile_pixels_down = smaller(tile.bottom * BLOCK, region->lattice->height);
    int tile_pixels_across = smaller(tile.right * BLOCK, region->lattice->width);
    for (int i = (tile.top * BLOCK + stride - 1) / stride; i * stride < tile_pixels_down; i++)
        for (int j = (tile.left * BLOCK + stride - 1) / stride; j * stride < tile_pixels_across; j++) {
            if (region->slot_of[block_of(region->lattice, i * stride, j * stride)] == HELD) continue;
            Neighbours pixel = {0};
            add_neighbour(region, i * stride, j * stride, &pixel);
            uint8_t *shown = frame + (size_t)i * recording->width + j;
            if (recording->whole || *shown & UNDECIDED)
                *shown = (uint8_t)(pixel.top * TOP_BLACK + pixel.bottom * BOTTOM_BLACK +
                                   (pixel.top != pixel.bottom) * UNDECIDED);
        }
}

/* Narrows the tile's bounds, and counts the pixels left between them. */
static int64_t tighten(Chains *chains, const Region *region, Box tile) {
    int64_t undecided = 0;
    for (uint32_t slot = 1; slot < region->end; slot++) {
        if (!box_holds(tile, region->links + slot)) continue;
        Spins *bounds = chains->bounds + region->links[slot].block;
        for (int plane = 0; plane < 4; plane++) {
            bounds->top[plane] &= region->spins[slot].top[plane];
            bounds->bottom[plane] |= region->spins[slot].bottom[plane];
            uint64_t open = bounds->top[plane] ^ bounds->bottom[plane];
            if (open) undecided += __builtin_popcountll(open);
        }
    }
    return undecided;
}

static int run_tile(const Run *run, Worker *worker, Box tile) {
    const Past *past = run->past;
    Region *region = &worker->region;
    if (!region_clear(region, run->chains->lattice) || !cover_undecided(run, region, tile)) return 0;
    if (region->end == 1) return 1;
    region_link(region);
    for (uint32_t slot = 1; slot < region->end; slot++) region->spins[slot] = region->spins[HELD];

    double cost = 0;
    for (int64_t left = past->sweeps; !*past->stop; left--) {
        uint8_t *frame = frame_at(&past->recording, left);
        if (frame) record_frame(region, tile, &past->recording, frame);
        if (!left) break;
        uint64_t key = seed_of_sweep(past, left - 1);
        if (run->chains->by_strips) {
            if (!sweep_strips(region, &worker->scratch, key, left - 1, past->stop)) return 0;
            cost += strip_cost(left - 1);
        } else {
            sweep_both(region, key, left - 1);
            cost++;
        }
    }
    worker->outcome.work += cost * (region->end - 1) * BLOCK_PIXELS;
    worker->outcome.undecided += tighten(run->chains, region, tile);
    return 1;
}

static void tile_task(void *context, long tile, int worker_number) {
    const Run *run = context;
    Worker *worker = run->chains->workers + worker_number;
    if (*run->past->stop) return;
    if (!run_tile(run, worker, tile_blocks(run->chains->lattice, run->tile_side, tile)))
        worker->outcome.out_of_memory = 1;
}

static Outcome run_tiles(Chains *chains, const Past *past) {
    const Lattice *lattice = chains->lattice;
    /* Doubt diffuses in from the held blocks, so the margin grows as the root of T. Tiles grow
     * with it, which bounds their overlap. Neither depends on the thread count. */
    double reach = (chains->by_strips ? 3 : 1.25) * sqrt((double)past->sweeps);
    /* A recording must show the fixed blocks too. */
    int covers_all = chains->is_fresh && (past->recording.count || (lattice->fixed_levels[0] & lattice->fixed_levels[1]) < 0);
    Run run = {chains, past, (int)fmin(reach, larger(lattice->height, lattice->width)), TILE, covers_all};
    chains->is_fresh = 0;
    /* Strips cost enough to be worth sharing out on a smaller image. */
    if (chains->by_strips && !past->recording.whole) run.tile_side /= 2;
    while (run.tile_side * (BLOCK / 4) < run.margin) run.tile_side *= 2;

    for (int i = 0; i < chains->threads; i++) chains->workers[i].outcome = (Outcome){0};
    parallel_for(tile_count(lattice, run.tile_side), chains->threads, tile_task, &run);
    Outcome total = {0};
    for (int i = 0; i < chains->threads; i++) {
        total.undecided += chains->workers[i].outcome.undecided;
        total.work += chains->workers[i].outcome.work;
        total.out_of_memory |= chains->workers[i].outcome.out_of_memory;
    }
    return total;
}

Outcome chains_run(Chains *chains, const Past *past) {
    /* What the last sweep decides by itself, every longer run decides alike. */
    int tries_one = chains->is_fresh && chains->lattice->is_mostly_sure && !chains->by_strips &&
                    !past->recording.count && past->sweeps > 1;
    if (tries_one) {
        Past last_sweep = *past;
        last_sweep.sweeps = 1;
        Outcome outcome = run_tiles(chains, &last_sweep);
        if (outcome.out_of_memory) return outcome;
    }
    return run_tiles(chains, past);
}
