#include "strips.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "philox.h"

#define MAX_WIDTH 10
#define MAX_LENGTH 48
#define MAX_LANES 8
#define PHASES 3

/* Recent sweeps run on most of the image and use cheap strips. Older ones run only on stubborn
 * pockets, and can afford wide ones. */
typedef struct {
    uint64_t until;
    int width, length;
    double cost;
} Shape;

static const Shape SHAPES[] = {{4, 5, 32, 40}, {128, 8, 40, 100}, {UINT64_MAX, 10, 48, 400}};

static Shape shape_at(uint64_t time) {
    const Shape *shape = SHAPES;
    while (time >= shape->until) shape++;
    return *shape;
}

double strip_cost(uint64_t time) { return shape_at(time).cost; }

/* One axis, cut into pieces. Piece k starts at k * size - offset. */
typedef struct {
    int extent, size, offset, count, periodic;
} Cut;

static Cut cut_axis(int extent, int size, int periodic, uint32_t fraction) {
    if (!periodic && extent <= size) return (Cut){extent, extent, 0, 1, 0};
    if (size >= extent) size = extent - 1; /* a piece must not touch itself round the torus */
    int offset = (int)((uint64_t)fraction * size >> 32);
    return (Cut){extent, size, offset, (extent + (periodic ? 0 : offset) + size - 1) / size, periodic};
}

static int piece_at(Cut cut, int position) {
    int shifted = position + cut.offset;
    return (cut.periodic && shifted >= cut.extent ? shifted - cut.extent : shifted) / cut.size;
}

/* Lists a piece's coordinates from index 1, between those of its two neighbours (-1 for none). */
static int piece_coordinates(Cut cut, int piece, int *coordinates) {
    int start = piece * cut.size - cut.offset;
    int end = smaller(start + cut.size, cut.periodic ? cut.extent - cut.offset : cut.extent);
    if (!cut.periodic) start = larger(start, 0);
    for (int at = start - 1; at <= end; at++) {
        int wrapped = at < 0 ? at + cut.extent : at >= cut.extent ? at - cut.extent : at;
        *coordinates++ = cut.periodic || wrapped == at ? wrapped : -1;
    }
    return end - start;
}

/* Neighbouring pieces get different colours; an odd ring needs a third. */
static int piece_colour(Cut cut, int piece) {
    return cut.periodic && piece == cut.count - 1 && piece % 2 == 0 ? 2 : piece % 2;
}

enum { TOP = 1, BOTTOM = 2 };

typedef struct {
    uint32_t number;
    int width, length, chains;
    int across[MAX_WIDTH + 2], along[MAX_LENGTH + 2];
} Strip;

/* Strips that do not touch are solved side by side, one to a vector lane. A lane's numbers for
 * slice j and pixel i are at [j][i][lane]. */
typedef struct {
    int width, length, count;
    double unlike; /* the weight of a pair that disagrees */
    double within_slice[1 << MAX_WIDTH];
    Strip strips[MAX_LANES];
    double black[MAX_LENGTH][MAX_WIDTH][MAX_LANES], white[MAX_LENGTH][MAX_WIDTH][MAX_LANES];
    double ahead[(MAX_LENGTH + 2) * (1 << MAX_WIDTH) * MAX_LANES] __attribute__((aligned(64)));
    uint16_t drawn[MAX_LANES][MAX_LENGTH];
} Batch;

struct StripScratch {
    Batch batch;
    uint8_t *listed; /* by strip */
    uint32_t *list;
    size_t capacity;
};

#define BODY "strips_kernel.h"
#include "each_target.h"

typedef struct {
    Region *region;
    Batch *batch;
    Cut across, along;
    int upright;
    uint64_t key, time;
} Pass;

