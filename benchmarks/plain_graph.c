/* Coupling from the past on a graph, with no tricks: a pair of bounds for each site, both found
 * afresh from its neighbours at every update.
 *
 * Usage: plain_graph SITES DRAWS FILE. FILE has a sparse matrix of log-odds by rows (int64 starts,
 * int64 columns, double values), and then each site's own log-odds. Prints the mean spin. */
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static uint64_t splitmix(uint64_t *state) {
    uint64_t z = *state += 0x9E3779B97F4A7C15u;
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9u;
    z = (z ^ z >> 27) * 0x94D049BB133111EBu;
    return z ^ z >> 31;
}

static void *next(FILE *file, long count) {
    void *words = malloc(8 * count);
    if (!file || fread(words, 8, count, file) != (size_t)count) exit(1);
    return words;
}

int main(int count, char **words) {
    if (count != 4) return 2;
    const long sites = atol(words[1]), draws = atol(words[2]);
    FILE *file = fopen(words[3], "rb");
    const int64_t *starts = next(file, sites + 1), *columns = next(file, starts[sites]);
    const double *values = next(file, starts[sites]), *field = next(file, sites);
    int8_t *upper = malloc(sites), *lower = malloc(sites);

    long total = 0;
    for (long draw = 0; draw < draws; draw++) {
        long past = 1;
        do {
            memset(upper, 1, sites);
            memset(lower, -1, sites);
            for (long sweep = past; sweep; sweep--) {
                uint64_t place = draw << 32 | sweep, state = splitmix(&place);
                for (long i = 0; i < sites; i++) {
                    double high = field[i], low = field[i], u = splitmix(&state) * 0x1p-64;
                    for (long k = starts[i]; k < starts[i + 1]; k++) {
                        high += values[k] * (values[k] > 0 ? upper : lower)[columns[k]];
                        low += values[k] * (values[k] > 0 ? lower : upper)[columns[k]];
                    }
                    upper[i] = u < 1 / (1 + exp(-high)) ? 1 : -1;
                    lower[i] = u < 1 / (1 + exp(-low)) ? 1 : -1;
                }
            }
            past *= 2;
        } while (memcmp(upper, lower, sites));
        for (long i = 0; i < sites; i++) total += upper[i];
    }
    return printf("%f\n", (double)total / sites / draws) < 0;
}
