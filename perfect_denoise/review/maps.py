"""The probability picture and the change map."""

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
