/* The open bonds of one random-cluster configuration, on a lattice or on any graph. */
#ifndef BONDS_H
#define BONDS_H

#include <stdint.h>

/* A configuration has a byte for each site, with bit d set if its bond in direction d is open. The
 * first four run clockwise, and d ^ 2 is the opposite of d. A site of a graph uses only GHOST, and
 * after the sites comes a byte for each entry of the graph's matrix. */
enum { RIGHT, DOWN, LEFT, UP, BEHIND, GHOST, IN_FRONT };
enum { PAIR_BITS = 0x5F, ON_SEAM = 0x80 };

typedef struct {
    int64_t sites;
    /* A lattice: its width, height and depth, and the step between sites in each direction. */
    int64_t sides[3], steps[7];
    int periodic;
    /* Or a graph, as compressed sparse rows. An entry's mirror is that across the diagonal. */
    const int64_t *starts, *mirrors;
    const int32_t *columns;
} Network;

/* `way` is a direction on a lattice, and an entry of a graph. The ghost is site -1. */
typedef struct {
    int64_t site, way, other;
} Bond;

static inline int crosses_seam(const Network *network, int64_t site, int direction) {
    const int axis = direction >= BEHIND ? 2 : direction & 1;
    const uint32_t side = network->sides[axis], step = network->steps[direction & ~2];
    return (uint32_t)site / step % side == (direction & 2 ? 0 : side - 1);
}

/* The neighbour of a lattice's site, whose own byte is `flags`. */
static inline int64_t beside(const Network *network, uint8_t flags, int64_t site, int direction) {
    const int64_t step = network->steps[direction];
    if (__builtin_expect(flags & ON_SEAM, 0) && crosses_seam(network, site, direction))
        return site - step * (network->sides[direction >= BEHIND ? 2 : direction & 1] - 1);
    return site + step;
}

static inline void set_bit(uint8_t *byte, int bit, int value) { *byte = (*byte & ~(1 << bit)) | value << bit; }

static inline void set_bond(const Network *network, uint8_t *bonds, Bond bond, int is_open) {
    if (bond.other < 0) {
        set_bit(&bonds[bond.site], GHOST, is_open);
    } else if (network->starts) {
        bonds[network->sites + bond.way] = bonds[network->sites + network->mirrors[bond.way]] = is_open;
    } else {
        set_bit(&bonds[bond.site], bond.way, is_open);
        set_bit(&bonds[bond.other], bond.way ^ 2, is_open);
    }
}

#endif
