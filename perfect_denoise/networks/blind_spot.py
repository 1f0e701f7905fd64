"""A network that predicts each pixel of a two-tone page from those around it.

It never sees the pixel itself, and an independent flip cannot be predicted, so what it learns is
the picture (Noise2Self: Batson and Royer, 2019).
"""

import math

import numpy as np

from ..core.arrays import Bits, Bytes, Floats, Places
from ..core.control import Control
from ..imageops.windows import Tile, box_sum, disc, ink_with_margin, places_of, ring, with_margin
from .perceptron import VIEWS, InputOffset, Perceptron
from .training_set import TrainingSet, mixed_examples

# Plane 0 is the ink, and plane 1 its sums over 3x3 boxes.
INPUTS = [InputOffset(0, y, x, 0.3, 0.8) for y, x in disc(18) if y or x]
INPUTS += [InputOffset(1, y, x, 2.4, 6.5) for y, x in ring(6, 3)]
LAYERS = (48, 16)
MARGIN = 9
TRAINING_PIXELS = 4_500_000
LEARNING_RATE = 0.009
EXAMPLES_A_BUSY_PIXEL, FEWEST_EXAMPLES, MOST_EXAMPLES = 100, 300_000, 1_150_000
# With fewer busy pixels than this, mirrored and turned views make up for the lack.
PLENTY = 100_000
BUSY_DEVIATIONS = 2.2
# The sum of the weights in a crowd, and of their squares.
MOST_CROWD, CROWD_VARIANCE = 32, 48


class BlindSpotNetwork:
    """Takes the scarcer colour for ink, so that an inverted image gives the inverted field.

    `rates` are those at which paper turns to ink, and ink to paper."""

    def __init__(
        self, rates: tuple[float, float], inverted: bool, seed: int, control: Control
    ) -> None:
        self._rates, self.inverted, self._control = rates, inverted, control
        self._network = Perceptron(INPUTS, LAYERS, seed, control)
        self._views = 1

    def train(self, ink: Bits, known: Bits | None, most_examples: int) -> int:
        """Train the network, and return how many busy pixels there were to learn from."""
        training_set = TrainingSet(ink, planes=2, margin=MARGIN, pixels=TRAINING_PIXELS)

        def prepare(number: int) -> list[Places]:
            tile = training_set.tiles[number]
            planes = self.planes(ink, tile)
            seen = with_margin(or_everywhere(known, ink), tile, MARGIN)
            busy = places_of(self.is_busy(crowd_of(planes)) & seen, MARGIN)
            # Some examples come from anywhere, so that the network knows flat areas too.
            return training_set.put(number, planes, busy, places_of(seen, MARGIN)[::13])

        busy, anywhere = training_set.fill(prepare, self._control)
        if not len(busy):
            return 0
        examples = mixed_examples(busy, anywhere, 12, training_set.planes[0])
        count = min(most_examples, max(FEWEST_EXAMPLES, EXAMPLES_A_BUSY_PIXEL * len(busy)))
        count = min(count, 4 * EXAMPLES_A_BUSY_PIXEL * len(busy))
        self._views = VIEWS if len(busy) < PLENTY else 1
        rates = LEARNING_RATE, 0
        self._network.train(
            training_set.planes,
            examples,
            count,
            rates=rates,
            views=self._views,
            label_errors=self._rates,
        )
        return len(busy)

    def predict(self, planes: Bytes, places: Places) -> Floats:
        """The log-odds that each place was ink before the flips."""
        return self._network.predict(planes, places, self._views)

    def planes(self, ink: Bits, tile: Tile | None) -> Bytes:
        seen = ink_with_margin(ink, tile, MARGIN, inverted=self.inverted)
        return np.stack([seen, box_sum(seen, 3)])

    def is_busy(self, crowd: Bytes) -> Bits:
        """Whether a crowd is further from both extremes than flips explain."""
        to_ink, to_paper = (
            int(
                MOST_CROWD * rate
                + BUSY_DEVIATIONS * math.sqrt(CROWD_VARIANCE * rate * (1 - rate))
                + 0.5
            )
            for rate in self._rates
        )
        return (crowd > to_ink) & (crowd < MOST_CROWD - to_paper)


def or_everywhere(known: Bits | None, ink: Bits) -> Bits:
    return np.broadcast_to(True, ink.shape) if known is None else known


def crowd_of(planes: Bytes) -> Bytes:
    """The ink in the 5x5 box, with the 3x3 box counted twice. The pixel itself is left out, or
    choosing examples by their crowd would give their labels away."""
    crowd = box_sum(planes[0], 5)
    crowd += planes[1]
    crowd -= planes[0] + planes[0]
    return crowd
