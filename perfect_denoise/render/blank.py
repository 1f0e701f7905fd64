"""Whether a cleaned page has anything on it. Sizes are shares of its shorter side."""

from collections.abc import Sequence

import numpy as np

from ..core.arrays import Bits, count_true, is_mostly_black
from ..fields.grey.doubts import Doubt
from ..geometry.borders import find_borders
from ..imageops.blocks import by_cell
from ..imageops.components import Components
from ..imageops.windows import scaled

# Ink is joined into marks across cells of about this side. A person could have made a mark that is
# as long as a figure of 5 points, and has the ink of a square of the third side.
CELL, LEAST_LENGTH, LEAST_INK = 0.002, 0.006, 0.0025
# The cells are made this many rows at a time, which spares a copy of the page.
STRIP_CELLS = 128
# Writing in doubt counts if this many marks are expected to be lost.
LEAST_DOUBT = 0.1


def is_blank(image: Bits, doubts: Sequence[Doubt]) -> bool:
    """Whether nothing is left that could be a person's mark, wherever it lies and whatever its
    shape. The small objects of a mask are marks, so only a white sheet may have dust."""
    if sum(doubt.marks for doubt in doubts) >= LEAST_DOUBT:
        return False
    if image.any() == image.all():
        return True
    (height, width), short = image.shape, min(image.shape)
    if is_mostly_black(image[::8]) or not _is_shaped_like_paper(image.shape):
        return False
    borders = find_borders(image)
    ink = image if borders is None else np.greater(image, borders.area, out=borders.area)
    side = 1 << int(CELL * short).bit_length()
    side //= 1 + (side > 1)
    strips = (ink[top : top + STRIP_CELLS * side] for top in range(0, height, STRIP_CELLS * side))
    padded = (np.pad(strip, [(0, -len(strip) % side), (0, -width % side)]) for strip in strips)
    marks = Components(np.concatenate([by_cell(strip, side, np.bitwise_or) for strip in padded]))
    is_long = side * np.maximum(marks.height, marks.width) >= LEAST_LENGTH * short
    boxes = (scaled(marks.box(number), side) for number in np.flatnonzero(is_long).tolist())
    return all(count_true(ink[box]) < (LEAST_INK * short) ** 2 for box in boxes)


def _is_shaped_like_paper(shape: tuple[int, ...]) -> bool:
    short, long = sorted(shape)
    return short >= 600 and 1.2 < long / short < 1.8
