#include "lattice.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "parallel.h"

/* Works from the rarer colour, whose probability a double holds with full precision. */
static uint64_t threshold_for(double black, double white) {
    if (black <= white) return (uint64_t)ldexp(black, 64);
    return UINT64_MAX - (uint64_t)ldexp(white, 64);
}

static void tabulate(Lattice *lattice, int level, double field) {
    for (int sum = -4; sum <= 4; sum++) {
        double log_odds = isinf(field) ? field : 2 * (lattice->beta / 2 * sum + field);
        double black = 1 / (1 + exp(-log_odds)), white = 1 / (1 + exp(log_odds));
        lattice->black_chance[level][sum + 4] = black;
        lattice->white_chance[level][sum + 4] = white;
        lattice->threshold[level][sum + 4] = threshold_for(black, white);
    }
    if (isinf(field) && lattice->fixed_levels[field > 0] < 0) lattice->fixed_levels[field > 0] = level;
    for (int count = 0; count <= 4; count++) {
        lattice->high_byte[count][level] = (uint8_t)(lattice->threshold[level][2 * count] >> 56) ^ 128;
        lattice->low_byte[count][level] = (uint8_t)(lattice->threshold[level][2 * count] >> 48) ^ 128;
    }
    lattice->influence[level] = (float)(lattice->black_chance[level][8] - lattice->black_chance[level][0]);
}

static Summary summary_of(const Lattice *lattice, const uint8_t *levels) {
    Summary summary = {.doubt = 0};
    for (int plane = 0; plane < 4; plane++, levels += 64) {
        uint8_t lowest = 255, highest = 0;
        for (int i = 0; i < 64; i++) {
            lowest = levels[i] < lowest ? levels[i] : lowest;
            highest = levels[i] > highest ? levels[i] : highest;
        }
        int sixteens = 1 << lowest / 16;
        float doubt[4] = {lowest == highest ? 64 * lattice->influence[lowest] : 0};
        for (int i = 0; i < 64 && lowest < highest; i += 4)
            for (int j = 0; j < 4; j++) {
                sixteens |= 1 << levels[i + j] / 16;
                doubt[j] += lattice->influence[levels[i + j]];
            }
        summary.lowest[plane] = lowest;
        summary.highest[plane] = highest;
        summary.sixteens[plane] = (uint8_t)sixteens;
        summary.doubt += (doubt[0] + doubt[1]) + (doubt[2] + doubt[3]);
    }
    return summary;
}

/* A block whose pixels are all fixed starts decided, and is never swept for its own sake. */
static Spins start_of(const Lattice *lattice, const uint8_t *levels, int rows, int columns) {
    Spins open = {{0}, {0}}, fixed;
    uint64_t unfixed = 0;
    for (int plane = 0; plane < 4; plane++) {
        uint64_t bits[2] = {0, 0};
        for (int colour = 0; colour < 2; colour++) {
            uint8_t is[64], level = (uint8_t)lattice->fixed_levels[colour];
            for (int i = 0; i < 64; i++) is[i] = levels[64 * plane + i] == level;
            for (int i = 0; i < 8; i++) {
                uint64_t eight;
                memcpy(&eight, is + 8 * i, 8);
                bits[colour] |= (eight * 0x0102040810204080u >> 56) << 8 * i;
            }
        }
        open.top[plane] = corner_bits(plane, rows, columns);
        fixed.top[plane] = fixed.bottom[plane] = bits[1] & open.top[plane];
        unfixed |= open.top[plane] & ~(bits[0] | bits[1]);
    }
    return unfixed ? open : fixed;
}

