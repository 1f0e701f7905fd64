/* The two steps of a sweep that each instruction set spells differently. Part of a kernel body.
 *
 * compare:   sets black_if[n] to the pixels whose 16 random bits are below their threshold for n
 *            black neighbours, and returns the pixels where some threshold ties.
 * increment: adds one to the counter of each set bit. */

#if VECTOR_BYTES == 64

static inline TARGET __m512i KERNEL(look_up)(const uint8_t table[LEVELS], __m512i levels) {
    return _mm512_permutex2var_epi8(_mm512_loadu_si512(table), levels,
                                    _mm512_loadu_si512(table + 64));
}

static inline TARGET uint64_t KERNEL(compare)(const Lattice *lattice, const uint8_t *levels,
                                              const Coarse *coarse, uint64_t black_if[5]) {
    __m512i level = _mm512_loadu_si512(levels), nearest = _mm512_set1_epi8(-1);
    __m512i high = _mm512_load_si512(coarse->high), low = _mm512_load_si512(coarse->low);
    for (int count = 0; count <= 4; count++) {
        __m512i high_limit = KERNEL(look_up)(lattice->high_byte[count], level);
        __m512i low_limit = KERNEL(look_up)(lattice->low_byte[count], level);
        __mmask64 low_below = _mm512_cmplt_epu8_mask(low, low_limit);
        black_if[count] = _kor_mask64(_mm512_cmplt_epu8_mask(high, high_limit),
                                      _mm512_mask_cmpeq_epi8_mask(low_below, high, high_limit));
        nearest = _mm512_min_epu8(nearest, (high ^ high_limit) | (low ^ low_limit));
    }
    return _mm512_testn_epi8_mask(nearest, nearest);
}

static inline TARGET void KERNEL(increment)(uint8_t counters[64], uint64_t bits) {
    _mm512_storeu_si512(counters,
                        _mm512_sub_epi8(_mm512_loadu_si512(counters), _mm512_movm_epi8(bits)));
}

#elif VECTOR_BYTES == 32

static inline TARGET __m256i KERNEL(look_up)(const uint8_t *sixteen, __m256i index) {
    return _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(_mm_loadu_si128((void *)sixteen)), index);
}

static inline TARGET uint64_t KERNEL(compare)(const Lattice *lattice, const uint8_t *levels,
                                              const Coarse *coarse, uint64_t black_if[5]) {
    uint64_t ties = 0;
    memset(black_if, 0, 5 * sizeof *black_if);
    for (int half = 0; half < 64; half += 32) {
        __m256i level = _mm256_loadu_si256((void *)(levels + half));
        __m256i high_limit[5] = {{0}}, low_limit[5] = {{0}}, tied = {0};
        for (int first = 0; first < lattice->level_count; first += 16) {
            /* Levels outside these sixteen get their top bit set, and so look up zero. */
            __m256i index = _mm256_adds_epu8(level ^ _mm256_set1_epi8((char)first),
                                             _mm256_set1_epi8(0x70));
            for (int count = 0; count <= 4; count++) {
                high_limit[count] |= KERNEL(look_up)(lattice->high_byte[count] + first, index);
                low_limit[count] |= KERNEL(look_up)(lattice->low_byte[count] + first, index);
            }
        }
        __m256i high = _mm256_load_si256((void *)(coarse->high + half));
        __m256i low = _mm256_load_si256((void *)(coarse->low + half));
        __m256i sign = _mm256_set1_epi8(-128);
        for (int count = 0; count <= 4; count++) {
            __m256i same = _mm256_cmpeq_epi8(high, high_limit[count]);
            __m256i below = _mm256_cmpgt_epi8(high_limit[count] ^ sign, high ^ sign) |
                            (same & _mm256_cmpgt_epi8(low_limit[count] ^ sign, low ^ sign));
            black_if[count] |= (uint64_t)(uint32_t)_mm256_movemask_epi8(below) << half;
            tied |= same & _mm256_cmpeq_epi8(low, low_limit[count]);
        }
        ties |= (uint64_t)(uint32_t)_mm256_movemask_epi8(tied) << half;
    }
    return ties;
}

static inline TARGET void KERNEL(increment)(uint8_t counters[64], uint64_t bits) {
    const __m256i byte = _mm256_setr_epi64x(0, FIRST_COLUMN, 2 * FIRST_COLUMN, 3 * FIRST_COLUMN);
    const __m256i bit = _mm256_set1_epi64x((long long)0x8040201008040201u);
    for (int half = 0; half < 64; half += 32) {
        __m256i spread = _mm256_shuffle_epi8(_mm256_set1_epi32((int)(bits >> half)), byte) & bit;
        __m256i *to = (void *)(counters + half);
        _mm256_storeu_si256(to, _mm256_sub_epi8(_mm256_loadu_si256(to),
                                                _mm256_cmpeq_epi8(spread, bit)));
    }
}

#else

static inline uint64_t KERNEL(compare)(const Lattice *lattice, const uint8_t *levels,
                                       const Coarse *coarse, uint64_t black_if[5]) {
    uint64_t ties = 0, below[5] = {0};
    for (int bit = 63; bit >= 0; bit--) {
        const uint64_t *threshold = lattice->threshold[levels[bit]];
        uint64_t least = (uint64_t)coarse->high[bit] << 56 | (uint64_t)coarse->low[bit] << 48;
        int tied = 0;
        for (int count = 0; count <= 4; count++) {
            below[count] = 2 * below[count] + (least < threshold[2 * count]);
            tied |= !((least ^ threshold[2 * count]) >> 48);
        }
        ties = 2 * ties + tied;
    }
    memcpy(black_if, below, sizeof below);
    return ties;
}

static inline void KERNEL(increment)(uint8_t counters[64], uint64_t bits) {
    for (; bits; bits &= bits - 1) counters[__builtin_ctzll(bits)]++;
}

#endif
