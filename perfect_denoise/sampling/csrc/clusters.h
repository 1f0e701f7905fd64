/* The heat bath on the bonds of the random-cluster model (Sweeny, 1983), which is monotone for one
 * state or more. A field of one sign is bonds to one extra site, the ghost. */
#ifndef CLUSTERS_H
#define CLUSTERS_H

#include "bonds.h"
#include "past.h"

typedef struct {
    Network network;
    int states, has_field, ghost_is_black;
    /* The chance that a bond opens if its ends are joined without it. A lattice has one for bonds
     * within a slice and one for those between, and one for each level of the field. A graph has one
     * for each entry, and for each site. */
    const double *pair_chances, *ghost_chances;
    const uint8_t *levels;
} ClusterModel;

/* The last two are scratch space for a search, with an item for each site. `marks` stays zero. */
typedef struct {
    uint8_t *bonds, *marks;
    uint32_t *queue;
    int64_t steps; /* of all its searches and walks */
} ClusterChain;

/* Opens every bond of the top chain, and closes every bond of the bottom one. */
void clusters_start(const ClusterModel *model, ClusterChain chains[2]);

/* Updates each bond of the first `count` chains, the top one first. `moves` is scratch space of the
 * size of a configuration. On more than one thread, the chains may not share their own. */
void clusters_sweep(const ClusterModel *model, ClusterChain chains[2], int count, uint8_t *moves, const Past *past,
                    int64_t time, int threads);

/* The number of sites at which the chains differ. */
int64_t clusters_undecided(const Network *network, const ClusterChain chains[2]);

/* Gives each cluster one of the states at random, and the ghost's cluster its own. */
void clusters_colour(const ClusterModel *model, ClusterChain *chain, uint64_t key, uint8_t *states);

#endif
