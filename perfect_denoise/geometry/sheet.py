"""Tells the sheet from what lies round it: a desk, a cradle or a scanner's lid."""

from fractions import Fraction
from typing import NamedTuple

import numpy as np

from ..core.arrays import Bits, Bytes, Floats
from ..core.control import Control
from ..core.frame import Frame, product, stretch
from ..imageops.blocks import regridded
from ..imageops.components import Components
from ..imageops.resampling import zoomed
from ..imageops.warping import nearest
from ..networks.grey_network import read_gutter, read_sheet
from ..networks.grey_unet import THUMBNAIL
from .gutter import Fold, Opening, find_opening

# The surround reaches as far as the first log-odds of being sheet, if it has the second in this
# share of itself.
EDGE_ODDS, SURE_ODDS, SURE_SHARE = -0.5, -3, 0.3
# Less of the image than this is no sheet. A smaller piece beside one is something on the desk.
LEAST_SHEET, LEAST_PIECE = 0.04, 0.01


class Sheet(NamedTuple):
    # For each block of the page, whether it lies outside the sheet; and a block's side in pixels.
    surround: Bits
    side: int

    def outside(self, shape: tuple[int, ...], side: Fraction, frame: Frame | None) -> Bits:
        """The same for the middles of other blocks, whose side is given in the frame's pixels, or
        with no frame in the page's."""
        if frame is None:
            return regridded(self.surround, shape, side / self.side)
        blocks, own = stretch(float(side), float(side)), stretch(1 / self.side, 1 / self.side)
        mesh = None if frame.mesh is None else frame.mesh / float(side)
        return nearest(self.surround, Frame(product(own, frame.matrix, blocks), shape, mesh), True)


class Scene(NamedTuple):
    """The sheet is None if the page fills its image."""

    sheet: Sheet | None
    thumbnail: Bytes
    # Of the sheet network's blocks: how many there are, and their side in pixels.
    shape: tuple[int, ...]
    side: int

    def as_book(self, control: Control) -> tuple["Scene", Opening | None]:
        """A second look, by the gutter network. If that sees no surround, there is none to cut."""
        of_pages, of_gutter = read_gutter(self.thumbnail, control)
        pages = _sheet(of_pages, self.side)
        on_pages = ~pages.surround if pages else np.ones(self.shape, np.bool_)
        scene = self if pages else self._replace(sheet=None)
        return scene, find_opening(of_gutter, on_pages, self.side)

    def sheet_within(self, fold: Fold | None) -> Sheet | None:
        """What lies beyond a gutter counts as surround."""
        if fold is None:
            return self.sheet
        y, x = (np.indices(self.shape) + 0.5) * self.side
        beyond = fold.excludes(x, y, self.side / 2)
        surround = beyond | self.sheet.surround if self.sheet else beyond
        return Sheet(surround, self.side) if surround.any() else None


def read_scene(planes: Bytes, control: Control) -> Scene:
    factor = max(1, round(max(planes.shape[1:]) / THUMBNAIL + 0.2))
    odds = read_sheet(thumbnail := zoomed(planes, Fraction(1, factor)), control)
    return Scene(_sheet(odds, 2 * factor), thumbnail, odds.shape, 2 * factor)


def _sheet(odds: Floats, side: int) -> Sheet | None:
    pieces = Components(odds > EDGE_ODDS)
    if pieces.area.max(initial=0) < LEAST_SHEET * odds.size:
        return None
    on_sheet = pieces.only(pieces.area >= LEAST_PIECE * odds.size)
    # A picture or a dark band with sheet on both sides of it is on the sheet.
    on_sheet = _between(on_sheet) | _between(on_sheet.T).T
    parts = Components(~on_sheet)
    surround = parts.only(parts.mean(parts.under(odds) < SURE_ODDS) >= SURE_SHARE)
    return Sheet(surround, side) if surround.any() else None


def _between(marked: Bits) -> Bits:
    """From the first mark of each column to its last."""
    return np.logical_or.accumulate(marked) & np.logical_or.accumulate(marked[::-1])[::-1]
