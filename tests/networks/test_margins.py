"""Measuring the dirt where there is no content."""

import numpy as np

from perfect_denoise.imageops.blocks import BLOCK
from perfect_denoise.networks.margins import Margins, margin_blocks, measure_margins


def test_the_margins_are_what_can_be_reached_in_a_straight_line_from_outside():
    has_content = np.random.default_rng(0).random((30, 40)) < 0.01
    is_near = np.zeros((32, 42), bool)
    for y, x in np.argwhere(has_content):
        is_near[y : y + 3, x : x + 3] = True
    is_near = is_near[1:-1, 1:-1]
    for (y, x), is_margin in np.ndenumerate(margin_blocks(has_content)):
        rays = is_near[: y + 1, x], is_near[y:, x], is_near[y, : x + 1], is_near[y, x:]
        assert is_margin == any(not ray.any() for ray in rays)


def test_blocks_are_counted_by_the_size_of_their_specks():
    dirt, margin = np.zeros((BLOCK, 5 * BLOCK), bool), np.array([[1, 1, 1, 1, 0]], bool)
    dirt[2:20:2, 2] = dirt[4, BLOCK + 4] = True
    dirt[10:13, BLOCK + 10 : BLOCK + 13] = True
    dirt[5:15, 2 * BLOCK + 5 : 2 * BLOCK + 15] = True
    dirt[5:7, 4 * BLOCK + 5 : 4 * BLOCK + 7] = True
    blocks, dirty = measure_margins(dirt, margin)
    assert (blocks, dirty.tolist()) == (4, [2, 0, 1, 0, 1, 3])


def test_the_features_of_the_largest_page_fit_a_byte():
    blocks = 10**9 // BLOCK**2
    spotless, filthy = (Margins(blocks, np.full(6, n)).features() for n in (0, blocks))
    assert spotless[0] > Margins(1000, np.zeros(6, int)).features()[0] > filthy[0]
