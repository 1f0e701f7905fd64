"""A frame with a mesh. SciPy's interpolation is the oracle."""

from fractions import Fraction

import numpy as np
import pytest
from scipy import ndimage

from perfect_denoise.core.control import Control
from perfect_denoise.core.frame import Frame
from perfect_denoise.imageops.warping import beyond, nearest, resampled, turned

RANDOM = np.random.default_rng(0)
MATRIX = np.array([[0.98, 0.1, -4], [-0.1, 0.98, 9], [1e-4, 0, 1]])
FRAME = Frame(MATRIX, (120, 150), RANDOM.uniform(-5, 5, (4, 5, 2)))
IMAGE = (128 + 400 * ndimage.gaussian_filter(RANDOM.normal(size=(130, 160)), 6)).astype(np.uint8)


def sources(zoom=1):
    """For the middle of each pixel of the result, its (x, y) in the input."""
    y, x = (np.indices(np.multiply(FRAME.shape, zoom)) + 0.5) / zoom
    on_mesh = y * 3 / 120, x * 4 / 150
    x, y = (
        at + ndimage.map_coordinates(FRAME.mesh[..., k], on_mesh, order=1)
        for k, at in enumerate((x, y))
    )
    x, y, depth = np.tensordot(MATRIX, [x, y, np.ones_like(x)], 1)
    return x / depth, y / depth


@pytest.mark.parametrize("zoom", [1, 2])
def test_tones_are_resampled_once(zoom):
    x, y = sources(zoom)
    wanted = ndimage.map_coordinates(IMAGE * 1.0, [y - 0.5, x - 0.5], order=1, mode="nearest")
    assert abs(resampled(IMAGE[None], FRAME, Fraction(zoom), Control(1))[0] - wanted).max() < 1.5


def test_each_pixel_takes_the_value_under_it():
    x, y = sources()
    is_outside = (x < 0) | (y < 0) | (x >= 160) | (y >= 130)
    wanted = np.where(is_outside, 7, IMAGE[y.astype(int) % 130, x.astype(int) % 160])
    assert np.mean(nearest(IMAGE, FRAME, 7) != wanted) < 0.001
    assert np.mean(beyond(IMAGE.shape, FRAME) != is_outside) < 0.001 < is_outside.mean()


def test_points_are_taken_back():
    middles = np.indices(FRAME.shape)[::-1].reshape(2, -1).T + 0.5
    assert abs(FRAME.from_input(np.reshape(sources(), (2, -1)).T) - middles).max() < 0.01


def test_ink_follows_the_mesh_and_hairlines_stay_whole():
    assert np.mean(turned(IMAGE > 128, FRAME, True) != nearest(IMAGE > 128, FRAME, False)) < 0.02
    line = np.zeros(IMAGE.shape, bool)
    line[60, 20:130] = True
    assert ndimage.label(turned(line, FRAME, True), np.ones((3, 3)))[1] == 1
