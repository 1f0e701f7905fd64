/* The body of perceptron.c, compiled once for each instruction set. */
#define Lanes KERNEL(Lanes)
#define LANES (VECTOR_BYTES / 4)
#define INLINE static inline __attribute__((always_inline)) TARGET
#define Masks KERNEL(Masks)
#define AT(pointer) (*(Lanes *)(pointer))
typedef float Lanes __attribute__((vector_size(VECTOR_BYTES), may_alias));
typedef int32_t Masks __attribute__((vector_size(VECTOR_BYTES)));

/* One tile of `multiply`, small enough to stay in registers. */
INLINE void KERNEL(multiply_tile)(const float *a, size_t row_step, size_t term_step, const float *b,
                                  float *c, size_t terms, size_t columns, int rows, int vectors) {
    Lanes sum[8][2] = {{{0}}};
    for (size_t term = 0; term < terms; term++, a += term_step, b += columns)
#pragma GCC unroll 8
        for (int row = 0; row < rows; row++)
            for (int v = 0; v < vectors; v++)
                sum[row][v] += a[row * row_step] * ((const Lanes *)b)[v];
#pragma GCC unroll 8
    for (int row = 0; row < rows; row++)
        for (int v = 0; v < vectors; v++) ((Lanes *)(c + row * columns))[v] = sum[row][v];
}

/* c = a b, where a's steps allow it to be transposed. */
static TARGET void KERNEL(multiply)(const float *a, size_t row_step, size_t term_step, const float *b,
                                    float *c, size_t rows, size_t terms, size_t columns) {
    enum { TILE_ROWS = VECTOR_BYTES == 64 ? 8 : 4 };
    for (size_t row = 0; row < rows; row += TILE_ROWS)
        for (size_t column = 0; column < columns; column += 2 * LANES) {
            const float *from = a + row * row_step;
            float *to = c + row * columns + column;
            if (column + LANES == columns)
                KERNEL(multiply_tile)(from, row_step, term_step, b + column, to, terms, columns, TILE_ROWS, 1);
            else
                KERNEL(multiply_tile)(from, row_step, term_step, b + column, to, terms, columns, TILE_ROWS, 2);
        }
}

INLINE Lanes KERNEL(where_positive)(Lanes test, Lanes value) {
    return (Lanes)((Masks)value & (test > 0));
}

INLINE Lanes KERNEL(widen)(const uint8_t *bytes) {
#if VECTOR_BYTES == 64
    return _mm512_cvtepi32_ps(_mm512_cvtepu8_epi32(_mm_loadu_si128((const void *)bytes)));
#elif VECTOR_BYTES == 32
    return _mm256_cvtepi32_ps(_mm256_cvtepu8_epi32(_mm_loadl_epi64((const void *)bytes)));
#else
    return (Lanes){bytes[0], bytes[1], bytes[2], bytes[3]};
#endif
}

static TARGET void KERNEL(forward)(const Perceptron *net, Workspace *restrict space) {
    const size_t inputs = net->inputs, first = net->first, second = net->second;
    Layers weights = layers_of(net, space->weights);
    for (size_t k = 0; k < inputs; k += LANES) {
        Lanes scale, shift;
        memcpy(&scale, net->scale + k, sizeof scale);
        memcpy(&shift, net->shift + k, sizeof shift);
        for (size_t i = k; i < BATCH * inputs; i += inputs)
            AT(space->input + i) = KERNEL(widen)(space->gathered + i) * scale + shift;
    }
    KERNEL(multiply)(space->input, inputs, 1, space->viewed, space->first, BATCH, inputs, first);
    for (float *unit = space->first; unit < space->first + BATCH * first; unit += LANES)
        AT(unit) = KERNEL(where_positive)(AT(unit), AT(unit));
    KERNEL(multiply)(space->first, first, 1, weights.second, space->second, BATCH, first, second);
    for (size_t row = 0; row < BATCH; row++) {
        /* Sixteen partial sums, however many a vector holds. */
        union {
            Lanes wide[UNIT_STEP / LANES];
            Four narrow[4];
        } partial = {{{0}}};
        for (size_t j = 0; j < second; j += UNIT_STEP)
            for (size_t v = 0, i = j; v < UNIT_STEP / LANES; v++, i += LANES) {
                float *unit = space->second + row * second + i;
                Lanes sum = AT(unit) + AT(weights.second_bias + i);
                AT(unit) = KERNEL(where_positive)(sum, sum);
                partial.wide[v] += AT(unit) * AT(weights.output + i);
            }
        Four sum = (partial.narrow[0] + partial.narrow[2]) + (partial.narrow[1] + partial.narrow[3]);
        space->output[row] = (sum[0] + sum[2]) + (sum[1] + sum[3]) + *weights.output_bias;
    }
}