static void solve_and_store(const Pass *pass) {
    static void (*const kernels[KERNEL_COUNT])(Batch *, uint64_t, uint64_t) = EVERY_KERNEL(solve);
    Region *region = pass->region;
    Batch *batch = pass->batch;
    kernels[region->lattice->kernel](batch, pass->key, pass->time);
    for (int lane = 0; lane < batch->count; lane++) {
        const Strip *strip = batch->strips + lane;
        for (int j = 0; j < strip->length; j++)
            for (int i = 0; i < strip->width; i++) {
                int y = pass->upright ? strip->along[j + 1] : strip->across[i + 1];
                int x = pass->upright ? strip->across[i + 1] : strip->along[j + 1];
                uint32_t slot = region->slot_of[block_of(region->lattice, y, x)];
                if (slot == HELD) continue;
                int black = batch->drawn[lane][j] >> i & 1, plane = plane_of(y, x);
                Spins *spins = region->spins + slot;
                if (strip->chains & TOP) set_bit(&spins->top[plane], bit_of(y, x), black);
                if (strip->chains & BOTTOM) set_bit(&spins->bottom[plane], bit_of(y, x), black);
            }
    }
    batch->count = 0;
}

/* The sum of the spins round a strip, as felt by each of its pixels, in each chain. */
typedef struct {
    int8_t top[MAX_LENGTH][MAX_WIDTH], bottom[MAX_LENGTH][MAX_WIDTH];
} Border;

static inline void feel(const Pass *pass, int across, int along, int j, int i, Border *border) {
    if (across < 0 || along < 0) return;
    Neighbours black = {0};
    add_neighbour(pass->region, pass->upright ? along : across, pass->upright ? across : along, &black);
    border->top[j][i] += (int8_t)(2 * black.top - 1);
    border->bottom[j][i] += (int8_t)(2 * black.bottom - 1);
}

/* A strip cut short by the image's edge is filled out with pixels pinned to white, whose pull on
 * the real ones is cancelled here. */
static void enqueue(const Pass *pass, const Strip *strip, int chains, int8_t sum[][MAX_WIDTH]) {
    const Lattice *lattice = pass->region->lattice;
    Batch *batch = pass->batch;
    int lane = batch->count++;
    batch->strips[lane] = *strip;
    batch->strips[lane].chains = chains;
    size_t across_step = pass->upright ? 1 : lattice->width;
    size_t along_step = pass->upright ? lattice->width : 1;
    for (int j = 0; j < batch->length; j++)
        for (int i = 0; i < batch->width; i++) {
            double black = 0, white = 1;
            if (j < strip->length && i < strip->width) {
                int level = lattice->levels[strip->across[i + 1] * across_step +
                                            strip->along[j + 1] * along_step];
                int fillers = (i + 1 == strip->width && i + 1 < batch->width) +
                              (j + 1 == strip->length && j + 1 < batch->length);
                double cancel = fillers == 0 ? 1 : fillers == 1 ? batch->unlike
                                                                : batch->unlike * batch->unlike;
                black = lattice->black_chance[level][4 + sum[j][i]];
                white = lattice->white_chance[level][4 + sum[j][i]] * cancel;
            }
            batch->black[j][i][lane] = black;
            batch->white[j][i][lane] = white;
        }
    if (batch->count == 2 << lattice->kernel) solve_and_store(pass);
}

static void redraw(const Pass *pass, uint32_t number) {
    Strip strip = {.number = number};
    strip.width = piece_coordinates(pass->across, number / pass->along.count, strip.across);
    strip.length = piece_coordinates(pass->along, number % pass->along.count, strip.along);
    Border border = {0};
    for (int j = 0; j < strip.length; j++) {
        feel(pass, strip.across[0], strip.along[j + 1], j, 0, &border);
        feel(pass, strip.across[strip.width + 1], strip.along[j + 1], j, strip.width - 1, &border);
    }
    for (int i = 0; i < strip.width; i++) {
        feel(pass, strip.across[i + 1], strip.along[0], 0, i, &border);
        feel(pass, strip.across[i + 1], strip.along[strip.length + 1], strip.length - 1, i, &border);
    }
    int chains_differ = memcmp(border.top, border.bottom, sizeof border.top);
    enqueue(pass, &strip, chains_differ ? TOP : TOP | BOTTOM, border.top);
    if (chains_differ) enqueue(pass, &strip, BOTTOM, border.bottom);
}

