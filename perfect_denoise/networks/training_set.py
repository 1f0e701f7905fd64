"""What a network trains on: tiles from all over a page, so that its cost has a ceiling."""

from collections.abc import Callable

import numpy as np

from ..core.arrays import Bits, Bytes, Places
from ..core.control import Control
from ..core.seeds import Randomness
from ..imageops.windows import chosen_tiles, strokes_in
from .perceptron import Examples

SPECIAL_RUN = 2


class TrainingSet:
    """The padded planes of each chosen tile, one tile below another."""

    def __init__(self, ink: Bits, *, planes: int, margin: int, pixels: int) -> None:
        self.tiles = chosen_tiles(ink.shape, pixels, strokes_in(ink))
        height, width = (
            max(part.stop - part.start for part in parts) for parts in zip(*self.tiles, strict=True)
        )
        self._tile_height = height + 2 * margin
        size = planes, len(self.tiles) * self._tile_height, width + 2 * margin
        self.planes = np.zeros(size, np.uint8)

    def fill(self, put_tile: Callable[[int], list[Places]], control: Control) -> list[Places]:
        """Have each tile put by its number, and join the pools of places that come back."""
        pools = zip(*control.map(put_tile, range(len(self.tiles))), strict=True)
        return [np.concatenate(pool) for pool in pools]

    def put(self, number: int, planes: Bytes, *places: Places) -> list[Places]:
        """Lay a tile's planes down, and translate places within them to places in the set."""
        top, (_, height, width) = number * self._tile_height, planes.shape
        self.planes[:, top : top + height, :width] = planes
        start, slack = top * self.planes.shape[2], self.planes.shape[2] - width
        return [some + start + (some // width * slack if slack else 0) for some in places]


def mixed_examples(usual: Places, special: Places, run: int, labels: Bytes) -> Examples:
    """By turns, `run` neighbouring places from `usual` and a few from `special`. Neighbours share
    their cache lines."""
    usual, special = usual if len(usual) else special, special if len(special) else usual

    def pick(pool: Places, groups: int, run: int, randomness: Randomness) -> Places:
        firsts = randomness.below(len(pool), groups)
        return pool.take(firsts[:, None] + np.arange(run), mode="wrap")

    def examples(randomness: Randomness, count: int) -> tuple[Places, Bytes]:
        groups = count // (run + SPECIAL_RUN) + 1
        parts = pick(usual, groups, run, randomness), pick(special, groups, SPECIAL_RUN, randomness)
        places = np.concatenate(parts, 1).ravel()
        return places, labels.reshape(-1)[places]

    return examples
