/* The body of layer.c, included once for each instruction set. */
#define Lanes KERNEL(Lanes)
#define Reals KERNEL(Reals)
#define LANES (VECTOR_BYTES / 4)
#define VECTORS (GROUP / LANES)
/* The sums of this many lines and groups stay in registers. */
#define LINES (BLOCK / VECTORS)
#define MOST_GROUPS (VECTORS == 1 ? 3 : 1)
/* Arm multiplies signed bytes by signed ones, so there the inputs are moved down by this. */
#ifdef __aarch64__
#define SHIFT 128
#else
#define SHIFT 0
#endif

typedef int32_t Lanes __attribute__((vector_size(VECTOR_BYTES)));
typedef float Reals __attribute__((vector_size(VECTOR_BYTES)));

/* Each lane holds four bytes. Adds their four products to its sum. */
static inline TARGET Lanes KERNEL(dot)(Lanes sums, Lanes inputs, Lanes weights) {
#if VECTOR_BYTES == 64
    /* With the intrinsic, GCC 12 copies each sum to another register and back. */
    __asm__("vpdpbusd %2, %1, %0" : "+v"(sums) : "v"(inputs), "v"(weights));
    return sums;
#elif VECTOR_BYTES == 32
    __m256i pairs = _mm256_maddubs_epi16((__m256i)inputs, (__m256i)weights);
    return sums + (Lanes)_mm256_madd_epi16(pairs, _mm256_set1_epi16(1));
#elif defined(__x86_64__)
    __m128i a = (__m128i)inputs, b = (__m128i)weights;
    __m128i even = _mm_madd_epi16(a & _mm_set1_epi16(255), _mm_srai_epi16(_mm_slli_epi16(b, 8), 8));
    return sums + (Lanes)even + (Lanes)_mm_madd_epi16(_mm_srli_epi16(a, 8), _mm_srai_epi16(b, 8));
#elif defined(__aarch64__)
    int8x16_t a = (int8x16_t)inputs ^ vdupq_n_s8(-SHIFT), b = (int8x16_t)weights;
#ifdef __ARM_FEATURE_DOTPROD
    return (Lanes)vdotq_s32((int32x4_t)sums, a, b);
#else
    int16x8_t pairs = vpaddq_s16(vmull_s8(vget_low_s8(a), vget_low_s8(b)), vmull_high_s8(a, b));
    return (Lanes)vpadalq_s16((int32x4_t)sums, pairs);
#endif
#else
    for (int bit = 0; bit < 32; bit += 8) sums += (inputs >> bit & 255) * (((weights >> bit & 255) ^ 128) - 128);
    return sums;
#endif
}

static inline TARGET Lanes KERNEL(widened)(const uint8_t *bytes) {
#if VECTOR_BYTES == 64
    return (Lanes)_mm512_cvtepu8_epi32(_mm_loadu_si128((const __m128i *)bytes));
#elif VECTOR_BYTES == 32
    return (Lanes)_mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)bytes));
#else
    return (Lanes){bytes[0], bytes[1], bytes[2], bytes[3]};
#endif
}

/* Clamps to 0..255, and then flips these bits. */
static inline TARGET void KERNEL(narrow)(Lanes values, uint8_t flip, uint8_t *bytes) {
#if VECTOR_BYTES == 64
    __m128i packed = _mm512_cvtusepi32_epi8(_mm512_max_epi32((__m512i)values, _mm512_setzero_si512()));
    _mm_storeu_si128((__m128i *)bytes, packed ^ _mm_set1_epi8((char)flip));
#elif VECTOR_BYTES == 32
    __m128i words = _mm_packs_epi32(_mm256_castsi256_si128((__m256i)values), _mm256_extracti128_si256((__m256i)values, 1));
    _mm_storel_epi64((__m128i *)bytes, _mm_packus_epi16(words, words) ^ _mm_set1_epi8((char)flip));
#else
    values = (values & (values > 0)) | (values > 255);
    for (int lane = 0; lane < LANES; lane++) bytes[lane] = (uint8_t)values[lane] ^ flip;
#endif
}

