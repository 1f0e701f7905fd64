"""Ways to corrupt an image."""

import numpy as np

from .arrays import Bits, Bytes, bands
from .seeds import Randomness

DEFAULT_FLIP_RATE = 0.1
DEFAULT_SIGMA = 0.5


def add_flips(ink: Bits, to_black: float, to_white: float, randomness: Randomness) -> Bits:
    noisy = np.empty_like(ink)
    for rows in bands(ink.shape):
        words = randomness.words(*ink[rows].shape)
        noisy[rows] = ink[rows] & (words >= round(to_white * 2**32))
        noisy[rows] |= ~ink[rows] & (words < round(to_black * 2**32))
    return noisy


def add_gaussian(ink: Bits, sigma: float, randomness: Randomness) -> Bytes:
    """`sigma` is the deviation over the gap between the tones. The tones are moved toward grey so
    that three deviations fit on either side, and hardly any noise is clipped."""
    gap = 255 / (1 + 6 * sigma)
    grey = np.empty(ink.shape, np.uint8)
    for rows in bands(ink.shape):
        tone = 0.5 - ink[rows] + sigma * randomness.normal(*ink[rows].shape)
        grey[rows] = np.rint(127.5 + gap * tone).clip(0, 255)
    return grey


DEFAULT_COVER = 0.03
