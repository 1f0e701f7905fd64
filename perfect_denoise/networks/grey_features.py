"""What the grey network reads: each tone beside the darkest and lightest ones near it.

Contrast varies twentyfold from page to page, and a small network is slow to learn to divide. No
measure is taken over the whole page, so no pixel has a say far from itself.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..core.arrays import Bytes, Floats
from ..core.tones import NEUTRAL
from ..imageops.blocks import by_cell
from ..imageops.windows import Tile, box_max, box_min, box_sum, tiles, without_margin
from .integers import ONE, Fixed, rough_log2

Numbers = NDArray[Any]

# A summary describes square cells of this side.
CELL = 4
# Windows, in cells, and how far the wider one reaches once it is smoothed.
NEAR, FAR, REACH = 5, 21, 13
# In grey levels: added to a contrast before dividing by it, so that faint noise stays faint.
FLOOR = 6
CHANNELS, PIXEL_CHANNELS = 16, 6
# The channels of a summary that the features of single pixels are made from.
NEAR_MIDDLE, FAR_MIDDLE, NEAR_GAIN, FAR_GAIN, HUE_GAIN, BLUE, RED = range(7)
MEAN, EDGE_DISTANCE = 9, CHANNELS - 1
# A gain is stored as the fourth root of a contrast, whose steps are even enough at both ends.
_ROOT_OF_ONE = 2.5
_LOG = rough_log2(2 + np.arange(1024) / 2).astype(np.float32) / 2 - 2


def summarise(planes: Bytes) -> Fixed:
    """Describe each cell of a page's lightness, and of its two planes of colour if it has them."""
    # The sides are even, so that the layout's squares are whole.
    shape = tuple(-(-side // (2 * CELL)) * 2 for side in planes.shape[1:])
    summary = np.empty((*shape, CHANNELS), np.int16)
    for tile in tiles(shape, 1 << 16):
        for channel, values in enumerate(_describe(_pixels_of(planes, tile, REACH))):
            summary[tile][..., channel] = np.rint(without_margin(values, REACH) * np.float32(ONE))
    down, across = (np.minimum(np.arange(n), np.arange(n)[::-1]) for n in shape)
    np.maximum.outer(
        *(np.clip(2 * ONE - 2 * gap, 0, None).astype(np.int16) for gap in (down, across)),
        out=summary[..., EDGE_DISTANCE],
    )
    return summary


def pixel_features(planes: Bytes, summary: Fixed, cells: Tile) -> Fixed:
    pixels = _pixels_of(planes, cells, 0)
    height, width = pixels.shape[1:]
    rows = pixels.reshape(len(planes), height // CELL, CELL, width)
    features = np.zeros((*rows.shape[1:], PIXEL_CHANNELS), np.int16)

    def local(channel: int) -> Floats:
        return (summary[cells][..., channel] * np.float32(1 / ONE)).repeat(CELL, 1)[:, None]

    def gain(channel: int) -> Floats:
        return np.float32(3 * ONE) / np.square(np.square(local(channel) + np.float32(_ROOT_OF_ONE)))

    def relative(values: Bytes, middle: Floats, gain: Floats) -> Floats:
        return ((values - middle) * gain).clip(-3 * ONE, 3 * ONE)

    features[..., 0] = (rows[0].astype(np.int16) - 160) * (ONE // 64)
    features[..., 1] = relative(rows[0], 64 * local(NEAR_MIDDLE) + 160, gain(NEAR_GAIN))
    features[..., 2] = relative(rows[0], 64 * local(FAR_MIDDLE) + 160, gain(FAR_GAIN))
    if len(planes) > 1:
        hue_gain = gain(HUE_GAIN)
        features[..., 3] = blue = relative(rows[1], 32 * local(BLUE) + NEUTRAL, hue_gain)
        features[..., 4] = red = relative(rows[2], 32 * local(RED) + NEUTRAL, hue_gain)
        features[..., 5] = abs(blue) + abs(red)
    return features.reshape(height, width, PIXEL_CHANNELS)


def _pixels_of(planes: Bytes, cells: Tile, margin: int) -> Bytes:
    """Beyond the page, its edge is repeated."""
    spans = [(CELL * (part.start - margin), CELL * (part.stop + margin)) for part in cells]
    inside = planes[:, max(0, spans[0][0]) : spans[0][1], max(0, spans[1][0]) : spans[1][1]]
    lacking = [
        (max(0, -start), max(0, stop - side))
        for (start, stop), side in zip(spans, planes.shape[1:], strict=True)
    ]
    return np.pad(inside, [(0, 0), *lacking], "edge")


def _mean(values: Numbers, size: int) -> Floats:
    return box_sum(values.astype(np.float32), size) / np.float32(size * size)


class _Plane:
    """By cell. The extremes are of 2x2 means, which halves the noise in them."""

    def __init__(self, pixels: Bytes) -> None:
        quads = by_cell(pixels.astype(np.int16), 2, np.add)
        self.mean = by_cell(quads, 2, np.add) / np.float32(16)
        self.least, self.most = by_cell(quads, 2, np.minimum), by_cell(quads, 2, np.maximum)

    def span(self, window: int, smoothing: int) -> tuple[Numbers, Numbers]:
        """The middle of the tones in a window, and their range."""
        least, most = box_min(self.least, window), box_max(self.most, window)
        return _mean(least + most, smoothing) / 8, _mean(most - least, smoothing) / 4


def _describe(pixels: Bytes) -> list[Numbers]:
    light = _Plane(pixels[0])
    (near_middle, near), (far_middle, far) = light.span(NEAR, 3), light.span(FAR, 7)
    hue_range, hue_means = near, [np.zeros_like(near)] * 2
    hue_details = list(hue_means)
    if len(pixels) > 1:
        hues = [_Plane(plane) for plane in pixels[1:]]
        hue_range = np.maximum.reduce([near, *(hue.span(NEAR, 3)[1] for hue in hues)])
        hue_means = [_mean(hue.mean, NEAR + 2) - NEUTRAL for hue in hues]
        hue_details = [
            3 * (hue.mean - NEUTRAL - mean) / (hue_range + FLOOR)
            for hue, mean in zip(hues, hue_means, strict=True)
        ]
    # Second differences tell a sharp stroke from a blurred one of the same depth.
    wide = pixels[0].astype(np.int16)
    bend = abs(9 * wide - box_sum(wide, 3))
    bend = by_cell(bend, CELL, np.add) >> 4
    darkest = by_cell(pixels[0], CELL, np.minimum)
    lightest = by_cell(pixels[0], CELL, np.maximum)
    return [
        (near_middle - 160) / 64,
        (far_middle - 160) / 64,
        *(np.sqrt(np.sqrt(span + FLOOR)) - _ROOT_OF_ONE for span in (near, far, hue_range)),
        *(mean / 32 for mean in hue_means),
        *hue_details,
        (light.mean - 160) / 64,
        3 * (light.mean - near_middle) / (near + FLOOR),
        3 * (light.mean - far_middle) / (far + FLOOR),
        np.minimum(3 * (lightest - darkest).astype(np.float32) / (far + FLOOR), 5) - 1,
        np.minimum(bend / (near + FLOOR), 4),
        _LOG.take(bend, mode="clip"),
    ]
