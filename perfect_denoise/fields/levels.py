"""Fields that vary from pixel to pixel, held as one byte of log-odds each."""

import math

import numpy as np

from ..core.arrays import Bytes, Floats, Places
from ..core.control import Control
from ..core.model import Model
from ..imageops.windows import Tile, places_of, tiles, with_margin, without_margin
from ..networks.weights import STEP

# Log-odds of black, which are twice the field, run from -15.25 to 15.25 in quarters. The first and
# last levels fix a pixel. That leaves room among the sampler's levels for protected pixels.
STEPS_A_UNIT = 4
EVEN = 62
TOP_LEVEL = 2 * EVEN
# Past these log-odds a shipped network fixes a pixel, which spares the sampler.
BEYOND_DOUBT = 7
LOG_ODDS: Floats = ((np.arange(TOP_LEVEL + 1) - EVEN) / STEPS_A_UNIT).astype(np.float32)
FIELD = -math.inf, *(LOG_ODDS[1:-1] / 2).tolist(), math.inf
# The mean spin of a pixel with those odds.
MEAN_SPIN = np.array([math.tanh(odds / 2) for odds in LOG_ODDS.tolist()], np.float32)
# The log-odds that each byte of a network's output stands for. Negative ones index from the end.
OUTPUT_ODDS: Floats = np.arange(256, dtype=np.uint8).view(np.int8) * np.float32(STEP)


def levels_for(log_odds: Floats) -> Bytes:
    return np.clip(log_odds * STEPS_A_UNIT + (EVEN + 0.5), 0, TOP_LEVEL).astype(np.uint8)


def levels_or_fixed(log_odds: Floats) -> Bytes:
    return levels_for(np.where(abs(log_odds) > BEYOND_DOUBT, 4 * log_odds, log_odds))


def _neighbour_spins(levels: Bytes, places: Places) -> Floats:
    """The sum of the mean spins of each place's four neighbours."""
    flat, width = levels.reshape(-1), levels.shape[1]
    up, down, left, right = (
        MEAN_SPIN.take(flat.take(places + step)) for step in (-width, width, -1, 1)
    )
    return up + down + left + right


def uncoupled(believed: Bytes, coupling: float, control: Control) -> Bytes:
    """A page's levels, less this coupling's pull wherever they leave any doubt."""
    result = believed.copy()

    def uncouple(tile: Tile) -> None:
        levels = with_margin(believed, tile, 1)
        # Level 0 wraps round to 255.
        places = places_of(levels - np.uint8(1) < TOP_LEVEL - 1, 1)
        if len(places):
            pull = np.float32(coupling) * _neighbour_spins(levels, places)
            levels.put(places, levels_for(LOG_ODDS.take(levels.take(places)) - pull))
            result[tile] = without_margin(levels, 1)

    control.map(uncouple, tiles(believed.shape))
    return result


def model_for(beta: float, levels: Bytes) -> Model:
    return Model(beta, levels, FIELD)


def with_levels(model: Model) -> Model:
    """A model on this scale of levels. One of two levels has no flips, and becomes its extremes."""
    if len(model.field) == 2:
        return model_for(model.beta, model.levels * np.uint8(TOP_LEVEL))
    return model