/* The gradient of the labels' negative log-likelihood, seen through their error rates. */
static TARGET void KERNEL(backward)(const Perceptron *net, const Examples *examples, const uint8_t *labels,
                                    const int32_t *order, Workspace *restrict space) {
    const size_t first = net->first, second = net->second;
    Layers weights = layers_of(net, space->weights), gradient = layers_of(net, space->gradient);
    float error[BATCH], floor = examples->false_one, span = 1 - floor - examples->false_zero;
    for (int row = 0; row < BATCH; row++) {
        float truth = logistic(space->output[row]), seen = floor + span * truth;
        float slope = span * truth * (1 - truth) / (seen * (1 - seen) + 1e-12f);
        error[row] = (seen - labels[row]) * slope * (1.0f / BATCH);
    }
    memset(gradient.output_bias, 0, UNIT_STEP * sizeof(float));
    for (size_t row = 0; row < BATCH; row++) *gradient.output_bias += error[row];
    for (size_t j = 0; j < second; j += LANES) {
        Lanes by_bias = {0}, by_output = {0}, output = AT(weights.output + j);
        for (size_t row = 0, i = j; row < BATCH; row++, i += second) {
            Lanes units = AT(space->second + i);
            by_bias += AT(space->second_error + i) = KERNEL(where_positive)(units, error[row] * output);
            by_output += error[row] * units;
        }
        AT(gradient.second_bias + j) = by_bias;
        AT(gradient.output + j) = by_output;
    }
    KERNEL(multiply)(space->first, 1, first, space->second_error, gradient.second, first, BATCH, second);
    for (size_t i = 0; i < first; i++)
        for (size_t j = 0; j < second; j++) space->transposed[j * first + i] = weights.second[i * second + j];
    KERNEL(multiply)(space->second_error, second, 1, space->transposed, space->first_error, BATCH, second, first);
    for (size_t i = 0; i < BATCH * first; i += LANES)
        AT(space->first_error + i) = KERNEL(where_positive)(AT(space->first + i), AT(space->first_error + i));
    KERNEL(multiply)(space->input, 1, net->inputs, space->first_error, space->viewed, net->inputs, BATCH, first);
    for (int k = 0; k < net->inputs; k++)
        memcpy(gradient.first + order[k] * first, space->viewed + k * first, first * sizeof(float));
}

/* Adam (Kingma and Ba, 2015) with weight decay. A ragged last batch is left out. */
static TARGET void KERNEL(train)(const Perceptron *net, const Examples *examples, Workspace *restrict space) {
    float *restrict momentum = examples->momentum, *restrict energy = examples->energy;
    const long steps = examples->count / BATCH;
    const int count = weight_count(net);
    for (long step = 0; step < steps; step++) {
        int view = (int)(step % examples->views);
        take_view(net, view, space);
        gather(net, examples->places + step * BATCH, BATCH, space->gathered);
        KERNEL(forward)(net, space);
        KERNEL(backward)(net, examples, examples->labels + step * BATCH, net->order + view * net->inputs, space);
        float rate = examples->first_rate + (examples->last_rate - examples->first_rate) * step / steps;
        float kept = 1 - rate * examples->decay;
        for (int i = 0; i < count; i++) {
            /* The small constants keep an idle unit's state clear of slow subnormal numbers. */
            float slope = space->gradient[i] + 1e-12f;
            momentum[i] += 0.1f * (slope - momentum[i]);
            energy[i] += 0.005f * (slope * slope + 1e-12f - energy[i]);
            space->weights[i] = kept * space->weights[i] - rate * momentum[i] / sqrtf(energy[i]);
        }
    }
}
