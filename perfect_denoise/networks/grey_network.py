"""What the shipped network makes of a grey or colour page."""

from collections.abc import Callable

import numpy as np

from ..arrays import Bits, Bytes, Floats
from ..control import Control
from ..imageops.blocks import enlarged, grown
from ..imageops.windows import Tile, extent_of, moved, scaled, tiles
from .grey_features import CELL, pixel_features, summarise
from .grey_unet import HAS_BLACK, HAS_WHITE, IS_PICTURE, SQUARE, run_layout, run_strokes
from .grids import IntegerGrids
from .integers import GREY_WEIGHTS, ONE, load_weights

# In squares. The strokes' network hears nothing from further off, so tiles leave no seams.
MARGIN, TILE_SQUARES = 5, 60**2
# The strokes of a square are not read if the layout gives these log-odds that it is of one colour.
PLAIN = 6
SURE = 30
PIXELS_A_THREAD = 2_000_000


class GreyReader:
    """`planes` is the lightness, and two planes of colour if the page has them."""

    def __init__(self, planes: Bytes, control: Control) -> None:
        self._planes, self._summary = planes, summarise(planes)
        self._control = control.at_most(1 + planes[0].size // PIXELS_A_THREAD)
        whole = IntegerGrids(load_weights(GREY_WEIGHTS), control.kernel, is_tile=False)
        self._layout, verdicts = control.call(lambda: run_layout(self._summary, whole))
        # By square.
        self.picture_odds: Floats = verdicts[..., IS_PICTURE] * np.float32(1 / ONE)
        self._is_black = verdicts[..., HAS_BLACK] > verdicts[..., HAS_WHITE]
        mixed_odds = np.minimum(verdicts[..., HAS_BLACK], verdicts[..., HAS_WHITE])
        self.has_strokes: Bits = mixed_odds > 0
        self._may_have_strokes = grown(mixed_odds > -PLAIN * ONE, 1)

    def read(self, take: Callable[[Tile, Floats], None], skipped: Bits) -> None:
        """Hand over each tile, with its pixels' log-odds of black. In the `skipped` squares they
        are only the layout's."""
        height, width = self._planes.shape[1:]
        wanted = self._may_have_strokes & ~skipped

        def read_tile(squares: Tile) -> None:
            rough = np.where(self._is_black[squares], np.float32(SURE), np.float32(-SURE))
            log_odds = enlarged(rough, SQUARE)
            asked = wanted[squares]
            if asked.any():
                used = extent_of(asked)
                found = self._strokes(moved(used, *(part.start for part in squares)))
                part = log_odds[scaled(used, SQUARE)]
                np.copyto(part, found, where=enlarged(asked[used], SQUARE))
            tile = scaled(squares, SQUARE)
            take(tile, log_odds[: height - tile[0].start, : width - tile[1].start])

        self._control.map(read_tile, tiles(wanted.shape, TILE_SQUARES))

    def _strokes(self, squares: Tile) -> Floats:
        rows, columns = (
            slice(max(0, part.start - MARGIN), min(part.stop + MARGIN, side))
            for part, side in zip(squares, self._is_black.shape, strict=True)
        )
        cells = scaled((rows, columns), SQUARE // CELL)
        output = run_strokes(
            pixel_features(self._planes, self._summary, cells),
            self._summary[cells],
            self._layout[rows, columns],
            IntegerGrids(load_weights(GREY_WEIGHTS), self._control.kernel, is_tile=True),
        )
        output = output[scaled(moved(squares, -rows.start, -columns.start), SQUARE // 2)]
        log_odds = np.empty((2 * output.shape[0], 2 * output.shape[1]), np.float32)
        for channel in range(4):
            log_odds[channel // 2 :: 2, channel % 2 :: 2] = output[..., channel]
        log_odds /= ONE
        return log_odds