static inline __attribute__((always_inline)) TARGET void KERNEL(weigh)(
    const Layer *layer, const Block *block, int first_line, size_t first_output, const int groups,
    const uint8_t *onto, uint8_t *result) {
    const size_t length = block->length, a_group = GROUP * block->runs * length, outputs = layer->outputs;
    const int8_t *weights = layer->weights + first_output / GROUP * a_group;
    Lanes sums[MOST_GROUPS * VECTORS][LINES];
#pragma GCC unroll 4
    for (int v = 0; v < groups * VECTORS; v++) {
        Lanes totals;
        memcpy(&totals, layer->totals + first_output + v * LANES, sizeof totals);
        totals *= SHIFT - layer->zero;
#pragma GCC unroll 8
        for (int line = 0; line < LINES; line++) sums[v][line] = totals;
    }
    for (int run = 0; run < block->runs; run++) {
        const uint8_t *const *sources = block->sources[run] + first_line;
        size_t k = 0;
        do {
            Lanes weight[MOST_GROUPS * VECTORS];
#pragma GCC unroll 4
            for (int v = 0; v < groups * VECTORS; v++)
                memcpy(weight + v, weights + v / VECTORS * a_group + v % VECTORS * VECTOR_BYTES, VECTOR_BYTES);
#pragma GCC unroll 8
            for (int line = 0; line < LINES; line++) {
                int32_t four;
                memcpy(&four, sources[line] + k, sizeof four);
#pragma GCC unroll 4
                for (int v = 0; v < groups * VECTORS; v++)
                    sums[v][line] = KERNEL(dot)(sums[v][line], (Lanes){0} + four, weight[v]);
            }
            weights += 4 * GROUP;
        } while ((k += 4) < length);
    }
    /* A signed byte is an unsigned one less 128, with its top bit flipped. */
    const int flip = layer->is_signed ? 128 : 0, onto_flip = onto && layer->is_onto_signed ? 128 : 0;
    const int count = block->count - first_line;
#pragma GCC unroll 4
    for (int v = 0; v < groups * VECTORS; v++) {
        Reals scale, bias;
        memcpy(&scale, layer->scale + first_output + v * LANES, sizeof scale);
        memcpy(&bias, layer->bias + first_output + v * LANES, sizeof bias);
        /* The offset makes truncation round to the nearest. */
        bias += 1024.5f;
#pragma GCC unroll 8
        for (int line = 0; line < LINES; line++) {
            if (line >= count) break;
            size_t place = (first_line + line) * outputs + first_output + v * LANES;
            Reals real = __builtin_convertvector(sums[v][line], Reals) * scale + bias;
            Lanes value = __builtin_convertvector(real, Lanes) + (flip - onto_flip - 1024);
            if (onto) value += KERNEL(widened)(onto + place) ^ onto_flip;
            KERNEL(narrow)(value, flip, result + place);
        }
    }
}

static TARGET void KERNEL(run_block)(const Layer *layer, const Block *block, const uint8_t *onto, uint8_t *result) {
    for (int first = 0, groups; first < layer->outputs; first += groups * GROUP) {
        int left = (layer->outputs - first) / GROUP;
        groups = MOST_GROUPS == 1 ? 1 : left == 4 ? 2 : left < MOST_GROUPS ? left : MOST_GROUPS;
        for (int line = 0; line < block->count; line += LINES) {
#if MOST_GROUPS > 1
            if (groups == 3) KERNEL(weigh)(layer, block, line, first, 3, onto, result);
            if (groups == 2) KERNEL(weigh)(layer, block, line, first, 2, onto, result);
#endif
            if (groups == 1) KERNEL(weigh)(layer, block, line, first, 1, onto, result);
        }
    }
}

#undef Lanes
#undef Reals
#undef LANES
#undef VECTORS
#undef LINES
#undef MOST_GROUPS
#undef SHIFT
