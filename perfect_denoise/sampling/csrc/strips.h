/* The block heat bath: whole rectangles are redrawn from their conditional law. */
#ifndef STRIPS_H
#define STRIPS_H

#include "region.h"

typedef struct StripScratch StripScratch;

/* Redraws every strip that meets the region, in both chains. The strips' direction, width and
 * offsets depend on `time` alone. Makes the scratch space on first use, and returns 0 when memory
 * runs out. */
int sweep_strips(Region *region, StripScratch **scratch, uint64_t key, uint64_t time,
                 const volatile uint8_t *stop);
void strip_scratch_free(StripScratch *scratch);

/* What that sweep costs, in single-pixel sweeps. */
double strip_cost(uint64_t time);

#endif
