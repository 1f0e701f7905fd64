/* The heat bath's choice for a site with any log-odds: +1 if they exceed the logit of its uniform.
 * The uniform's top 16 bits nearly always settle that from a table. */
#ifndef LOGISTIC_H
#define LOGISTIC_H

#include <math.h>
#include <stdint.h>

#include "philox.h"

#define BRACKETS 1024

typedef struct {
    double logits[BRACKETS + 1];
    float rounded[BRACKETS + 1];
} Brackets;

static inline void tabulate_brackets(Brackets *table) {
    for (int i = 0; i <= BRACKETS; i++)
        table->rounded[i] = (float)(table->logits[i] = log((double)i / (BRACKETS - i)));
}

/* One call of the generator serves eight sites. */
static inline uint16_t coarse_of(Random eight, int64_t site) {
    return (uint16_t)((site & 4 ? eight.second : eight.first) >> 16 * (site & 3));
}

/* A number that compares with both `low` and `high` as the logit does. */
static inline double threshold_for(const Brackets *table, uint16_t coarse, double low, double high, uint64_t key,
                                   int64_t sweep, int64_t site) {
    const double *ends = table->logits + coarse / (65536 / BRACKETS);
    if (__builtin_expect(((low <= ends[0]) | (low > ends[1])) & ((high <= ends[0]) | (high > ends[1])), 1))
        return ends[0];
    double rest = unit_interval(philox(key, (uint32_t)site, sweep, 1).first) + 0x1p-54;
    return log((coarse + rest) / (65535 - coarse + (1 - rest)));
}

#endif
