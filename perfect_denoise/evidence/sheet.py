"""What a network trains on: tiles from all over a page, so that its cost has a ceiling."""

import math
from collections.abc import Callable

import numpy as np

from ..arrays import Bits, Bytes, Places, count_true
from ..control import Control
from ..seeds import Randomness
from .network import Examples
from .windows import Tile, scattered, tiles

SPECIAL_RUN = 2


def chosen_tiles(
    shape: tuple[int, ...], pixels: int, detail: Callable[[Tile], float] | None = None
) -> list[Tile]:
    """Tiles with about this many pixels in all. Given a measure of detail, a third of them are
    those with most, so that the one line on an empty page is not missed."""
    every = list(tiles(shape))
    wanted = max(1, pixels * len(every) // math.prod(shape))
    richest = []
    if detail and wanted < len(every):
        richest = sorted(every, key=detail, reverse=True)[: math.ceil(wanted / 3)]
    rest = [tile for tile in every if tile not in richest]
    return richest + [rest[i] for i in scattered(len(rest), wanted - len(richest))]


def strokes_in(ink: Bits) -> Callable[[Tile], float]:
    """A quick measure of detail that flips and specks hardly move: runs of the scarcer colour."""

    def count(tile: Tile) -> float:
        runs = [0, 0]
        for lines in (ink[tile][::6], ink[tile][:, ::6].T):
            whole = lines[:, : lines.shape[1] // 8 * 8]
            eights = np.packbits(whole, 1)
            runs = [
                runs[0] + count_true(eights == 0),
                runs[1] + count_true(eights == 255),
            ]
        return min(runs)

    return count


class Sheet:
    """The planes of each chosen tile, with their margins, one tile below another."""

    def __init__(
        self, ink: Bits, *, planes: int, margin: int, pixels: int, copies: int = 1
    ) -> None:
        self.tiles = chosen_tiles(ink.shape, pixels, strokes_in(ink)) * copies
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
        """Lay a tile's planes down, and translate places within them to places on the sheet."""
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
