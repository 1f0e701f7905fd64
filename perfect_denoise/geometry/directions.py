"""Which way the lines of writing run in each part of a page, and which way the letters' stems do.

A direction is the one along which the edges of the ink line up most sharply, in a window a few
letters wide.
"""

import math
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..core.arrays import Bytes, Floats, Values
from ..core.control import Control
from ..core.frame import Frame, Matrix, Points, applied, product, stretch
from ..imageops.resampling import resized
from ..imageops.warping import resampled
from ._directions import energies
from .letters import Letters

# Directions are measured on a copy in which a letter has this many pixels, and no more in all.
LETTER, MOST_PIXELS = 10, 3_000_000
# Fewer windows than this, about four words, say nothing.
FEWEST_WINDOWS = 12
# Lines are sought down the page as well, if they are not this clear across it.
SURELY_LINES = 4


class Search(NamedTuple):
    """Lengths are in pixels of the copy."""

    # The image is cut into strips of this width, and each place along a strip covers this many.
    strip: int
    place: int
    # How many strips are summed, and the side of a window.
    taps: int
    window: int
    # The slopes are this far apart, with so many on each side of level.
    step: float
    steps: int
    # The sharpest slope must have this many times the energy of the median one.
    clear: float


LINES, STEMS = Search(8, 2, 13, 24, 0.04, 15, 1.6), Search(2, 1, 9, 64, 0.07, 6, 1.06)


class Segments(NamedTuple):
    """Short, straight pieces of the page, one for each window that has a clear direction."""

    starts: Points
    ends: Points
    weights: Values
    # 0 if they run nearly across the page, and 1 if nearly down it.
    axis: int
    # How many times the median energy the sharpest slope has, in the usual window.
    clarity: float

    def seen(self, matrix: Matrix) -> tuple[Points, Values]:
        """Their places and slopes, once `matrix` has moved them. A place is given along their axis
        and then across it, and a slope is the one over the other."""
        order = slice(None, None, -1 if self.axis else 1)
        starts, ends = (applied(matrix, points)[:, order] for points in (self.starts, self.ends))
        along, across = (ends - starts).T
        return starts, across / along

    @property
    def are_enough(self) -> bool:
        return self.weights.sum() >= FEWEST_WINDOWS


def quantile(values: Values, weights: Values, share: float) -> float:
    order = values.argsort(kind="stable")
    totals = weights[order].cumsum()
    return float(values[order[totals.searchsorted(share * totals[-1])]])


class Directions:
    def __init__(self, letters: Letters, view: Frame | None, control: Control) -> None:
        """Slopes of over 30 degrees are found only within a `view` that takes most of that out."""
        (height, width), aspect = letters.ink.shape, letters.aspect
        zoom = min(LETTER / letters.size, math.sqrt(MOST_PIXELS / letters.ink.size / aspect))
        shape = max(1, round(zoom * aspect * height)), max(1, round(zoom * width))
        words = letters.words()
        # The rules of a drawing show its skew, but its curves must never be straightened.
        self.are_of_words = words is not None
        self._cover = resized((letters.ink if words is None else words) * np.uint8(255), shape)
        self._to_page = stretch(width / shape[1], height / shape[0])
        if view:
            to_copy = stretch(shape[1] / width, shape[0] / height)
            self._to_page = product(view.matrix, stretch(1 / zoom, 1 / zoom))
            shape = max(1, round(zoom * view.shape[0])), max(1, round(zoom * view.shape[1]))
            within = Frame(product(to_copy, self._to_page), shape)
            self._cover = resampled(self._cover[None], within, Fraction(1), control)[0]
        # The side of a window on the lines, in the page's pixels.
        self.window = LINES.window / zoom

    @cached_property
    def lines(self) -> Segments:
        """They run down a page that lies on its side."""
        across = self._measured(LINES, 0)
        if across.clarity >= SURELY_LINES:
            return across
        return max(across, self._measured(LINES, 1), key=lambda found: found.clarity)

    @cached_property
    def stems(self) -> Segments:
        return self._measured(STEMS, 1 - self.lines.axis)

    def _measured(self, search: Search, axis: int) -> Segments:
        energy = _energies(self._cover, search, axis)
        best = energy.argmax(0)
        before, peak, after = (
            np.take_along_axis(energy, (best + way).clip(0, 2 * search.steps)[None], 0)[0]
            for way in (-1, 0, 1)
        )
        usual = np.partition(energy, search.steps, 0)[search.steps]
        is_clear = (peak > search.clear * usual) & (peak > np.maximum(before, after))
        lead = (peak - usual)[is_clear].astype(np.float64)
        between = 0.5 * (before - after)[is_clear] / (before + after - 2 * peak)[is_clear]
        slopes = search.step * (best[is_clear] - search.steps + between)
        starts = (np.argwhere(is_clear) + 0.5) * search.window
        starts[:, 0] += search.strip / 2 * (1 - search.window // search.strip % 2)
        ends = starts + np.stack([np.ones_like(slopes), slopes], 1)
        starts, ends = (applied(self._to_page, p[:, :: -1 if axis else 1]) for p in (starts, ends))
        weights = (lead / np.median(lead)).clip(0, 1) if len(lead) else lead
        # A heavy rule must not outweigh the words, so each window counts once.
        is_inked = peak > 0.2 * np.median(lead) if len(lead) else is_clear
        ratios = peak[is_inked] / (usual[is_inked] + 0.02 * peak[is_inked])
        return Segments(starts, ends, weights, axis, float(np.median(ratios)) if len(lead) else 0)


def _energies(cover: Bytes, search: Search, axis: int) -> Floats:
    """By slope, and by window along the axis and across it."""
    length, depth = cover.shape if axis else cover.shape[::-1]
    counts = length // search.strip, depth // search.place
    if min(length, depth) < search.window:
        return np.zeros((2 * search.steps + 1, 0, 0), np.float32)
    whole = search.strip * counts[0], search.place * counts[1]
    if axis:
        strips = resized(cover[: whole[0], : whole[1]], counts)
    else:
        strips = resized(cover[: whole[1], : whole[0]], counts[::-1]).T
    tones = np.ascontiguousarray(strips, np.float32)
    edges = np.zeros_like(tones)
    np.subtract(tones[:, 2:], tones[:, :-2], out=edges[:, 1:-1])
    away = (np.arange(search.taps) - search.taps // 2) / (search.taps // 2 + 2)
    slopes = search.step * np.arange(-search.steps, search.steps + 1)
    energy = energies(
        edges,
        np.square(1 - away * away).astype(np.float32),
        slopes * search.strip / search.place,
        search.window // search.strip,
        search.window // search.place,
    )
    for _ in range(2):
        pooled = 2 * energy
        pooled[:, 1:] += energy[:, :-1]
        pooled[:, :-1] += energy[:, 1:]
        energy = pooled.swapaxes(1, 2)
    return energy
