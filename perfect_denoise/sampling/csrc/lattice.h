/* The model, laid out for the kernels.
 *
 * The image is cut into blocks of 16x16 pixels. A block has four planes, one for each parity of
 * row and column, and a plane's 8x8 pixels are the bits of one word. No two pixels of a plane are
 * neighbours, so a whole word is updated at once. */
#ifndef LATTICE_H
#define LATTICE_H

#include <stddef.h>
#include <stdint.h>

#define LEVELS 128
#define BLOCK 16
#define BLOCK_PIXELS (BLOCK * BLOCK)

enum { UP, DOWN, LEFT, RIGHT };

/* One block of both chains. A set bit is black. */
typedef struct {
    uint64_t top[4], bottom[4];
} Spins;

/* What the levels of one block are like. */
typedef struct {
    uint8_t lowest[4], highest[4]; /* by plane */
    uint8_t sixteens[4];           /* by plane: bit k is set if a level is from 16k to 16k + 15 */
    float doubt; /* how many pixels one sweep is expected to leave undecided, at most */
} Summary;

typedef struct {
    int height, width, periodic, kernel, level_count;
    int block_rows, block_columns;
    double beta;
    const uint8_t *levels; /* row by row; borrowed */
    uint8_t *block_levels; /* block by block, plane by plane */
    Summary *summaries;    /* by block */
    Spins *start;          /* by block: the bounds that the field alone gives */
    int fixed_levels[2];   /* a level that is surely white, and one surely black; or -1 */
    int is_mostly_sure;    /* whether one sweep decides most blocks */
    /* By level and by 4 + the sum of the neighbours: P(black), and that times 2^64. */
    double black_chance[LEVELS][9], white_chance[LEVELS][9];
    uint64_t threshold[LEVELS][9];
    /* By level: how far its neighbours can move a pixel's P(black). */
    float influence[LEVELS];
    /* The top two bytes of the thresholds, by the number of black neighbours out of four. Their top
     * bits are flipped, since vectors compare bytes as signed. */
    _Alignas(64) uint8_t high_byte[5][LEVELS], low_byte[5][LEVELS];
} Lattice;

/* Returns NULL when memory runs out. */
Lattice *lattice_new(const uint8_t *levels, int height, int width, const double *field,
                     int level_count, double beta, int periodic, int kernel, int threads);
void lattice_free(Lattice *lattice);

/* Writes the top chain as one byte a pixel, 1 for black. */
void lattice_unpack(const Lattice *lattice, const Spins *spins, uint8_t *black, int threads);

static inline int smaller(int a, int b) { return a < b ? a : b; }
static inline int larger(int a, int b) { return a > b ? a : b; }

static inline size_t block_count(const Lattice *lattice) {
    return (size_t)lattice->block_rows * lattice->block_columns;
}

/* Whether the field leaves any pixel of a block free. */
static inline int is_open(const Lattice *lattice, size_t block) {
    return lattice->start[block].top[0] != lattice->start[block].bottom[0];
}

static inline uint32_t block_of(const Lattice *lattice, int y, int x) {
    return (uint32_t)(y >> 4) * lattice->block_columns + (x >> 4);
}

static inline int plane_of(int y, int x) { return (y & 1) * 2 + (x & 1); }
static inline int bit_of(int y, int x) { return (y & 14) * 4 + (x & 15) / 2; }

/* The bits of a plane that lie in the first `rows` rows and `columns` columns of a block. */
static inline uint64_t corner_bits(int plane, int rows, int columns) {
    int down = smaller(8, (rows + 1 - plane / 2) / 2);
    int across = smaller(8, (columns + 1 - plane % 2) / 2);
    return down ? (((1u << across) - 1) * 0x0101010101010101u) >> (64 - 8 * down) : 0;
}

/* Steps to a neighbour. Returns 0 where a free edge has none. */
static inline int step(const Lattice *lattice, int side, int *y, int *x) {
    int *moving = side < LEFT ? y : x, extent = side < LEFT ? lattice->height : lattice->width;
    *moving += side % 2 ? 1 : -1;
    if (*moving >= 0 && *moving < extent) return 1;
    *moving = *moving < 0 ? extent - 1 : 0;
    return lattice->periodic;
}

#endif
