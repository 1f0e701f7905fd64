#include "perceptron.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MAX_WEIGHTS ((MAX_INPUTS + MAX_UNITS + 2) * MAX_UNITS + UNIT_STEP)

typedef float Four __attribute__((vector_size(16)));

typedef struct {
    _Alignas(64) float input[BATCH * MAX_INPUTS];
    float first[BATCH * MAX_UNITS], second[BATCH * MAX_UNITS], output[BATCH];
    float first_error[BATCH * MAX_UNITS], second_error[BATCH * MAX_UNITS];
    float transposed[MAX_UNITS * MAX_UNITS], gradient[MAX_WEIGHTS], weights[MAX_WEIGHTS];
    float viewed[MAX_INPUTS * MAX_UNITS]; /* the first layer in one view, then its gradient */
    uint8_t gathered[BATCH * MAX_INPUTS + LONGEST_RUN];
} Workspace;

typedef struct {
    float *first, *second, *second_bias, *output, *output_bias;
} Layers;

static inline Layers layers_of(const Perceptron *net, float *weights) {
    float *second = weights + net->inputs * net->first, *bias = second + net->first * net->second;
    return (Layers){weights, second, bias, bias + net->second, bias + 2 * net->second};
}

/* 1 / (1 + e^-x), to about three digits, which is ample for a gradient. */
static inline float logistic(float x) {
    float t = (x > 16 ? 16 : x < -16 ? -16 : x) * (-1.0f / 32);
    float power = 1 + t * (1 + t * (0.5f + t * (1.0f / 6 + t * (1.0f / 24))));
    for (int i = 0; i < 5; i++) power *= power;
    return 1 / (1 + power);
}

/* A short batch is filled out with copies of its first place. */
static void gather(const Perceptron *net, const int32_t *places, int count, uint8_t *restrict to) {
    const Run *first = net->runs, *end = first + net->run_count;
    for (size_t row = 0; row < BATCH; row++) {
        const uint8_t *centre = net->bytes + places[row < (size_t)count ? row : 0];
        uint8_t *next = to + row * net->inputs;
        for (const Run *run = first; run < end; next += run++->length)
            memcpy(next, centre + run->offset, LONGEST_RUN);
    }
}

static void take_view(const Perceptron *net, int view, Workspace *space) {
    const int32_t *order = net->order + view * net->inputs;
    for (int k = 0; k < net->inputs; k++)
        memcpy(space->viewed + k * net->first, space->weights + order[k] * net->first,
               net->first * sizeof(float));
}

#define BODY "perceptron_kernel.h"
#include "each_target.h"

/* The kernels work on an aligned copy of the weights. */
static Workspace *workspace_for(const Perceptron *net) {
    Workspace *space = aligned_alloc(64, sizeof *space);
    if (!space) return NULL;
    memcpy(space->weights, net->weights, weight_count(net) * sizeof(float));
    memset(space->gathered, 0, sizeof space->gathered);
    return space;
}

int perceptron_train(const Perceptron *net, const Examples *examples) {
    static void (*const kernels[KERNEL_COUNT])(const Perceptron *, const Examples *, Workspace *) =
        EVERY_KERNEL(train);
    Workspace *space = workspace_for(net);
    if (!space) return 0;
    kernels[net->kernel](net, examples, space);
    memcpy(net->weights, space->weights, weight_count(net) * sizeof(float));
    free(space);
    return 1;
}

int perceptron_predict(const Perceptron *net, const int32_t *places, long count, int view, float *log_odds) {
    static void (*const kernels[KERNEL_COUNT])(const Perceptron *, Workspace *) = EVERY_KERNEL(forward);
    Workspace *space = workspace_for(net);
    if (!space) return 0;
    take_view(net, view, space);
    for (long done = 0; done < count; done += BATCH) {
        int size = count - done < BATCH ? (int)(count - done) : BATCH;
        gather(net, places + done, size, space->gathered);
        kernels[net->kernel](net, space);
        memcpy(log_odds + done, space->output, size * sizeof(float));
    }
    free(space);
    return 1;
}
