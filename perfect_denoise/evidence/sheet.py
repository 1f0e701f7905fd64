"""What a network trains on: tiles from all over a page, so that its cost has a ceiling."""

import numpy as np

from ..arrays import Bytes, Places
from ..seeds import Randomness
from .windows import scattered, tiles

TILE_PIXELS = 1 << 18
# Examples come in runs of neighbours, which share their cache lines.
RUN = 4


class Sheet:
    """The planes of each chosen tile, with their margins, one tile below another."""

    def __init__(self, shape: tuple[int, ...], *, planes: int, margin: int, pixels: int) -> None:
        every = list(tiles(shape, TILE_PIXELS))
        height, width = (part.stop - part.start for part in every[0])
        self.tiles = [every[i] for i in scattered(len(every), pixels // (height * width))]
        self._tile_height = height + 2 * margin
        size = planes, len(self.tiles) * self._tile_height, width + 2 * margin
        self.planes = np.zeros(size, np.uint8)

    def put(self, number: int, planes: Bytes, *places: Places) -> list[Places]:
        """Lay a tile's planes down, and translate places within them to places on the sheet."""
        top, (_, height, width) = number * self._tile_height, planes.shape
        self.planes[:, top : top + height, :width] = planes
        start, slack = top * self.planes.shape[2], self.planes.shape[2] - width
        return [some + start + (some // width * slack if slack else 0) for some in places]


def pick(pool: Places, count: int, randomness: Randomness) -> Places:
    """About `count` random members of the pool."""
    firsts = randomness.below(len(pool), count // RUN + 1)
    return pool.take((firsts[:, None] + np.arange(RUN)).ravel(), mode="wrap")
