/* Whether a bond of a flat grid is a bridge, by following the walls of the faces beside it.
 * Walls are much shorter than clusters. */
#ifndef WALLS_H
#define WALLS_H

#include "bonds.h"

/* WOUND: round the torus, where a closed walk need not part two clusters. */
typedef enum { WALKING, JOINED, APART, WOUND } Verdict;

typedef struct {
    int64_t site, winding;
    int direction; /* in which it last moved */
} Walk;

/* By a site's open bonds and the direction of arrival: the leftmost bond by which to leave. */
#define TURN(bonds, d) \
    ((bonds) >> ((d) + 3) % 4 & 1 ? ((d) + 3) % 4 : (bonds) >> (d) & 1 ? (d) : (bonds) >> ((d) + 1) % 4 & 1 ? ((d) + 1) % 4 : (d) ^ 2)
#define TURNS(bonds) {TURN(bonds, 0), TURN(bonds, 1), TURN(bonds, 2), TURN(bonds, 3)}
static const uint8_t NEXT_BOND[16][4] = {
    TURNS(0), TURNS(1), TURNS(2),  TURNS(3),  TURNS(4),  TURNS(5),  TURNS(6),  TURNS(7),
    TURNS(8), TURNS(9), TURNS(10), TURNS(11), TURNS(12), TURNS(13), TURNS(14), TURNS(15),
};

/* One step of a walk that set out from `home` as if it had come along the bond `way` from `goal`. */
static inline Verdict walk_on(const Network *network, const uint8_t *bonds, Walk *walk, int64_t home, int way,
                              int64_t goal) {
    const int64_t site = walk->site;
    const uint8_t flags = bonds[site];
    const int direction = walk->direction = NEXT_BOND[flags & 15][walk->direction];
    const int64_t place = 4 * site + direction;
    if (place == 4 * goal + (way ^ 2)) return JOINED;
    if (place == 4 * home + way) return walk->winding ? WOUND : APART;
    walk->site = beside(network, flags, site, direction);
    /* Crossing a seam one way adds what crossing it back takes away. */
    if (__builtin_expect(flags & ON_SEAM, 0) && walk->site != site + network->steps[direction])
        walk->winding += (direction < LEFT ? 1 : -1) * ((int64_t)1 << 32 * (direction % 2));
    return WALKING;
}

/* Whether `goal` turns up on a way straight across the torus, which goes round each face that it
 * meets. If not, the goal may still be joined to the start. */
static int leads_across(const Network *network, const uint8_t *bonds, int64_t site, int heading, int64_t goal,
                        int64_t *cost) {
    for (int64_t gone = 0; gone <= network->sides[heading & 1];) {
        const int64_t start = site;
        const int first = bonds[site] >> heading & 1 ? heading : NEXT_BOND[bonds[site] & 15][heading ^ 2];
        int64_t moved[4] = {0};
        for (int direction = first;;) {
            site = beside(network, bonds[site], site, direction);
            moved[direction ^ heading]++;
            ++*cost;
            if (site == goal) return 1;
            if (moved[1] == moved[3] && moved[0] > moved[2]) break;
            direction = NEXT_BOND[bonds[site] & 15][direction];
            if (site == start && direction == first) return 0;
        }
        gone += moved[0] - moved[2];
    }
    return 0;
}

/* Follows the wall from both ends of a bond in turn. In the plane, coming back to the end that one
 * started from shows that the bond is a bridge. Leaves the bond in any state. */
static inline Verdict walk_round(const Network *network, uint8_t *bonds, Bond bond, int64_t *cost) {
    Walk a = {bond.site, 0, bond.way ^ 2}, b = {bond.other, 0, bond.way};
    Verdict first, second = WALKING;
    int64_t steps = 1;
    set_bond(network, bonds, bond, 1);
    while (!(first = walk_on(network, bonds, &a, bond.site, bond.way, bond.other)) &&
           !(second = walk_on(network, bonds, &b, bond.other, bond.way ^ 2, bond.site)))
        steps++;
    *cost += steps / 2;
    if (first != WOUND && second != WOUND) return first ? first : second;
    /* Usually one cluster winds round the torus, and the other end is on its far side. A walk has
     * its cluster on its right. */
    const int64_t winding = first ? a.winding : b.winding;
    const int heading = (int32_t)winding ? ((int32_t)winding > 0 ? DOWN : UP) : winding > 0 ? LEFT : RIGHT;
    set_bond(network, bonds, bond, 0);
    return leads_across(network, bonds, first ? bond.site : bond.other, heading, first ? bond.other : bond.site, cost)
               ? JOINED
               : WOUND;
}

#endif
