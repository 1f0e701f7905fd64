"""Continuous tone as black and white dots."""

import numpy as np
from PIL import Image

from ..core.arrays import Bits, Bytes


def halftone(grey: Bytes, black: int, white: int) -> Bits:
    """By error diffusion (Floyd and Steinberg, 1976). Tones past `black` and `white` get no dots
    of the other colour."""
    stretched = ((np.arange(256) - black) * 255 // max(white - black, 1)).clip(0, 255)
    return ~np.asarray(Image.fromarray(grey).point(stretched.tolist()).convert("1"))
