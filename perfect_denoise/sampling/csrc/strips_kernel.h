/* The transfer matrix of strips.c, compiled once for each instruction set. A strip is a row of
 * slices, and a slice's state is an integer with one bit a pixel. */
#include "philox_lanes.h"

#define Reals KERNEL(Reals)
typedef double Reals __attribute__((vector_size(VECTOR_BYTES), aligned(8), may_alias));

/* Sums over the next slice, whose pixel agrees with ours or pays `unlike`. Pixels go two at a time,
 * which halves the passes over memory. */
static inline TARGET void KERNEL(step_back)(Reals *weights, int width, double unlike) {
    Reals *end = weights + ((size_t)1 << width);
    for (Reals *pair = weights; width % 2 && pair < end; pair += 2) {
        Reals white = pair[0], black = pair[1];
        pair[0] = white + unlike * black;
        pair[1] = black + unlike * white;
    }
    for (size_t bit = 1 + width % 2; weights + bit < end; bit *= 4)
        for (Reals *first = weights; first < end; first += 4 * bit)
            for (Reals *w = first; w < first + bit; w++) {
                Reals a = w[0] + unlike * w[bit], b = w[bit] + unlike * w[0];
                Reals c = w[2 * bit] + unlike * w[3 * bit], d = w[3 * bit] + unlike * w[2 * bit];
                w[0] = a + unlike * c;
                w[bit] = b + unlike * d;
                w[2 * bit] = c + unlike * a;
                w[3 * bit] = d + unlike * b;
            }
}

/* Sets ahead[j][state] to the weight of slice j in that state, summed over all later slices. */
static TARGET void KERNEL(look_ahead)(Batch *batch) {
    ptrdiff_t states = 1 << batch->width;
    Reals *later = (Reals *)batch->ahead + batch->length * states, total = (Reals){0} + 1;
    for (ptrdiff_t state = 0; state < states; state++) later[state] = total;
    for (int j = batch->length - 1; j >= 0; j--) {
        Reals *slice = (Reals *)batch->ahead + j * states;
        slice[0] = 1 / total; /* keeps long strips from underflowing */
        for (int i = 0; i < batch->width; i++) {
            Reals black = *(Reals *)batch->black[j][i], white = *(Reals *)batch->white[j][i];
            for (ptrdiff_t state = 0; state < 1 << i; state++) {
                slice[state + (1 << i)] = slice[state] * black;
                slice[state] *= white;
            }
        }
        total = (Reals){0};
        for (ptrdiff_t state = 0; state < states; state++) {
            later[state] = slice[state] *= later[state] * batch->within_slice[state];
            total += later[state];
        }
        KERNEL(step_back)(later, batch->width, batch->unlike);
    }
}

/* Draws slice j pixel by pixel, each from its law given the pixels before it. With shared uniforms
 * that keeps the chains in order. */
static TARGET void KERNEL(draw_slice)(Batch *batch, int j, const Words *uniform) {
    ptrdiff_t states = 1 << batch->width;
    /* partial[i][s]: the weight of pixels 0..i being s, with the rest of the slice summed out. */
    Reals *partial[MAX_WIDTH], if_white[MAX_WIDTH], if_black[MAX_WIDTH];
    partial[batch->width - 1] = (Reals *)batch->ahead + j * states;
    for (int i = batch->width - 1; i >= 0; i--) {
        if_white[i] = if_black[i] = (Reals){0} + 1;
        for (int lane = 0; j && lane < batch->count; lane++) {
            int was_black = batch->drawn[lane][j - 1] >> i & 1;
            const double weight[2] = {1, batch->unlike};
            if_white[i][lane] = weight[was_black];
            if_black[i][lane] = weight[!was_black];
        }
        if (!i) break;
        partial[i - 1] = (Reals *)batch->ahead + batch->length * states + (1 << i);
        for (ptrdiff_t state = 0; state < 1 << i; state++)
            partial[i - 1][state] =
                if_white[i] * partial[i][state] + if_black[i] * partial[i][state + (1 << i)];
    }
    for (int lane = 0; lane < batch->count; lane++) batch->drawn[lane][j] = 0;
    for (int i = 0; i < batch->width; i++)
        for (int lane = 0; lane < batch->count; lane++) {
            int state = batch->drawn[lane][j];
            double white = if_white[i][lane] * partial[i][state][lane];
            double black = if_black[i][lane] * partial[i][state + (1 << i)][lane];
            int is_black = unit_interval(uniform[i][lane]) * (white + black) < black;
            batch->drawn[lane][j] = (uint16_t)(state | is_black << i);
        }
}

/* Pixel i of slice j takes word i % 2 of philox(key, strip, time, 8 * j + i / 2). */
static TARGET void KERNEL(solve)(Batch *batch, uint64_t key, uint64_t time) {
    Words place[2] = {{0}, {0}}, uniform[MAX_WIDTH + 2];
    for (int lane = 0; lane < batch->count; lane++)
        place[0][lane] = place[1][lane] = batch->strips[lane].number;
    for (int lane = batch->count; lane < WORD_LANES; lane++)
        for (int j = 0; j < batch->length; j++)
            for (int i = 0; i < batch->width; i++)
                batch->black[j][i][lane] = batch->white[j][i][lane] = 0.5;
    KERNEL(look_ahead)(batch);
    for (int j = 0; j < batch->length; j++) {
        for (int i = 0; i < batch->width; i += 4) {
            const uint32_t purpose[2] = {8 * j + i / 2, 8 * j + i / 2 + 1};
            Words *first[2] = {uniform + i, uniform + i + 2};
            Words *second[2] = {uniform + i + 1, uniform + i + 3};
            KERNEL(philox_pair)(key, place, time, purpose, first, second);
        }
        KERNEL(draw_slice)(batch, j, uniform);
    }
}
