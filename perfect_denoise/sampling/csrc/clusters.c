#include "clusters.h"

#include <string.h>

#include "parallel.h"
#include "philox.h"
#include "walls.h"

/* The purposes of random numbers. */
enum { FLAT_BONDS, OTHER_BONDS, COIN, GRAPH_BOND };
/* What a sweep does to a bond. On a lattice these are shifted by the bond's direction. */
enum { CLOSE = 0, OPEN = 1, OPEN_IF_JOINED = 4 };
enum { SITES_A_TASK = 1 << 14 };

/* A breadth-first search. Its queue grows by `step`, which is 1 or -1. */
typedef struct {
    uint32_t *queue;
    int64_t step, head, tail;
    uint8_t mark;
    int found_ghost;
} Search;

/* Says whether the site belongs to the other search. */
static inline int reach(const ClusterChain *chain, Search *search, int64_t site) {
    if (chain->marks[site]) return chain->marks[site] != search->mark;
    chain->marks[site] = search->mark;
    search->queue[search->tail] = site;
    search->tail += search->step;
    search->found_ghost |= chain->bonds[site] >> GHOST & 1;
    return 0;
}

/* Visits one more site, and says whether it touches the other search. */
static inline int advance(const Network *network, const ClusterChain *chain, Search *search) {
    const int64_t site = search->queue[search->head];
    const uint8_t flags = chain->bonds[site];
    search->head += search->step;
    for (unsigned open = flags & PAIR_BITS; open; open &= open - 1)
        if (reach(chain, search, beside(network, flags, site, __builtin_ctz(open)))) return 1;
    if (network->starts)
        for (int64_t entry = network->starts[site]; entry < network->starts[site + 1]; entry++)
            if (chain->bonds[network->sites + entry] && reach(chain, search, network->columns[entry])) return 1;
    return 0;
}

static inline int is_exhausted(const Search *search) { return search->head == search->tail && !search->found_ghost; }

/* Searches from both ends of a closed bond in turn, so that the smaller cluster sets the cost. */
static int search_between(const Network *network, ClusterChain *shared, Bond bond) {
    const ClusterChain chain = *shared;
    Search a = {chain.queue, 1, 0, 0, 1, 0}, b = {chain.queue + network->sites - 1, -1, 0, 0, 2, bond.other < 0};
    int joined = 1;
    reach(&chain, &a, bond.site);
    if (bond.other >= 0) reach(&chain, &b, bond.other);
    while (!(a.found_ghost && b.found_ghost)) {
        if (is_exhausted(&a) || is_exhausted(&b)) {
            joined = 0;
            break;
        }
        if (!a.found_ghost && advance(network, &chain, &a)) break;
        if (!b.found_ghost && advance(network, &chain, &b)) break;
    }
    for (int64_t i = 0; i < a.tail; i++) chain.marks[a.queue[i]] = 0;
    for (int64_t i = 0; i > b.tail; i--) chain.marks[b.queue[i]] = 0;
    shared->steps += a.tail - b.tail;
    return joined;
}

/* Whether a bond's ends are joined without it. Leaves the bond in any state. */
static int is_joined(const ClusterModel *model, ClusterChain *chain, Bond bond) {
    const Network *network = &model->network;
    if (network->sides[2] == 1 && !model->has_field) {
        const Verdict verdict = walk_round(network, chain->bonds, bond, &chain->steps);
        if (verdict != WOUND) return verdict == JOINED;
    }
    set_bond(network, chain->bonds, bond, 0);
    return search_between(network, chain, bond);
}

typedef struct {
    const ClusterModel *model;
    ClusterChain *chains;
    uint8_t *moves;
    const Past *past;
    int64_t time;
    int is_in_turn; /* the bottom chain starts when the top one has finished */
} Sweep;

/* A bond that would join two clusters has its odds divided by the number of states. */
static inline int move_for(uint64_t bits, double chance, double states) {
    const double uniform = unit_interval(bits);
    const int opens = uniform * (states - (states - 1) * chance) < chance;
    return opens * OPEN + (!opens & (uniform < chance)) * OPEN_IF_JOINED;
}

static void draw_moves(void *context, long task, int worker) {
    const Sweep sweep = *(const Sweep *)context;
    const ClusterModel model = *sweep.model;
    const Network *network = &model.network;
    const uint64_t key = seed_of_sweep(sweep.past, sweep.time);
    const int64_t end = (task + 1) * SITES_A_TASK < network->sites ? (task + 1) * SITES_A_TASK : network->sites;
    (void)worker;
    for (int64_t site = task * SITES_A_TASK; site < end; site++) {
        int moves = 0;
        if (network->starts) {
            for (int64_t entry = network->starts[site]; entry < network->starts[site + 1]; entry++) {
                if (network->columns[entry] < site) continue;
                const Random random = philox(key, entry, sweep.time, GRAPH_BOND + (entry >> 32));
                sweep.moves[network->sites + entry] = move_for(random.first, model.pair_chances[entry], model.states);
            }
        } else {
            const Random random = philox(key, site, sweep.time, FLAT_BONDS);
            moves = move_for(random.first, model.pair_chances[0], model.states) << RIGHT |
                    move_for(random.second, model.pair_chances[0], model.states) << DOWN;
        }
        if (model.has_field || network->sides[2] > 1) {
            const Random random = philox(key, site, sweep.time, OTHER_BONDS);
            const double to_ghost = model.ghost_chances[model.levels ? model.levels[site] : site];
            moves |= move_for(random.first, to_ghost, model.states) << GHOST;
            if (!network->starts) moves |= move_for(random.second, model.pair_chances[1], model.states) << BEHIND;
        }
        sweep.moves[site] = moves;
    }
}