/* The pieces under one side of a block. Returns their number. */
static int pieces_under(Cut cut, int start, int pieces[BLOCK]) {
    int count = 0;
    for (int at = start; at < smaller(start + BLOCK, cut.extent); at++) {
        int piece = piece_at(cut, at);
        if (!count || piece != pieces[count - 1]) pieces[count++] = piece;
    }
    return count;
}

/* Lists each strip that meets the region, once. Returns their number, or -1 without memory. */
static long list_strips(const Pass *pass, StripScratch *scratch) {
    size_t count = 0, total = (size_t)pass->across.count * pass->along.count;
    if (total > scratch->capacity) {
        free(scratch->listed);
        free(scratch->list);
        scratch->listed = calloc(total, 1);
        scratch->list = malloc(total * sizeof(uint32_t));
        scratch->capacity = scratch->listed && scratch->list ? total : 0;
        if (!scratch->capacity) return -1;
    }
    for (uint32_t slot = 1; slot < pass->region->end; slot++) {
        const Link *link = pass->region->links + slot;
        int across[BLOCK], along[BLOCK];
        int across_count = pieces_under(pass->across, pass->upright ? link->x : link->y, across);
        int along_count = pieces_under(pass->along, pass->upright ? link->y : link->x, along);
        for (int i = 0; i < across_count; i++)
            for (int j = 0; j < along_count; j++) {
                uint32_t number = (uint32_t)across[i] * pass->along.count + along[j];
                if (!scratch->listed[number]) scratch->list[count++] = number;
                scratch->listed[number] = 1;
            }
    }
    for (size_t i = 0; i < count; i++) scratch->listed[scratch->list[i]] = 0;
    return (long)count;
}

static void prepare_batch(Batch *batch, int width, int length, double beta) {
    batch->width = width;
    batch->length = length;
    batch->count = 0;
    batch->unlike = exp(-beta);
    batch->within_slice[0] = batch->within_slice[1] = 1;
    for (int i = 1; i < width; i++)
        for (int slice = 0; slice < 1 << i; slice++) {
            double weight = batch->within_slice[slice], broken = weight * batch->unlike;
            int last_black = slice >> (i - 1);
            batch->within_slice[slice] = last_black ? broken : weight;
            batch->within_slice[slice + (1 << i)] = last_black ? weight : broken;
        }
}

int sweep_strips(Region *region, StripScratch **scratch, uint64_t key, uint64_t time,
                 const volatile uint8_t *stop) {
    if (!*scratch) {
        if (!(*scratch = aligned_alloc(64, sizeof **scratch))) return 0;
        (*scratch)->listed = NULL;
        (*scratch)->list = NULL;
        (*scratch)->capacity = 0;
    }
    const Lattice *lattice = region->lattice;
    Shape shape = shape_at(time);
    /* Multiples of two irrational numbers spread the offsets evenly. */
    uint32_t turn = (uint32_t)(time / 2);
    Pass pass = {region, &(*scratch)->batch, .upright = time % 2, .key = key, .time = time};
    pass.across = cut_axis(pass.upright ? lattice->width : lattice->height, shape.width,
                           lattice->periodic, turn * 0x9E3779B9u);
    pass.along = cut_axis(pass.upright ? lattice->height : lattice->width, shape.length,
                          lattice->periodic, turn * 0x6A09E667u);
    prepare_batch(pass.batch, pass.across.size, pass.along.size, lattice->beta);

    long count = list_strips(&pass, *scratch);
    for (int phase = 0; phase < PHASES; phase++) {
        for (long i = 0; i < count && !*stop; i++) {
            uint32_t number = (*scratch)->list[i];
            int colour = piece_colour(pass.across, number / pass.along.count) +
                         piece_colour(pass.along, number % pass.along.count);
            if (colour % PHASES == phase) redraw(&pass, number);
        }
        if (pass.batch->count) solve_and_store(&pass);
    }
    return count >= 0;
}

void strip_scratch_free(StripScratch *scratch) {
    if (!scratch) return;
    free(scratch->listed);
    free(scratch->list);
    free(scratch);
}
