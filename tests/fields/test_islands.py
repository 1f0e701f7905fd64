"""`min_size`, against SciPy's connected components."""

import drawings
import numpy as np
import pytest
import tifffile
from helpers import flip, run
from scipy import ndimage, special

from perfect_denoise import UsageError, denoise, sample

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")


def piece_sizes(image):
    sizes = np.zeros(image.shape, int)
    for value in np.unique(image):
        pieces = ndimage.label(image == value, np.ones((3,) * image.ndim))[0]
        sizes += np.bincount(pieces.ravel())[pieces] * (pieces > 0)
    return sizes


def clumped(shape, labels):
    """Smooth regions, a diagonal thread, and bars of 2 to 9 voxels on a sparse grid."""
    random = np.random.default_rng(0)
    noise = ndimage.gaussian_filter(random.normal(size=(labels, *shape)), (0, *[9] * len(shape)))
    image = noise.argmax(0).astype(np.uint8)
    for number, at in enumerate(np.argwhere(np.ones(np.array(shape) // 20)) * 20 + 5):
        length = 2 + number % 8
        bar = *at[:-2], slice(at[-2], at[-2] + 2 - length % 2), slice(at[-1], at[-1] + length)
        image[bar] = (image[tuple(at)] + 1) % labels
    image[(np.arange(min(shape)),) * len(shape)] = labels - 1
    return image


@pytest.mark.parametrize("labels", [2, 5])
@pytest.mark.parametrize("shape", [(200, 240), (40, 60, 60)])
def test_small_pieces_go_and_nothing_else_changes(shape, labels):
    image = clumped(shape, labels)
    usual, result = denoise(image).mask, denoise(image, min_size=8).mask
    is_small = piece_sizes(usual) < 8
    assert is_small.sum() > 20 and piece_sizes(result).min() >= 8
    assert np.count_nonzero((result != usual) & ~is_small) <= 1e-3 * image.size


def test_the_size_itself_stays_and_a_hole_is_an_island_too():
    mask = np.zeros((60, 60), np.uint8)
    mask[10:40, 10:40] = mask[50, 5:10] = mask[50, 20:24] = 1
    mask[20, 15:20] = mask[30, 15:19] = 0
    wanted = mask.copy()
    wanted[50, 20:24], wanted[30, 15:19] = 0, 1
    assert np.array_equal(denoise(mask, min_size=5).mask, wanted)
    assert (sample(mask, min_size=5, n=3, seed=1).masks == wanted).all()


def test_a_map_loses_its_small_objects():
    truth = drawings.mask(200, 150)
    chances = special.expit(ndimage.gaussian_filter(12.0 * truth - 6, 1))
    row, column = np.unravel_index(
        ndimage.distance_transform_cdt(~truth)[5:-5, 5:-5].argmax(), (140, 190)
    )
    chances[row + 5 : row + 7, column + 5 : column + 7] = 0.99
    assert piece_sizes(denoise(chances, model="probability").image).min() <= 4
    assert piece_sizes(denoise(chances, model="probability", min_size=5).image).min() >= 5


def test_islands_are_measured_once_the_flips_are_gone():
    truth = drawings.mask(240, 160)
    noisy = flip(truth | ~drawings.cells(240, 160, 1.6), 0.05).astype(np.uint8)
    assert piece_sizes(denoise(noisy).mask).min() < 10
    assert np.count_nonzero(piece_sizes(denoise(noisy, min_size=30).mask) < 30) <= 2


@pytest.mark.parametrize("labels", [2, 3])
def test_nodata_and_protected_pixels_stay(labels):
    image = np.zeros((80, 80), np.uint8)
    image[:, 60:], image[40:, :30], image[5, 5:7] = labels - 1, 255, 255
    # In the open, protected, beside the void, and alone in it.
    image[10, 20:22] = image[20, 20:22] = image[39, 10:12] = image[60, 10:12] = 1
    protect = np.zeros(image.shape, bool)
    protect[20] = True
    tifffile.imwrite("in.tif", image, extratags=[(42113, "s", 0, "255", True)])
    tifffile.imwrite("protect.tif", np.uint8(255 * ~protect))
    run("denoise", "in.tif", "-o", "out.tif", "--min-size", 4, "--protect", "protect.tif")
    image[10, 20:22] = image[39, 10:12] = 0
    assert np.array_equal(tifffile.imread("out.tif"), image)


def test_an_image_that_is_all_small_pieces_stays():
    image = np.arange(12, dtype=np.uint8).reshape(3, 4).repeat(5, 0).repeat(5, 1)
    assert np.array_equal(denoise(image, min_size=10**12).mask, image)
    with pytest.raises(UsageError, match="min_size"):
        denoise(image, min_size=0)
