/* What the networks for grey pages read: each tone beside the darkest and lightest ones near it.
 * Contrast varies twentyfold from page to page, and a small network is slow to learn to divide. */
#ifndef TONES_H
#define TONES_H

#include <stddef.h>
#include <stdint.h>

#define CELL 4        /* the side of a cell, in pixels */
#define REACH 13      /* how many cells away a feature can be affected from */
#define CHANNELS 16   /* of a cell, and of 2x2 pixels */
#define WORK_PLANES 16

/* `pixels` is one plane of lightness, or that and two of colour. It is `rows` x `columns` cells, with
 * a margin of REACH cells, which is left out of the results. `work` is WORK_PLANES values a cell.
 * In a result, 128 stands for 0. The last channel of `cells` is left to the caller. */
void features_of(const uint8_t *pixels, int planes, size_t rows, size_t columns, int16_t *work,
                 uint8_t *quads, uint8_t *cells, int kernel);

#endif
