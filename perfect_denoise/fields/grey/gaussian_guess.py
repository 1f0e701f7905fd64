"""A first guess at two tones under heavy Gaussian noise, from the smoothed page."""

import numpy as np

from ...core.arrays import Bits, Bytes, Floats
from ...core.control import Control
from ...imageops.background import Background, Fine, even_cut
from ...imageops.components import Components
from ...imageops.windows import Tile, box_max, tiles, with_margin, without_margin

# A stroke ends at this share of its own depth.
EDGE = 0.38
# Ink is at least this many deviations of the noise deep, and this share of good ink's depth...
LEAST_DEVIATIONS, LEAST_SHARE = 4, 0.1
# ...and somewhere in each component it is this much deeper.
CORE_DEVIATIONS, CORE_SHARE = 7, 0.18


def first_guess(grey: Bytes, background: Background, control: Control) -> Bits:
    ink, cut = np.empty(grey.shape, np.bool_), even_cut(grey, background)

    def fill(tile: Tile) -> None:
        smooth = background.smoothed(with_margin(grey, tile, background.margin, mirror=True))
        found = _in_uneven_light(smooth, tile, background) if cut is None else smooth < cut
        ink[tile] = without_margin(found, background.margin)

    control.map(fill, tiles(grey.shape))
    return ink


def _in_uneven_light(smooth: Fine, tile: Tile, background: Background) -> Bits:
    paper = background.paper_under(smooth, tile)
    depth = np.float32(1 - background.offset) - smooth.astype(np.float32) / paper
    # Noise is the same in a shadow, and so is a larger share of the light there.
    deviation = np.maximum(
        np.float32(background.deviation), np.float32(background.noise_left) / paper
    )

    def bar(deviations: float, share: float, most: float) -> Floats:
        return (deviations * deviation).clip(share * background.depth, most * background.depth)

    peak = box_max(depth, int(background.stroke) // 2 * 2 + 3)
    edge = np.maximum(np.float32(EDGE) * peak, bar(LEAST_DEVIATIONS, LEAST_SHARE, 0.45))
    components = Components((depth > edge).view(np.uint8))
    is_core = components.under(depth > bar(CORE_DEVIATIONS, CORE_SHARE, 0.7))
    return components.paint(components.mean(is_core) > 0).view(np.bool_)
