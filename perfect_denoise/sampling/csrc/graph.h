/* Bounding chains on any graph. Across a negative coupling the top chain reads the bottom one, and
 * the reverse (Haggstrom and Nelander, 1998). */
#ifndef GRAPH_H
#define GRAPH_H

#include "logistic.h"
#include "past.h"

/* All numbers are in log-odds, and are multiples of one small power of two. So their sums are exact,
 * and do not depend on the order in which sites changed. */
typedef struct {
    int64_t sites;
    int kernel;
    const int64_t *starts;  /* of each site's row, and one more */
    const int32_t *columns; /* NULL if every row lists every site */
    const double *couplings, *field, *reach; /* `reach` is the sum of the sizes in a row */
    const Brackets *brackets;
} Graph;

typedef struct {
    /* By site: the log-odds are within `doubt` of `middle`, whatever the undecided neighbours are. */
    double *middle, *doubt;
    int8_t *spins; /* 0 where the chains differ */
    uint16_t *coarse; /* a multiple of 8 */
} Bounds;

Outcome graph_run(const Graph *graph, const Bounds *bounds, const Past *past);

/* Several draws of a small graph, one in each lane of the vectors. Each array has LANES entries for
 * each site, up to a multiple of 8 sites. */
#define LANES 32

typedef struct {
    float *spins, *undecided; /* 0 and 1 where the chains differ */
    uint16_t *coarse;
} Lanes;

/* Gives each lane the spins that `graph_run` would for its past. All have the same length. */
void graph_run_lanes(const Graph *graph, const Lanes *lanes, const Past pasts[LANES]);

#endif
