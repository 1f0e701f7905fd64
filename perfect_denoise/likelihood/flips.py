"""A field learned from a page with independent flips.

A network predicts each observed pixel from those around it. It never sees the pixel itself, and a
flip cannot be predicted, so what it learns is the picture (Noise2Self: Batson and Royer, 2019).
Its prediction and the pixel's own likelihood together make the field.
"""

import math

import numpy as np

from ..analysis.flip_rates import Flipped, FlipRates, estimate_rates
from ..arrays import Bits, Bytes, Places, count_true, is_mostly_black
from ..control import Control
from ..imageops.windows import (
    Tile,
    box_sum,
    disc,
    excerpt,
    ink_with_margin,
    places_of,
    ring,
    tiles,
    with_margin,
    without_margin,
)
from ..model import Model
from ..networks.perceptron import VIEWS, InputOffset, Perceptron
from ..networks.training_set import TrainingSet, mixed_examples
from .field import TOP_LEVEL, levels_for, model_for, without_pull
from .plain import fit_beta

# Plane 0 is the ink, and plane 1 its sums over 3x3 boxes.
INPUTS = [InputOffset(0, y, x, 0.3, 0.8) for y, x in disc(18) if y or x]
INPUTS += [InputOffset(1, y, x, 2.4, 6.5) for y, x in ring(6, 3)]
LAYERS = (48, 16)
MARGIN = 9
TRAINING_PIXELS = 4_500_000
EXCERPT_PIXELS = 2_000_000
LEARNING_RATE = 0.009
EXAMPLES_A_BUSY_PIXEL, FEWEST_EXAMPLES, MOST_EXAMPLES = 100, 300_000, 1_150_000
# With fewer busy pixels than this, mirrored and turned views make up for the lack.
PLENTY = 100_000
# With about this many, the learned field and the plain model count equally.
TOO_FEW = 700

BUSY_DEVIATIONS = 2.2

BETA = 0.4
# The share of the neighbours' pull that is taken out of the field.
ALREADY_HEARD = 0.8
FLAT_LOG_ODDS = 8


