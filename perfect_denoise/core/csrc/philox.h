/* Philox4x32-10 (Salmon et al., 2011). A counter-based generator, so any random number can be
 * fetched by its address, in any order and on any thread. */
#ifndef PHILOX_H
#define PHILOX_H

#include <stdint.h>

#define PHILOX_ROUNDS 10
#define PHILOX_MULTIPLIER_0 0xD2511F53u
#define PHILOX_MULTIPLIER_1 0xCD9E8D57u
#define PHILOX_KEY_STEP_0 0x9E3779B9u
#define PHILOX_KEY_STEP_1 0xBB67AE85u

/* Output words 0 and 1, then 2 and 3, each pair little-endian. */
typedef struct {
    uint64_t first, second;
} Random;

/* The counter's four words are (place, low half of time, high half of time, purpose). */
static inline Random philox(uint64_t key, uint32_t place, uint64_t time, uint32_t purpose) {
    uint32_t c0 = place, c1 = (uint32_t)time, c2 = (uint32_t)(time >> 32), c3 = purpose;
    uint32_t k0 = (uint32_t)key, k1 = (uint32_t)(key >> 32);
    for (int round = 0; round < PHILOX_ROUNDS; round++) {
        uint64_t p0 = (uint64_t)PHILOX_MULTIPLIER_0 * c0, p1 = (uint64_t)PHILOX_MULTIPLIER_1 * c2;
        c0 = (uint32_t)(p1 >> 32) ^ c1 ^ k0;
        c1 = (uint32_t)p1;
        c2 = (uint32_t)(p0 >> 32) ^ c3 ^ k1;
        c3 = (uint32_t)p0;
        k0 += PHILOX_KEY_STEP_0;
        k1 += PHILOX_KEY_STEP_1;
    }
    return (Random){c0 | (uint64_t)c1 << 32, c2 | (uint64_t)c3 << 32};
}

/* Uniform on [0, 1), from the top 53 bits. */
static inline double unit_interval(uint64_t bits) { return (double)(bits >> 11) * 0x1p-53; }

#endif
