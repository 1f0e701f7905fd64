"""Islands and holes under a size lose their own evidence, and take that of their surroundings."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...core.arrays import Bits, Floats, Places, Values
from ...core.volume import VolumeModel
from ...networks.label_network import offsets_within
from ..levels import EVEN, TOP_LEVEL, levels_for
from ._votes import SMALL_ISLAND, mark_islands, tally

# The log-odds of a label that has all of a voxel's neighbours, but for a rival's few.
CONFIDENCE = 6


class Layer(NamedTuple):
    """Some voxels of small islands, the two commonest labels round each, and the log-odds of the
    second. With only one label round it, a voxel has that twice."""

    at: tuple[Values, ...]
    first: Places
    second: Places
    odds: Floats


def _layers(
    numbers: Values, labels: int, least: int, void: Bits | None, kept: Bits | None, is_deep: bool
) -> Iterator[Layer]:
    """From each island's edge inward. `numbers` has three axes, and holds labels from 0. Diagonal
    neighbours are joined. The `void` is neither an island nor a neighbour."""
    margins = int(is_deep), 1, 1
    block = np.pad(numbers, [(margin, margin) for margin in margins], constant_values=labels)
    inner = tuple(slice(m, m + side) for m, side in zip(margins, numbers.shape, strict=True))
    if void is not None:
        np.copyto(block[inner], labels, where=void, casting="unsafe")
    steps = block[0].size, block.shape[2], 1
    ring = (offsets_within(*[2] * (1 + is_deep)) * steps).sum(1, dtype=np.int32)
    states = np.zeros(block.shape, np.uint8)
    line, marks = block.reshape(-1), states.reshape(-1)
    mark_islands(line, ring, labels, min(least, line.size), marks)
    if kept is not None:
        np.copyto(states[inner], 0, where=kept)
    places = np.flatnonzero(marks == SMALL_ISLAND).astype(np.int32)
    line[places] = labels
    while len(places):
        votes = tally(line, places, ring, labels)
        is_reached = votes[0] != labels
        places, (first, second, most, _) = places[is_reached], votes[:, is_reached]
        second = np.where(second == labels, first, second)
        fewer = sum(line[places + step] == second for step in ring.tolist())
        odds = np.where(first == second, -np.inf, CONFIDENCE * (fewer - most) / (fewer + most))
        padded = zip(np.unravel_index(places, block.shape), margins, strict=True)
        yield Layer(tuple(at - margin for at, margin in padded), first, second, odds.astype("f4"))
        line[places], marks[places] = first, 0
        beside = (places + step for step in ring.tolist())
        places = np.unique(np.concatenate([some[marks[some] == SMALL_ISLAND] for some in beside]))


def flat_islands(ink: Bits, least: int, void: Bits | None, kept: Bits | None) -> tuple[Bits, Bits]:
    """Of a two-tone image: where its small islands and holes are, and the colour round each."""
    is_small, colours = np.zeros((2, 1, *ink.shape), np.bool_)
    for layer in _layers(ink.view(np.uint8)[None], 2, least, void, kept, is_deep=False):
        is_small[layer.at], colours[layer.at] = True, layer.first
    return is_small[0], colours[0]


def dissolve_islands(
    model: VolumeModel, labels: int, least: int, void: Bits | None, kept: Bits | None
) -> None:
    """Changes the model in place. Its islands are those of the label that each field favours."""
    favoured, is_deep = model.chosen((model.levels > EVEN).view(np.uint8)), model.beta_between > 0
    for at, first, second, odds in _layers(favoured, labels, least, void, kept, is_deep):
        if model.rivals is None:
            model.levels[at] = first * TOP_LEVEL
        else:
            model.levels[at], model.rivals[at] = levels_for(odds), np.stack([first, second], 1)