static void pack_block_row(void *context, long row, int worker) {
    Lattice *lattice = context;
    size_t row_bytes = (size_t)lattice->block_columns * BLOCK_PIXELS;
    memset(lattice->block_levels + row * row_bytes, 0, row_bytes);
    for (int y = (int)row * BLOCK; y < smaller(lattice->height, (int)(row + 1) * BLOCK); y++)
        for (int x = 0; x < lattice->width; x += BLOCK) {
            uint8_t line[BLOCK] = {0};
            const uint8_t *from = lattice->levels + (size_t)y * lattice->width + x;
            if (x + BLOCK > lattice->width) from = memcpy(line, from, lattice->width - x);
            uint8_t *to = lattice->block_levels + (size_t)block_of(lattice, y, x) * BLOCK_PIXELS +
                          plane_of(y, 0) * 64 + bit_of(y, 0);
            for (int j = 0; j < 8; j++) {
                to[j] = from[2 * j];
                to[64 + j] = from[2 * j + 1];
            }
        }
    for (int x = 0; x < lattice->width; x += BLOCK) {
        size_t block = block_of(lattice, (int)row * BLOCK, x);
        const uint8_t *levels = lattice->block_levels + block * BLOCK_PIXELS;
        lattice->summaries[block] = summary_of(lattice, levels);
        lattice->start[block] = start_of(lattice, levels, lattice->height - (int)row * BLOCK, lattice->width - x);
    }
}

Lattice *lattice_new(const uint8_t *levels, int height, int width, const double *field,
                     int level_count, double beta, int periodic, int kernel, int threads) {
    Lattice *lattice = aligned_alloc(64, sizeof *lattice);
    if (!lattice) return NULL;
    memset(lattice, 0, sizeof *lattice);
    lattice->height = height;
    lattice->width = width;
    lattice->periodic = periodic;
    lattice->kernel = kernel;
    lattice->level_count = level_count;
    lattice->block_rows = (height + BLOCK - 1) / BLOCK;
    lattice->block_columns = (width + BLOCK - 1) / BLOCK;
    lattice->beta = beta;
    lattice->levels = levels;
    lattice->block_levels = aligned_alloc(64, block_count(lattice) * BLOCK_PIXELS);
    lattice->summaries = malloc(block_count(lattice) * sizeof(Summary));
    lattice->start = malloc(block_count(lattice) * sizeof(Spins));
    lattice->fixed_levels[0] = lattice->fixed_levels[1] = -1;
    if (!lattice->block_levels || !lattice->summaries || !lattice->start) {
        lattice_free(lattice);
        return NULL;
    }
    for (int level = 0; level < level_count; level++) tabulate(lattice, level, field[level]);
    parallel_for(lattice->block_rows, threads, pack_block_row, lattice);
    size_t sure = 0;
    for (size_t block = 0; block < block_count(lattice); block++)
        sure += lattice->summaries[block].doubt < 1;
    lattice->is_mostly_sure = 2 * sure > block_count(lattice);
    return lattice;
}

void lattice_free(Lattice *lattice) {
    if (!lattice) return;
    free(lattice->block_levels);
    free(lattice->summaries);
    free(lattice->start);
    free(lattice);
}

typedef struct {
    const Lattice *lattice;
    const Spins *spins;
    uint8_t *black;
} Unpacking;

/* Four bits of the even plane and four of the odd one, as eight alternating bytes. */
static uint64_t interleave(uint64_t even, uint64_t odd) {
    const uint64_t spread = 0x0000200040008001u, units = 0x0001000100010001u;
    return ((even & 15) * spread & units) | ((odd & 15) * spread & units) << 8;
}

static void unpack_block_row(void *context, long row, int worker) {
    const Unpacking *job = context;
    const Lattice *lattice = job->lattice;
    for (int y = (int)row * BLOCK; y < smaller(lattice->height, (int)(row + 1) * BLOCK); y++)
        for (int x = 0; x < lattice->width; x += BLOCK) {
            const uint64_t *planes = job->spins[block_of(lattice, y, x)].top + plane_of(y, 0);
            uint64_t even = planes[0] >> bit_of(y, 0), odd = planes[1] >> bit_of(y, 0);
            uint64_t line[2] = {interleave(even, odd), interleave(even >> 4, odd >> 4)};
            uint8_t *to = job->black + (size_t)y * lattice->width + x;
            if (x + BLOCK <= lattice->width) memcpy(to, line, BLOCK);
            else memcpy(to, line, lattice->width - x);
        }
}

void lattice_unpack(const Lattice *lattice, const Spins *spins, uint8_t *black, int threads) {
    Unpacking job = {lattice, spins, black};
    parallel_for(lattice->block_rows, threads, unpack_block_row, &job);
}