def fit_rates(ink: Bits, known: Bits | None, seed: int, control: Control) -> FlipRates:
    """Fine hatching can look like ink that flips more often than paper. A network that reads the
    hatching tells them apart: true flips reach even the pixels that it is surest are ink."""
    inverted = is_mostly_black(ink)
    rates = estimate_rates(ink, known)
    to_ink, to_paper = rates.inverted() if inverted else rates
    if to_paper <= to_ink:
        return rates
    learner = _Learner(FlipRates(to_ink, to_ink), inverted, seed, control)
    if learner.is_solid(ink, to_paper):
        return rates
    learner.study(ink, known, MOST_EXAMPLES // 2)
    surest = learner.surest_ink(ink, known)
    if surest.rate_beside(to_ink) > max(to_ink, 0.8 * to_paper + 0.2 * to_ink):
        return rates
    return FlipRates(to_ink, to_ink)


def learn_flips(
    ink: Bits, rates: FlipRates, known: Bits | None, strength: float, seed: int, control: Control
) -> Model:
    inverted = is_mostly_black(ink)
    learner = _Learner(rates.inverted() if inverted else rates, inverted, seed, control)
    busy = learner.study(ink, known, MOST_EXAMPLES)

    trust = 1 / (1 + (TOO_FEW / max(busy * (1 - sum(rates)) ** 2, 1e-3)) ** 2)
    trust = 1 if trust > 0.98 else trust
    plain_beta = fit_beta(ink, rates, seed, control) if trust < 1 else 0
    levels = np.empty(ink.shape, np.uint8)

    def fill(tile: Tile) -> None:
        levels[tile] = learner.levels(ink, tile, trust, strength)

    control.map(fill, tiles(ink.shape))
    return model_for(round(trust * BETA + (1 - trust) * plain_beta, 3), levels)


class _Learner:
    """Takes the scarcer colour for ink, so that an inverted image gives the inverted field."""

    def __init__(self, rates: FlipRates, inverted: bool, seed: int, control: Control) -> None:
        self._rates, self._inverted, self._control = rates, inverted, control
        self._network = Perceptron(INPUTS, LAYERS, seed, control)
        self._views = 1

    def study(self, ink: Bits, known: Bits | None, most_examples: int) -> int:
        """Train the network, and return how many busy pixels there were to learn from."""
        training_set = TrainingSet(ink, planes=2, margin=MARGIN, pixels=TRAINING_PIXELS)

        def prepare(number: int) -> list[Places]:
            tile = training_set.tiles[number]
            planes = self._planes(ink, tile)
            seen = with_margin(_or_everywhere(known, ink), tile, MARGIN)
            busy = places_of(self._is_busy(_crowd(planes)) & seen, MARGIN)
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

    def is_solid(self, ink: Bits, to_paper: float) -> bool:
        planes = self._planes(excerpt(ink, EXCERPT_PIXELS), None)
        deep = count_true(_crowd(planes) >= 32 * (1 - to_paper) - 1)
        return deep > 0.4 * count_true(planes[0])

    def surest_ink(self, ink: Bits, known: Bits | None) -> Flipped:
        planes = self._planes(excerpt(ink, EXCERPT_PIXELS), None)
        seen = with_margin(excerpt(_or_everywhere(known, ink), EXCERPT_PIXELS), None, MARGIN)
        places = places_of((_crowd(planes) > 10) & seen, MARGIN)
        log_odds = self._network.predict(planes, places, self._views)
        surest = places[np.argsort(-log_odds, kind="stable")[: max(len(places) // 16, 500)]]
        return Flipped(len(surest) - count_true(planes.reshape(-1)[surest]), len(surest))

    def levels(self, ink: Bits, tile: Tile, trust: float, strength: float) -> Bytes:
        planes = self._planes(ink, tile)
        seen, crowd, wide = planes[0], _crowd(planes), box_sum(planes[1], 5, 3)
        # The network is asked only where it could matter. Elsewhere the area's colour is sure.
        area_is_ink = crowd > 16
        stands_out = (seen != area_is_ink) & self._is_mixed(wide - seen, 224, 224)
        places = places_of(self._is_busy(crowd) | stands_out, MARGIN - 1)

        own = np.array(self._rates.field(), np.float32) * np.float32(2 / strength)
        flat = levels_for(np.array([[-trust], [trust]], np.float32) * FLAT_LOG_ODDS + own)
        levels = _choose(area_is_ink, _choose(seen, *flat[0]), _choose(seen, *flat[1]))

        own_odds = own[seen.reshape(-1)[places]]
        context = self._network.predict(planes, places, self._views)
        context = without_pull(context, levels, places, ALREADY_HEARD * BETA, own_odds)
        levels.reshape(-1)[places] = levels_for(np.float32(trust) * context + own_odds)
        levels = without_margin(levels, MARGIN)
        return TOP_LEVEL - levels if self._inverted else levels

    def _planes(self, ink: Bits, tile: Tile | None) -> Bytes:
        seen = ink_with_margin(ink, tile, MARGIN, inverted=self._inverted)
        return np.stack([seen, box_sum(seen, 3)])

    def _is_busy(self, crowd: Bytes) -> Bits:
        return self._is_mixed(crowd, 32, 48)

    def _is_mixed(self, total: Bytes, weights: int, squared_weights: int) -> Bits:
        """Whether a weighted count of ink is further from both extremes than flips explain."""
        to_ink, to_paper = (
            int(
                weights * rate
                + BUSY_DEVIATIONS * math.sqrt(squared_weights * rate * (1 - rate))
                + 0.5
            )
            for rate in self._rates
        )
        return (total > to_ink) & (total < weights - to_paper)


def _or_everywhere(known: Bits | None, ink: Bits) -> Bits:
    return np.broadcast_to(True, ink.shape) if known is None else known


def _crowd(planes: Bytes) -> Bytes:
    """The ink in the 5x5 box, with the 3x3 box counted twice. The pixel itself is left out, or
    choosing examples by their crowd would give their labels away."""
    crowd = box_sum(planes[0], 5)
    crowd += planes[1]
    crowd -= planes[0] + planes[0]
    return crowd


def _choose(condition: Bits | Bytes, if_false: Bytes, if_true: Bytes) -> Bytes:
    """As np.where, but several times faster on bytes."""
    return if_false ^ (if_false ^ if_true) * condition.view(np.uint8)
