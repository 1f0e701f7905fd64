"""What the shipped networks make of a grey or colour page.

`planes` is always the lightness, and two planes of colour if the page has them.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..core.arrays import Bits, Bytes, Floats, Values
from ..core.control import Control
from ..imageops.blocks import by_cell, enlarged, grown
from ..imageops.components import Components
from ..imageops.windows import Tile, extent_of, moved, scaled, tiles, widened
from .grey_features import SQUARE, features_of, squares_in
from .grey_unet import (
    HAS_BLACK,
    HAS_LIGHT,
    HAS_WHITE,
    IS_PICTURE,
    IS_WRITING,
    LAYOUT_WIDTHS,
    PITCH,
    SHEET_WIDTHS,
    UNIT_PITCH,
    run_gutter,
    run_stem,
    run_strokes,
)
from .grids import IntegerGrids, dealt_out
from .unet import run_layout
from .weights import CENTRE, ONE, STEP, Network, shipped

# In squares. The strokes' receptive field lies within the margin, so tiles leave no seams.
MARGIN, TILE_SQUARES = 4, 64**2
# The strokes of a square are not read if the layout gives these log-odds that it is of one colour.
PLAIN = 6
SURELY_LIGHT = 2
PIXELS_A_THREAD = 1_000_000


class Layout(NamedTuple):
    """By square: what the strokes' network is told, and the verdicts in fixed point."""

    context: Bytes
    verdicts: Values

    @property
    def picture_odds(self) -> Floats:
        return self.verdicts[..., IS_PICTURE] * np.float32(STEP)

    @property
    def writing_odds(self) -> Floats:
        return self.verdicts[..., IS_WRITING] * np.float32(STEP)

    @property
    def has_light_lettering(self) -> Bits:
        """The squares that surely hold strokes lighter than their ground."""
        return self.verdicts[..., HAS_LIGHT] > SURELY_LIGHT / STEP

    def writing(self, odds: float, least: int, within: Bits | bool = True) -> Bits:
        """The squares with these log-odds of writing, where at least so many are together."""
        groups = Components((self.writing_odds > odds) & within)
        return groups.only(groups.area >= least)

    @property
    def pitch(self) -> Floats:
        """Under writing, the log2 of the pixels from one stroke to the next."""
        octaves: Floats = self.verdicts[..., PITCH] * np.float32(1 / ONE)
        return octaves + np.float32(math.log2(UNIT_PITCH))


def read_layout(planes: Bytes, control: Control) -> Layout:
    return Layout(*_look_over("grey", LAYOUT_WIDTHS, planes, control))


def read_sheet(thumbnail: Bytes, control: Control) -> Floats:
    """For each 2x2 pixels, the log-odds that they are on the sheet."""
    return _by_block(_look_over("sheet", SHEET_WIDTHS, thumbnail, control)[1], thumbnail)


def read_gutter(thumbnail: Bytes, control: Control) -> tuple[Floats, Floats]:
    """For each 2x2 pixels, the log-odds that they are on a book's pages, and on its gutter."""
    layout, of_pages = _look_over("gutter", SHEET_WIDTHS, thumbnail, control)
    of_gutter = run_gutter(layout, IntegerGrids(shipped("gutter"), control.kernel, is_tile=False))
    return _by_block(of_pages, thumbnail), _by_block(of_gutter, thumbnail)


def _by_block(outputs: Values, thumbnail: Bytes) -> Floats:
    height, width = (-(-side // 2) for side in thumbnail.shape[1:])
    return dealt_out(outputs, 4)[:height, :width, 0] * np.float32(STEP)


class Strokes(NamedTuple):
    """By pixel, bytes of log-odds."""

    # That it is a dark stroke or a dark ground.
    black: Bytes
    # That it is light lettering, where that is likelier than not. Elsewhere it is 0.
    light: Bytes
    # The squares that have any of that.
    has_light: Bits


def read_strokes(planes: Bytes, layout: Layout, skipped: Bits, control: Control) -> Strokes:
    """In the `skipped` squares, black is only the layout's guess."""
    has_black, has_white = layout.verdicts[..., HAS_BLACK], layout.verdicts[..., HAS_WHITE]
    wanted = grown(np.minimum(has_black, has_white) > -PLAIN / STEP, 1) & ~skipped
    odds = enlarged((has_black > has_white) * np.uint8(255), SQUARE)
    # Memory that stays zero is never touched, and most pages have no light lettering.
    light, has_light = np.zeros(odds.shape, np.uint8), np.zeros_like(wanted)
    may_be_light = grown(layout.verdicts[..., HAS_LIGHT] > 0, 1) & wanted
    use = IntegerGrids(shipped("grey"), control.kernel, is_tile=True)

    def read_tile(tile: Tile) -> None:
        if not wanted[tile].any():
            return
        used = moved(extent_of(wanted[tile]), *(part.start for part in tile))
        rows, columns = widened(used, MARGIN, wanted.shape)
        features = features_of(planes, (rows, columns), control.kernel)
        output = run_strokes(*features, layout.context[rows, columns], use)
        output = output[scaled(moved(used, -rows.start, -columns.start), SQUARE // 2)]
        found = dealt_out(output[..., :4], 2)[..., 0].view(np.uint8) ^ np.uint8(CENTRE)
        np.copyto(odds[scaled(used, SQUARE)], found, where=enlarged(wanted[used], SQUARE))
        if may_be_light[used].any():
            found = dealt_out(output[..., 4:8], 2)[..., 0].view(np.uint8) ^ np.uint8(CENTRE)
            found *= (found > CENTRE) & enlarged(may_be_light[used], SQUARE)
            light[scaled(used, SQUARE)] = found
            has_light[used] = by_cell(found, SQUARE, np.bitwise_or) > 0

    _threads_for(planes, control).map(read_tile, tiles(wanted.shape, TILE_SQUARES))
    page = np.s_[: planes.shape[1], : planes.shape[2]]
    return Strokes(odds[page], light[page], has_light)


def _look_over(
    network: Network, widths: Sequence[int], planes: Bytes, control: Control
) -> tuple[Bytes, Values]:
    use = IntegerGrids(shipped(network), control.kernel, is_tile=False)
    stem = np.empty((*squares_in(planes.shape), widths[0]), np.uint8)

    def fill(tile: Tile) -> None:
        stem[tile] = run_stem(*features_of(planes, tile, control.kernel), widths, use)

    _threads_for(planes, control).map(fill, tiles(stem.shape, 2 * TILE_SQUARES))
    return control.call(lambda: run_layout(stem, widths, use))


def _threads_for(planes: Bytes, control: Control) -> Control:
    return control.at_most(1 + planes[0].size // PIXELS_A_THREAD)
