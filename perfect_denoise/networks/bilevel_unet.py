"""The layers of the networks for two-tone pages, written once for training and for use.

Both are U-Nets over cells of 4x4 pixels, and only the cells that matter exist: those with ink for
the speck network, and those that may hold an edge for the flip network.
"""

from collections.abc import Sequence

from .unet import OUTPUTS, Grid, GridArithmetic, refined

CELL = 4
# For cells, and then for each doubling of their side: the channels, and the blocks on the way down
# and on the way up.
Scales = Sequence[tuple[int, int, int]]
SPECK_SCALES = (48, 1, 1), (80, 2, 1), (96, 2, 2), (96, 2, 1), (96, 1, 0)
FLIP_SCALES = (64, 1, 1), (64, 1, 1), (64, 2, 0)
# Both networks were trained through a coupling of this strength, and so allow for its pull.
BETA = 0.25

# The speck network's input for an inked pixel. At this size its layers fill their bytes' range.
INK = 3
# Its outputs are log-odds. For each pixel of a cell: that it is content, and that if so its mark
# is a small one. For the cell: that it is part of a document, and of its writing.
CONTENT, SMALL, DOCUMENT, WRITING = slice(0, 16), slice(16, 32), 32, 33
# The first pass for flips gives the log-odds that the clean cell has any ink, and any paper.
HAS_INK, HAS_PAPER = range(2)
# Its inputs are the pixels and then, twice over, minus the logarithm of each rate times this.
RATE_SCALE = 0.25


def run_specks(pixels: Grid, use: GridArithmetic) -> tuple[Grid, Grid]:
    """What is known of each cell, and the outputs for it."""
    features = _run_unet(pixels, SPECK_SCALES, use)
    return features, use.layer("output", 3 * OUTPUTS, features, rectified=False)


def run_second_pass(features: Grid, use: GridArithmetic) -> Grid:
    """What to add to each pixel's log-odds of content, from what is known of its cell followed by
    the features of the page's `Margins`."""
    weighed = use.layer("second_mix", 64, use.layer("second_told", 96, features))
    return use.layer("second_output", OUTPUTS, weighed, rectified=False)


def run_first_pass(pixels: Grid, use: GridArithmetic) -> Grid:
    cells = refined(use, "first_across", use.layer("first_patches", 16, pixels, 3))
    return use.layer("first_output", OUTPUTS, cells, rectified=False)


def run_flips(pixels: Grid, use: GridArithmetic) -> Grid:
    """For each pixel, the log-odds of ink before its own likelihood is added."""
    return use.layer("output", OUTPUTS, _run_unet(pixels, FLIP_SCALES, use), rectified=False)


def _run_unet(pixels: Grid, scales: Scales, use: GridArithmetic) -> Grid:
    cells = use.layer("narrow", scales[0][0], use.layer("patches", 96, pixels, 3))
    return use.layer("pixels", 64, _with_context(use, cells, scales, 0))


def _with_context(use: GridArithmetic, grid: Grid, scales: Scales, depth: int) -> Grid:
    width, down, up = scales[depth]
    for number in range(down + up):
        if number == down:
            coarse = use.layer(f"down{depth}", scales[depth + 1][0], grid, 2)
            grid = use.doubled(f"up{depth}", _with_context(use, coarse, scales, depth + 1), grid)
        found = use.layer(f"across{depth}_{number}", width, grid, 3)
        grid = use.layer(f"mix{depth}_{number}", width, found, onto=grid)
    return grid
