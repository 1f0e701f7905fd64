"""Open books and curled pages, with their truth."""

import drawings
import numpy as np
import scenes
from PIL import Image
from scipy import ndimage

LEFT, RIGHT = (drawings.text(640, 900, 22, margin=70, seed=seed) for seed in (1, 2))
# The right-hand page can be told by its empty lower third.
RIGHT[600:] = False


def printed(ink):
    return scenes.PAPER * scenes.dye(scenes.softened(ink), scenes.INK)


def spread(left=LEFT, right=RIGHT, degrees=0):
    """A photograph of an open book on a dark cloth. Its gutter runs through the middle."""
    tones = printed(np.hstack([left, right]))
    away = abs(np.arange(tones.shape[1]) - left.shape[1])[:, None]
    tones *= 1 - 0.25 * np.exp(-away / 35) - 0.4 * np.exp(-away / 3)
    tones = np.pad(tones, [(60, 60), (70, 70), (0, 0)], constant_values=30)
    image = Image.fromarray(tones.astype(np.uint8))
    image = image.rotate(degrees, Image.Resampling.BICUBIC, fillcolor=(30, 30, 30))
    return scenes.photographed(np.asarray(image))


def copied_spread():
    """The same from a photocopier, in two tones."""
    ink = np.hstack([LEFT, RIGHT])
    ink[:, 637:643] = True
    return ink


def curled(ink, rise=45):
    """The lines bow away from the middle toward the left, as they do into a gutter."""
    y, x = np.indices(ink.shape)
    y = y + rise * np.exp(-x / 160) * (2 * y / len(ink) - 1)
    return ndimage.map_coordinates(ink * 1.0, [y, x], order=1)


def empty_rows(ink):
    """Level lines leave white rows between them."""
    rows = ink.any(1)
    return np.count_nonzero(~rows[rows.argmax() : -rows[::-1].argmax() - 1])


def slanted(ink, degrees):
    return np.asarray(Image.fromarray(ink).rotate(degrees)).astype(np.uint8) > 0


def extent(ink):
    """The ink's box, without its margins."""
    rows, columns = (np.flatnonzero(ink.any(axis)) for axis in (1, 0))
    return ink[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
