"""The field that the noise network gives to a noisy page, or to a noisy probability map."""

from collections.abc import Callable

import numpy as np

from ..core.arrays import Bytes, Floats
from ..core.control import Control
from ..imageops.windows import Tile, box_sum, tiles, without_margin
from ..networks.noise_network import MARGIN, Noise, read_noise
from .levels import OUTPUT_ODDS, levels_or_fixed


def noise_levels(
    shape: tuple[int, ...],
    tone_of: Callable[[Tile], Floats],
    noise: Noise,
    strength: float,
    control: Control,
) -> Bytes:
    """`tone_of` gives a tile with its margin, on the network's scale."""
    levels = np.empty(shape, np.uint8)

    def fill(tile: Tile) -> None:
        tone = tone_of(tile)
        odds = OUTPUT_ODDS.take(read_noise(tone, noise, control.kernel))
        if strength < 1:
            odds += np.float32((1 / strength - 1) / noise.deviation**2) * tone
        elif strength > 1:
            odds += np.float32(1 - 1 / strength) * (box_sum(odds, 3) / 9 - odds)
        levels[tile] = levels_or_fixed(without_margin(odds, MARGIN))

    control.map(fill, tiles(shape))
    return levels
