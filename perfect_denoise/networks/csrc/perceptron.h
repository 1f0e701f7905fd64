/* A perceptron with two hidden layers that reads bytes around a pixel and gives log-odds.
 *
 * Sums run in one order on every kernel, and nothing calls the C library's approximations, so the
 * results are the same to the last bit everywhere. */
#ifndef PERCEPTRON_H
#define PERCEPTRON_H

#include <stdint.h>

#define MAX_INPUTS 256
#define MAX_UNITS 64
#define UNIT_STEP 16 /* layer sizes and the input count are multiples of this */
#define BATCH 96
#define VIEWS 8
#define LONGEST_RUN 16 /* this much is read, whatever the length */

typedef struct {
    int32_t offset, length;
} Run;

/* `weights` holds, in order: inputs x first, first x second, the second layer's biases, the output
 * weights, and UNIT_STEP numbers of which the first is the output's bias. */
typedef struct {
    int inputs, first, second, kernel;
    float *weights;
    /* The inputs are runs of bytes, each at an offset from the place, times scale plus shift. */
    const uint8_t *bytes;
    const Run *runs;
    int run_count;
    const float *scale, *shift;
    /* Seen mirrored or turned, input k plays the part of input order[view][k]. */
    const int32_t *order;
} Perceptron;

typedef struct {
    const int32_t *places;
    const uint8_t *labels;
    long count;
    int views;                   /* batch i is seen in view i % views */
    float false_one, false_zero; /* the rates at which labels are wrong */
    float first_rate, last_rate, decay;
    float *momentum, *energy; /* Adam's state */
} Examples;

static inline int weight_count(const Perceptron *net) {
    return (net->inputs + net->second) * net->first + 2 * net->second + UNIT_STEP;
}

/* Both return 0 when memory runs out. */
int perceptron_train(const Perceptron *net, const Examples *examples);
int perceptron_predict(const Perceptron *net, const int32_t *places, long count, int view, float *log_odds);

#endif
