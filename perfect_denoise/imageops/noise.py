"""Ways to corrupt an image."""

import itertools

import numpy as np
from numpy.typing import NDArray

from ..core.arrays import Bits, Bytes, bands
from ..core.seeds import Randomness

# The largest area in each class of speck, and the class's share of them. As on real 300 dpi scans,
# a fifth are lone pixels, and three quarters of the ink is in specks of 5 to 32.
SPECK_SIZES = {1: 0.185, 2: 0.1, 4: 0.19, 8: 0.28, 16: 0.19, 32: 0.05, 64: 0.004, 110: 0.001}
HOLES_A_SPECK = 1 / 19
# The density varies smoothly between points this far apart, and by up to this factor.
PATCH_SIZE, DENSITY_RANGE = 160, 60
SPECK_REACH = 10


def add_flips(ink: Bits, to_black: float, to_white: float, randomness: Randomness) -> Bits:
    noisy = np.empty_like(ink)
    for rows in bands(ink.shape):
        words = randomness.words(*ink[rows].shape)
        noisy[rows] = ink[rows] & (words >= round(to_white * 2**32))
        noisy[rows] |= ~ink[rows] & (words < round(to_black * 2**32))
    return noisy


def add_gaussian(ink: Bits, sigma: float, randomness: Randomness) -> Bytes:
    """`sigma` is the deviation over the gap between the tones. The tones are moved toward grey so
    that two deviations fit on either side, and little noise is clipped."""
    gap = 255 / (1 + 4 * sigma)
    grey = np.empty(ink.shape, np.uint8)
    for rows in bands(ink.shape):
        tone = 0.5 - ink[rows] + sigma * randomness.normal(*ink[rows].shape)
        grey[rows] = np.rint(127.5 + gap * tone).clip(0, 255)
    return grey


def add_specks(ink: Bits, cover: float, randomness: Randomness) -> Bits:
    """Ragged blobs that would cover this share of a blank page, and a few white holes."""
    height, width = ink.shape
    shapes = _speck_shapes(randomness)
    mean_area = sum(map(len, shapes)) / len(shapes)
    grid = randomness.uniform(height // PATCH_SIZE + 2, width // PATCH_SIZE + 2)
    sampled = np.mgrid[0 : height : height // 64 + 1, 0 : width : width // 64 + 1]
    mean_density = _density(grid, *sampled).mean()

    noisy = ink.copy()
    for rows in bands(ink.shape, 1 << 22):
        # Points are scattered at the highest density, and then thinned.
        tries = round(cover * ink[rows].size / (mean_area * mean_density) * (1 + HOLES_A_SPECK))
        y, x = (
            rows.start + randomness.below(rows.stop - rows.start, tries),
            randomness.below(width, tries),
        )
        kept = randomness.uniform(tries) < _density(grid, y, x)
        y, x = y[kept], x[kept]
        is_black = ~randomness.chance(HOLES_A_SPECK / (1 + HOLES_A_SPECK), len(y))
        which = randomness.below(len(shapes), len(y))
        for number in np.unique(which):
            chosen, (down, right) = which == number, shapes[number].T
            ys, xs = y[chosen, None] + down, x[chosen, None] + right
            inside = (ys >= 0) & (ys < height) & (xs >= 0) & (xs < width)
            noisy[ys[inside], xs[inside]] = np.broadcast_to(is_black[chosen, None], ys.shape)[
                inside
            ]
    return noisy


def _speck_shapes(randomness: Randomness, count: int = 1000) -> list[NDArray[np.int64]]:
    """Offsets of the pixels nearest a centre, by a stretched and roughened measure."""
    offsets = np.mgrid[-SPECK_REACH : SPECK_REACH + 1, -SPECK_REACH : SPECK_REACH + 1].reshape(
        2, -1
    )
    shapes = []
    for (below, _), (largest, share) in itertools.pairwise([(0, 0), *SPECK_SIZES.items()]):
        for _ in range(round(count * share)):
            size, stretch, shear, *centre = randomness.uniform(5)
            down, right = offsets - np.array(centre)[:, None] + 0.5
            distance = (down * (0.5 + 2 * stretch)) ** 2 + (right + (2 * shear - 1) * down) ** 2
            distance *= 1 + 1.5 * randomness.uniform(len(distance))
            area = below + 1 + int(size**1.5 * (largest - below))
            shapes.append(offsets.T[np.argsort(distance, kind="stable")[:area]])
    return shapes


def _density(
    grid: NDArray[np.float64], y: NDArray[np.int64], x: NDArray[np.int64]
) -> NDArray[np.float64]:
    """The density at some points, over the highest."""
    (i, down), (j, right) = np.divmod(y, PATCH_SIZE), np.divmod(x, PATCH_SIZE)
    above, below = (
        grid[row, j] + (grid[row, j + 1] - grid[row, j]) * right / PATCH_SIZE for row in (i, i + 1)
    )
    return np.asarray(float(DENSITY_RANGE) ** (above + (below - above) * down / PATCH_SIZE - 1))
