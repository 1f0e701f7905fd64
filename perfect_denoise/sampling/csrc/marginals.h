/* P(black) for each pixel, from chains that start at exact draws and so stay in equilibrium. */
#ifndef MARGINALS_H
#define MARGINALS_H

#include "lattice.h"

typedef struct {
    const Lattice *lattice;
    const Spins *const *draws; /* in the top chain */
    const uint64_t *keys;      /* one for each draw */
    int draw_count, sweeps;    /* their product is at most 255 */
    const volatile uint8_t *stop;
    float *sum; /* row by row */
    float divisor;
} Continuation;

/* Continues each draw, and adds to `sum` every conditional probability of black met on the way.
 * Then divides it. Blocks that are not open are left as they are.
 * Returns 0 when memory runs out. */
int add_marginals(const Continuation *job, int threads);

#endif
