/* One layer of a shipped network. Its sums are of integers, so every kernel gives the same bits. */
#ifndef LAYER_H
#define LAYER_H

#include <stddef.h>
#include <stdint.h>

#define GROUP 16       /* the number of outputs is a multiple of this */
#define MAX_INPUTS 256 /* to a tap; a multiple of 4 */
#define MAX_TAPS 9
#define MAX_WEIGHT 63 /* AVX2 adds two products in 16 bits, which larger weights would overflow */

typedef struct {
    int taps, inputs, outputs, kernel;
    int zero;                      /* the input byte that stands for 0 */
    int is_signed, is_onto_signed; /* whether the results, and what is added to them, are int8 */
    const int8_t *weights;         /* outputs / GROUP x taps x inputs / 4 x GROUP x 4 */
    const int32_t *totals;         /* the sum of each output's weights */
    const float *scale, *bias;
} Layer;

/* Line i of `result` is made from the lines of `values` that line i of `table` lists, where -1 is a
 * line of zeros. `onto`, if given, is added. Results are clamped to their type, which for
 * unsigned ones rectifies them. */
void layer_on_table(const Layer *layer, const uint8_t *values, const int32_t *table, size_t count,
                    const uint8_t *onto, uint8_t *result);

/* The same for `rows` x `columns` squares, `step` apart, of a grid that is `width` places wide. */
void layer_on_grid(const Layer *layer, const uint8_t *values, size_t width, int side, int step,
                   size_t rows, size_t columns, const uint8_t *onto, uint8_t *result);

#endif
