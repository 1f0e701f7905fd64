"""Real drawings and pictures, made two-tone as a scanner or a printer would."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import cv2
import numpy as np

from ..canvas import SIDE
from ..chance import Chance, Plane, blur
from ..real.illustrations import Collection, picture
from .halftones import halftoned
from .pages import Page
from .scans import without_strays

# Opening a file is slow, so it gives a window for each so many pixels, up to this many.
PIXELS_A_WINDOW, MOST_WINDOWS = 400_000, 5
SMALLEST_SIDE = 120


def illustrations(collection: Collection, paths: Sequence[Path], chance: Chance) -> Iterator[Page]:
    """Some windows on one of the collection's files."""
    grey = picture(chance.pick(paths), chance)
    if grey is None or min(grey.shape) < SMALLEST_SIDE:
        return
    darkest, paper = np.quantile(grey[::3, ::3], [0.001, 0.97])
    if paper - darkest < 60:
        return
    is_two_tone = np.isin(grey[::3, ::3], (0, 255)).all()
    for _ in range(min(2 + grey.size // PIXELS_A_WINDOW, MOST_WINDOWS)):
        if is_two_tone:
            zoom = 1 if chance.of(0.6) else chance.scale(0.33, 1.4)
        else:
            zoom = 1 if chance.of(0.4) else chance.scale(1, 3 if grey.size < 1e6 else 1.2)
        window = _window(grey, zoom, chance)
        darkness = ((paper - window) / (paper - darkest)).astype(np.float32)
        if chance.of(collection.tones):
            ink = halftoned(chance, darkness * chance.between(0.7, 1.2) - chance.between(0, 0.15))
        else:
            ink = darkness > 0.5 if is_two_tone and zoom == 1 else _thresholded(darkness, chance)
        ink = np.pad(ink, _padding(ink.shape, chance))
        # The package judges white marks too, where the page is nearly all black.
        if chance.of(0.6 if ink.mean() > 0.55 else 0.1 * (ink.mean() > 0.25)):
            ink = ~ink
        if (ink := without_strays(ink)).any():
            yield Page(np.rot90(ink, chance.weighted({0: 7, 1: 1, 2: 1, 3: 1})), collection.kind)


def _window(grey: Plane, zoom: float, chance: Chance) -> Plane:
    """At most SIDE square after zooming. Of a few places, the one with the most detail."""
    spans = [min(side, int(SIDE / zoom)) for side in grey.shape]
    corners = chance.rng.integers(0, np.subtract(grey.shape, spans) + 1, (chance.whole(2, 6), 2))
    windows = (grey[y : y + spans[0], x : x + spans[1]] for y, x in corners)
    window = max(windows, key=lambda w: np.count_nonzero(np.diff(w[::4] > 128)))
    way = cv2.INTER_AREA if zoom < 1 else cv2.INTER_CUBIC
    return cv2.resize(window, None, None, zoom, zoom, way)[:SIDE, :SIDE]


def _thresholded(darkness: Plane, chance: Chance) -> Plane:
    """Mid-tones break into grain, while paper stays clean."""
    darkness += chance.pick([0, chance.between(0, 2)]) * (darkness - blur(darkness, 1.5))
    grain = chance.pick([0, chance.scale(0.03, 0.25)])
    darkness *= 1 + grain * chance.noise(darkness.shape, chance.between(0.4, 1.2))
    return darkness > chance.between(0.28, 0.65)


def _padding(shape: tuple[int, ...], chance: Chance) -> list[tuple[int, int]]:
    starts = [chance.whole(0, SIDE - side) for side in shape]
    return [(start, SIDE - side - start) for start, side in zip(starts, shape, strict=True)]
