"""What the speck network is shown: the ink round a pixel, the size and shape of its mark, the
large marks nearby, and how dense the dirt is there."""

import math

import numpy as np

from ..arrays import Bytes
from .marks import Marks
from .network import Tap, disc, ring
from .windows import box_sum

INK, INK_3, AREA, HEIGHT, WIDTH, THICKNESS, FILL, LARGE_7, LARGE_21, COVER = PLANES = range(10)


def taps(zoom: float) -> list[Tap]:
    step = round(7 * zoom)
    return [
        *(Tap(INK, y, x, 0.4, 0.8) for y, x in disc(10) if y or x),
        *(Tap(INK_3, y, x, 2.7, 6.5) for y, x in ring(6, 3)),
        *(Tap(LARGE_7, step * y, step * x, 10, 25) for y in range(-2, 3) for x in range(-2, 3)),
        *(Tap(LARGE_21, y, x, 30, 50) for y, x in [(0, 0), *ring(26, 26)]),
        Tap(AREA, 0, 0, 100, 20),
        Tap(HEIGHT, 0, 0, 12, 5),
        Tap(WIDTH, 0, 0, 12, 5),
        Tap(THICKNESS, 0, 0, 96, 12),
        Tap(FILL, 0, 0, 60, 15),
        Tap(COVER, 0, 0, 60, 25),
    ]


# How far the taps reach, and the margin that a tile needs for them and their boxes.
REACH, MARGIN = 27, 40

LOG_AREA = np.array([0, *(round(16 * math.log2(area)) for area in range(1, 1025))], np.uint8)
# The COVER plane holds this many times the root of the share of a 45x45 box under specks.
COVER_SCALE = 400
ROOT_COVER = np.minimum(np.rint(COVER_SCALE * np.sqrt(np.arange(2026) / 2025)), 255).astype(
    np.uint8
)


def speck_planes(marks: Marks, largest: int, specks: Bytes) -> Bytes:
    """A mark is large if its area is over `largest`. The cover is that of `specks`."""
    planes = np.zeros((len(PLANES), *marks.ink.shape), np.uint8)
    planes[INK], planes[INK_3] = marks.ink, box_sum(marks.ink, 3)
    of_marks = {
        AREA: LOG_AREA.take(marks.area, mode="clip"),
        HEIGHT: np.minimum(marks.height, 30),
        WIDTH: np.minimum(marks.width, 30),
        THICKNESS: 16 * marks.mean(marks.under(planes[INK_3])),
        FILL: 100 * marks.area // (marks.height * marks.width),
    }
    for plane, values in of_marks.items():
        planes[plane].reshape(-1)[marks.places] = values.astype(np.uint8)[marks.numbers]
    planes[LARGE_7] = box_sum(marks.paint(marks.area > largest), 7)
    planes[LARGE_21] = box_sum(planes[LARGE_7] >> 1, 3, 7)
    cover = box_sum(box_sum(box_sum(specks, 3), 5, 3).astype(np.uint16), 3, 15)
    planes[COVER].reshape(-1)[marks.places] = ROOT_COVER[marks.under(cover)]
    return planes
