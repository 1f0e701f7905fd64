#include "layer.h"

#include <string.h>

/* This many lines go past each group of weights while it is in the cache. */
#define CHUNK 96

typedef const int16_t *Sources[CHUNK][MAX_TAPS];

static const int16_t zeros[MAX_INPUTS];

#define BODY "layer_kernel.h"
#include "each_target.h"

void layer_run(const Layer *layer, const int16_t *values, const int32_t *table, const int16_t *onto,
               size_t count, int16_t *result) {
    static void (*const kernels[KERNEL_COUNT])(const Layer *, Sources, const int16_t *, int, int16_t *) =
        EVERY_KERNEL(run_chunk);
    Sources sources;
    for (size_t first = 0; first < count; first += CHUNK) {
        int lines = count - first < CHUNK ? (int)(count - first) : CHUNK;
        for (int i = 0; i < CHUNK; i++)
            for (int tap = 0; tap < layer->taps; tap++) {
                ptrdiff_t line = first + i;
                line = i >= lines ? -1 : table ? table[line * layer->taps + tap] : line;
                sources[i][tap] = line < 0 ? zeros : values + line * layer->inputs;
            }
        size_t start = first * layer->outputs;
        kernels[layer->kernel](layer, sources, onto ? onto + start : NULL, lines, result + start);
    }
}
