"""A small perceptron that is trained on the page in hand, and gives log-odds for its pixels.

It learns by Adam (Kingma and Ba, 2015) with decoupled weight decay (Loshchilov and Hutter, 2019).
"""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..core.arrays import Bytes, Floats, Places
from ..core.control import Control
from ..core.seeds import Randomness, Stream
from . import _perceptron

# The eight ways to mirror and turn a square. View 0 is the page as it is.
VIEWS = 8
UNIT_STEP = 16
LONGEST_RUN = 16
# Copies train apart on their own examples and are averaged after each round. Their number is
# fixed, so that the thread count cannot change the result.
COPIES = 2
EXAMPLES_A_ROUND = 40_000
WEIGHT_DECAY = 0.03

# Given a source of randomness and a count, returns that many places and their labels.
Examples = Callable[[Randomness, int], tuple[Places, Bytes]]


class InputOffset(NamedTuple):
    """One input: the byte of a plane at an offset from the pixel, less `centre`, over `spread`."""

    plane: int
    down: int
    right: int
    centre: float
    spread: float


@dataclass(frozen=True)
class Reader:
    """A network's shape and inputs on one stack of planes, as csrc/perceptron.h describes them."""

    bytes: Bytes
    runs: NDArray[np.int32]
    order: NDArray[np.int32]
    scale: Floats
    shift: Floats
    layers: tuple[int, int]
    kernel: int


class Perceptron:
    """The offsets must be the same set in every view. Places index the first plane, flattened."""

    def __init__(
        self,
        offsets: Iterable[InputOffset],
        layers: tuple[int, int],
        seed: int,
        control: Control,
    ) -> None:
        self._offsets, self._layers, self._control = sorted(offsets), layers, control
        # At least one input is spare, and acts as the first layer's bias.
        inputs = len(self._offsets) // UNIT_STEP * UNIT_STEP + UNIT_STEP
        self._scale, self._shift = np.zeros((2, inputs), np.float32)
        self._scale[: len(self._offsets)] = [1 / offset.spread for offset in self._offsets]
        self._shift[: len(self._offsets) + 1] = [*(-o.centre / o.spread for o in self._offsets), 1]
        self._order = np.tile(np.arange(inputs, dtype=np.int32), (VIEWS, 1))
        position = {offset[:3]: k for k, offset in enumerate(self._offsets)}
        for view in range(VIEWS):
            self._order[view, : len(position)] = [position[_seen(o, view)] for o in self._offsets]
        self._randomness = [Randomness(seed, Stream.FITTING, copy) for copy in range(COPIES)]
        self._state = self._initial_state(inputs)

    def train(
        self,
        planes: Bytes,
        examples: Examples,
        count: int,
        *,
        rates: tuple[float, float],
        views: int = VIEWS,
        label_errors: tuple[float, float] = (0, 0),
    ) -> None:
        """Learn from `count` examples, with the learning rate going from rates[0] to rates[1].

        `label_errors` are the rates at which a true 0 is labelled 1, and a true 1 is labelled 0.
        """
        reader = self._reader(planes)
        rounds = max(4, count // (EXAMPLES_A_ROUND * COPIES))
        schedule = np.linspace(*rates, rounds + 1).tolist()

        def train_copy(round_rates: tuple[float, float], copy: int) -> None:
            places, labels = examples(self._randomness[copy], count // (rounds * COPIES) + 1)
            state = self._state[copy]
            _perceptron.train(
                reader, state, places, labels, views, label_errors, round_rates, WEIGHT_DECAY
            )

        for done in range(rounds):
            self._control.progress("learning", done, rounds)
            self._control.map(
                partial(train_copy, (schedule[done], schedule[done + 1])), range(COPIES)
            )
            self._state[:, 0] = self._state[:, 0].mean(0)

    def predict(self, planes: Bytes, places: Places, views: int = 1) -> Floats:
        """The log-odds of label 1, averaged over the first `views` views."""
        reader = self._reader(planes)
        total = _perceptron.predict(reader, self._state[0, 0], places, 0)
        for view in range(1, views):
            total += _perceptron.predict(reader, self._state[0, 0], places, view)
        return total / np.float32(views)

    def _initial_state(self, inputs: int) -> Floats:
        first, second = self._layers
        parts = [(inputs * first, inputs), (first * second, first), (second, math.inf)]
        parts += [(second, second), (UNIT_STEP, math.inf)]
        weights = np.concatenate(
            [
                (2 * self._randomness[0].uniform(n) - 1) * math.sqrt(3 / fan_in)
                for n, fan_in in parts
            ]
        )
        state = np.zeros((COPIES, 3, len(weights)), np.float32)
        # Adam's first steps are kept small by starting its squared gradient high.
        state[:, 0], state[:, 2] = weights, 1e-3
        return state

    def _reader(self, planes: Bytes) -> Reader:
        _, height, width = planes.shape
        runs: list[list[int]] = []
        for offset in self._offsets:
            start = (offset.plane * height + offset.down) * width + offset.right
            if runs and sum(runs[-1]) == start and runs[-1][1] < LONGEST_RUN:
                runs[-1][1] += 1
            else:
                runs.append([start, 1])
        return Reader(
            planes.reshape(-1),
            np.array(runs, np.int32),
            self._order,
            self._scale,
            self._shift,
            self._layers,
            self._control.kernel,
        )


def _seen(offset: InputOffset, view: int) -> tuple[int, int, int]:
    down, right = (offset.right, offset.down) if view & 4 else (offset.down, offset.right)
    return offset.plane, -down if view & 1 else down, -right if view & 2 else right
