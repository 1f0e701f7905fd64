"""The probability picture, the change map, and the colours of a Potts draw."""

import colorsys

import numpy as np

from ..core.arrays import Bits, Bytes, Floats, bands

# Vermilion and blue stay distinct for colour-blind readers.
PAPER, KEPT, REMOVED, ADDED = (255, 255, 255), (200, 200, 200), (213, 94, 0), (0, 114, 178)
CHANGE_PALETTE = np.array([PAPER, ADDED, REMOVED, KEPT], np.uint8)


def probability_picture(probability: Floats) -> Bytes:
    """The darker a pixel, the likelier it is black."""
    grey = np.empty(probability.shape, np.uint8)
    for rows in bands(grey.shape):
        grey[rows] = np.rint(255 * (1 - probability[rows]))
    return grey


def change_map(observed: Bits, result: Bits) -> Bytes:
    """Places in `CHANGE_PALETTE`."""
    colours = observed.view(np.uint8) * np.uint8(2)
    colours += result
    return colours


def state_palette(states: int) -> Bytes:
    """White, black, and then hues a golden angle apart, which differ in lightness too."""
    hues = (colorsys.hsv_to_rgb(0.382 * n % 1, 0.8, 0.95 - n % 3 / 6) for n in range(states))
    return np.rint(255 * np.array([(1, 1, 1), (0, 0, 0), *hues][:states])).astype(np.uint8)
