"""A field and a coupling for a map of P(object).

A map's errors come in patches, so its pixels are not independent evidence. Instead, a guess at the
mask is given the map's own noise, moved elsewhere, and a network is taught to undo that. Each round
improves the guess.
"""

import math
from itertools import takewhile

import numpy as np

from ...core.arrays import Bits, Bytes, Floats, bands, count_true
from ...core.control import Control
from ...core.model import Model, model_of_field
from ...core.seeds import Stream, derive_seed
from ...imageops.background import BLURS, blur_of_others
from ...imageops.windows import (
    Image,
    Tile,
    box_sum,
    chosen_tiles,
    disc,
    excerpt,
    places_of,
    ring,
    tiles,
    with_margin,
    without_margin,
)
from ...networks.blind_spot import or_everywhere
from ...networks.perceptron import VIEWS, InputOffset, Perceptron
from ...networks.training_set import mixed_examples
from ...sampling.exact import trial_probability
from ..levels import EVEN, LOG_ODDS, levels_for, model_for, uncoupled
from .synthetic import SyntheticMaps

# A map is held as bytes of log-odds, in sixteenths, with 128 for even odds.
EDGES = np.array([1 / (1 + math.exp((127.5 - step) / 16)) for step in range(255)], np.float32)
# Two scales for those. Noise that was added to a probability is lopsided on the first.
AS_LOG_ODDS = np.arange(-128, 128, dtype=np.float32)
AS_CHANCE = np.array([64 * math.tanh(tone / 32) for tone in range(-128, 128)], np.float32)

INPUTS = [InputOffset(0, y, x, 128, 40) for y, x in disc(13)]
INPUTS += [InputOffset(1, y, x, 128, 30) for y, x in ring(6, 3)]
LAYERS = (48, 16)
MARGIN = 9
TRAINING_PIXELS, SYNTHETIC_PIXELS, MOST_COPIES = 600_000, 600_000, 16
ROUNDS, EXAMPLES, LEARNING_RATE = 3, 500_000, 0.008
BETAS = 0.2, 0.4, 0.6, 0.8, 0.9, 1.0, 1.1, 1.2
TRIAL_PIXELS, TRIAL_DRAWS, AFFORDABLE_LOSS = 200_000, 4, 0.02
# The share of the neighbours' pull that is taken out of the field.
DOUBLE_COUNTED = 0.8


def as_given(chances: Floats, beta: float, strength: float) -> Model:
    """Each pixel's own log-odds make its field."""
    with np.errstate(divide="ignore"):
        odds = np.log(chances, dtype=np.float64) - np.log1p(-chances, dtype=np.float64)
    return model_of_field(odds.round(6) / (2 * strength), beta)


def learn_probability(
    chances: Floats, known: Bits | None, strength: float, seed: int, control: Control
) -> Model:
    steps = np.empty(chances.shape, np.uint8)
    for rows in bands(steps.shape):
        steps[rows] = np.searchsorted(EDGES, chances[rows])
    synthetic, scale = _first_maps(steps, known, strength, seed)
    if synthetic.guess.all() or not synthetic.guess.any():
        # With nothing to train on, the map has only its one colour and what stands out from it.
        return model_for(0, _by_tile(steps, scale, synthetic, None, control))

    network = Perceptron(INPUTS, LAYERS, seed, control)
    for _ in range(ROUNDS):
        _train(network, synthetic)
        synthetic = synthetic.with_guess(_predicted(network, _padded(synthetic.tones), 2) > 0)
    beta = _fit_beta(network, synthetic, seed, control)
    levels = _by_tile(steps, scale, synthetic, network, control)
    return model_for(beta, uncoupled(levels, DOUBLE_COUNTED * beta, control))


