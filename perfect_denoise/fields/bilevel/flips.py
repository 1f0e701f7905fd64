"""The field of a page with independent flips: what the surroundings say of each pixel, and the
pixel's own likelihood."""

from functools import partial

import numpy as np

from ...core.arrays import Bits, Bytes, Floats, count_true, is_mostly_black
from ...core.control import Control
from ...core.model import Model
from ...imageops.windows import Tile, places_of, tiles, without_margin
from ...networks.bilevel_unet import BETA, CELL
from ...networks.blind_spot import MARGIN, MOST_EXAMPLES, BlindSpotNetwork, crowd_of
from ...networks.flip_network import Levels, read_flips
from ..levels import EVEN, LOG_ODDS, OUTPUT_ODDS, TOP_LEVEL, levels_for, levels_or_fixed, model_for
from .flip_rates import FlipRates

# The log-odds of its one colour, in a cell that the first pass finds flat.
FLAT_CONTEXT = 25
# The shipped network predicts dense patterns badly: dithers, with more than this many changes of
# colour in each cell that is not flat, and screens or square codes, where this share is not flat.
FINEST_TEXTURE, BUSIEST_SHARE = 8.5, 0.55
# Those are learned from the page too, given this many cells to learn from, and with this weight.
FEWEST_CELLS, LEARNED_WEIGHT = 500, 0.65
# In that mean, the shipped network's log-odds count up to this much.
MOST_ODDS = 6
ROWS_APART = 7


def flips_model(
    ink: Bits, rates: FlipRates, known: Bits | None, strength: float, seed: int, control: Control
) -> Model:
    """The scarcer colour is taken for the ink, so an inverted image gives the inverted field."""
    colour = not is_mostly_black(ink)
    rates, sign = (rates, 1) if colour else (rates.inverted(), -1)
    own = np.array(rates.field(), np.float32) * np.float32(2 / strength)
    flat = np.array([-FLAT_CONTEXT, FLAT_CONTEXT], np.float32)
    tables = Levels(
        *(levels_or_fixed(sign * (odds + own[:, None])) for odds in (flat, OUTPUT_ODDS))
    )
    levels, cells = read_flips(ink, colour, rates, tables, control)
    is_busy = cells * CELL**2 > BUSIEST_SHARE * ink.size
    if cells >= FEWEST_CELLS and (is_busy or _colour_changes(levels) > FINEST_TEXTURE * cells):
        network = BlindSpotNetwork(rates, not colour, seed, control)
        if network.train(ink, known, MOST_EXAMPLES):
            control.map(partial(_add_learned, network, ink, own, levels), tiles(ink.shape))
    return model_for(BETA, levels)


def _colour_changes(levels: Bytes) -> int:
    """Between neighbours, estimated from some of the rows."""
    upper, lower = levels[:-1:ROWS_APART] > EVEN, levels[1::ROWS_APART] > EVEN
    return ROWS_APART * (count_true(upper != lower) + count_true(upper[:, 1:] != upper[:, :-1]))


def _add_learned(
    network: BlindSpotNetwork, ink: Bits, own: Floats, levels: Bytes, tile: Tile
) -> None:
    planes, here = network.planes(ink, tile), np.pad(levels[tile], MARGIN)
    is_free = (here > 0) & (here < TOP_LEVEL)
    places = places_of(network.is_busy(crowd_of(planes)) | is_free, MARGIN)
    learned = network.predict(planes, places) + own.take(planes.take(places))
    learned *= -LEARNED_WEIGHT if network.inverted else LEARNED_WEIGHT
    shipped = LOG_ODDS.take(here.take(places)).clip(-MOST_ODDS, MOST_ODDS)
    here.put(places, levels_for(learned + (1 - LEARNED_WEIGHT) * shipped))
    levels[tile] = without_margin(here, MARGIN)
