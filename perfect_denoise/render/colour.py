"""A cleaned page that keeps its tones. Each pixel is divided by the colour of its paper, and what
the draws take for paper is made white."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..core.arrays import Bits, Bytes, Floats, bands
from ..core.control import Control
from ..core.model import Model
from ..fields.grey.field import GreyField
from ..fields.levels import levels_for
from ..geometry.survey import Survey
from ..imageops.blocks import enlarged, grown, regridded
from ..imageops.filling import filled
from ..imageops.warping import beyond
from ..networks.grey_features import SQUARE
from ._colour import divide, sums_by_cell

# A pixel with more than these log-odds of black stays visible.
IN_DOUBT = -3
# In squares: this near the desk, or on it, only ink is kept, and no tint.
SHEET_RIM = 3
# The paper is measured in cells. The longer side has about this many.
CELLS, LEAST_CELL = 280, 4
# Tones over this share of the paper's become white, so that its grain does. Round pale ink, that
# may take no more than the second share of the ink's depth.
WHITE, MOST_CLIPPED = 0.95, 0.2
# The paper's own hue is that of this share of it, the lightest. It may drift across the page about
# as fast as between this many cells.
LIGHTEST, DRIFT = 0.4, 60
# A highlighter or a fill is told from paper by the shares of red and of blue in its light. They
# must differ by so many times the paper's own spread, within these bounds.
TINT_TO_SPREAD, TINT = 5, (0.01, 0.022)
# Shadows have a hue too, so they must differ by up to this much more as it darkens.
SHADOW_TINT = 0.09
# Ink that takes less than this share of the light is darkened, by up to this factor.
LEAST_DEPTH, MOST_DARKENING = 0.38, 3


class Tones(NamedTuple):
    """At the size of the result."""

    # Lightness, and two planes of colour if the page has them.
    planes: Bytes
    # Pixels that stay visible even if they come out white in the draws, and those round the sheet.
    # Both wait out the sampling packed, eight to a byte.
    in_doubt: Bytes
    surround: Bytes
    pictures: Bits | None
    # How many pixels a stroke's soft edge may reach.
    softness: int


def tones_of(
    original: Bytes, survey: Survey, field: GreyField, control: Control
) -> Callable[[Model], Tones]:
    """Takes what it needs of the survey, which goes before the model is fitted."""
    shape, factor = field.levels.shape, survey.scale / survey.zoom
    surround = regridded(grown(survey.is_outside, SHEET_RIM), shape, 1 / (SQUARE * factor))
    if field.frame:
        surround |= beyond(original.shape[1:], field.frame.scaled(field.scale))
    planes = survey.at_scale(original, control)
    packed, least = np.packbits(surround, 1), levels_for(np.array(IN_DOUBT, np.float32))

    def tones_for(model: Model) -> Tones:
        in_doubt = np.packbits(model.levels > least, 1)
        return Tones(planes, in_doubt, packed, field.pictures, math.ceil(2 * factor))

    return tones_for


def with_tones(tones: Tones, ink: Bits, control: Control) -> Bytes:
    """Grey, or rows by columns by red, green and blue."""
    planes, side = tones.planes, max(LEAST_CELL, max(ink.shape) // CELLS)
    shown = _shown(tones, ink)
    if tones.pictures is not None:
        shown |= tones.pictures
    is_paper = _unpacked(~tones.surround, ink)
    np.greater(is_paper, shown, out=is_paper)
    paper, is_tinted = _paper(sums_by_cell(planes, is_paper.view(np.uint8), side), side)
    is_paper &= enlarged(is_tinted, side)[: len(ink), : ink.shape[1]]
    shown |= is_paper
    del is_paper
    picture = np.full((*ink.shape, len(planes)), 255, np.uint8)
    if tones.pictures is not None:
        is_tinted = is_tinted | grown(
            sums_by_cell(planes[:0], tones.pictures.view(np.uint8), side)[0] > 0, 1
        )
    gains = _gains(
        np.maximum(paper, 24), sums_by_cell(planes, ink.view(np.uint8), side), side, is_tinted
    )

    def fill(rows: slice) -> None:
        divide(planes, gains, side, shown.view(np.uint8), picture, rows.start, rows.stop)

    control.map(fill, bands(ink.shape))
    return picture if len(planes) == 3 else picture[..., 0]


def _shown(tones: Tones, ink: Bits) -> Bits:
    """Ink, what may be ink, and their soft edges. Growing a whole page would take three more."""
    shown = np.empty_like(ink)
    for rows in bands(ink.shape):
        first = max(0, rows.start - tones.softness)
        read = slice(first, rows.stop + tones.softness)
        marked = ink[read] | _unpacked(tones.in_doubt[read] & ~tones.surround[read], ink)
        shown[rows] = grown(marked, tones.softness)[rows.start - first : rows.stop - first]
    return shown


def _unpacked(packed: Bytes, like: Bits) -> Bits:
    return np.unpackbits(packed, 1, like.shape[1]).view(np.bool_)


def _colours(sums: Floats) -> Floats:
    """By cell, the mean grey, or red, green and blue."""
    means = sums[:-1] / np.maximum(sums[-1], 1)
    if len(means) == 1:
        return means
    light, blue, red = means[0], means[1] - 128, means[2] - 128
    return np.stack([light + 1.402 * red, light - 0.344 * blue - 0.714 * red, light + 1.772 * blue])


def _gains(paper: Floats, ink: Floats, side: int, is_tinted: Bits) -> Floats:
    """By cell: what makes each channel of the paper white, and last how much to darken the ink."""
    depth = (1 - _colours(ink) / paper).max(0, keepdims=True)
    depth = filled(depth, ink[-1] / np.float32(4 * side**2), 1).clip(0.01)
    depth[:, is_tinted] = 1
    white = np.maximum(1 - MOST_CLIPPED * depth, WHITE)
    darkening = (LEAST_DEPTH / (depth + white - 1)).clip(1, MOST_DARKENING)
    return np.ascontiguousarray(np.concatenate([255 / white / paper, darkening]), np.float32)


def _paper(sums: Floats, side: int) -> tuple[Floats, Bits]:
    """By cell: the paper's colour, as the light falls there, and whether a tint lies over it."""
    rgb, weights = _colours(sums), (sums[-1] * np.float32(4 / side**2)).clip(0, 1)
    if len(rgb) == 1 or not weights.any():
        return filled(rgb, weights, 255 * WHITE), np.zeros(weights.shape, np.bool_)
    tint = _tint(rgb, sums[0] / np.maximum(sums[-1], 1), weights)
    local = filled(rgb, weights, 0)
    under = filled(rgb, weights * ~grown(tint > 0.5, 1), 255 * WHITE)
    tint = filled(tint[None], weights, 0)[0]
    # A cell at a tint's edge is partly paper.
    near = np.where(grown(tint > 0.9, 1), np.float32(1), tint)
    return local + near * (under - local), near > 0.05


def _tint(rgb: Floats, light: Floats, weights: Floats) -> Floats:
    """From 0 for paper to 1 for a tint."""
    measures = np.concatenate([rgb[::2] / (rgb.sum(0) + 30), light[None]])
    is_seen = weights >= weights.max()
    is_light = is_seen & (light >= np.quantile(light[is_seen], 1 - LIGHTEST, method="lower"))
    paper = np.median(measures[:, is_light], 1)[:, None, None]
    for is_last in (False, False, True):
        red, blue, lighter = measures - paper
        darkness = (-lighter / (paper[2] + 1)).clip(0, 1)
        apart = np.sqrt(red**2 + blue**2 + red * blue)
        least = np.clip(TINT_TO_SPREAD * np.median(apart[is_light]), *TINT)
        apart /= least + SHADOW_TINT * darkness
        if not is_last:
            paper = filled(measures, weights * (apart < 1) / np.float32(DRIFT**2), 0)
    return (2 * apart - 2).clip(0, 1).astype(np.float32)