def _first_maps(
    steps: Bytes, known: Bits | None, strength: float, seed: int
) -> tuple[SyntheticMaps, Floats]:
    """On the training tiles, and on the scale where the noise is less lopsided."""

    def objects(tile: Tile) -> float:
        above = count_true(steps[tile] > 128)
        return min(above, steps[tile].size - above)

    chosen = chosen_tiles(steps.shape, TRAINING_PIXELS, objects)
    width = min(columns.stop - columns.start for _, columns in chosen)
    known = or_everywhere(known, steps.view(np.bool_))
    sample = np.concatenate([steps[tile][:, :width] for tile in chosen])
    seen = np.concatenate([known[tile][:, :width] for tile in chosen])
    padded = _padded(AS_CHANCE[sample])

    def loss(blur: tuple[int, int]) -> float:
        errors = without_margin(blur_of_others(padded, blur) - padded, MARGIN)[seen]
        return float(np.square(errors).sum(dtype=np.float64))

    first, second = min(BLURS, key=loss)
    guess = without_margin(box_sum(box_sum(padded, first), second), MARGIN) > 0
    key = derive_seed(seed, Stream.SYNTHETIC)
    options = [
        (SyntheticMaps(scale[sample], seen, guess, math.sqrt(strength), key), scale)
        for scale in (AS_LOG_ODDS, AS_CHANCE)
    ]
    synthetic, scale = min(options, key=lambda option: option[0].skew)
    return synthetic.with_guess(guess), scale


def _train(network: Perceptron, synthetic: SyntheticMaps) -> None:
    copies = max(2, min(MOST_COPIES, SYNTHETIC_PIXELS // synthetic.guess.size))
    maps = (_padded(synthetic.made_up(copy)) for copy in range(copies))
    planes = np.concatenate([_planes(tones) for tones in maps], 1)
    truth = np.tile(_padded(synthetic.guess), (copies, 1)).view(np.uint8)
    inside = np.tile(np.pad(synthetic.seen, MARGIN), (copies, 1))
    is_hard = box_sum(truth, 5) % 25 > 0
    is_hard |= box_sum((planes[0] > 128).view(np.uint8), 3) != 9 * truth
    hard, anywhere = places_of(inside & is_hard, MARGIN), places_of(inside, MARGIN)[::7]
    examples = mixed_examples(hard, anywhere, 12, truth)
    network.train(planes, examples, EXAMPLES, rates=(LEARNING_RATE, 0))


def _fit_beta(network: Perceptron, synthetic: SyntheticMaps, seed: int, control: Control) -> float:
    """Coupling smooths the draws, but too much of it overrules the network. This is the most that
    costs next to nothing on a map whose truth is known."""
    tones, truth = (
        excerpt(synthetic.made_up(0), TRIAL_PIXELS),
        excerpt(synthetic.guess, TRIAL_PIXELS),
    )
    levels = levels_for(_predicted(network, _padded(tones), 1))
    key = derive_seed(seed, Stream.FITTING, epoch=1)

    def loss(beta: float) -> float:
        model = model_for(beta, uncoupled(levels, DOUBLE_COUNTED * beta, control))
        chances = trial_probability(model, key, TRIAL_DRAWS, control)
        if chances is None:
            return math.inf
        return float(np.square(chances - truth).sum(dtype=np.float64))

    most = (1 + AFFORDABLE_LOSS) * loss(0)
    return max(takewhile(lambda beta: loss(beta) <= most, BETAS), default=0.0)


def _predicted(network: Perceptron, padded: Floats, views: int) -> Floats:
    """The log-odds at each pixel within the margin."""
    everywhere = places_of(np.ones(padded.shape, np.bool_), MARGIN)
    odds = network.predict(_planes(padded), everywhere, views)
    return odds.reshape(without_margin(padded, MARGIN).shape)


def _padded(plane: Image) -> Image:
    return with_margin(plane, None, MARGIN, mirror=True)


def _by_tile(
    steps: Bytes,
    scale: Floats,
    synthetic: SyntheticMaps,
    network: Perceptron | None,
    control: Control,
) -> Bytes:
    levels, views = np.empty_like(steps), VIEWS if steps.size < SYNTHETIC_PIXELS else 2

    def fill(tile: Tile) -> None:
        tones, own = scale[with_margin(steps, tile, MARGIN, mirror=True)], steps[tile]
        own_odds = AS_LOG_ODDS[own] / 16
        if network:
            odds = _predicted(network, tones, views)
        elif synthetic.guess.all():
            odds = np.maximum(own_odds, LOG_ODDS[EVEN + 1])
        else:
            odds = np.minimum(own_odds, LOG_ODDS[EVEN - 1])
        is_overruled = synthetic.stands_out(scale[own]) & ((odds > 0) != (own_odds > 0))
        levels[tile] = levels_for(np.where(is_overruled, own_odds, odds))

    control.map(fill, tiles(steps.shape))
    return levels


def _planes(padded: Floats) -> Bytes:
    centred = padded + np.float32(128.5)
    return np.stack([centred, box_sum(centred, 3) / np.float32(9)]).clip(0, 255).astype(np.uint8)
