"""Finds what is not paper on a page that keeps its colour: panels, covers and broad, soft marks.

It reads only the page's own tones, so a mistake of the network cannot erase them. All is by cell.
"""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..core.arrays import Bits, Bytes, Floats, count_true
from ..imageops.blocks import grown
from ..imageops.components import Components
from ..imageops.windows import box_max, box_min, without_margin

# The ground is the median over this many cells, about a seventh of the page.
WINDOW = 41
# A step of this share within three cells parts two regions. The edge of a shadow is softer.
STEP = 0.2
# A region or a mark stands out at these shares of the lightness round it. The few grey levels
# allow for noise in the dark.
DARKER, LIGHTER, NOISE = 0.76, 1.25, 14
# No paper is darker than this, however it is lit.
DARKEST_PAPER = 60
# A region has light lettering if this many cells hold sharp, light marks. The page's own ground
# needs this share as well. On a desk, more than the last share is its grain.
FEWEST_MARKS, LEAST_LETTERED, MOST_ON_DESK = 3, 0.003, 0.02
# On a desk, a mark must also be lighter by this many grey levels, and clear of the sheet.
PLAIN_ON_DESK = 110
# In cells: the smallest region of paper, and how far the rim of a soft mark reaches.
LEAST_PAPER, RIM = 400, 4


class Grounds(NamedTuple):
    # Panels, and a whole page that is not paper, with whatever is on them.
    panels: Bits
    # Broad marks on the paper.
    marks: Bits


def find_grounds(light: Bytes, side: int, bare: Floats, is_desk: Bits) -> Grounds:
    """`bare` is the lightness of what the draws took for paper, and NaN where there is none."""
    edges = [np.arange(0, extent, side) for extent in light.shape]
    lightest, darkest = (
        join.reduceat(np.stack([join.reduce(light[y : y + side]) for y in edges[0]]), edges[1], 1)
        for join in (np.maximum, np.minimum)
    )
    ground = _median(np.where(np.isnan(bare), lightest, bare).astype(np.uint8))
    framed = np.pad(ground, 1, "edge")
    high, low = (without_margin(extreme(framed, 3), 1) for extreme in (box_max, box_min))
    is_edge = high - low > STEP * high + NOISE / 2
    is_light = (lightest > LIGHTER * ground + NOISE) & (lightest - darkest > STEP * lightest)
    # Paper between dark strokes, and the halo that sharpening gives them, are no light marks.
    is_light &= ~grown(is_edge, 2) & ~grown(darkest < DARKER * ground - NOISE, 1)
    is_plain = is_light & (lightest > ground + np.int16(PLAIN_ON_DESK)) & ~grown(~is_desk, RIM)

    regions = Components(~is_edge)
    tone, on_desk, lettered, plain = (
        regions.mean(regions.under(p)) for p in (ground, is_desk, is_light, is_plain)
    )
    on_sheet = regions.area * (1 - on_desk)
    is_large = on_sheet >= min(LEAST_PAPER, on_sheet.max(initial=0))
    paper = tone[is_large & (10 * on_sheet >= on_sheet.max(initial=0))].max(initial=0)
    is_dark = (tone < DARKER * paper) | (tone < DARKEST_PAPER)
    is_panel = np.where(
        on_desk > 0.75,
        is_dark & (plain * regions.area >= FEWEST_MARKS) & (lettered < MOST_ON_DESK),
        is_dark | (lettered > np.maximum(LEAST_LETTERED, FEWEST_MARKS / regions.area)),
    )
    panels = regions.only(is_panel)
    # The edge of a panel, and islands in it, go with it.
    panels |= grown(panels, 2) & is_edge
    if count_true(~panels & ~is_desk) < LEAST_PAPER and panels.any():
        panels |= ~is_desk
    elif panels.any():
        rest = Components(~panels)
        panels |= rest.only(rest.area < LEAST_PAPER)
    return Grounds(panels, grown((bare < DARKER * ground - NOISE / 2) & ~is_edge, RIM) & ~is_desk)


def _median(samples: Bytes) -> Bytes:
    """Along rows and then columns, which keeps edges sharp and costs little."""
    for _ in range(2):
        framed = np.pad(samples, [(0, 0), (WINDOW // 2,) * 2], "reflect")
        samples = np.sort(sliding_window_view(framed, WINDOW, 1), kind="stable")[..., WINDOW // 2].T
    return np.ascontiguousarray(samples)
