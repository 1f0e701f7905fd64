"""A cleaned page that keeps its tones. Each pixel is divided by the colour of its paper, and what
the draws take for paper is made white."""

from typing import NamedTuple

import numpy as np

from ..core.arrays import Bits, Bytes, Floats, bands
from ..core.control import Control
from ..imageops.blocks import enlarged, grown
from ..imageops.filling import filled
from ..imageops.resampling import mapped
from ._colour import divide, sums_by_cell

# The paper is measured in cells. The longer side has about this many.
CELLS, LEAST_CELL = 280, 4
# Tones over this share of the paper's become white, so that its grain does.
WHITE = 0.95
# The paper's own hue is that of this share of it, the lightest. It may drift across the page about
# as fast as between this many cells.
LIGHTEST, DRIFT = 0.4, 60
# A highlighter or a fill is told from paper by the shares of red and of blue in its light. They
# must differ by so many times the paper's own spread, within these bounds.
TINT_TO_SPREAD, TINT = 5, (0.01, 0.022)
# Shadows have a hue too, so they must differ by up to this much more as it darkens.
SHADOW_TINT = 0.09
# If even this share of the ink is paler than this, all is darkened, by up to this factor.
DARKEST_SHARE, PALE, MOST_DARKENING = 0.03, 110, 3


class Tones(NamedTuple):
    """At the size of the result."""

    # Lightness, and two planes of colour if the page has them.
    planes: Bytes
    # Pixels that stay visible even if they come out white in the draws.
    in_doubt: Bits
    pictures: Bits | None
    surround: Bits
    # How many pixels a stroke's soft edge may reach.
    softness: int


def with_tones(tones: Tones, ink: Bits, control: Control) -> Bytes:
    """Grey, or rows by columns by red, green and blue."""
    planes, side = tones.planes, max(LEAST_CELL, max(ink.shape) // CELLS)
    shown = grown(ink | (tones.in_doubt > tones.surround), tones.softness).copy()
    if tones.pictures is not None:
        shown |= tones.pictures
    is_paper = ~(shown | tones.surround)
    paper, is_tinted = _paper(sums_by_cell(planes, is_paper.view(np.uint8), side), side)
    is_paper &= enlarged(is_tinted, side)[: len(ink), : ink.shape[1]]
    shown |= is_paper
    del is_paper
    picture = np.full((*ink.shape, len(planes)), 255, np.uint8)
    gains = np.ascontiguousarray(255 / WHITE / np.maximum(paper, 24), np.float32)

    def fill(rows: slice) -> None:
        divide(planes, gains, side, shown.view(np.uint8), picture, rows.start, rows.stop)

    control.map(fill, bands(ink.shape))
    if tones.pictures is None and (some := picture[::3, ::3][ink[::3, ::3]].min(1)).size:
        depth = 256 - int(np.quantile(some, DARKEST_SHARE, method="lower"))
        if (gain := min((256 - PALE) / depth, MOST_DARKENING)) > 1:
            table = [max(0, 255 - round(gain * (255 - tone))) for tone in range(256)]
            mapped(picture.reshape(len(picture), -1), table)
    return picture if len(planes) == 3 else picture[..., 0]


def _paper(sums: Floats, side: int) -> tuple[Floats, Bits]:
    """By cell: the paper's colour, as the light falls there, and whether a tint lies over it."""
    seen = sums[:-1] / np.maximum(sums[-1], 1)
    weights = (sums[-1] * np.float32(4 / side**2)).clip(0, 1)
    if len(seen) == 1 or not weights.any():
        return filled(seen, weights, 255 * WHITE), np.zeros(weights.shape, np.bool_)
    light, blue, red = seen[0], seen[1] - 128, seen[2] - 128
    rgb = np.stack([light + 1.402 * red, light - 0.344 * blue - 0.714 * red, light + 1.772 * blue])
    tint = _tint(rgb, light, weights)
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
