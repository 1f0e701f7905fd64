#include "layer.h"

#include <string.h>

/* This many lines go past each weight while it is in a register. */
#define BLOCK 8

/* Each line's inputs lie in `runs` runs of `length` bytes. Lines past `count` repeat the last. */
typedef struct {
    int runs, length, count;
    const uint8_t *sources[MAX_TAPS][BLOCK];
} Block;

#define BODY "layer_kernel.h"
#include "each_target.h"

static void (*const kernels[KERNEL_COUNT])(const Layer *, const Block *, const uint8_t *, uint8_t *) =
    EVERY_KERNEL(run_block);

void layer_on_table(const Layer *layer, const uint8_t *values, const int32_t *table, size_t count,
                    const uint8_t *onto, uint8_t *result) {
    Block block = {.runs = layer->taps, .length = layer->inputs};
    uint8_t zeros[MAX_INPUTS];
    memset(zeros, layer->zero, sizeof zeros);
    for (size_t first = 0; first < count; first += BLOCK) {
        block.count = count - first < BLOCK ? (int)(count - first) : BLOCK;
        for (int i = 0; i < BLOCK; i++) {
            const int32_t *listed = table + (first + (i < block.count ? i : block.count - 1)) * block.runs;
            for (int tap = 0; tap < block.runs; tap++)
                block.sources[tap][i] = listed[tap] < 0 ? zeros : values + (size_t)listed[tap] * block.length;
        }
        size_t start = first * layer->outputs;
        kernels[layer->kernel](layer, &block, onto ? onto + start : NULL, result + start);
    }
}

void layer_on_grid(const Layer *layer, const uint8_t *values, size_t width, int side, int step,
                   size_t rows, size_t columns, const uint8_t *onto, uint8_t *result) {
    Block block = {.runs = side, .length = side * layer->inputs};
    const size_t inputs = layer->inputs, count = rows * columns;
    size_t row = 0, column = 0;
    for (size_t first = 0; first < count; first += BLOCK) {
        block.count = count - first < BLOCK ? (int)(count - first) : BLOCK;
        for (int i = 0; i < BLOCK; i++) {
            const uint8_t *corner = values + (row * width + column) * step * inputs;
            for (int run = 0; run < side; run++) block.sources[run][i] = corner + run * width * inputs;
            if (first + i + 1 < count && ++column == columns) row++, column = 0;
        }
        size_t start = first * layer->outputs;
        kernels[layer->kernel](layer, &block, onto ? onto + start : NULL, result + start);
    }
}
