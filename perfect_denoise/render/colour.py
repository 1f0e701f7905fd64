"""A cleaned page that keeps its tones. Each pixel is divided by the colour of its paper, and what
the draws take for paper is made white, unless it stands out from that paper."""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from ..core.arrays import Bits, Bytes, Floats, bands
from ..core.control import Control
from ..core.model import Model
from ..core.result import Toned
from ..fields.grey.field import GreyField
from ..fields.levels import levels_for
from ..geometry.survey import Survey
from ..imageops.blocks import enlarged, grown, regridded
from ..imageops.components import Components
from ..imageops.filling import filled
from ..imageops.warping import beyond
from ..networks.grey_features import SQUARE
from ._colour import add_standing_out, divide, sums_by_cell
from .grounds import find_grounds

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
# A pixel stands out under this share of its paper's lightness, or this far from its hue.
DARKER, OTHER_HUE = 0.62, 30
# A picture goes on while its next row differs from the paper beside it by this share.
PALEST_SKY = 0.02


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


def with_tones(tones: Tones, ink: Bits, control: Control) -> Toned:
    planes, side = tones.planes, max(LEAST_CELL, max(ink.shape) // CELLS)

    def by_pixel(cells: Bits) -> Bits:
        return enlarged(cells, side)[: len(ink), : ink.shape[1]]

    def by_cell(marked: Bits) -> Floats:
        return sums_by_cell(planes, marked.view(np.uint8), side)

    is_paper, on_sheet = ~_shown(tones, ink), _unpacked(~tones.surround, ink)
    is_desk, sums = ~on_sheet[::side, ::side], by_cell(is_paper)
    is_paper &= on_sheet
    del on_sheet
    with np.errstate(invalid="ignore"):
        panels, marks = find_grounds(planes[0], side, sums[0] / sums[-1], is_desk)
    grounds = panels
    if tones.pictures is not None:
        grounds = panels | _with_skies(by_cell(tones.pictures)[-1] > 0, sums)
    is_kept = grounds | marks
    # Where the draws see nothing, a mark may still stand out.
    weights = (sums[-1] * np.float32(4 / side**2)).clip(0, 1) * ~is_desk
    local = filled(sums[:-1] / np.maximum(sums[-1], 1), weights, 0) * ~(grounds | is_desk)
    mask = _with_standing_out(ink, planes, local, side, control)
    shown = _shown(tones, mask)
    mask &= by_pixel(~panels)
    if tones.pictures is not None:
        np.greater(mask, tones.pictures, out=mask)
    packed = np.packbits(mask, 1)
    del mask
    np.greater(is_paper, shown, out=is_paper)
    paper, is_tinted = _paper(by_cell(is_paper) * ~grown(is_kept, 1), side)
    is_paper &= by_pixel(is_tinted)
    shown |= is_paper
    del is_paper
    shown |= by_pixel(is_kept)
    gains = _gains(np.maximum(paper, 24), by_cell(ink), side, is_tinted, grown(is_kept, 1))
    picture = np.full((*ink.shape, len(planes)), 255, np.uint8)

    def fill(rows: slice) -> None:
        divide(planes, gains, side, shown.view(np.uint8), picture, rows.start, rows.stop)

    control.map(fill, bands(ink.shape))
    return Toned(picture if len(planes) == 3 else picture[..., 0], packed, bool(grounds.any()))


def _with_standing_out(
    ink: Bits, planes: Bytes, paper: Floats, side: int, control: Control
) -> Bits:
    marked = np.zeros(ink.shape, np.bool_)
    mark = partial(add_standing_out, planes, paper, side, DARKER, OTHER_HUE, marked.view(np.uint8))
    control.map(lambda rows: mark(rows.start, rows.stop), bands(ink.shape))
    # The soft edges of known strokes would only make those bolder.
    np.greater(marked, grown(ink, 1), out=marked)
    marked |= ink
    return marked


def _with_skies(pictures: Bits, sums: Floats) -> Bits:
    """The network can stop short of a picture's palest part, which still differs from the margins
    on both sides of it."""
    with np.errstate(invalid="ignore"):
        colours = _colours(sums) * np.where(sums[-1] > 0, 1, np.nan)
    for turns in range(4):
        view, tones = np.rot90(pictures, turns), np.rot90(colours, turns, (1, 2))
        found = Components(view)
        for number in range(len(found.area)):
            rows, columns = found.box(number)
            beside = np.r_[
                max(0, columns.start - 6) : max(0, columns.start - 2),
                columns.stop + 2 : columns.stop + 6,
            ]
            beside = beside[beside < view.shape[1]]
            top = rows.start
            while top and _differ(tones[:, top - 1, columns], tones[:, top - 1, beside]):
                top -= 1
            view[max(0, top - (top < rows.start)) : rows.start, columns] = True
    return pictures


def _differ(row: Floats, margins: Floats) -> bool:
    """False if either has too little bare ground to tell, as a line of writing has."""
    row, margins, length = (
        row[:, np.isfinite(row[0])],
        margins[:, np.isfinite(margins[0])],
        row.shape[1],
    )
    if not margins.size or row.shape[1] < 0.7 * length:
        return False
    paper = np.median(margins, 1)
    return bool((abs(np.median(row, 1) - paper) > PALEST_SKY * paper).any())


def _shown(tones: Tones, ink: Bits) -> Bits:
    """Ink, what may be ink, and their soft edges."""
    marked = _unpacked(tones.in_doubt & ~tones.surround, ink)
    marked |= ink
    return grown(marked, tones.softness)


def _unpacked(packed: Bytes, like: Bits) -> Bits:
    return np.unpackbits(packed, 1, like.shape[1]).view(np.bool_)


def _colours(sums: Floats) -> Floats:
    """By cell, the mean grey, or red, green and blue."""
    means = sums[:-1] / np.maximum(sums[-1], 1)
    if len(means) == 1:
        return means
    light, blue, red = means[0], means[1] - 128, means[2] - 128
    return np.stack([light + 1.402 * red, light - 0.344 * blue - 0.714 * red, light + 1.772 * blue])


def _gains(paper: Floats, ink: Floats, side: int, is_tinted: Bits, is_kept: Bits) -> Floats:
    """By cell: what makes each channel of the paper white, and last how much to darken the ink."""
    depth = (1 - _colours(ink) / paper).max(0, keepdims=True)
    depth = filled(depth, ink[-1] / np.float32(4 * side**2), 1).clip(0.01)
    depth[:, is_tinted | is_kept] = 1
    white = np.maximum(1 - MOST_CLIPPED * depth, WHITE)
    white[:, is_kept] = 1
    darkening = (LEAST_DEPTH / (depth + white - 1)).clip(1, MOST_DARKENING)
    return np.ascontiguousarray(np.concatenate([255 / white / paper, darkening]), np.float32)


def _paper(sums: Floats, side: int) -> tuple[Floats, Bits]:
    """By cell: the paper's colour, as the light falls there, and whether a tint lies over it."""
    rgb, weights = _colours(sums), (sums[-1] * np.float32(4 / side**2)).clip(0, 1)
    if len(rgb) == 1 or not weights.any():
        return filled(rgb, weights, 255), np.zeros(weights.shape, np.bool_)
    tint = _tint(rgb, sums[0] / np.maximum(sums[-1], 1), weights)
    local = filled(rgb, weights, 0)
    under = filled(rgb, weights * ~grown(tint > 0.5, 1), 255)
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
