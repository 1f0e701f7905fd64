"""What the array functions accept, and the noise that `corrupt` makes."""

import numpy as np
import pytest
from PIL import Image

from perfect_denoise import UsageError, corrupt, denoise

HALVES = np.arange(400)[:, None].repeat(500, 1) < 200


@pytest.mark.parametrize(
    "image",
    [
        HALVES,
        np.asarray(Image.fromarray(HALVES)),
        np.asfortranarray(HALVES),
        HALVES.tolist(),
        np.where(HALVES, 0, 255).astype(np.uint8),
        np.where(HALVES, 1000, 1001),
        np.where(HALVES, 0.0, 1.0),
    ],
)
def test_any_array_of_two_tones_is_the_same_image(image):
    assert np.array_equal(denoise(image, beta=1, phi=5).image, HALVES)


@pytest.mark.parametrize(
    "image",
    [np.zeros((0, 3)), np.zeros((4, 4, 3)), np.full((2, 2), np.nan), 2 * HALVES - 1, [["a"]]],
)
def test_what_is_no_image_is_refused(image):
    with pytest.raises(UsageError):
        denoise(image)


@pytest.mark.parametrize(
    ("given", "rates"), [(None, (0.1, 0.1)), ((0.02, 0.3), (0.02, 0.3)), (0, (0, 0))]
)
def test_flips_come_at_their_rates(given, rates):
    result = corrupt(HALVES, flip_rate=given, seed=1)
    flipped = result.image != HALVES
    assert (flipped[200:].mean(), flipped[:200].mean()) == pytest.approx(rates, abs=0.005)
    assert result.statistics.changed == flipped.sum()


def test_gaussian_noise_has_its_deviation():
    grey = corrupt(HALVES, noise="gaussian", sigma=0.7, seed=1).image
    gap = grey[200:].mean() - grey[:200].mean()
    assert grey[200:].std() / gap == pytest.approx(0.7, rel=0.03)


@pytest.mark.parametrize("noise", ["flips", "specks", "gaussian"])
def test_noise_follows_from_its_seed_and_index(noise):
    first = corrupt(HALVES, noise=noise)
    seed = first.statistics.seed
    assert np.array_equal(corrupt(HALVES, noise=noise, seed=seed).image, first.image)
    assert not np.array_equal(corrupt(HALVES, noise=noise, seed=seed, index=1).image, first.image)
