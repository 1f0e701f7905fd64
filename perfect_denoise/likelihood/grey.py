"""A field from the grey values of a scan, whose strokes stand well above its noise."""

from typing import NamedTuple

import numpy as np

from ..analysis.diagnosis import Diagnosis
from ..arrays import Bits, Bytes, Floats
from ..control import Control
from ..imageops.background import FINE, SOLID, Background, even_cut
from ..imageops.components import Components
from ..imageops.windows import Tile, box_max, box_min, box_sum, tiles, with_margin, without_margin
from .field import EVEN, TOP_LEVEL, levels_for
from .gaussian import learn_gaussian

BETA = 0.6
# A stroke ends at this share of its own depth, so that faint and strong ones both keep their width.
EDGE = 0.38
# Ink is at least this many deviations of the noise deep, and this share of good ink's depth...
LEAST_DEVIATIONS, LEAST_SHARE = 4, 0.1
# ...and somewhere in each component it is this much deeper. Stains are not.
CORE_DEVIATIONS, CORE_SHARE = 7, 0.18
# A faint stroke whose edges are less steep than this share of good ink's is on the other side.
SOFT = 0.75
# A page of one tone is ink if it is darker than this.
BLACK_PAGE = 80
REJECTED = -3


class GreyField(NamedTuple):
    levels: Bytes
    # The deviation of one pixel over the gap between ink and paper.
    noise: float | None


def fit_grey(
    grey: Bytes, diagnosis: Diagnosis, strength: float, seed: int, control: Control
) -> GreyField:
    background, is_noisy = diagnosis.background, diagnosis.kind == "gaussian"
    assert background
    if not background.depth:
        level = TOP_LEVEL if background.paper < BLACK_PAGE else 0
        return GreyField(np.full(grey.shape, level, np.uint8), None)
    cut = even_cut(grey, background) if is_noisy else None
    levels = np.empty(grey.shape, np.uint8)

    def fill(tile: Tile) -> None:
        values = with_margin(grey, tile, background.margin, mirror=True)
        if cut is None:
            log_odds = _log_odds(values, tile, background, strength, is_noisy=is_noisy)
        else:
            log_odds = np.float32(cut) - background.smoothed(values)
        levels[tile] = levels_for(without_margin(log_odds, background.margin))

    control.map(fill, tiles(grey.shape))
    if not is_noisy:
        return GreyField(levels, round(background.noise_to_contrast, 4))
    guess = np.greater(levels, EVEN, out=levels.view(np.bool_))
    return GreyField(*learn_gaussian(grey, guess, background, strength, BETA, seed, control))


def _shows_through(depth: Floats, reach: int, background: Background) -> Bits:
    """Print on the other side of the paper is faint, and also softer than the ink on this side."""
    peak = box_max(depth, reach)
    rise = box_max(box_max(depth, 3) - box_min(depth, 3), reach)
    is_good = peak > np.float32(background.depth)
    good_rise, good_peak = (plane[is_good].sum(dtype=np.float64) for plane in (rise, peak))
    is_soft = rise < peak * np.float32(SOFT * good_rise / max(good_peak, 1))
    return is_soft & (peak < np.float32(SOLID * background.depth))


def _log_odds(
    grey: Bytes, tile: Tile, background: Background, strength: float, *, is_noisy: bool
) -> Floats:
    smooth = background.smoothed(grey)
    paper = background.paper_under(smooth, tile)
    depth = np.float32(1 - background.offset) - smooth.astype(np.float32) / paper
    reach = int(background.stroke) // 2 * 2 + 3

    # Noise is the same in a shadow, and so is a larger share of the light there.
    deviation = np.maximum(
        np.float32(background.deviation), np.float32(background.noise_left) / paper
    )

    def bar(deviations: float, share: float, most: float) -> Floats:
        wanted = (deviations * deviation).clip(share * background.depth, most * background.depth)
        return np.minimum(wanted * np.float32(strength**0.5), np.float32(0.9 * background.depth))

    sharp = relief = depth
    if not is_noisy:
        # Restore what smoothing took from hairlines, and from the gaps between strokes.
        sharp = depth + np.float32(0.85) * (smooth - np.float32(FINE) * grey) / paper
        relief = sharp + np.float32(0.4) * (depth - box_sum(depth, reach) / np.float32(reach**2))
    peak = box_max((depth + sharp) / 2, reach)
    edge = np.maximum(np.float32(EDGE) * peak, bar(LEAST_DEVIATIONS, LEAST_SHARE, 0.45))
    excess = relief - edge
    log_odds: Floats = excess / (np.float32(0.08) * edge + np.float32(0.3) * deviation)

    if not is_noisy:
        log_odds[_shows_through(depth, reach, background) & (log_odds > REJECTED)] = REJECTED
    components = Components((log_odds > 0).view(np.uint8))
    has_core = components.mean(components.under(depth > bar(CORE_DEVIATIONS, CORE_SHARE, 0.7))) > 0
    log_odds.reshape(-1)[components.places[~has_core[components.numbers]]] = REJECTED
    return log_odds
