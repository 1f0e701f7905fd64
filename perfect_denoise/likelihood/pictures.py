"""Finds a page's photographs and charts, and halftones them. Their pixels are not draws."""

from typing import NamedTuple

import numpy as np

from ..arrays import Bits, Bytes, Floats
from ..imageops.blocks import enlarged
from ..imageops.components import Components
from ..imageops.windows import extent_of, scaled
from ..networks.grey_unet import SQUARE

# A picture reaches as far as the first log-odds, if it has the second in enough squares.
EDGE_ODDS, CORE_ODDS, LEAST_CORE = -0.5, 2, 60
# The darkest tones are made solid, up to this share of the white.
MOST_BLACK = 0.2
# Just below the paper's own tone, so that its grain gets no dots.
PAPER_WHITE = 0.95


class Pictures(NamedTuple):
    """By pixel."""

    area: Bits
    dots: Bits


def picture_squares(odds: Floats) -> Bits:
    regions = Components((odds > EDGE_ODDS).view(np.uint8))
    core = regions.mean(regions.under(odds) > CORE_ODDS) * regions.area
    return regions.paint(core >= LEAST_CORE).view(np.bool_)


def halftoned(grey: Bytes, squares: Bits, is_paper: Bits) -> Pictures:
    """`is_paper` marks the squares that are blank."""
    from ..imageops.halftone import halftone  # Pillow is slow to import

    corners = grey[::SQUARE, ::SQUARE]
    darkest, lightest = np.quantile(corners[squares], [0.005, 0.995], method="lower").tolist()
    paper = np.median(corners[is_paper]) if 20 * is_paper.sum() > is_paper.size else 255
    white = max(int(PAPER_WHITE * paper), int(PAPER_WHITE * lightest))
    area = enlarged(squares, SQUARE)[: grey.shape[0], : grey.shape[1]]
    box = scaled(extent_of(squares), SQUARE)
    dots = np.zeros(grey.shape, np.bool_)
    dots[box] = halftone(grey[box], min(darkest, int(MOST_BLACK * white)), white)
    return Pictures(area, dots)
