"""A field for two tones under heavy Gaussian noise.

A pixel's own likelihood is known once the tones and the noise are. What its surroundings say is
learned: a first guess at the picture is given fresh noise, and a network is taught to undo that.
"""

import numpy as np

from ...core.arrays import Bits, Bytes, Floats, Places
from ...core.control import Control
from ...core.seeds import Randomness, Stream
from ...imageops.background import Background, blur_of_others
from ...imageops.components import Components
from ...imageops.windows import (
    Tile,
    box_sum,
    chosen_tiles,
    disc,
    places_of,
    ring,
    strokes_in,
    tiles,
    with_margin,
    without_margin,
)
from ...networks.perceptron import VIEWS, InputOffset, Perceptron
from ...networks.training_set import TrainingSet, mixed_examples
from ..levels import levels_for, without_pull
from .gaussian_guess import first_guess

BETA = 0.6
# Plane 0 is the tone, and plane 1 its mean over 3x3 boxes. Both are centred on 128.
INPUTS = [InputOffset(0, y, x, 128, 40) for y, x in disc(18) if y or x]
INPUTS += [InputOffset(1, y, x, 128, 25) for y, x in ring(6, 3)]
LAYERS = (48, 16)
MARGIN = 9
TRAINING_PIXELS = 2_000_000
EXAMPLES, EXAMPLES_A_PIXEL = 700_000, 200
LEARNING_RATE = 0.008
SMALL_IMAGE = 500_000
# The paper's brightness is averaged over 9x9 points, 9 apart, each the sum of a 9x9 box.
LIGHT_MARGIN = 40
FLAT_LOG_ODDS = 8
# The share of the neighbours' pull that is taken out of the field.
DOUBLE_COUNTED = 0.5


def learn_gaussian(
    grey: Bytes, background: Background, strength: float, seed: int, control: Control
) -> tuple[Bytes, float]:
    """Give the levels, and the noise over the gap between the tones."""
    ink, depth = first_guess(grey, background, control), background.depth
    for _ in range(3 if grey.size < TRAINING_PIXELS else 2):
        depth, noise = _refit(grey, ink, depth, background, control)
        ink = _guess_again(grey, ink, depth, background, control)
    network = Perceptron(INPUTS, LAYERS, seed, control)
    _train(network, ink, noise, seed, control)
    views = VIEWS if grey.size < SMALL_IMAGE else 1
    levels = np.empty_like(grey)

    def fill(tile: Tile) -> None:
        tone = _tone(grey, ink, tile, depth)
        guessed = with_margin(ink, tile, MARGIN, mirror=True)
        own = tone / np.float32(noise**2 * strength)
        # Far from any edge of the guess, its colour stands.
        found = levels_for(np.where(guessed, np.float32(FLAT_LOG_ODDS), np.float32(-FLAT_LOG_ODDS)))
        places = places_of(_is_near_edge(guessed), MARGIN - 1)
        log_odds = network.predict(_planes(tone, noise), places, views) + own.reshape(-1)[places]
        log_odds = without_pull(log_odds, found, places, DOUBLE_COUNTED * BETA)
        found.reshape(-1)[places] = levels_for(log_odds)
        levels[tile] = without_margin(found, MARGIN)

    control.map(fill, tiles(grey.shape))
    return levels, round(noise, 4)


def _refit(
    grey: Bytes, ink: Bits, depth: float, background: Background, control: Control
) -> tuple[float, float]:
    """The ink's depth and the noise, from the pixels whose neighbours leave least doubt."""

    def measure(tile: Tile) -> Floats:
        tone = _tone(grey, ink, tile, depth)
        both = tone, blur_of_others(tone, background.blur)
        return np.stack([without_margin(plane, MARGIN).ravel() for plane in both])

    own, others = np.concatenate(
        control.map(measure, chosen_tiles(grey.shape, 800_000, strokes_in(ink))), 1
    )
    dark, light = others[others > 0], others[others <= 0]
    if min(len(dark), len(light)) < 10:
        return depth, background.noise / (background.paper * depth)
    sure = max(np.quantile(dark, 0.7, method="lower"), _beyond_noise(background, depth))
    of_ink = own[others >= min(sure, np.sort(dark)[-min(len(dark), 200)])].astype(np.float64)
    of_paper = own[others <= np.quantile(light, 0.7, method="lower")].astype(np.float64)
    gap = min(max(of_ink.mean() - of_paper.mean(), 0.5), 1 / depth)
    return float(depth * gap), max(float((of_ink.std() + of_paper.std()) / 2 / gap), 0.05)


