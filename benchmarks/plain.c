/* Coupling from the past with no tricks: a byte a pixel, and the whole image at every doubling.
 * The edges are held white, so it is fit for timing only.
 *
 * Usage: plain WIDTH HEIGHT BETA PHI FILE, where FILE has a byte a pixel and 1 is black. Prints T. */
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static uint64_t splitmix(uint64_t *state) {
    uint64_t z = *state += 0x9E3779B97F4A7C15u;
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9u;
    z = (z ^ z >> 27) * 0x94D049BB133111EBu;
    return z ^ z >> 31;
}

int main(int count, char **words) {
    if (count != 6) return 2;
    const long width = atol(words[1]), height = atol(words[2]), row = width + 2;
    const long size = row * (height + 2);
    uint8_t *restrict seen = calloc(size, 1), *restrict upper = calloc(size, 1);
    uint8_t *restrict lower = calloc(size, 1);
    FILE *file = fopen(words[5], "rb");
    for (long y = 1; y <= height; y++)
        if (!file || !fread(seen + y * row + 1, width, 1, file)) return 1;

    uint64_t below[2][5];
    for (int colour = 0; colour < 2; colour++)
        for (int black = 0; black < 5; black++) {
            double odds = atof(words[3]) * (2 * black - 4) + atof(words[4]) * (4 * colour - 2);
            below[colour][black] = 0x1p64 / (1 + exp(-odds));
        }

    long past = 8;
    do {
        past *= 2;
        memset(lower, 0, size);
        for (long y = 1; y <= height; y++) memset(upper + y * row + 1, 1, width);
        for (long half_sweep = 2 * past; half_sweep; half_sweep--) {
            uint64_t state = half_sweep * 0xD1B54A32D192ED03u;
            for (long y = 1; y <= height; y++)
                for (long i = y * row + 1 + (y + half_sweep) % 2; i <= y * row + width; i += 2) {
                    uint64_t u = splitmix(&state), *limit = below[seen[i]];
                    upper[i] = u < limit[upper[i - row] + upper[i - 1] + upper[i + 1] + upper[i + row]];
                    lower[i] = u < limit[lower[i - row] + lower[i - 1] + lower[i + 1] + lower[i + row]];
                }
        }
    } while (memcmp(upper, lower, size));
    return printf("%ld\n", past) < 0;
}
