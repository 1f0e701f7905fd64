"""What the shipped network makes of a 1-bit page, tile by tile."""

from typing import NamedTuple

import numpy as np

from ..core.arrays import Bits, Bytes, Floats
from ..core.control import Control
from ..imageops.blocks import grown
from ..imageops.windows import Tile, moved, scaled, tiles
from ._marks import SQUARE, SQUARE_CHANNELS, put_levels
from .bilevel_features import MAY_HAVE_DIRT, TO_INK, TO_PAPER, Marks, rate_code
from .bilevel_unet import IS_DOCUMENT, run_pixels, run_squares
from .grids import IntegerGrids
from .squares import IntegerSquares, slots_of
from .weights import ONE, STEP, shipped

# In squares. A component that the margin cuts has a length of at least that.
MARGIN, TILE_SQUARES = 3, 64**2
PIXELS_A_THREAD = 4_000_000


class Layout(NamedTuple):
    """By square: what the pixels' network is told, and the verdicts in log-odds."""

    context: Bytes
    verdicts: Floats


class Reading:
    """Of the pixels of one colour, True for black, as ink. The other colour is their paper."""

    def __init__(self, page: Bits, colour: bool, control: Control) -> None:
        self.shape = tuple(-(-side // SQUARE) for side in page.shape)
        self._control = control.at_most(1 + page.size // PIXELS_A_THREAD)
        self._squares = np.empty((*self.shape, SQUARE_CHANNELS), np.uint8)

        def read(tile: Tile) -> tuple[Tile, Tile, Marks]:
            rows, columns = (slice(max(0, p.start - MARGIN), p.stop + MARGIN) for p in tile)
            part = page[scaled((rows, columns), SQUARE)]
            marks = Marks(part if colour else ~part)
            inner = moved(tile, -rows.start, -columns.start)
            self._squares[tile] = marks.squares()[inner]
            return tile, inner, marks

        self._tiles = self._control.map(read, tiles(self.shape, TILE_SQUARES))
        self.has_ink: Bits = np.asarray(self._squares.view(np.uint64)[..., :4].any(2))

    def layout(self, rates: tuple[float, float], flipped: Bits, *, may_have_dirt: bool) -> Layout:
        """`rates` are those at which paper turned to ink and ink to paper, in these squares."""
        for channel, rate in zip((TO_INK, TO_PAPER), rates, strict=True):
            self._squares[..., channel] = flipped * np.uint8(rate_code(rate))
        self._squares[..., MAY_HAVE_DIRT] = ONE * may_have_dirt
        use = IntegerGrids(shipped("bilevel"), self._control.kernel, is_tile=False)
        context, outputs = self._control.call(lambda: run_squares(self._squares, use))
        return Layout(context, outputs[..., : IS_DOCUMENT + 1] * np.float32(STEP))

    def write(self, levels: Bytes, layout: Layout, wanted: Bits, tables: Bytes) -> None:
        """Give a level to each pixel of the `wanted` squares. The tables are for paper and for ink,
        and are indexed by the field against that colour, in steps, as a byte."""

        def write_tile(entry: tuple[Tile, Tile, Marks]) -> None:
            tile, inner, marks = entry
            if not wanted[tile].any():
                return
            own = np.zeros(marks.shape, np.bool_)
            own[inner] = wanted[tile]
            slots = slots_of(listed := grown(own, 1))
            top, left = (t.start - i.start for t, i in zip(tile, inner, strict=True))
            told = layout.context[top:, left:][: len(own), : own.shape[1]][listed]
            use = IntegerSquares(shipped("bilevel"), self._control.kernel, slots)
            output = run_pixels(quads := marks.quads(slots), told[:, None], use).view(np.uint8)
            slots[~own] = -1
            put_levels(levels[scaled(tile, SQUARE)], slots[inner], quads, output, tables)

        self._control.map(write_tile, self._tiles)