def _beyond_noise(background: Background, depth: float) -> float:
    """The blurred tone that bare paper hardly ever reaches."""
    return 4 * background.relative_noise / depth - 0.5


def _guess_again(
    grey: Bytes, ink: Bits, depth: float, background: Background, control: Control
) -> Bits:
    better = np.empty_like(ink)

    def fill(tile: Tile) -> None:
        first, second = background.blur
        blurred = box_sum(box_sum(_tone(grey, ink, tile, depth), first), second)
        components = Components((blurred > 0).view(np.uint8))
        core = (
            components.under(blurred)
            > min(_beyond_noise(background, depth), 0.4) * (first * second) ** 2
        )
        better[tile] = without_margin(components.paint(components.mean(core) > 0), MARGIN)

    control.map(fill, tiles(grey.shape))
    return better


def _tone(grey: Bytes, ink: Bits, tile: Tile, depth: float) -> Floats:
    """Each pixel on a scale from -1/2 for the local paper to +1/2 for the local ink."""
    margin = MARGIN + LIGHT_MARGIN
    values = with_margin(grey, tile, margin, mirror=True)
    dark = with_margin(ink, tile, margin, mirror=True)
    light, inked = (
        without_margin(
            box_sum(box_sum(plane.astype(np.uint16), 9).astype(np.float32), 9, 9), LIGHT_MARGIN
        )
        for plane in (values, dark)
    )
    paper = np.maximum(light / (9**4 + 1 - np.float32(depth) * inked), 1)
    shade = np.divide(without_margin(values, LIGHT_MARGIN), paper, dtype=np.float32)
    return (1 - shade) / np.float32(depth) - np.float32(0.5)


def _planes(tone: Floats, noise: float) -> Bytes:
    scaled = tone * np.float32(40 / (noise + 0.5)) + np.float32(128.5)
    return np.stack([scaled, box_sum(scaled, 3) / np.float32(9)]).clip(0, 255).astype(np.uint8)


def _is_near_edge(ink: Bits) -> Bits:
    nearby = box_sum(ink.view(np.uint8), 7)
    return (nearby > 0) & (nearby < 49)


def _train(network: Perceptron, ink: Bits, noise: float, seed: int, control: Control) -> None:
    # A small image appears several times, each with its own noise.
    copies = min(8, max(1, TRAINING_PIXELS // ink.size))
    training_set = TrainingSet(ink, planes=3, margin=MARGIN, pixels=TRAINING_PIXELS, copies=copies)

    def add_noise(number: int) -> list[Places]:
        truth = with_margin(ink, training_set.tiles[number], MARGIN, mirror=True)
        # Four random bytes sum to a near-normal number, with no function that varies by machine.
        words = Randomness(seed, Stream.SYNTHETIC, number).words(*truth.shape)
        words = (words & 0xFF00FF) + (words >> 8 & 0xFF00FF)
        normal = (((words & 0xFFFF) + (words >> 16)).astype(np.float32) - 510) / np.float32(147.8)
        tone = truth - np.float32(0.5) + np.float32(noise) * normal
        planes = np.concatenate([_planes(tone, noise), truth[None].view(np.uint8)])
        anywhere = places_of(np.ones_like(truth), MARGIN)[::13]
        return training_set.put(number, planes, places_of(_is_near_edge(truth), MARGIN), anywhere)

    edges, anywhere = training_set.fill(add_noise, control)
    count = min(EXAMPLES, EXAMPLES_A_PIXEL * ink.size)
    examples = mixed_examples(edges, anywhere, 12, training_set.planes[2])
    network.train(training_set.planes, examples, count, rates=(LEARNING_RATE, 0))
