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
            int now = spin_for(graph->brackets, bounds->coarse[site], middle[site], doubt[site], key, sweep, site);
            int was = spins[site];
            if (now == was) continue;
            spins[site] = (int8_t)now;
            undecided += !now - !was;
            KERNEL(tell_neighbours)(graph, site, now - was, !now - !was, middle, doubt);
        }
    }
    return (Outcome){undecided, (double)past->sweeps * (sites + graph->starts[sites] / 8), 0};
}

static inline TARGET void KERNEL(update_lanes)(const Graph *graph, const Lanes *lanes, const uint64_t *keys,
                                               int64_t sweep, int64_t site) {
    typedef float Floats __attribute__((vector_size(VECTOR_BYTES), aligned(4), may_alias));
    enum { WIDTH = VECTOR_BYTES / 4, VECTORS = LANES / WIDTH };
    const int64_t start = graph->starts[site], count = graph->starts[site + 1] - start;
    const Floats *spins = (Floats *)lanes->spins, *undecided = (Floats *)lanes->undecided;
    Floats middles[VECTORS] = {0}, doubts[VECTORS] = {0};
    for (int64_t i = 0; i < count; i++) {
        const int64_t other = VECTORS * (graph->columns ? graph->columns[start + i] : i);
        const float coupling = (float)graph->couplings[start + i];
        for (int v = 0; v < VECTORS; v++) {
            middles[v] += coupling * spins[other + v];
            doubts[v] += fabsf(coupling) * undecided[other + v];
        }
    }
    float middle[LANES], doubt[LANES], below[LANES], above[LANES];
    memcpy(middle, middles, sizeof middle);
    memcpy(doubt, doubts, sizeof doubt);
    for (int lane = 0; lane < LANES; lane++) {
        const float *ends = graph->brackets->rounded + lanes->coarse[LANES * site + lane] / (65536 / BRACKETS);
        below[lane] = ends[0], above[lane] = ends[1];
    }
    /* This is more than rounding can have moved the sums or the brackets. */
    const float field = (float)graph->field[site];
    const float slack = (float)((count + 4) * 0x1p-22 * (graph->reach[site] + fabs(graph->field[site]) + 8));
    float *own = lanes->spins + LANES * site, *is_open = lanes->undecided + LANES * site;
    int is_sure[LANES], are_sure = 1;
    for (int lane = 0; lane < LANES; lane++) {
        const float low = field + middle[lane] - doubt[lane], high = field + middle[lane] + doubt[lane];
        const int is_low_black = low - slack > above[lane], is_high_black = high - slack > above[lane];
        is_sure[lane] = (is_low_black | (low + slack < below[lane])) & (is_high_black | (high + slack < below[lane]));
        are_sure &= is_sure[lane];
        own[lane] = (float)(is_low_black + is_high_black - 1);
    }
    for (int lane = 0; !are_sure && lane < LANES; lane++)
        if (!is_sure[lane]) own[lane] = (float)spin_in_lane(graph, lanes, lane, keys[lane], sweep, site);
    for (int lane = 0; lane < LANES; lane++) is_open[lane] = 1 - fabsf(own[lane]);
}

static TARGET void KERNEL(run_lanes)(const Graph *graph, const Lanes *lanes, const Past *pasts) {
    for (int64_t i = 0; i < LANES * graph->sites; i++) lanes->spins[i] = 0, lanes->undecided[i] = 1;
    for (int64_t sweep = pasts->sweeps - 1; sweep >= 0 && !*pasts->stop; sweep--) {
        const int epoch = epoch_of_sweep(pasts, sweep);
        uint64_t keys[LANES], halves[2][LANES];
        for (int lane = 0; lane < LANES; lane++) keys[lane] = pasts[lane].seeds[epoch];
        for (int64_t first = 0; first < graph->sites; first += 8) {
            for (int lane = 0; lane < LANES; lane++) {
                const Random eight = philox(keys[lane], (uint32_t)(first / 8), sweep, 0);
                halves[0][lane] = eight.first, halves[1][lane] = eight.second;
            }
            for (int j = 0; j < 8; j++)
                for (int lane = 0; lane < LANES; lane++)
                    lanes->coarse[LANES * (first + j) + lane] = coarse_of((Random){halves[0][lane], halves[1][lane]}, j);
        }
        for (int64_t site = 0; site < graph->sites; site++) KERNEL(update_lanes)(graph, lanes, keys, sweep, site);
    }
}
