/* What every exact method is told about one run from time -T to 0, and what it reports. */
#ifndef PAST_H
#define PAST_H

#include <stdint.h>

#define MAX_EPOCHS 64

enum { BOTTOM_BLACK = 1, TOP_BLACK = 2, UNDECIDED = 4 };

/* Snapshots of every `stride`-th row and column, taken with times[i] sweeps left to go. */
typedef struct {
    int count, height, width, stride;
    int whole; /* rerun the decided pixels too */
    const int64_t *times;
    uint8_t *frames;
} Recording;

typedef struct {
    int64_t sweeps;       /* T */
    int64_t first_sweeps; /* the length of epoch 0 */
    uint64_t seeds[MAX_EPOCHS];
    const volatile uint8_t *stop; /* set by another thread to abandon the run */
    Recording recording;
} Past;

typedef struct {
    int64_t undecided; /* pixels */
    double work;       /* in single-pixel updates, or their cost's worth */
    int out_of_memory;
} Outcome;

/* Sweeps are numbered backward: sweep 0 ends at time 0. Epoch k > 0 holds the sweeps that the
 * k-th doubling adds. */
static inline int epoch_of_sweep(const Past *past, int64_t sweep) {
    uint64_t doublings = (uint64_t)(sweep / past->first_sweeps);
    return doublings ? 64 - __builtin_clzll(doublings) : 0;
}

static inline uint64_t seed_of_sweep(const Past *past, int64_t sweep) {
    return past->seeds[epoch_of_sweep(past, sweep)];
}

/* The frame to fill when `left` sweeps remain, or NULL. */
static inline uint8_t *frame_at(const Recording *recording, int64_t left) {
    for (int i = 0; i < recording->count; i++)
        if (recording->times[i] == left) return recording->frames + (int64_t)i * recording->height * recording->width;
    return 0;
}

#endif
