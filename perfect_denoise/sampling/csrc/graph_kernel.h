/* The body of graph.c, included once for each instruction set. The compiler vectorises it. */

static inline TARGET void KERNEL(tell_neighbours)(const Graph *graph, int64_t site, double by_spin, double by_doubt,
                                                  double *restrict middle, double *restrict doubt) {
    const int64_t start = graph->starts[site], count = graph->starts[site + 1] - start;
    const double *restrict row = graph->couplings + start;
    if (graph->columns) {
        const int32_t *columns = graph->columns + start;
        for (int64_t i = 0; i < count; i++) middle[columns[i]] += by_spin * row[i];
        for (int64_t i = 0; by_doubt && i < count; i++) doubt[columns[i]] += by_doubt * fabs(row[i]);
        return;
    }
    for (int64_t i = 0; i < count; i += 8)
        for (int j = 0; j < 8; j++) middle[i + j] += by_spin * row[i + j];
    for (int64_t i = 0; by_doubt && i < count; i += 8)
        for (int j = 0; j < 8; j++) doubt[i + j] += by_doubt * fabs(row[i + j]);
}

static TARGET Outcome KERNEL(run)(const Graph *graph, const Bounds *bounds, const Past *past) {
    const int64_t sites = graph->sites;
    double *middle = bounds->middle, *doubt = bounds->doubt;
    int8_t *spins = bounds->spins;
    int64_t undecided = sites;
    memcpy(middle, graph->field, sites * sizeof *middle);
    memcpy(doubt, graph->reach, sites * sizeof *doubt);
    memset(spins, 0, sites);
    for (int64_t sweep = past->sweeps - 1; sweep >= 0 && !*past->stop; sweep--) {
        const uint64_t key = seed_of_sweep(past, sweep);
        for (int64_t first = 0; first < sites; first += 8) {
            Random eight = philox(key, (uint32_t)(first / 8), sweep, 0);
            for (int j = 0; j < 8; j++) bounds->coarse[first + j] = coarse_of(eight, j);
        }
        for (int64_t site = 0; site < sites; site++) {
            double low = middle[site] - doubt[site], high = middle[site] + doubt[site];
            double threshold = threshold_for(graph->brackets, bounds->coarse[site], low, high, key, sweep, site);
            int now = (low > threshold) + (high > threshold) - 1, was = spins[site];
            if (now == was) continue;
            spins[site] = (int8_t)now;
            undecided += !now - !was;
            KERNEL(tell_neighbours)(graph, site, now - was, !now - !was, middle, doubt);
        }
    }
    return (Outcome){undecided, (double)past->sweeps * (sites + graph->starts[sites] / 8), 0};
}
