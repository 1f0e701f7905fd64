"""Tells the sheet from what lies round it: a desk, a cradle or a scanner's lid."""

from fractions import Fraction
from typing import NamedTuple

import numpy as np

from ..core.arrays import Bits, Bytes
from ..core.control import Control
from ..imageops.blocks import regridded
from ..imageops.components import Components
from ..imageops.resampling import zoomed
from ..networks.grey_network import read_sheet
from ..networks.grey_unet import THUMBNAIL

# The surround reaches as far as the first log-odds of being sheet, if it has the second in this
# share of itself.
EDGE_ODDS, SURE_ODDS, SURE_SHARE = -0.5, -3, 0.3
# Less of the image than this is no sheet. A smaller piece beside one is something on the desk.
LEAST_SHEET, LEAST_PIECE = 0.04, 0.01


class Sheet(NamedTuple):
    # For each block of the page, whether it lies outside the sheet; and a block's side in pixels.
    surround: Bits
    side: int

    def outside(self, shape: tuple[int, ...], side: Fraction) -> Bits:
        """The same for the middles of other blocks, whose side is given in the page's pixels."""
        return regridded(self.surround, shape, side / self.side)


def find_sheet(planes: Bytes, control: Control) -> Sheet | None:
    """None if the page fills its image."""
    factor = max(1, round(max(planes.shape[1:]) / THUMBNAIL + 0.2))
    odds = read_sheet(zoomed(planes, Fraction(1, factor)), control)
    pieces = Components((odds > EDGE_ODDS).view(np.uint8))
    if pieces.area.max(initial=0) < LEAST_SHEET * odds.size:
        return None
    on_sheet = pieces.paint(pieces.area >= LEAST_PIECE * odds.size).view(np.bool_)
    # A picture or a dark band with sheet on both sides of it is on the sheet.
    on_sheet = _between(on_sheet) | _between(on_sheet.T).T
    parts = Components(np.ascontiguousarray(~on_sheet).view(np.uint8))
    surround = parts.paint(parts.mean(parts.under(odds) < SURE_ODDS) >= SURE_SHARE).view(np.bool_)
    return Sheet(surround, 2 * factor) if surround.any() else None


def _between(marked: Bits) -> Bits:
    """From the first mark of each column to its last."""
    return np.logical_or.accumulate(marked) & np.logical_or.accumulate(marked[::-1])[::-1]
