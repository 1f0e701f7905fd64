/* One layer of a shipped network. Its sums are of integers, so every kernel gives the same bits. */
#ifndef LAYER_H
#define LAYER_H

#include <stddef.h>
#include <stdint.h>

#define GROUP 16       /* the number of outputs is a multiple of this */
#define MAX_INPUTS 256 /* to a tap; an even number */
#define MAX_TAPS 9
#define LIMIT 16383 /* no output is larger, so two can be added */

typedef struct {
    int taps, inputs, outputs, rectified, kernel;
    const int16_t *weights; /* outputs / GROUP x taps x inputs / 2 x GROUP x 2 */
    const float *scale, *bias;
} Layer;

/* Line i of `result` is made from the lines of `values` that line i of `table` lists, where -1 is a
 * line of zeros. Without a table it is made from line i. `onto`, if given, is added. */
void layer_run(const Layer *layer, const int16_t *values, const int32_t *table, const int16_t *onto,
               size_t count, int16_t *result);

#endif
