"""Finds a page's photographs and charts, and halftones them. Their pixels are not draws."""

import math
from fractions import Fraction

import numpy as np

from ...core.arrays import Bits, Bytes
from ...imageops.blocks import grown, regridded
from ...imageops.components import Components
from ...imageops.halftone import halftone
from ...imageops.windows import Tile, widened
from ...networks.grey_network import Layout

# A picture reaches as far as the first log-odds, if it has the second in enough squares, and in
# this share of its own.
EDGE_ODDS, CORE_ODDS, LEAST_CORE, CORE_SHARE = -1, 2.5, 60, 0.2
# Writing with these log-odds, in this many squares together, is kept even within a picture.
WRITING_ODDS, LEAST_WRITING = 1, 6
# In squares: how much of the desk may be left along the sheet's edge.
DESK_RIM = 2
# In squares: how far round a picture its paper is measured.
SURROUND = 8
# Just below the paper's own tone, so that its grain gets no dots.
PAPER_WHITE = 0.94
# The darkest tones are made solid, up to this share of the white.
MOST_BLACK = 0.2


class PictureMap:
    """By square. The network can miss a picture's sky or its plainest parts, so each picture is
    filled out to its box, but for any writing there."""

    def __init__(self, layout: Layout, is_surround: Bits) -> None:
        odds = layout.picture_odds
        regions = Components((odds > EDGE_ODDS) & ~is_surround)
        core = regions.mean(regions.under((odds > CORE_ODDS) & ~grown(is_surround, DESK_RIM)))
        is_picture = (core * regions.area >= LEAST_CORE) & (core >= CORE_SHARE)
        self._boxes = [regions.box(number) for number in np.flatnonzero(is_picture).tolist()]
        self.squares = np.zeros(odds.shape, np.bool_)
        for box in self._boxes:
            self.squares[box] = True
        if self._boxes:
            is_written = layout.writing(WRITING_ODDS, LEAST_WRITING, odds < 0)
            self.squares &= ~grown(is_written, 1) & ~is_surround

    def halftone(self, grey: Bytes, side: Fraction, is_white: Bits, ink: Bits) -> Bits:
        """Draw the pictures on `ink`, and give their area. A square has this side in `grey`, and
        `is_white` marks those that the field leaves blank."""
        area = regridded(self.squares, grey.shape, 1 / side)
        tones, is_paper = regridded(grey, self.squares.shape, side), is_white & ~self.squares
        for box in (box for box in self._boxes if self.squares[box].any()):
            inside = tones[box][self.squares[box]]
            darkest, lightest = np.quantile(inside, [0.005, 0.99], method="lower")
            white = int(PAPER_WHITE * max(lightest, _paper_round(box, tones, is_paper)))
            pixels = tuple(slice(math.ceil(p.start * side), math.ceil(p.stop * side)) for p in box)
            if grey[pixels].size:
                dots = halftone(grey[pixels], int(min(darkest, MOST_BLACK * white)), white)
                np.copyto(ink[pixels], dots, where=area[pixels])
        return area


def _paper_round(box: Tile, tones: Bytes, is_paper: Bits) -> int:
    near = widened(box, SURROUND, tones.shape)
    paper = tones[near][is_paper[near]]
    return int(np.quantile(paper, 0.6, method="lower")) if len(paper) > LEAST_CORE else 255
