"""What the array functions accept, and the noise that `corrupt` makes."""

import tracemalloc

import numpy as np
import pytest
from PIL import Image

from perfect_denoise import UsageError, corrupt, denoise, sample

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


BAD = {
    denoise: {
        "image": [[[0, 1], [0]], "scan.png", None, np.zeros(3), np.ones((2, 2), complex)],
        "protect": ["mask.png", np.ones((3, 3), bool)],
        "missing": [1],
        "beta": ["1", -1, np.nan, 10**400, True, np.ones(2)],
        "phi": [np.inf],
        "flip_rate": [0.7, (0.1,), (0.1, 0.1, 0.1), "0.1", (0.1, None)],
        "strength": [None, 9],
        "samples": [2.5, 0],
        "seed": [1.5, -1, "1", ""],
        "threads": [0, 1.5],
        "max_sweeps": [0, 0.5],
        "timeout": [0, "1"],
        "model": ["best", None, np.ones(2)],
        "method": [1],
        "boundary": [True],
        "sweeps": [5],
        "strenght": [1],
    },
    sample: {
        "n": [0, None, 1.0],
        "field": ["1", 1, np.ones((3, 3))],
        "size": [(3, 3)],
        "samples": [2],
    },
    corrupt: {"noise": ["dust"], "index": [-1, 0.5], "cover": [0.1], "seed": [2**64]},
}


@pytest.mark.parametrize(
    ("function", "name"), [(function, name) for function in BAD for name in BAD[function]]
)
def test_a_bad_argument_is_named(function, name):
    for value in BAD[function][name]:
        with pytest.raises(UsageError, match=name) as raised:
            function(**{"image": HALVES, name: value})
        assert "--" not in str(raised.value)


@pytest.mark.parametrize("size", ["64x48", 5, (5,), (5, 0), (2.0, 2), (2, 2, 2, 2)])
def test_a_bad_size_is_named(size):
    with pytest.raises(UsageError, match="size"):
        sample(size=size, beta=0.5)


@pytest.mark.parametrize("shape", [(1, 250_000), (250_000, 1)])
def test_a_thin_strip_takes_little_memory(shape):
    grey = np.where(np.arange(250_000) // 9 % 3, 220, 40).astype(np.uint8).reshape(shape)
    grey += np.random.default_rng(0).integers(0, 30, shape, np.uint8)
    tracemalloc.start()
    denoise(grey, threads=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 80e6