/* The bond's move is in `*moves`, shifted by `shift`. */
static inline void update(const Sweep *sweep, const Network *network, ClusterChain *chain, Bond bond, uint8_t *moves,
                          int shift) {
    int is_open = *moves >> shift & OPEN;
    if (*moves >> shift & OPEN_IF_JOINED) {
        is_open = is_joined(sweep->model, chain, bond);
        /* What is apart in the top chain is apart in the bottom one, which then need not ask. */
        if (sweep->is_in_turn) *moves &= ~(!is_open * OPEN_IF_JOINED << shift);
    }
    set_bond(network, chain->bonds, bond, is_open);
}

static inline void update_along(const Sweep *sweep, const Network *network, ClusterChain *chain, int64_t site,
                                int direction, int64_t place, int64_t side) {
    const int64_t step = network->steps[direction];
    if (place + 1 == side && (!network->periodic || side == 1)) return;
    const Bond bond = {site, direction, place + 1 < side ? site + step : site - place * step};
    update(sweep, network, chain, bond, &sweep->moves[site], direction);
}

static void make_moves(void *context, long which, int worker) {
    const Sweep sweep = *(const Sweep *)context;
    const Network network = sweep.model->network;
    const int has_field = sweep.model->has_field;
    ClusterChain chain = sweep.chains[which];
    int64_t x = 0, y = 0, z = 0;
    (void)worker;
    for (int64_t site = 0; site < network.sites && !*sweep.past->stop; site++) {
        if (network.starts) {
            for (int64_t entry = network.starts[site]; entry < network.starts[site + 1]; entry++) {
                const Bond bond = {site, entry, network.columns[entry]};
                if (bond.other > site) update(&sweep, &network, &chain, bond, &sweep.moves[network.sites + entry], 0);
            }
        } else {
            update_along(&sweep, &network, &chain, site, RIGHT, x, network.sides[0]);
            update_along(&sweep, &network, &chain, site, DOWN, y, network.sides[1]);
            update_along(&sweep, &network, &chain, site, BEHIND, z, network.sides[2]);
            if (++x == network.sides[0] && (x = 0, ++y == network.sides[1])) y = 0, z++;
        }
        if (has_field) update(&sweep, &network, &chain, (Bond){site, GHOST, -1}, &sweep.moves[site], GHOST);
    }
    sweep.chains[which].steps = chain.steps;
}

void clusters_sweep(const ClusterModel *model, ClusterChain chains[2], int count, uint8_t *moves, const Past *past,
                    int64_t time, int threads) {
    Sweep sweep = {model, chains, moves, past, time, threads == 1};
    parallel_for((model->network.sites + SITES_A_TASK - 1) / SITES_A_TASK, threads, draw_moves, &sweep);
    parallel_for(count, threads, make_moves, &sweep);
}

void clusters_start(const ClusterModel *model, ClusterChain chains[2]) {
    const Network *network = &model->network;
    const int directions[] = {RIGHT, LEFT, DOWN, UP, BEHIND, IN_FRONT};
    const int count = network->starts ? 0 : network->sides[2] > 1 ? 6 : 4;
    for (int64_t site = 0; site < network->sites; site++) {
        int open = model->has_field << GHOST, seam = 0;
        for (int i = 0; i < count; i++) {
            const int crosses = crosses_seam(network, site, directions[i]);
            open |= (network->periodic || !crosses) << directions[i];
            seam |= network->periodic && crosses ? ON_SEAM : 0;
        }
        chains[0].bonds[site] = seam | open;
        chains[1].bonds[site] = seam;
    }
    for (int i = 0; i < 2; i++) {
        if (network->starts) memset(chains[i].bonds + network->sites, !i, network->starts[network->sites]);
        chains[i].steps = 0;
    }
}

int64_t clusters_undecided(const Network *network, const ClusterChain chains[2]) {
    const uint8_t *top = chains[0].bonds, *bottom = chains[1].bonds;
    int64_t count = 0;
    for (int64_t site = 0; site < network->sites; site++) {
        int differs = top[site] != bottom[site];
        if (network->starts) {
            const int64_t first = network->sites + network->starts[site];
            differs |= !!memcmp(top + first, bottom + first, network->starts[site + 1] - network->starts[site]);
        }
        count += differs;
    }
    return count;
}

void clusters_colour(const ClusterModel *model, ClusterChain *chain, uint64_t key, uint8_t *states) {
    for (int64_t site = 0; site < model->network.sites; site++) {
        if (chain->marks[site]) continue;
        Search search = {chain->queue, 1, 0, 0, 1, 0};
        reach(chain, &search, site);
        while (search.head != search.tail) advance(&model->network, chain, &search);
        const int state = search.found_ghost ? model->ghost_is_black : (int)(philox(key, site, 0, COIN).first % model->states);
        for (int64_t i = 0; i < search.tail; i++) states[search.queue[i]] = state;
    }
    memset(chain->marks, 0, model->network.sites);
}
