"""A field for a grey or colour page, from the shipped network."""

import math
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from ...core.arrays import Bits, Bytes, bands, count_true
from ...core.control import Control
from ...core.frame import Frame
from ...geometry.survey import Survey
from ...imageops.blocks import enlarged, fill_blocks, sum_nearby
from ...imageops.resampling import mapped, zoomed
from ...imageops.threshold import local_cut
from ...imageops.warping import beyond, nearest
from ...imageops.windows import box_max, box_min, with_margin, without_margin
from ...networks.grey_features import SQUARE
from ...networks.grey_network import read_strokes
from ...networks.weights import CENTRE, STEP
from ..levels import BEYOND_DOUBT, EVEN, TOP_LEVEL, levels_for
from .doubts import Doubt, unsure_letters
from .guard import guard
from .lettering import with_light_lettering
from .pictures import PictureMap

# The network has already seen each pixel's neighbours, so the coupling can only do harm. It is
# weak, and no pixel is left so near even odds that all four neighbours could overrule it.
BETA = 0.15
LEAST_ODDS = 0.75
# Losing ink is worse than leaving dirt, so ink gains these log-odds.
INK_BIAS = 0.25
# A pixel of a shrunk result is black if this share of it is, so that thin strokes survive.
BLACK_SHARE = 0.37
# A black area that holds a square of this side is solid.
SOLID_SIDE = 9
# A mark stands alone if a window of this many squares has no more ink than this. A page is specked
# if so many of its squares, and this share of them, hold such marks.
LONE_WINDOW, LARGEST_SPECK, FEWEST_SPECKS, SPECKED_SHARE = 5, 60, 20, 0.01


class GreyField(NamedTuple):
    """All at the size of the result."""

    levels: Bytes
    # The page cut at a local threshold, with its pictures halftoned.
    observed: Bits
    pictures: Bits | None
    doubts: list[Doubt]
    scale: int
    frame: Frame | None
    is_specked: bool

    def moved(self, mask: Bits) -> Bits:
        """From the input's pixels to the result's."""
        if self.frame:
            return nearest(mask, self.frame.scaled(self.scale), False)
        return enlarged(mask, self.scale)


def read_grey(
    grey: Bytes, survey: Survey, noise: float, strength: float, control: Control
) -> GreyField:
    """`grey` is the page's lightness at its own size. Pictures are left white."""
    pictures, is_surround = PictureMap(survey.layout, survey.is_surround), survey.is_surround
    skipped = pictures.squares | is_surround
    strokes = read_strokes(survey.planes, survey.layout, skipped, control)
    odds, is_lettered = with_light_lettering(strokes), strokes.has_light
    del strokes
    odds = mapped(odds, _shifted(INK_BIAS - math.log(strength)))
    fill_blocks(odds, skipped, SQUARE, 0)
    doubts = unsure_letters(odds, survey.layout)
    doubts += guard(survey.planes[0], odds, ~skipped & survey.is_on_sheet, is_lettered, control)

    factor, frame, shape = survey.scale / survey.zoom, survey.framing.frame, grey.shape
    grey = survey.at_scale(grey[None], control)[0]
    is_white = odds[::SQUARE, ::SQUARE] < CENTRE - BEYOND_DOUBT / STEP
    is_specked = _is_specked(odds)
    levels = np.ascontiguousarray(_levels(odds, factor)[: grey.shape[0], : grey.shape[1]])
    del odds
    observed, area = _as_seen(grey, noise, levels), None
    if pictures.squares.any():
        area = pictures.halftone(grey, SQUARE * factor, is_white, observed)
        levels[area] = 0
    if frame:
        inside = ~beyond(shape, frame.scaled(survey.scale))
        for plane in (levels, observed, *([] if area is None else [area])):
            np.multiply(plane, inside, out=plane)
    places = [
        Doubt(marks, int(row * factor), int(column * factor)) for marks, row, column in doubts
    ]
    return GreyField(levels, observed, area, places, survey.scale, frame, is_specked)


def _is_specked(odds: Bytes) -> bool:
    """Whether enough small marks stand alone to be worth the speck network's time."""
    rows = np.bitwise_count(np.packbits(odds > CENTRE, 1))
    ink = np.add.reduceat(rows, np.arange(0, len(rows), SQUARE), dtype=np.int32)
    lone = count_true((ink > 0) & (sum_nearby(ink, LONE_WINDOW) <= LARGEST_SPECK))
    return lone >= max(FEWEST_SPECKS, SPECKED_SHARE * ink.size)


def _shifted(log_odds: float) -> list[int]:
    return [min(max(byte + round(log_odds / STEP), 0), 255) for byte in range(256)]


def _levels(odds: Bytes, factor: Fraction) -> Bytes:
    """From bytes of log-odds to a field, which is this many times as large."""
    log_odds = [(byte - CENTRE - 0.5) * STEP for byte in range(256)]
    if factor < 1:
        odds = mapped(odds, [round(255 / (1 + math.exp(-value))) for value in log_odds])
        even = math.log(BLACK_SHARE / (1 - BLACK_SHARE))
        log_odds = [round(math.log((n + 0.01) / (255.01 - n)) - even, 4) for n in range(256)]
    size = np.maximum(np.abs(log_odds), LEAST_ODDS).astype(np.float32)
    size[size > BEYOND_DOUBT] = TOP_LEVEL
    return mapped(zoomed(odds[None], factor)[0], levels_for(np.copysign(size, log_odds)).tolist())


def _as_seen(grey: Bytes, noise: float, levels: Bytes) -> Bits:
    """The page cut at a local threshold. That cannot tell a wide dark area from a shadow, so there
    the field decides."""
    ink = local_cut(grey, noise)
    for rows in bands(ink.shape):
        is_black = with_margin(levels, (rows, slice(0, ink.shape[1])), SOLID_SIDE) > EVEN
        ink[rows] |= without_margin(box_max(box_min(is_black, SOLID_SIDE), SOLID_SIDE), SOLID_SIDE)
    return ink
