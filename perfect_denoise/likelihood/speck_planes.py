"""What the speck network is shown: the ink round a pixel, the size and shape of its mark, the
large marks nearby and along its line of text, and how dense the dirt is there."""

import math

import numpy as np

from ..arrays import Bytes, Places
from ..imageops.windows import box_sum, disc, line_sum, ring
from ..networks.perceptron import InputOffset
from .marks import Marks

INK, INK_3, AREA, HEIGHT, WIDTH, THICKNESS, FILL, LARGE_7, LARGE_21, COVER, LINE = PLANES = range(
    11
)


LINE_ROWS = (1, 2, 4, 6, 9, 13)


def taps(zoom: float) -> list[InputOffset]:
    step = round(7 * zoom)
    return [
        *(InputOffset(INK, y, x, 0.4, 0.8) for y, x in disc(10) if y or x),
        *(InputOffset(INK_3, y, x, 2.7, 6.5) for y, x in ring(6, 3) if abs(y) != abs(x)),
        *(InputOffset(LARGE_7, step * y, step * x, 10, 25) for y, x in disc(5)),
        *(InputOffset(LARGE_21, 26 * y, 26 * x, 30, 50) for y, x in disc(1)),
        *(
            InputOffset(LINE, round(y * zoom), 0, 25, 25)
            for y in (0, *LINE_ROWS, *(-y for y in LINE_ROWS))
        ),
        InputOffset(AREA, 0, 0, 100, 20),
        InputOffset(HEIGHT, 0, 0, 12, 5),
        InputOffset(WIDTH, 0, 0, 12, 5),
        InputOffset(THICKNESS, 0, 0, 96, 12),
        InputOffset(FILL, 0, 0, 60, 15),
        InputOffset(COVER, 0, 0, 60, 25),
    ]


# How far the taps reach, and the margin that a tile needs for them and their boxes.
REACH, MARGIN = 27, 40

LOG_AREA = np.array([0, *(round(16 * math.log2(area)) for area in range(1, 1025))], np.uint8)
COVER_BOX = 45 * 45
ROOT_COVER = (
    (400 * np.sqrt(np.arange(COVER_BOX + 1) / COVER_BOX)).round().clip(0, 255).astype(np.uint8)
)


def cover_under(marks: Marks, specks: Bytes) -> Places:
    """By pixel: how much of the COVER_BOX round it is under specks. Its own mark is left out, which
    would tell the network the answer."""
    box = box_sum(box_sum(box_sum(specks, 3), 5, 3).astype(np.uint16), 3, 15)
    own = np.bincount(marks.numbers, marks.under(specks)).astype(np.int32)
    return np.maximum(marks.under(box) - own[marks.numbers], 0)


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
    large = marks.paint(marks.area > largest)
    planes[LARGE_7] = box_sum(large, 7)
    planes[LINE] = line_sum(line_sum(large, 15, 1), 15, 15)
    planes[LARGE_21] = box_sum(planes[LARGE_7] >> 1, 3, 7)
    planes[COVER].reshape(-1)[marks.places] = ROOT_COVER[cover_under(marks, specks)]
    return planes
