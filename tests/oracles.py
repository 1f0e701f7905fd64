"""Laws and samplers written without any of the package's code."""

import math

import numpy as np
from scipy import special, stats

# A right sampler would fail one test in 10,000 seeds. The seeds are fixed.
ALPHA = 1e-4


def all_states(sites):
    return 2 * (np.arange(2**sites)[:, None] >> np.arange(sites) & 1) - 1


def law(beta, field, periodic=False):
    """The probability of every state of a tiny grid, numbered by its black pixels as bits."""
    x = all_states(field.size).reshape(-1, *field.shape)
    down, right = x * np.roll(x, -1, 1), x * np.roll(x, -1, 2)
    if not periodic:
        down, right = down[:, :-1], right[:, :, :-1]
    pairs = down.sum((1, 2)) + right.sum((1, 2))
    return special.softmax(beta / 2 * pairs + (x * field).sum((1, 2)))


def marginals(beta, field, periodic=False):
    return (law(beta, field, periodic) @ (all_states(field.size) > 0)).reshape(field.shape)


def counts_p_value(codes, probabilities):
    """Chi-square on the counts of each outcome, with rare outcomes pooled."""
    order = np.argsort(probabilities)
    seen = np.bincount(codes, minlength=len(order))[order]
    expected = len(codes) * np.asarray(probabilities)[order]
    starts = np.r_[0, max(1, np.searchsorted(expected, 10)) : len(order)]
    return stats.chisquare(np.add.reduceat(seen, starts), np.add.reduceat(expected, starts)).pvalue


def law_p_value(draws, beta, field, periodic=False):
    codes = draws.reshape(len(draws), -1) @ (1 << np.arange(field.size))
    return counts_p_value(codes, law(beta, field, periodic))


def strip_marginals(beta, field):
    """P(black) on a grid of few rows with free edges, by transfer matrix."""
    column = all_states(len(field))
    own = np.exp(beta / 2 * (column[:, 1:] * column[:, :-1]).sum(1) + field.T @ column.T)
    transfer = np.exp(beta / 2 * column @ column.T)

    def messages(weights):
        passed = [np.ones(len(column))]
        for weight in weights[:-1]:
            message = (passed[-1] * weight) @ transfer
            passed.append(message / message.sum())
        return np.array(passed)

    joint = messages(own) * own * messages(own[::-1])[::-1]
    return (joint / joint.sum(1, keepdims=True) @ (column > 0)).T.clip(0, 1)


def marginals_p_value(draws, chance):
    """Of the worst pixel's count, with Bonferroni's correction."""
    black, n = draws.sum(0), len(draws)
    tail = np.minimum(stats.binom.cdf(black, n, chance), stats.binom.sf(black - 1, n, chance))
    return 2 * tail.min() * chance.size


def philox(counter, key):
    """Philox4x32-10 on integers, or on uint64 arrays of 32-bit words."""
    c0, c1, c2, c3 = counter
    k0, k1 = key & 0xFFFFFFFF, key >> 32
    for _ in range(10):
        p0, p1 = c0 * 0xD2511F53, c2 * 0xCD9E8D57
        c0, c1, c2, c3 = p1 >> 32 ^ c1 ^ k0, p1 & 0xFFFFFFFF, p0 >> 32 ^ c3 ^ k1, p0 & 0xFFFFFFFF
        k0, k1 = (k0 + 0x9E3779B9) & 0xFFFFFFFF, (k1 + 0xBB67AE85) & 0xFFFFFFFF
    return c0, c1, c2, c3


def uniforms(shape, key, sweep):
    """Each pixel's 64-bit uniform, addressed as docs/method.md says."""
    y, x = np.indices(shape).astype(np.uint64)
    block = y // 16 * math.ceil(shape[1] / 16) + x // 16
    place, lane = block * 32 + (y % 2 * 2 + x % 2) * 8 + y % 16 // 2, x % 16 // 2
    zero = np.zeros(shape, np.uint64)
    a, b, c, d = philox((place, zero + sweep, zero, zero), key)
    high, low = (a | b << 32) >> 8 * lane & 255, (c | d << 32) >> 8 * lane & 255
    a, b, _, _ = philox((place, zero + sweep, zero, 1 + lane), key)
    return high << 56 | low << 48 | (a | b << 32) >> 16


def heat_bath_sweep(chains, uniform, beta, field, periodic):
    """Update a stack of spin grids in place: even pixels first, each colour in raster order."""
    height, width = field.shape
    y, x = np.indices(field.shape)
    # Across the seam of an odd torus, neighbours share a colour and so must take turns.
    turn = 3 * ((y + x) % 2) + (y == height - 1) + (x == width - 1)
    for now in range(6):
        padded = np.pad(chains, [(0, 0), (1, 1), (1, 1)], "wrap" if periodic else "constant")
        total = (
            padded[:, :-2, 1:-1] + padded[:, 2:, 1:-1] + padded[:, 1:-1, :-2] + padded[:, 1:-1, 2:]
        )
        black = uniform < special.expit(beta * total + 2 * field)
        chains[:, turn == now] = (2 * black - 1)[:, turn == now]


def whole_image_draw(beta, field, periodic, seed, index=0, first_sweeps=16):
    """Coupling from the past with nothing clever. Returns the draw and the epochs' seeds."""
    seeds = []
    while True:
        low, high, _, _ = philox((len(seeds), index, 0, 0), seed)
        seeds.append((high << 32 | low) >> 11)
        chains = np.stack([np.ones(field.shape, int), -np.ones(field.shape, int)])
        for sweep in reversed(range(first_sweeps << len(seeds) - 1)):
            key = seeds[(sweep // first_sweeps).bit_length()]
            heat_bath_sweep(
                chains, uniforms(field.shape, key, sweep) / 2**64, beta, field, periodic
            )
        if (chains[0] == chains[1]).all():
            return chains[0] > 0, seeds
