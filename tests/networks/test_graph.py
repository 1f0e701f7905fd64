"""The cells and tables that the speck network runs on, against plain look-ups."""

import itertools

import drawings
import numpy as np
import pytest
from scipy import ndimage

from perfect_denoise import corrupt
from perfect_denoise.core.control import Control
from perfect_denoise.networks import speck_network
from perfect_denoise.networks.graph import SCALES, Graph
from perfect_denoise.networks.speck_network import SURE, judge

INK = np.random.default_rng(0).random((96, 160)) < 0.01
GRAPH = Graph.of(INK.view(np.uint8), np.ones((3, 5), bool))


def numbered_cells(depth):
    side = 2 << depth
    inked = INK.reshape(96 // side, side, -1, side).any((1, 3))
    return {(y, x): number for number, (y, x) in enumerate(np.argwhere(inked).tolist())}


@pytest.mark.parametrize("depth", range(SCALES))
def test_neighbours_and_children(depth):
    cells, scale = numbered_cells(depth), GRAPH.scales[depth]
    steps = list(itertools.product((-1, 0, 1), repeat=2))
    assert scale.neighbours.tolist() == [
        [cells.get((y + i, x + j), -1) for i, j in steps] for y, x in cells
    ]
    if depth:
        finer = numbered_cells(depth - 1)
        assert scale.children.tolist() == [
            [finer.get((2 * y + i, 2 * x + j), -1) for i in (0, 1) for j in (0, 1)]
            for y, x in cells
        ]
        assert scale.children.ravel()[scale.slots].tolist() == list(range(len(finer)))


def test_each_cell_has_its_component_and_its_pixels():
    labels, count = ndimage.label(INK, np.ones((3, 3)))
    assert GRAPH.components.total == count
    assert (GRAPH.at_cells(labels).max(1) == GRAPH.components.numbers + 1).all()
    middles = GRAPH.patches[:, :64].reshape(-1, 8, 8)[:, 3:5, 3:5]
    assert (middles.reshape(-1, 4) == GRAPH.at_cells(INK)).all()


def test_small_tiles_judge_every_pixel_and_much_as_large_ones_do(monkeypatch):
    ink = corrupt(drawings.text(701, 533, margin=60), noise="specks", seed=1).image
    wanted = np.ones((17, 22), bool)
    whole = judge(ink, True, wanted, Control())
    monkeypatch.setattr(speck_network, "MOST_BLOCKS", 200)
    pieces = judge(ink, True, wanted, Control())
    assert ((whole.large == SURE) == (pieces.large == SURE))[ink].mean() > 0.99
    kept = [np.maximum(found.large, found.small)[ink] > 0 for found in (whole, pieces)]
    assert np.mean(kept[0] == kept[1]) > 0.99


@pytest.mark.parametrize("shape", [(1, 1), (1, 5000), (5000, 1), (33, 65)])
@pytest.mark.parametrize("density", [0, 0.3, 1])
def test_odd_shapes(shape, density):
    ink = np.random.default_rng(0).random(shape) < density
    wanted = np.ones([-(-side // 32) for side in shape], bool)
    black, white = judge(ink, True, wanted, Control()), judge(~ink, False, wanted, Control())
    assert black.large.shape == shape
    assert (black.large == white.large).all()
