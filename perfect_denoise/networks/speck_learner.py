"""Learns one page's own dirt, given a first split of its ink.

The dirt is moved and laid over the content, and a perceptron learns to tell which is which. It
knows nothing of other pages, but is sharper than the shipped network where dirt is dense.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np
from numpy.typing import NDArray

from ..core.arrays import Bits, Bytes, Floats, Places, count_true
from ..core.control import Control
from ..core.seeds import Randomness, Stream
from ..imageops.components import Components
from ..imageops.windows import (
    Tile,
    box_sum,
    disc,
    ink_with_margin,
    line_sum,
    places_of,
    ring,
    with_margin,
    without_margin,
)
from .perceptron import InputOffset, Perceptron
from .speck_features import rough_log2
from .training_set import TrainingSet, mixed_examples

CONTENT, DOUBTFUL, DIRT = range(3)

# What it is shown: the ink round a pixel, the size and shape of its component, the large ones
# nearby and along its line of text, and how dense the dirt is there.
PLANES = range(11)
INK, INK_3, AREA, HEIGHT, WIDTH, THICKNESS, FILL, LARGE_7, LARGE_21, COVER, LINE = PLANES
OFFSETS = [
    *(InputOffset(INK, y, x, 0.4, 0.8) for y, x in disc(10) if y or x),
    *(InputOffset(INK_3, y, x, 2.7, 6.5) for y, x in ring(6, 3) if abs(y) != abs(x)),
    *(InputOffset(LARGE_7, 7 * y, 7 * x, 10, 25) for y, x in disc(5)),
    *(InputOffset(LARGE_21, 26 * y, 26 * x, 30, 50) for y, x in disc(1)),
    *(InputOffset(LINE, y, 0, 25, 25) for y in (-13, -9, -6, -4, -2, -1, 0, 1, 2, 4, 6, 9, 13)),
    InputOffset(AREA, 0, 0, 100, 20),
    InputOffset(HEIGHT, 0, 0, 12, 5),
    InputOffset(WIDTH, 0, 0, 12, 5),
    InputOffset(THICKNESS, 0, 0, 96, 12),
    InputOffset(FILL, 0, 0, 60, 15),
    InputOffset(COVER, 0, 0, 60, 25),
]
MARGIN = 40
LAYERS = (48, 16)
LARGEST_SPECK = 80
STUDIED_PIXELS = 2_000_000
LEARNING_RATE = 0.008
# Dots are few, and so are shown more often than their share: after every run of other examples.
USUAL_RUN = 10
# A second layer makes up for the specks that touched content and could not be lifted.
DIRT_LAYERS = 2


class SpeckLearner:
    """`split` is CONTENT, DOUBTFUL or DIRT under the ink of this colour. Between rounds of study,
    the caller may revise it within `tiles`."""

    def __init__(self, ink: Bits, colour: bool, split: Bytes, seed: int, control: Control) -> None:
        self._ink, self._colour, self._split = ink, colour, split
        self._seed, self._control = seed, control
        self._network = Perceptron(OFFSETS, LAYERS, seed, control, symmetric=False)
        self._practice = TrainingSet(
            ink, planes=len(PLANES) + 1, margin=MARGIN, pixels=STUDIED_PIXELS
        )
        self.tiles = self._practice.tiles

    def study(self, round_number: int, examples: int, *, is_last: bool) -> None:
        contents, layers = zip(*self._control.map(self._lifted, self.tiles), strict=True)
        soil = partial(self._soil, _fullest(contents), layers, round_number)
        usual, dots = self._practice.fill(soil, self._control)
        if len(usual):
            planes = self._practice.planes
            mixed = mixed_examples(usual, dots, USUAL_RUN, planes[-1])
            rates = LEARNING_RATE, 0 if is_last else LEARNING_RATE / 4
            self._network.train(planes, mixed, examples, rates=rates)
        if is_last:
            del self._practice  # the largest thing here

    def log_odds(self, tile: Tile, asked: NDArray[np.intp]) -> Floats:
        """That the pixels at these flat places in the tile are content."""
        planes = _planes(self._components(tile), with_margin(self._split, tile, MARGIN) > CONTENT)
        down, across = np.divmod(asked, planes.shape[2] - 2 * MARGIN)
        places = (down + MARGIN) * planes.shape[2] + across + MARGIN
        return self._network.predict(planes, places.astype(np.int32))

    def _components(self, tile: Tile) -> Components:
        return Components(ink_with_margin(self._ink, tile, MARGIN, inverted=not self._colour))

    def _lifted(self, tile: Tile) -> tuple[Bytes, Bytes]:
        """The content, and the specks that can be lifted whole. A doubtful mark is in both, so that
        its place decides what is learned of it, and not the first split."""
        components, split = self._components(tile), with_margin(self._split, tile, MARGIN)
        specks, sure = (
            components.paint(components.mean(components.under(split) >= least) > 0.8)
            for least in (DOUBTFUL, DIRT)
        )
        return components.ink & (split < DIRT) & ~sure, without_margin(specks, MARGIN)

    def _soil(
        self, contents: Sequence[Bytes], layers: Sequence[Bytes], round_number: int, number: int
    ) -> list[Places]:
        """Add some content under dirt from elsewhere, with the truth in the last plane. Give the
        places to learn from, and those of them that might be dots."""
        content = contents[number % len(contents)]
        randomness = Randomness(self._seed, Stream.PRACTICE, round_number << 32 | number)
        dirt = np.zeros_like(content)
        for _ in range(DIRT_LAYERS):
            dirt |= _moved(layers, content.shape, randomness)
        components = Components(content | dirt)
        planes = _planes(components, dirt > content)
        is_dot_sized = (components.area >= 6) & (components.area <= LARGEST_SPECK)
        dots = components.paint(
            is_dot_sized & (planes[LARGE_21][components.row, components.column] > 2)
        )
        usual = (components.ink > 0) & ((planes[INK_3] < 9) | (planes[LARGE_7] == 0))
        pools = places_of(usual, MARGIN), places_of(dots > 0, MARGIN)
        return self._practice.put(number, np.concatenate([planes, content[None]]), *pools)


def _fullest(contents: Sequence[Bytes]) -> list[Bytes]:
    """Nearly empty tiles give way to fuller ones, or a sparse page would teach only dirt."""
    most = max(map(count_true, contents))
    return [content for content in contents if 10 * count_true(content) >= most]


def _moved(layers: Sequence[Bytes], shape: tuple[int, ...], randomness: Randomness) -> Bytes:
    """One of the layers, mirrored and shifted. It is not turned, since streaks have a direction."""
    source, mirror, down, right = randomness.words(4).tolist()
    dirt = layers[source % len(layers)][:: 1 if mirror & 1 else -1, :: 1 if mirror & 2 else -1]
    top, left = down % dirt.shape[0], right % dirt.shape[1]
    lacking = max(0, top + shape[0] - dirt.shape[0]), max(0, left + shape[1] - dirt.shape[1])
    dirt = np.pad(dirt, [(0, lacking[0]), (0, lacking[1])], "wrap")
    return dirt[top : top + shape[0], left : left + shape[1]]


def _planes(components: Components, dirt: Bits) -> Bytes:
    planes = np.zeros((len(PLANES), *components.ink.shape), np.uint8)
    planes[INK], planes[INK_3] = components.ink, box_sum(components.ink, 3)
    area, height, width = components.area, components.height, components.width
    # A component's own dirt is left out of its cover, or that would give the answer away.
    specks = components.paint(area <= LARGEST_SPECK) & dirt
    box = box_sum(box_sum(box_sum(specks, 3), 5, 3).astype(np.uint16), 3, 15)
    own = np.bincount(components.numbers, components.under(specks))[components.numbers]
    cover = 9 * np.sqrt((components.under(box) - own).clip(0, 800))
    planes[COVER] = 0
    planes[COVER].put(components.places, cover.astype(np.uint8))
    for plane, values in {
        AREA: 16 * rough_log2(np.minimum(area, 1024)),
        HEIGHT: np.minimum(height, 30),
        WIDTH: np.minimum(width, 30),
        THICKNESS: 16 * components.mean(components.under(planes[INK_3])),
        FILL: 100 * area // (height * width),
    }.items():
        planes[plane] = components.paint(values)
    large = components.paint(area > LARGEST_SPECK)
    planes[LARGE_7] = box_sum(large, 7)
    planes[LARGE_21] = box_sum(planes[LARGE_7] >> 1, 3, 7)
    planes[LINE] = line_sum(line_sum(large, 15, 1), 15, 15)
    return planes
