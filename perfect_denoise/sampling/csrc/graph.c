#include "graph.h"

#include <string.h>

/* 0 if it depends on the undecided neighbours. */
static inline int spin_for(const Brackets *brackets, uint16_t coarse, double middle, double doubt, uint64_t key,
                           int64_t sweep, int64_t site) {
    const double low = middle - doubt, high = middle + doubt;
    const double threshold = threshold_for(brackets, coarse, low, high, key, sweep, site);
    return (low > threshold) + (high > threshold) - 1;
}

/* The exact choice, for a lane in which single precision was too close to call. */
static int spin_in_lane(const Graph *graph, const Lanes *lanes, int lane, uint64_t key, int64_t sweep, int64_t site) {
    const int64_t start = graph->starts[site];
    double middle = graph->field[site], doubt = 0;
    for (int64_t i = start; i < graph->starts[site + 1]; i++) {
        const int64_t other = LANES * (graph->columns ? graph->columns[i] : i - start) + lane;
        middle += graph->couplings[i] * lanes->spins[other];
        doubt += fabs(graph->couplings[i]) * lanes->undecided[other];
    }
    return spin_for(graph->brackets, lanes->coarse[LANES * site + lane], middle, doubt, key, sweep, site);
}

#define BODY "graph_kernel.h"
#include "each_target.h"

static Outcome (*const runs[KERNEL_COUNT])(const Graph *, const Bounds *, const Past *) = EVERY_KERNEL(run);
static void (*const lane_runs[KERNEL_COUNT])(const Graph *, const Lanes *, const Past *) = EVERY_KERNEL(run_lanes);

Outcome graph_run(const Graph *graph, const Bounds *bounds, const Past *past) {
    return runs[graph->kernel](graph, bounds, past);
}

void graph_run_lanes(const Graph *graph, const Lanes *lanes, const Past pasts[LANES]) {
    lane_runs[graph->kernel](graph, lanes, pasts);
}
