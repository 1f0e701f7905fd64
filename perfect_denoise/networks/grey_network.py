"""What the shipped network makes of a grey or colour page."""

from collections.abc import Callable

import numpy as np

from ..core.arrays import Bits, Bytes, Floats
from ..core.control import Control
from ..imageops.blocks import by_cell, enlarged, grown
from ..imageops.windows import Tile, extent_of, moved, scaled, tiles
from .even_areas import sway_of_areas
from .grey_features import CELL, MEAN, pixel_features, summarise
from .grey_unet import HAS_BLACK, HAS_WHITE, IS_PICTURE, SQUARE, VERDICTS, run_layout, run_strokes
from .grids import IntegerGrids
from .integers import GREY_WEIGHTS, ONE, Fixed, load_weights

# In squares. The strokes' network hears nothing from further off, so tiles leave no seams.
MARGIN, TILE_SQUARES = 5, 60**2
# The strokes of a square are not read if the layout gives these log-odds that it is of one colour.
PLAIN = 6
SURE = 30
# Log-odds from afar that a square has no white, past the first, add up to the second to its black.
LEAST_SOLID, MOST_SOLID = 2, 4
# Past these log-odds of having both colours, a square has letters or the edge of solid ink.
LETTERED = 2
PIXELS_A_THREAD = 2_000_000


class GreyReader:
    """`planes` is the lightness, and two planes of colour if the page has them."""

    def __init__(self, planes: Bytes, control: Control) -> None:
        self._planes = planes
        self._control = control.at_most(1 + planes[0].size // PIXELS_A_THREAD)
        # At half the size, wide bands, solids and pictures fit within what the network hears.
        distant = self._look_over(summarise(_halved(planes)))[1]
        self._summary = summarise(planes)
        self._layout, close = self._look_over(self._summary)
        distant = enlarged(distant, 2)[: close.shape[0], : close.shape[1]]

        # By square.
        own_odds = close[..., IS_PICTURE]
        self.picture_odds: Floats = np.maximum(
            own_odds, (own_odds + 2 * distant[..., IS_PICTURE]) / 3
        )
        blackness = close[..., HAS_BLACK] - close[..., HAS_WHITE]
        self._is_black = blackness > 0
        mixed_odds = np.minimum(close[..., HAS_BLACK], close[..., HAS_WHITE])
        self.has_strokes: Bits = mixed_odds > 0
        self._may_have_strokes = grown(mixed_odds > -PLAIN, 1)
        self._sway = (-distant[..., HAS_WHITE] - LEAST_SOLID).clip(0, MOST_SOLID)
        # Faint writing can look even, but the layout is sure that it has white.
        may_be_solid = close[..., HAS_WHITE] < LETTERED
        self._sway += sway_of_areas(
            self._summary[..., MEAN], blackness, mixed_odds > LETTERED, may_be_solid
        )

    def _look_over(self, summary: Fixed) -> tuple[Fixed, Floats]:
        """The layout, and the log-odds of its verdicts."""
        whole = IntegerGrids(load_weights(GREY_WEIGHTS), self._control.kernel, is_tile=False)
        layout, verdicts = self._control.call(lambda: run_layout(summary, whole))
        return layout, verdicts[..., :VERDICTS] * np.float32(1 / ONE)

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
                found += enlarged(self._sway[squares][used], SQUARE)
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


def _halved(planes: Bytes) -> Bytes:
    even = np.pad(planes, [(0, 0), *((0, side % 2) for side in planes.shape[1:])], "edge")
    return np.stack(
        [(by_cell(plane.astype(np.uint16), 2, np.add) >> 2).astype(np.uint8) for plane in even]
    )
