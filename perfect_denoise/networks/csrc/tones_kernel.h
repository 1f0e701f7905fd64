/* The body of tones.c, included once for each instruction set. The compiler vectorises it. */
#define INLINE static inline __attribute__((always_inline)) TARGET

INLINE int16_t KERNEL(joined)(int how, int16_t a, int16_t b) {
    return how == SUM ? a + b : (how == LEAST) == (a < b) ? a : b;
}

/* Joins `taps` values that are `step` apart. The rows count as one long line, which spoils only
 * the margin. */
INLINE void KERNEL(along)(int how, int taps, size_t step, size_t count, const int16_t *restrict from,
                          int16_t *restrict to) {
    const size_t reach = taps / 2 * step;
    for (size_t i = reach; i < count - reach; i++) {
        int16_t value = from[i - reach];
#pragma GCC unroll 8
        for (int tap = 1; tap < taps; tap++) value = KERNEL(joined)(how, value, from[i - reach + tap * step]);
        to[i] = value;
    }
}

INLINE void KERNEL(box)(int how, int taps, size_t step, size_t rows, size_t columns, const int16_t *from,
                        int16_t *spare, int16_t *to) {
    KERNEL(along)(how, taps, step, rows * columns, from, spare);
    KERNEL(along)(how, taps, step * columns, rows * columns, spare, to);
}

INLINE void KERNEL(by_cell)(const uint8_t *restrict plane, size_t rows, size_t columns, int16_t *restrict least,
                            int16_t *restrict most, int16_t *restrict mean, int16_t *restrict bend) {
    for (size_t row = 0; row < rows; row++)
        for (size_t column = 0; column < columns; column++) {
            uint32_t line[CELL], sums[2], twists[2];
            for (int y = 0; y < CELL; y++) memcpy(line + y, plane + CELL * ((CELL * row + y) * columns + column), CELL);
            /* Each word holds the sums of two squares side by side. */
            for (int half = 0; half < 2; half++) {
                uint32_t top = line[2 * half], bottom = line[2 * half + 1];
                twists[half] = (top & 0xff00ff) + (bottom >> 8 & 0xff00ff);
                sums[half] = twists[half] + (top >> 8 & 0xff00ff) + (bottom & 0xff00ff);
            }
            int32_t low = 1020, high = 0, total = 0, twist = 0;
#pragma GCC unroll 4
            for (int i = 0; i < 4; i++) {
                int32_t sum = sums[i / 2] >> i % 2 * 16 & 0xffff;
                int32_t difference = 2 * (int32_t)(twists[i / 2] >> i % 2 * 16 & 0xffff) - sum;
                low = sum < low ? sum : low, high = sum > high ? sum : high, total += sum;
                twist += difference < 0 ? -difference : difference;
            }
            size_t place = row * columns + column;
            least[place] = low, most[place] = high, mean[place] = total >> 2, bend[place] = twist;
        }
}

/* The least and the most within 5 cells, each summed over 3. They are left unsummed in `spare`. */
INLINE void KERNEL(near)(size_t rows, size_t columns, const Work *w) {
    KERNEL(box)(LEAST, 5, 1, rows, columns, w->least, w->spare[0], w->spare[1]);
    KERNEL(box)(MOST, 5, 1, rows, columns, w->most, w->spare[0], w->spare[2]);
    KERNEL(box)(SUM, 3, 1, rows, columns, w->spare[1], w->spare[0], w->near_least);
    KERNEL(box)(SUM, 3, 1, rows, columns, w->spare[2], w->spare[0], w->near_most);
}

/* Within 21 cells, and summed over 7. A quarter is taken between, to stay within 16 bits. */
INLINE void KERNEL(far)(int how, size_t rows, size_t columns, const int16_t *near, const Work *w, int16_t *to) {
    int16_t *restrict wide = w->spare[3];
    KERNEL(box)(how, 5, 4, rows, columns, near, w->spare[0], wide);
    for (size_t i = 0; i < rows * columns; i++) wide[i] = (wide[i] + 2) >> 2 & 255;
    KERNEL(box)(SUM, 7, 1, rows, columns, wide, w->spare[0], to);
}

INLINE uint32_t KERNEL(byte)(float value) {
    int32_t rounded = (int32_t)(value * ONE + 128.5f);
    return rounded < 0 ? 0 : rounded > 255 ? 255 : rounded;
}

INLINE float KERNEL(root)(float contrast) { return sqrtf(sqrtf(contrast)) - 2.5f; }

