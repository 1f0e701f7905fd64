"""Fields that vary from pixel to pixel, held as one byte of log-odds each."""

import math

import numpy as np

from ..arrays import Bytes, Floats
from ..model import Model

# Log-odds of black, which are twice the field, run from -15.5 to 15.5 in quarters. That leaves
# three of the sampler's levels for missing and protected pixels.
STEPS_A_UNIT = 4
EVEN = 62
TOP_LEVEL = 2 * EVEN
LOG_ODDS = (np.arange(TOP_LEVEL + 1, dtype=np.float32) - EVEN) / STEPS_A_UNIT
# The mean spin of a pixel with those odds.
MEAN_SPIN = np.array([math.tanh(odds / 2) for odds in LOG_ODDS.tolist()], np.float32)


def levels_for(log_odds: Floats) -> Bytes:
    return np.clip(log_odds * STEPS_A_UNIT + (EVEN + 0.5), 0, TOP_LEVEL).astype(np.uint8)


def levels_for_chance(chance: Floats) -> Bytes:
    between_levels = (2 + MEAN_SPIN[1:] + MEAN_SPIN[:-1]) / 4
    return np.searchsorted(between_levels, chance).astype(np.uint8)


def model_for(beta: float, levels: Bytes) -> Model:
    return Model(beta, levels, tuple((LOG_ODDS / 2).tolist()))
