"""A field learned from a page with specks.

The page is split, roughly, into content and dirt. Its dirt is moved and laid over its content, and
a network learns to tell which is which. The network then splits the real page better, and so on.
"""

from functools import partial

import numpy as np

from ..arrays import Bits, Bytes, Places
from ..control import Control
from ..imageops.windows import Tile, ink_with_margin, places_of, tiles, without_margin
from ..networks.perceptron import Perceptron
from ..networks.training_set import TrainingSet, mixed_examples
from ..seeds import Randomness, Stream
from .field import TOP_LEVEL
from .marks import Marks
from .speck_planes import LARGE_21, MARGIN, PLANES, speck_planes, taps
from .speck_split import Split, needs_judging
from .survey import Sizes

LAYERS = (48, 16)
STUDIED_PIXELS = 2_000_000
LEARNING_RATE = 0.008
# For each round: its examples, and the log-odds that a small mark then needs to count as content.
# The first split leaves dirt in the content, which flatters every mark, so the bar starts high.
ROUNDS = ((320_000, 0.5), (320_000, 0.0), (560_000, None))
# A page with less ink than this gets fewer examples.
PLENTY_OF_INK = 30_000
# Dots are few, and so are shown more often than their share: after every run of other examples.
USUAL_RUN = 10
# Layers make up for the specks that touched content and could not be lifted, and give practice at
# the densest patches.
DIRT_LAYERS = 3


def learn_specks(
    ink: Bits, colour: bool, sizes: Sizes, strength: float, seed: int, control: Control
) -> Bytes:
    """The levels of belief that each pixel is black, on a page with specks of this colour."""
    network = Perceptron(taps(sizes.zoom), LAYERS, seed, control, symmetric=False)
    sheet = TrainingSet(ink, planes=len(PLANES) + 1, margin=MARGIN, pixels=STUDIED_PIXELS)

    def split_of(tile: Tile) -> Split:
        return Split(ink_with_margin(ink, tile, MARGIN, inverted=not colour), sizes)

    splits = control.map(split_of, sheet.tiles)
    effort = min(1, sum(len(split.marks.places) for split in splits) / PLENTY_OF_INK)
    for number, (count, bar) in enumerate(ROUNDS):
        judged, dots = sheet.fill(partial(_soil, sheet, splits, seed, number), control)
        examples = mixed_examples(judged, dots, USUAL_RUN, sheet.planes[-1])
        rates = LEARNING_RATE, 0 if bar is None else LEARNING_RATE / 4
        if len(judged):
            network.train(sheet.planes, examples, int(count * effort), rates=rates)
        if bar is not None:
            control.map(partial(Split.revise, network=network, bar=bar), splits)

    studied = sheet.tiles
    caution = max(0, 1 - sum(split.sturdy_ink for split in splits) / PLENTY_OF_INK)
    del sheet, examples
    levels = np.empty(ink.shape, np.uint8)

    def fill(tile: Tile) -> None:
        split = splits[studied.index(tile)] if tile in studied else split_of(tile)
        found = without_margin(split.levels(network, strength, caution), MARGIN)
        levels[tile] = found if colour else TOP_LEVEL - found

    control.map(fill, tiles(ink.shape))
    return levels


def _soil(
    sheet: TrainingSet, splits: list[Split], seed: int, round: int, tile: int
) -> list[Places]:
    """Put a tile's content on the sheet, under dirt from elsewhere, with the truth in the last
    plane. Give the places to learn from, and those of them that might be dots."""
    # Nearly empty tiles give way to fuller ones, or a sparse page would teach only dirt.
    most = max(split.sturdy_ink for split in splits)
    full = [split for split in splits if 10 * split.sturdy_ink >= most]
    content, (largest, smallest_dot, *_) = full[tile % len(full)].content, splits[tile].sizes
    randomness = Randomness(seed, Stream.PRACTICE, round << 32 | tile)
    dirt = np.zeros_like(content)
    for _ in range(DIRT_LAYERS):
        dirt |= _moved_dirt(splits, content.shape, randomness)
    marks = Marks(content | dirt)
    # The cover is of the moved dirt alone. Counting what is left in the content too would teach
    # that specks at the page's true density are never dirt.
    planes = speck_planes(marks, largest, dirt & marks.paint(marks.area <= largest))
    dot_sized = (marks.area >= smallest_dot) & (marks.area <= 1.5 * largest)
    might_be_dot = dot_sized & (marks.at_middle(planes[LARGE_21]) > 2)
    pools = marks.paint_pixels(needs_judging(marks, planes)), marks.paint(might_be_dot)
    planes = np.concatenate([planes, content[None]])
    return sheet.put(tile, planes, *(places_of(pool > 0, MARGIN) for pool in pools))


def _moved_dirt(splits: list[Split], shape: tuple[int, ...], randomness: Randomness) -> Bytes:
    """The dirt of some tile, mirrored and shifted. It is not turned, since streaks have a grain."""
    source, mirror, down, right = randomness.words(4).tolist()
    dirt = without_margin(splits[source % len(splits)].dirt, MARGIN)
    dirt = dirt[:: 1 if mirror & 1 else -1, :: 1 if mirror & 2 else -1]
    top, left = down % dirt.shape[0], right % dirt.shape[1]
    lacking = max(0, top + shape[0] - dirt.shape[0]), max(0, left + shape[1] - dirt.shape[1])
    dirt = np.pad(dirt, [(0, lacking[0]), (0, lacking[1])], "wrap")
    return dirt[top : top + shape[0], left : left + shape[1]]
