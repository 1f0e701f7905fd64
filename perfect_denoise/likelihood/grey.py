"""A field for a grey or colour page, from the shipped network."""

import math
from typing import NamedTuple

import numpy as np

from ..arrays import Bytes, Floats
from ..control import Control
from ..imageops.windows import Tile
from ..networks.grey_network import GreyReader
from ..networks.grey_unet import SQUARE
from .field import TOP_LEVEL, levels_for, uncoupled
from .pictures import Pictures, halftoned, picture_squares

BETA = 0.25
# The share of the neighbours' pull that is taken out of the field.
ALREADY_HEARD = 0.65
# Log-odds added to black: faint ink is kept, at the price of some show-through.
LEANING = 0.0
# Past these log-odds a pixel gets the strongest field, which spares the sampler.
BEYOND_DOUBT = 7


class GreyField(NamedTuple):
    levels: Bytes
    pictures: Pictures | None


def fit_grey(planes: Bytes, beta: float, strength: float, control: Control) -> GreyField:
    """Pictures are left white."""
    reader, levels = GreyReader(planes, control), np.empty(planes.shape[1:], np.uint8)
    shift = np.float32(round(LEANING - math.log(strength), 4))

    def fill(tile: Tile, log_odds: Floats) -> None:
        log_odds += shift
        np.multiply(log_odds, TOP_LEVEL, out=log_odds, where=abs(log_odds) > BEYOND_DOUBT)
        levels[tile] = levels_for(log_odds)

    squares, pictures = picture_squares(reader.picture_odds), None
    reader.read(fill, skipped=squares)
    del reader
    if squares.any():
        pictures = halftoned(planes[0], squares, (levels[::SQUARE, ::SQUARE] == 0) & ~squares)
        levels[pictures.area] = 0
    return GreyField(uncoupled(levels, ALREADY_HEARD * beta, control), pictures)
