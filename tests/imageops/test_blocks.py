"""Coarse maps, against sums over slices."""

import numpy as np
import pytest

from perfect_denoise.imageops.blocks import count_by_block, share_nearby, to_pixels


@pytest.mark.parametrize("shape", [(1, 1), (32, 64), (33, 95), (170, 7), (130, 200)])
@pytest.mark.parametrize("colour", [False, True])
def test_counts_and_shares(shape, colour):
    ink = np.random.default_rng(0).random(shape) < 0.3
    counts = count_by_block(ink, colour)
    shares = share_nearby(counts, shape, 3)
    for i, j in np.ndindex(counts.shape):
        assert counts[i, j] == np.sum(ink[32 * i :, 32 * j :][:32, :32] == colour)
        around = ink[max(0, 32 * i - 32) : 32 * i + 64, max(0, 32 * j - 32) : 32 * j + 64]
        assert shares[i, j] == np.mean(around == colour)


def test_pixels_take_their_block():
    blocks, tile = np.arange(12).reshape(3, 4), np.s_[40:90, 5:127]
    assert (to_pixels(blocks, tile) == np.kron(blocks, np.ones((32, 32)))[tile]).all()
