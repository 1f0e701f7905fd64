"""A field for two tones under heavy Gaussian noise.

The two tones and the noise are measured, with a guess at the picture. The noise network then reads
the page on that scale.
"""

from functools import partial

import numpy as np

from ...core.arrays import Bits, Bytes, Floats
from ...core.control import Control
from ...imageops.background import Background, blur_of_others
from ...imageops.components import Components
from ...imageops.windows import (
    Tile,
    box_sum,
    chosen_tiles,
    strokes_in,
    tiles,
    with_margin,
    without_margin,
)
from ...networks.noise_network import MARGIN, Noise
from ..noise import noise_levels
from .gaussian_guess import first_guess

# Past this size, a page has enough pixels to be measured in fewer rounds.
LARGE_PAGE = 2_000_000
# The paper's brightness is averaged over 9x9 points, 9 apart, each the sum of a 9x9 box.
LIGHT_MARGIN = 40


def gaussian_levels(
    grey: Bytes, background: Background, strength: float, control: Control
) -> tuple[Bytes, float]:
    """Give the levels, and the noise over the gap between the tones."""
    ink, depth = first_guess(grey, background, control), background.depth
    for _ in range(3 if grey.size < LARGE_PAGE else 2):
        depth, noise = _refit(grey, ink, depth, background, control)
        ink = _guess_again(grey, ink, depth, background, control)

    tone_of = partial(_tone, grey, ink, depth=depth)
    return noise_levels(grey.shape, tone_of, Noise(noise), strength, control), round(noise, 4)


def _refit(
    grey: Bytes, ink: Bits, depth: float, background: Background, control: Control
) -> tuple[float, float]:
    """The ink's depth and the noise, from the pixels whose neighbours leave least doubt."""

    def measure(tile: Tile) -> Floats:
        tone = _tone(grey, ink, tile, depth)
        both = tone, blur_of_others(tone, background.blur)
        return np.stack([without_margin(plane, MARGIN).ravel() for plane in both])

    own, others = np.concatenate(
        control.map(measure, chosen_tiles(grey.shape, 800_000, strokes_in(ink))), 1
    )
    dark, light = others[others > 0], others[others <= 0]
    if min(len(dark), len(light)) < 10:
        return depth, background.noise / (background.paper * depth)
    sure = max(np.quantile(dark, 0.7, method="lower"), _beyond_noise(background, depth))
    of_ink = own[others >= min(sure, np.sort(dark)[-min(len(dark), 200)])].astype(np.float64)
    of_paper = own[others <= np.quantile(light, 0.7, method="lower")].astype(np.float64)
    gap = min(max(of_ink.mean() - of_paper.mean(), 0.5), 1 / depth)
    return float(depth * gap), max(float((of_ink.std() + of_paper.std()) / 2 / gap), 0.05)


def _beyond_noise(background: Background, depth: float) -> float:
    """The blurred tone that bare paper hardly ever reaches."""
    return 4 * background.relative_noise / depth - 0.5


def _guess_again(
    grey: Bytes, ink: Bits, depth: float, background: Background, control: Control
) -> Bits:
    better = np.empty_like(ink)

    def fill(tile: Tile) -> None:
        first, second = background.blur
        blurred = box_sum(box_sum(_tone(grey, ink, tile, depth), first), second)
        components = Components((blurred > 0).view(np.uint8))
        core = (
            components.under(blurred)
            > min(_beyond_noise(background, depth), 0.4) * (first * second) ** 2
        )
        better[tile] = without_margin(components.paint(components.mean(core) > 0), MARGIN)

    control.map(fill, tiles(grey.shape))
    return better


def _tone(grey: Bytes, ink: Bits, tile: Tile, depth: float) -> Floats:
    """Each pixel on a scale from -1/2 for the local paper to +1/2 for the local ink."""
    margin = MARGIN + LIGHT_MARGIN
    values = with_margin(grey, tile, margin, mirror=True)
    dark = with_margin(ink, tile, margin, mirror=True)
    light, inked = (
        without_margin(
            box_sum(box_sum(plane.astype(np.uint16), 9).astype(np.float32), 9, 9), LIGHT_MARGIN
        )
        for plane in (values, dark)
    )
    paper = np.maximum(light / (9**4 + 1 - np.float32(depth) * inked), 1)
    shade = np.divide(without_margin(values, LIGHT_MARGIN), paper, dtype=np.float32)
    return (1 - shade) / np.float32(depth) - np.float32(0.5)
