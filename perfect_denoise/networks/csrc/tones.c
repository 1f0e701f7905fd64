#include "tones.h"

#include <math.h>
#include <string.h>

#define ONE 32.0f
/* In grey levels: added to a contrast before dividing by it, so that faint noise stays faint. */
#define FLOOR 4.0f
/* Cells of a row that are described at a time. */
#define RUN 64

enum { LEAST, MOST, SUM };

/* Each is a value by cell. Tones are sums of 2x2 pixels, which halves the noise in the extremes. */
typedef struct {
    int16_t *least, *most, *mean, *bend;                         /* of the cell's own lightness */
    int16_t *near_least, *near_most, *far_least, *far_most;      /* times 9; and single tones, times 49 */
    int16_t *hue[2], *hue_range[2];                              /* times 25, and times 9 */
    int16_t *spare[4];
} Work;

#define BODY "tones_kernel.h"
#include "each_target.h"

void features_of(const uint8_t *pixels, int planes, size_t rows, size_t columns, int16_t *work,
                 uint8_t *quads, uint8_t *cells, int kernel) {
    static void (*const kernels[KERNEL_COUNT])(const uint8_t *, int, size_t, size_t, const Work *, uint8_t *,
                                               uint8_t *) = EVERY_KERNEL(features);
    union {
        Work named;
        int16_t *each[WORK_PLANES];
    } parts;
    _Static_assert(sizeof parts.named == sizeof parts.each, "WORK_PLANES counts the members of Work");
    for (int i = 0; i < WORK_PLANES; i++) parts.each[i] = work + i * rows * columns;
    kernels[kernel](pixels, planes, rows, columns, &parts.named, quads, cells);
}
