#include "graph.h"

#include <string.h>

#define BODY "graph_kernel.h"
#include "each_target.h"

static Outcome (*const kernels[KERNEL_COUNT])(const Graph *, const Bounds *, const Past *) = EVERY_KERNEL(run);

Outcome graph_run(const Graph *graph, const Bounds *bounds, const Past *past) {
    return kernels[graph->kernel](graph, bounds, past);
}
