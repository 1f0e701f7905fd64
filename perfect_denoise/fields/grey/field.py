"""A field for a grey or colour page, from the shipped network."""

import math
from typing import NamedTuple

import numpy as np

from ...core.arrays import Bits, Bytes, Floats, bands
from ...core.control import Control
from ...imageops.threshold import local_cut
from ...imageops.windows import Tile, box_max, box_min, with_margin, without_margin
from ...networks.grey_network import GreyReader
from ...networks.grey_unet import SQUARE
from ..levels import EVEN, TOP_LEVEL, levels_for
from .pictures import PictureMap, Pictures

# The network has heard from each pixel's neighbours, so the coupling can only do harm. It is weak,
# and no pixel is left so near even odds that all four neighbours could overrule it.
BETA = 0.15
LEAST_ODDS = 0.75
# Past these log-odds a pixel gets the strongest field, which spares the sampler.
BEYOND_DOUBT = 7
# A black area that holds a square of this side is solid.
SOLID_SIDE = 9


class GreyField(NamedTuple):
    levels: Bytes
    pictures: Pictures | None


def fit_grey(planes: Bytes, strength: float, control: Control) -> GreyField:
    """Pictures are left white."""
    reader, levels = GreyReader(planes, control), np.empty(planes.shape[1:], np.uint8)
    shift = np.float32(round(math.log(strength), 4))

    def fill(tile: Tile, log_odds: Floats) -> None:
        log_odds -= shift
        size = np.maximum(abs(log_odds), np.float32(LEAST_ODDS))
        size[size > BEYOND_DOUBT] = TOP_LEVEL
        levels[tile] = levels_for(np.copysign(size, log_odds))

    found, pictures = PictureMap(reader.picture_odds, reader.has_strokes), None
    reader.read(fill, skipped=found.squares)
    del reader
    if found.squares.any():
        pictures = found.halftoned(planes[0], levels[::SQUARE, ::SQUARE] == 0)
        levels[pictures.area] = 0
    return GreyField(levels, pictures)


def as_seen(grey: Bytes, noise: float, field: GreyField) -> Bits:
    """The page cut at a local threshold. That cannot tell a wide dark area from a shadow, so there
    the field decides."""
    ink = local_cut(grey, noise)
    for rows in bands(ink.shape):
        is_black = with_margin(field.levels, (rows, slice(0, ink.shape[1])), SOLID_SIDE) > EVEN
        ink[rows] |= without_margin(box_max(box_min(is_black, SOLID_SIDE), SOLID_SIDE), SOLID_SIDE)
    if field.pictures:
        np.copyto(ink, field.pictures.dots, where=field.pictures.area)
    return ink
