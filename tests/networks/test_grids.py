"""The arithmetic on grids, and the grey network's features and tiles."""

import drawings
import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from scipy import ndimage

from perfect_denoise.core.control import Control, usable_kernels
from perfect_denoise.networks import grey_network
from perfect_denoise.networks._layer import Layer
from perfect_denoise.networks.grey_features import features_of
from perfect_denoise.networks.grids import IntegerGrids
from perfect_denoise.networks.weights import CENTRE, ONE, Weights


def grids_with(matrix, **kind):
    ones = np.ones(matrix.shape[1], np.float32)
    layer = Layer(matrix.astype(np.int8), ones, ones)
    return IntegerGrids(Weights("one", {"only": layer}), len(usable_kernels()) - 1, **kind)


@pytest.mark.parametrize("is_input", [True, False])
@pytest.mark.parametrize("is_tile", [True, False])
@pytest.mark.parametrize("side", [1, 2, 3])
@pytest.mark.parametrize("shape", [(1, 1), (5, 8), (301, 67)])
def test_a_layer_weighs_each_square(shape, side, is_tile, is_input):
    rng = np.random.default_rng(0)
    matrix, values = rng.integers(-3, 4, (side**2 * 8, 16)), rng.integers(0, 5, (*shape, 8))
    stored = (values + CENTRE * is_input).astype(np.uint8)
    use = grids_with(matrix, is_tile=is_tile)
    found = use.layer("only", 16, stored, side, rectified=False, is_input=is_input)

    padded = np.pad(
        values, [(1, 1), (1, 1), (0, 0)], "constant" if is_tile and side == 3 else "edge"
    )
    squares = sliding_window_view(padded, (side, side), (0, 1))
    squares = {1: squares[1:-1, 1:-1], 2: squares[1::2, 1::2], 3: squares}[side]
    expected = np.einsum("yxcij,ijco->yxo", squares, matrix.reshape(side, side, 8, 16)) + 1
    assert np.array_equal(found, expected.clip(-128, 127))


@pytest.mark.parametrize("shape", [(1, 1), (6, 8), (7, 5)])
def test_doubling_gives_each_fine_place_its_own_weights(shape):
    rng = np.random.default_rng(0)
    matrix, fine = rng.integers(-3, 4, (8, 2, 2, 16)), rng.integers(0, 99, (*shape, 16), np.uint8)
    coarse = rng.integers(0, 5, (-(-shape[0] // 2), -(-shape[1] // 2), 8), np.uint8)
    found = grids_with(matrix.reshape(8, -1), is_tile=False).doubled("only", coarse, fine)
    for y, x in np.ndindex(shape):
        expected = coarse[y // 2, x // 2] @ matrix[:, y % 2, x % 2] + 1 + fine[y, x]
        assert np.array_equal(found[y, x], expected.clip(0))


@pytest.mark.parametrize("kernel", range(len(usable_kernels())))
def test_a_pixel_is_read_against_the_tones_near_it(kernel):
    grey = drawings.grey_scan(drawings.text(560, 240, 24, seed=1))
    quads, _ = features_of(grey[None], (slice(0, 30), slice(0, 70)), kernel)
    found = quads[..., ::4].reshape(120, 280, 2, 2).swapaxes(1, 2).reshape(240, 560)

    means = grey.reshape(60, 2, 2, 140, 2, 2).mean((2, 5))
    dark = ndimage.uniform_filter(ndimage.minimum_filter(means.min((1, 3)), 5), 3)
    light = ndimage.uniform_filter(ndimage.maximum_filter(means.max((1, 3)), 5), 3)
    dark, light = (plane.repeat(4, 0).repeat(4, 1) for plane in (dark, light))
    expected = CENTRE + 4 * ONE * (grey - (dark + light) / 2) / (light - dark + 4)
    assert abs(found - expected.clip(0, 255))[12:-12, 12:-12].max() < 0.51


def test_tiles_leave_no_seams(monkeypatch):
    planes, pages = drawings.grey_scan(drawings.text(700, 500, 24, seed=1))[None], []
    for squares in (100**2, 17**2):
        monkeypatch.setattr(grey_network, "TILE_SQUARES", squares)
        layout = grey_network.read_layout(planes, Control())
        skipped = np.zeros(layout.pitch.shape, bool)
        pages.append(grey_network.read_strokes(planes, layout, skipped, Control()))
    assert all(map(np.array_equal, *pages))