INLINE void KERNEL(describe)(const uint8_t *pixels, const int is_colour, size_t plane, size_t width, const Work *w,
                             size_t first, int count, uint8_t *quads, size_t quad_row, uint8_t *cells) {
    /* For the near tones, the far ones, blue and red: what is taken away, and what multiplies. The
     * fifth gain is how far a difference of hue stands in for darkness. */
    float middle[4][RUN], gain[5][RUN];
    uint32_t words[RUN][CHANNELS / 4];
    const Work at = *w;
#pragma GCC ivdep
    for (int i = 0; i < count; i++) {
        size_t cell = first + i;
        float dark = at.near_least[cell] * (1 / 36.0f), light = at.near_most[cell] * (1 / 36.0f);
        float darkest = at.far_least[cell] * (1 / 49.0f), lightest = at.far_most[cell] * (1 / 49.0f);
        float near = light - dark + FLOOR, far = lightest - darkest + FLOOR, mean = at.mean[cell] * 0.25f;
        float blue = 128, red = 128, hues = FLOOR;
        if (is_colour) {
            int16_t a = at.hue_range[0][cell], b = at.hue_range[1][cell];
            blue = at.hue[0][cell] * 0.01f, red = at.hue[1][cell] * 0.01f, hues += (a > b ? a : b) * (1 / 36.0f);
        }
        middle[0][i] = (dark + light) / 2, middle[1][i] = (darkest + lightest) / 2;
        middle[2][i] = blue, middle[3][i] = red;
        gain[0][i] = 4 / near, gain[1][i] = 4 / far;
        gain[2][i] = gain[3][i] = 4 / ((hues > near / 2 ? hues : near / 2) + FLOOR);
        gain[4][i] = 2.5f * near < hues ? 1 - 2.5f * near / hues : 0;
#define WORD(a, b, c, d) (KERNEL(byte)(a) | KERNEL(byte)(b) << 8 | KERNEL(byte)(c) << 16 | KERNEL(byte)(d) << 24)
        words[i][0] = WORD((middle[0][i] - 160) / 64, (middle[1][i] - 160) / 64, (mean - 160) / 64,
                           (mean - middle[0][i]) * gain[0][i]);
        words[i][1] = WORD(1.5f * KERNEL(root)(near), 1.5f * KERNEL(root)(far), 1.5f * KERNEL(root)(hues) + 1,
                           1.5f * KERNEL(root)(at.bend[cell] + 1.0f) + 1);
        words[i][2] = WORD((blue - 128) / 24, (red - 128) / 24, 4 * near / (light + 16) - 1,
                           4 * far / (lightest + 16) - 2);
        words[i][3] = WORD((at.most[cell] - at.least[cell]) * 0.25f * gain[1][i] - 1,
                           at.bend[cell] * 0.5f * gain[0][i] - 1, near * gain[1][i] - 2, 0);
    }
    memcpy(cells, words, count * CHANNELS);

    float middles[4][CELL * RUN], gains[5][CELL * RUN];
    for (int i = 0; i < count && is_colour; i++)
        for (int x = 0; x < CELL; x++) gains[4][CELL * i + x] = gain[4][i];
    for (int channel = 0; channel < (is_colour ? 4 : 2); channel++)
        for (int i = 0; i < count; i++)
            for (int x = 0; x < CELL; x++)
                middles[channel][CELL * i + x] = middle[channel][i], gains[channel][CELL * i + x] = gain[channel][i];
    for (int half = 0; half < 2; half++) {
        union {
            uint32_t each[CELL * RUN];
            uint64_t pairs[CELL * RUN / 2];
        } lines[2];
        for (int y = 0; y < 2; y++) {
            const uint8_t *restrict line = pixels + (2 * half + y) * width;
#define RELATIVE(channel, offset) ((line[x + (offset)] - middles[channel][x]) * gains[channel][x])
            for (int x = 0; x < CELL * count; x++) {
                float blue = is_colour ? RELATIVE(2, plane) : 0, red = is_colour ? RELATIVE(3, 2 * plane) : 0;
                float by_hue = is_colour ? gains[4][x] * (2 - fabsf(blue) - fabsf(red)) : 0;
                lines[y].each[x] = WORD(RELATIVE(0, 0) + by_hue, RELATIVE(1, 0) + by_hue, blue, red);
            }
        }
        uint64_t squares[CELL * RUN];
        for (int x = 0; x < 2 * count; x++) squares[2 * x] = lines[0].pairs[x], squares[2 * x + 1] = lines[1].pairs[x];
        memcpy(quads + half * quad_row, squares, 2 * count * CHANNELS);
    }
#undef WORD
#undef RELATIVE
}

static TARGET void KERNEL(features)(const uint8_t *pixels, int planes, size_t rows, size_t columns, const Work *w,
                                    uint8_t *quads, uint8_t *cells) {
    const size_t count = rows * columns, plane = CELL * CELL * count, inner = columns - 2 * REACH;
    for (int number = planes - 1; number >= 0; number--) {
        KERNEL(by_cell)(pixels + number * plane, rows, columns, w->least, w->most, w->mean, w->bend);
        KERNEL(near)(rows, columns, w);
        if (!number) break;
        KERNEL(box)(SUM, 5, 1, rows, columns, w->mean, w->spare[0], w->hue[number - 1]);
        int16_t *restrict range = w->hue_range[number - 1];
        const int16_t *restrict most = w->near_most, *restrict least = w->near_least;
        for (size_t i = 0; i < count; i++) range[i] = most[i] - least[i];
    }
    KERNEL(far)(LEAST, rows, columns, w->spare[1], w, w->far_least);
    KERNEL(far)(MOST, rows, columns, w->spare[2], w, w->far_most);

    for (size_t row = 0; row < rows - 2 * REACH; row++)
        for (size_t column = 0; column < inner; column += RUN) {
            int run = inner - column < RUN ? (int)(inner - column) : RUN;
            size_t width = CELL * columns, first = (row + REACH) * columns + column + REACH;
            const uint8_t *corner = pixels + CELL * ((row + REACH) * width + column + REACH);
            uint8_t *to_quads = quads + (4 * row * inner + 2 * column) * CHANNELS;
            uint8_t *to_cells = cells + (row * inner + column) * CHANNELS;
            if (planes == 3)
                KERNEL(describe)(corner, 1, plane, width, w, first, run, to_quads, 2 * inner * CHANNELS, to_cells);
            else
                KERNEL(describe)(corner, 0, plane, width, w, first, run, to_quads, 2 * inner * CHANNELS, to_cells);
        }
}

#undef INLINE
