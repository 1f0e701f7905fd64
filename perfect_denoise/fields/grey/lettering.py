"""Gives lettering that is lighter than its ground the colour that shows.

The network says apart what is black and what is light lettering. So however unsure it is of a
mid-tone ground, the letters are not lost with it: on a black ground they are white, and on one that
has come out white they are black.
"""

import numpy as np

from ...core.arrays import Bytes
from ...imageops.blocks import grown
from ...imageops.components import Components
from ...imageops.windows import scaled, tiles, widened
from ...networks.grey_features import SQUARE
from ...networks.grey_network import Strokes
from ...networks.weights import CENTRE, STEP

# In pixels: the rim of a word, which shows its ground.
RIM = 3
# The rim takes its ground's colour, but for the pixels with these log-odds of the other.
SURE = round(3 / STEP)
# A word counts if its pixels have these log-odds of being lettering, on average.
LEAST_ODDS = 1
# In squares: how much is done at a time, and how much more is looked at.
TILE_SQUARES, MARGIN = 128**2, 8


def with_light_lettering(strokes: Strokes) -> Bytes:
    """Each pixel's log-odds of black. Those of `strokes` are changed in place."""
    odds, shape = strokes.black, strokes.has_light.shape
    for tile in tiles(shape, TILE_SQUARES):
        if strokes.has_light[tile].any():
            seen = scaled(widened(tile, MARGIN, shape), SQUARE)
            _letter(odds[seen], np.ascontiguousarray(strokes.light[seen]))
    return odds


def _letter(odds: Bytes, light: Bytes) -> None:
    words = Components(grown(light > 0, RIM))
    own, before = words.under(light), words.under(odds)
    is_stroke = own > 0
    strokes = words.mean(is_stroke)
    is_sure = words.mean(own) >= (CENTRE + LEAST_ODDS / STEP) * strokes
    on_black = (2 * words.mean((before > CENTRE) & ~is_stroke) > 1 - strokes)[words.numbers]
    doubt = abs(before.astype(np.int16) - CENTRE)
    rim = np.where(doubt < SURE, CENTRE + np.where(on_black, doubt + 1, -doubt), before)
    after = np.where(is_stroke, np.where(on_black, 255 - own, own), rim)
    odds[np.divmod(words.places, odds.shape[1])] = np.where(is_sure[words.numbers], after, before)
