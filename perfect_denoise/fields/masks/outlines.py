"""Draws of a smooth mask, in which an outline moves as a whole.

A field gives each pixel its own odds, but under a weak coupling neighbours would err apart: a draw
would have ragged edges and stray pixels, and their errors would cancel in its area. So each draw
adds smooth noise to the log-odds, as in a Gaussian copula, and then takes a stronger field and
coupling. That keeps each pixel's chance about as it was.
"""

import math
from dataclasses import replace

import numpy as np

from ...core.arrays import Bits, Bytes, count_true
from ...core.model import Model
from ...core.seeds import Randomness
from ...imageops.windows import box_sum, without_margin
from ..levels import LOG_ODDS, TOP_LEVEL, levels_for

BETA, GAIN = 1.6, 2
# The deviation of the noise, in log-odds, and of the shift that all pixels share.
SPREAD, SHARED = 1.7, 0.25
# The noise is white noise, summed twice over squares of this side.
SIDE = 3
# The dots of a dither, and hairlines, are thinner than this many pixels.
LEAST_BREADTH = 2


def has_broad_shapes(ink: Bits) -> bool:
    """Whether they have outlines that could move."""
    area = min(count_true(ink), count_true(~ink))
    outline = count_true(ink[1:] != ink[:-1]) + count_true(ink[:, 1:] != ink[:, :-1])
    return 2 * area > LEAST_BREADTH * outline


def with_moved_outlines(odds: Bytes, model: Model, randomness: Randomness) -> Model:
    """`odds` are levels with no coupling. The model's fixed pixels stay."""
    margin, (height, width) = SIDE - 1, odds.shape
    white = randomness.words(height + 2 * margin, (width + 2 * margin + 3) // 4).view(np.uint8) >> 4
    noise = without_margin(box_sum(box_sum(white.astype(np.int16), SIDE), SIDE), margin)[:, :width]
    # Of one number from 0 to 15, and of the weights of a triangle.
    deviation = math.sqrt(255 / 12) * (2 * SIDE**3 + SIDE) / 3
    shared = math.sqrt(3) * SHARED * (2 * float(randomness.uniform(1)[0]) - 1)
    levels = model.levels.copy()
    free = np.flatnonzero(levels - np.uint8(1) < TOP_LEVEL - 1)
    moved = (noise.take(free) - np.float32(7.5 * SIDE**4)) * np.float32(SPREAD / deviation)
    moved += LOG_ODDS[odds.take(free)] + np.float32(shared)
    levels.put(free, levels_for(GAIN * moved))
    return replace(model, beta=BETA, levels=levels)
