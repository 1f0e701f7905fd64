"""The grey network's arithmetic on grids, and its tiles."""

import drawings
import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

from perfect_denoise.core.control import Control
from perfect_denoise.networks import grey_network, grids
from perfect_denoise.networks.integers import ONE, load_weights


@pytest.mark.parametrize("is_tile", [True, False])
@pytest.mark.parametrize("side", [1, 2, 3])
@pytest.mark.parametrize("shape", [(1, 1), (5, 8), (301, 67)])
def test_a_layer_weighs_each_square(tmp_path, shape, side, is_tile):
    rng = np.random.default_rng(0)
    matrix, values = rng.integers(-9, 9, (side**2 * 6, 16)), rng.integers(-9, 9, (*shape, 6))
    arrays = {"only": matrix.astype(np.int8), "only.scale_and_bias": np.ones((2, 16), np.float32)}
    np.savez(tmp_path / "w.npz", **arrays)
    use = grids.IntegerGrids(load_weights(tmp_path / "w.npz"), 0, is_tile=is_tile)
    found = use.layer("only", 16, values.astype(np.int16), side, rectified=False)

    padded = np.pad(values, [(1, 1), (1, 1), (0, 0)], "constant" if is_tile else "edge")
    squares = sliding_window_view(padded, (side, side), (0, 1))
    squares = {1: squares[1:-1, 1:-1], 2: squares[1::2, 1::2], 3: squares}[side]
    expected = np.einsum("yxcij,ijco->yxo", squares, matrix.reshape(side, side, 6, 16)) + ONE
    assert np.array_equal(found, expected)


def test_tiles_leave_no_seams(monkeypatch):
    grey = drawings.grey_scan(drawings.text(700, 500, 24, seed=1))
    reader, pages = grey_network.GreyReader(grey[None], Control()), []
    for squares in (100**2, 17**2):
        monkeypatch.setattr(grey_network, "TILE_SQUARES", squares)
        pages.append(np.zeros(grey.shape, np.float32))
        reader.read(pages[-1].__setitem__, np.zeros(reader.picture_odds.shape, bool))
    assert np.array_equal(*pages)
