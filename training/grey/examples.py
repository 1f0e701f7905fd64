"""A page as the package would judge it, with the truth of everything that the network says."""

from fractions import Fraction
from typing import NamedTuple

import cv2
import numpy as np

from perfect_denoise.core.tones import colour_planes
from perfect_denoise.imageops.resampling import zoomed
from perfect_denoise.networks.grey_features import SQUARE
from perfect_denoise.networks.grey_unet import HAS_BLACK, HAS_WHITE, IS_WRITING, PITCH, UNIT_PITCH

from ..chance import Chance, Plane, blur
from .camera import shrunk
from .pages import Page
from .sheet import grown

# The weight of an ordinary pixel.
UNIT = 10
# Strokes crossed along a length of one type size: under the first is not writing, and over the
# second is.
FEW_CROSSINGS, MANY_CROSSINGS = 0.08, 0.6


class Verdicts(NamedTuple):
    """By square and channel."""

    truth: Plane
    weights: Plane


class Example(NamedTuple):
    planes: Plane
    is_whole: bool
    verdicts: Verdicts
    # By pixel: dark strokes and grounds, and light strokes.
    black: Plane
    light: Plane
    weights: Plane
    # By square: how much a window there is wanted.
    interest: Plane
    # For a page that was enlarged, the same before that. It teaches the size of small type.
    original: tuple[Plane, Verdicts] | None


def example_of(page: Page, chance: Chance) -> Example:
    own = colour_planes(page.rgb)
    planes = zoomed(own, Fraction(page.coarseness))
    # Many scans are grey, but not if colour is all that tells the letters from their ground.
    if chance.of(0.25) and _is_legible(planes[0], page):
        own, planes = own[:1].copy(), planes[:1].copy()
    verdicts = _verdicts(page)
    is_mixed, free = (
        verdicts.truth[..., HAS_BLACK] * verdicts.truth[..., HAS_WHITE],
        _by_square(page.free),
    )
    detail = _by_square(cv2.absdiff(planes[0], cv2.blur(planes[0], (9, 9))))
    interest = 0.15 + is_mixed + 2 * (_by_square(page.rare) > 0) + (detail / 4).clip(0, 1)
    # A thin stroke has few pixels, and losing it costs as much as losing a thick one.
    nearby = cv2.blur(page.black.astype(np.float32), (7, 7))
    weights = UNIT + 16 * (abs(page.black - nearby) - 0.45).clip(0)
    # A line breaks only if its middle is lost, so that counts for more than its edges.
    weights[_middles(page.black)] *= 1.7
    weights[page.rare] *= 2.2
    weights[page.free] = page.picture[page.free]
    original = (own, _coarser(verdicts, page.coarseness)) if page.coarseness > 1 else None
    interest *= 1 - 0.9 * free
    labels = page.black & ~page.light, page.light, weights.astype(np.uint8)
    return Example(planes, page.is_whole, verdicts, *labels, interest, original)


def _middles(black: Plane) -> Plane:
    """Of strokes that are up to about three pixels wide."""
    soft = blur(black * np.uint8(255), 1).astype(np.int16)
    framed, found = np.pad(soft, 1, "edge"), np.zeros_like(black)
    for a, b in ((framed[:-2, 1:-1], framed[2:, 1:-1]), (framed[1:-1, :-2], framed[1:-1, 2:])):
        found |= (soft >= np.maximum(a, b)) & (2 * soft - a - b > 40)
    return found & black


def _verdicts(page: Page) -> Verdicts:
    black, picture, free = (_by_square(plane) for plane in (page.black, page.picture, page.free))
    crossings, pitch = _strokes(page)
    is_known, is_writing = (
        (free < 0.1) | (picture > 0.1),
        (crossings > MANY_CROSSINGS) & (picture <= 0.1),
    )
    is_near_free = cv2.blur(free * (picture <= 0.1), (5, 5)) > 0.03
    # Writing that is taken for part of a picture is blurred by the dots.
    is_label = (picture <= 0.1) & (black > 0) & (black < 1) & (blur(picture, 3) > 0.1)
    has_light = _by_square(page.light) > 0.05
    truth = picture > 0.1, black > 0, black < 1, has_light, is_writing, pitch
    weights = (
        (1.5 + 5 * is_label) * is_known,
        0.7 * ((free == 0) | ((black > 0) & (picture == 0))),
        0.7 * (free < 0.5),
        (0.7 + 1.5 * has_light) * is_known,
        0.5 * (is_writing | ((crossings < FEW_CROSSINGS) & ~is_near_free)),
        is_writing,
    )
    return Verdicts(*(np.stack(planes, -1, dtype=np.float32) for planes in (truth, weights)))


def _coarser(verdicts: Verdicts, factor: int) -> Verdicts:
    """Only whether it is writing, and its pitch, are kept."""
    truth, weights = verdicts
    truth = truth * weights
    truth, weights = (
        np.stack([shrunk(p, factor) for p in planes.transpose(2, 0, 1)], -1)
        for planes in (truth, weights)
    )
    truth /= weights + 1e-6
    truth[..., PITCH] -= np.log2(factor)
    weights[..., :IS_WRITING] = 0
    return Verdicts(truth, weights)


def _strokes(page: Page) -> tuple[Plane, Plane]:
    """By square: how many strokes are crossed nearby in the direction that has fewer, and their
    pitch."""
    black, window = page.black & ~page.picture, (int(page.size / SQUARE) | 1,) * 2
    counts, pairs, octaves = [], [], []
    for is_turned in (False, True):
        lines = np.ascontiguousarray((black.T if is_turned else black)[::2])
        rows, columns = np.nonzero(lines[:, 1:] > lines[:, :-1])
        shape = len(lines) * 2 // SQUARE, lines.shape[1] // SQUARE
        squares = rows * 2 // SQUARE * shape[1] + columns // SQUARE
        gaps = np.diff(columns, prepend=10**6)
        is_pair = (gaps > 0) & (gaps < 0.8 * page.size)
        sums = (
            np.bincount(squares, values, shape[0] * shape[1]).reshape(shape).astype(np.float32)
            for values in (None, is_pair, is_pair * np.log2(abs(gaps) / UNIT_PITCH + 1e-6))
        )
        count, paired, total = (plane.T if is_turned else plane for plane in sums)
        counts.append(cv2.blur(count, window) * 2 * page.size / SQUARE**2)
        pairs.append(paired)
        octaves.append(total)
    reach = max(1.5, page.size / SQUARE)
    usual = np.log2(0.3 * page.size / UNIT_PITCH)
    pitch = (blur(np.add(*octaves), reach) + 0.01 * usual) / (blur(np.add(*pairs), reach) + 0.01)
    return np.minimum(*counts), pitch


def _by_square(plane: Plane) -> Plane:
    return shrunk(plane.astype(np.float32), SQUARE)


def _is_legible(grey: Plane, page: Page) -> bool:
    """Whether the content shows in the lightness."""
    steps = cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((9, 9), np.uint8))
    return all(
        not where.any() or float(np.quantile(steps[where][::7], share)) > least
        for where, share, least in (
            (page.rare & (page.black | page.light), 0.5, 22),
            (page.black & grown(~page.black, 1) & ~page.picture, 0.1, 12),
        )
    )
