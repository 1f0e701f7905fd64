"""Finds a page's photographs and charts, and halftones them. Their pixels are not draws."""

from typing import NamedTuple

import numpy as np

from ...core.arrays import Bits, Bytes, Floats
from ...imageops.blocks import enlarged, grown
from ...imageops.components import Components
from ...imageops.windows import Tile, scaled
from ...networks.grey_unet import SQUARE

# A picture reaches as far as the first log-odds, if it has the second in enough squares, and in
# this share of its own.
EDGE_ODDS, CORE_ODDS, LEAST_CORE, CORE_SHARE = -1, 2.5, 60, 0.2
# Strokes with lower log-odds, in this many squares together, are writing even within a picture.
WRITING_ODDS, LEAST_WRITING = -1, 6
# In squares: how far round a picture its paper is measured.
SURROUND = 8
# Just below the paper's own tone, so that its grain gets no dots.
PAPER_WHITE = 0.94
# The darkest tones are made solid, up to this share of the white.
MOST_BLACK = 0.2


class Pictures(NamedTuple):
    """By pixel."""

    area: Bits
    dots: Bits


class PictureMap:
    """By square. The network can miss a picture's sky or its plainest parts, so each picture is
    filled out to its box, but for any writing there."""

    def __init__(self, odds: Floats, has_strokes: Bits) -> None:
        regions = Components((odds > EDGE_ODDS).view(np.uint8))
        core = regions.mean(regions.under(odds) > CORE_ODDS)
        is_picture = (core * regions.area >= LEAST_CORE) & (core >= CORE_SHARE)
        self._boxes = [regions.box(number) for number in np.flatnonzero(is_picture).tolist()]
        self.squares = np.zeros(odds.shape, np.bool_)
        for box in self._boxes:
            self.squares[box] = True
        writing = Components((has_strokes & (odds < WRITING_ODDS)).view(np.uint8))
        self.squares &= ~grown(writing.paint(writing.area >= LEAST_WRITING).view(np.bool_), 1)
        self.squares |= regions.paint(is_picture).view(np.bool_) & (odds > 0)

    def halftoned(self, grey: Bytes, is_white: Bits) -> Pictures:
        """`is_white` marks the squares that the field leaves blank."""
        from ...imageops.halftone import halftone  # Pillow is slow to import

        dots, tones = np.zeros(grey.shape, np.bool_), grey[::SQUARE, ::SQUARE]
        is_paper = is_white & ~self.squares
        for box in self._boxes:
            darkest, lightest = np.quantile(
                tones[box][self.squares[box]], [0.005, 0.99], method="lower"
            )
            white = int(PAPER_WHITE * max(lightest, _paper_round(box, tones, is_paper)))
            pixels = scaled(box, SQUARE)
            dots[pixels] = halftone(grey[pixels], int(min(darkest, MOST_BLACK * white)), white)
        return Pictures(enlarged(self.squares, SQUARE)[: grey.shape[0], : grey.shape[1]], dots)


def _paper_round(box: Tile, tones: Bytes, is_paper: Bits) -> int:
    near = tuple(slice(max(0, part.start - SURROUND), part.stop + SURROUND) for part in box)
    paper = tones[near][is_paper[near]]
    return int(np.quantile(paper, 0.6, method="lower")) if len(paper) > LEAST_CORE else 255
