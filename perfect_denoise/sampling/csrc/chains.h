/* The top and bottom chains of a whole image, rerun tile by tile where they still differ. */
#ifndef CHAINS_H
#define CHAINS_H

#include "parallel.h"
#include "past.h"
#include "region.h"
#include "strips.h"

typedef struct {
    Region region;
    StripScratch *scratch;
    Outcome outcome;
} Worker;

typedef struct {
    const Lattice *lattice;
    int by_strips, threads, is_fresh;
    Spins *bounds; /* the tightest bounds yet on each pixel at time 0 */
    Worker workers[MAX_THREADS];
} Chains;

/* Returns NULL when memory runs out. */
Chains *chains_new(const Lattice *lattice, int by_strips, int threads);
void chains_free(Chains *chains);

/* Makes every open block undecided, to begin a draw. */
void chains_reset(Chains *chains);
Outcome chains_run(Chains *chains, const Past *past);

#endif
