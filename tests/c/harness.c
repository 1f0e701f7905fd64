/* Runs all the C code on awkward sizes, for the sanitizers. Prints one checksum for each kernel. */
#include <stdio.h>
#include <stdlib.h>

#include "chains.h"
#include "cpu.h"
#include "layer.h"
#include "marginals.h"
#include "perceptron.h"
#include "philox.h"
#include "tones.h"

static uint64_t checksum;
static const uint8_t never = 0;

static void mix(const void *data, size_t size) {
    for (size_t i = 0; i < size; i++) checksum = checksum * 1000003 + ((const uint8_t *)data)[i];
}

static uint8_t *random_bytes(size_t count, int limit) {
    uint8_t *bytes = malloc(count);
    for (size_t i = 0; i < count; i++) bytes[i] = philox(1, i, count, 0).first % limit;
    return bytes;
}

static void run_chains(int kernel, int height, int width, int periodic, int by_strips) {
    size_t pixels = (size_t)height * width;
    uint8_t *levels = random_bytes(pixels, LEVELS), *black = malloc(pixels);
    double field[LEVELS];
    for (int level = 0; level < LEVELS; level++) field[level] = (level - 63) / 32.0;
    Lattice *lattice = lattice_new(levels, height, width, field, LEVELS, 1.3, periodic, kernel, 2);
    Chains *chains = chains_new(lattice, by_strips, 2);

    const int64_t times[2] = {1, 0};
    Recording recording = {2, (height + 1) / 2, (width + 1) / 2, 2, 1, times, NULL};
    recording.frames = calloc(2, (size_t)recording.height * recording.width);
    /* The small sizes go back far enough to reach the widest strips. */
    Past past = {pixels < 200 ? 130 : 6, 2, {1, 2, 3, 4, 5, 6, 7, 8}, &never, recording};
    chains_reset(chains);
    chains_run(chains, &past);
    mix(recording.frames, 2 * (size_t)recording.height * recording.width);
    past.recording = (Recording){0};
    past.sweeps++;
    chains_run(chains, &past);
    lattice_unpack(lattice, chains->bounds, black, 2);
    mix(black, pixels);

    const Spins *draws[1] = {chains->bounds};
    Continuation job = {lattice, draws, past.seeds, 1, 3, &never, calloc(pixels, sizeof(float)), 1};
    add_marginals(&job, 2);
    mix(job.sum, pixels * sizeof(float));

    chains_free(chains);
    lattice_free(lattice);
    free(job.sum);
    free(recording.frames);
    free(levels);
    free(black);
}

static void run_perceptron(int kernel) {
    enum { INPUTS = 32, COUNT = 3 * BATCH + 5 };
    float scale[INPUTS], shift[INPUTS], log_odds[COUNT];
    int32_t order[VIEWS * INPUTS], places[COUNT];
    for (int k = 0; k < INPUTS; k++) scale[k] = 0.01f, shift[k] = -1;
    for (int k = 0; k < VIEWS * INPUTS; k++) order[k] = (k + k / INPUTS) % INPUTS;
    for (int i = 0; i < COUNT; i++) places[i] = 20 + i;
    const Run runs[3] = {{-20, 16}, {0, 1}, {5, 14}};
    uint8_t *bytes = random_bytes(20 + COUNT + 4 + LONGEST_RUN, 256), *labels = random_bytes(COUNT, 2);
    Perceptron net = {INPUTS, 48, 16, kernel, NULL, bytes, runs, 3, scale, shift, order};
    int count = weight_count(&net);
    float *state = net.weights = calloc(3 * count, sizeof(float));
    for (int i = 0; i < count; i++) state[i] = (float)unit_interval(philox(2, i, 0, 0).first) - 0.5f;
    Examples examples = {places, labels, COUNT, VIEWS, 0.1f, 0.05f, 0.01f, 0, 0.03f,
                     state + count, state + 2 * count};
    perceptron_train(&net, &examples);
    perceptron_predict(&net, places, COUNT, 3, log_odds);
    mix(log_odds, sizeof log_odds);
    free(state);
    free(bytes);
    free(labels);
}

static void run_layer(int kernel, int count) {
    enum { TAPS = 9, INPUTS = 12, OUTPUTS = 5 * GROUP };
    int8_t weights[TAPS * INPUTS * OUTPUTS];
    uint8_t *values = random_bytes(3 * (count + 2) * INPUTS, 256);
    uint8_t *first = malloc(count * OUTPUTS), *second = malloc(count * OUTPUTS);
    int32_t *table = malloc(4 * count * TAPS), totals[OUTPUTS] = {0};
    float scale[OUTPUTS], bias[OUTPUTS];
    for (int i = 0; i < TAPS * INPUTS * OUTPUTS; i++) {
        weights[i] = (int)(philox(3, i, 0, 0).first % (2 * MAX_WEIGHT + 1)) - MAX_WEIGHT;
        totals[i / (TAPS * INPUTS * GROUP) * GROUP + i / 4 % GROUP] += weights[i];
    }
    for (int i = 0; i < count * TAPS; i++) table[i] = (int)(philox(5, i, 0, 0).first % (count + 1)) - 1;
    for (int j = 0; j < OUTPUTS; j++) scale[j] = 0.0001f * j, bias[j] = j - 9.3f;
    Layer layer = {TAPS, INPUTS, OUTPUTS, kernel, 128, 1, 1, weights, totals, scale, bias};
    layer_on_grid(&layer, values, count + 2, 3, 1, 1, count, NULL, first);
    layer.zero = layer.is_signed = 0;
    layer_on_table(&layer, values, table, count, first, second);
    mix(first, count * OUTPUTS);
    mix(second, count * OUTPUTS);
    free(values);
    free(first);
    free(second);
    free(table);
}

static void run_features(int kernel, int planes, size_t inner) {
    const size_t rows = 2 * REACH + 2, columns = 2 * REACH + inner, size = 2 * inner * CHANNELS;
    uint8_t *pixels = random_bytes(planes * CELL * CELL * rows * columns, 256);
    uint8_t *quads = malloc(4 * size), *cells = malloc(size);
    int16_t *work = calloc(WORK_PLANES * rows * columns, sizeof *work);
    features_of(pixels, planes, rows, columns, work, quads, cells, kernel);
    mix(quads, 4 * size);
    mix(cells, size);
    free(pixels);
    free(quads);
    free(cells);
    free(work);
}

int main(void) {
    Random known = philox(0x299F31D0A4093822, 0x243F6A88, 0x13198A2E85A308D3, 0x03707344);
    if (known.first != 0x94FDCCEBD16CFE09 || known.second != 0x24126EA15001E420) return 1;

    const int sizes[][2] = {{1, 1},   {1, 17},  {33, 1},  {3, 3},   {11, 12}, {15, 16},
                            {16, 33}, {49, 47}, {3, 513}, {530, 5}, {20, 401}};
    for (int kernel = 0; kernel <= best_kernel(); kernel++) {
        checksum = 0;
        for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++)
            for (int periodic = 0; periodic <= (sizes[i][0] >= 3 && sizes[i][1] >= 3); periodic++)
                for (int by_strips = 0; by_strips <= 1; by_strips++)
                    run_chains(kernel, sizes[i][0], sizes[i][1], periodic, by_strips);
        run_perceptron(kernel);
        for (int count = 1; count < 200; count += 48) run_layer(kernel, count);
        for (int inner = 1; inner < 140; inner += 32) run_features(kernel, 1 + inner % 3 / 2 * 2, inner);
        printf("%016llx\n", (unsigned long long)checksum);
    }
    return 0;
}
