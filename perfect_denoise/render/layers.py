"""A picture in three layers, as in ITU-T T.44: a mask at full size, the colour of the ink that it
paints, and the ground that it leaves. Both colours are small and smooth, and take little room."""

from typing import NamedTuple

import numpy as np

from ..core.arrays import Bits, Bytes, Floats, count_true
from ..core.frame import stretch
from ..imageops._warp import Mapping, cubic
from ..imageops.blocks import grown
from ..imageops.filling import filled
from ._colour import sums_by_cell

# The cells along the longer side: of the ink, of the ground, and of a ground that has pictures.
INK_CELLS, GROUND_CELLS, PICTURE_CELLS = 250, 450, 1200
# A layer has colour if the channels of this many cells differ by this much.
FEWEST_CELLS, INK_COLOUR, GROUND_COLOUR = 8, 56, 24


class Layers(NamedTuple):
    """No ink means black, and no ground means white."""

    mask: Bits
    ink: Bytes | None
    ground: Bytes | None


def layers_of(picture: Bytes, image: Bits, pictures: Bits | None) -> Layers:
    """`image` is the page in black and white, and `pictures` the area that is halftoned there."""
    planes = np.atleast_3d(picture).transpose(2, 0, 1)
    mask = image if pictures is None else image & ~pictures
    ink = ground = None
    if len(planes) == 3:
        # The middles of the strokes count most.
        weights = np.square((255 - planes[1]) >> 4) + np.uint8(1)
        ink, is_coloured = _layer(planes, weights * mask, INK_CELLS, INK_COLOUR)
        ink = ink if is_coloured else None
    if len(planes) == 3 or pictures is not None:
        cells = GROUND_CELLS if pictures is None else PICTURE_CELLS
        clear = ~grown(mask, 1 + max(mask.shape) // 1500)
        ground, is_coloured = _layer(planes, clear.view(np.uint8), cells, GROUND_COLOUR)
        ground = ground if is_coloured or pictures is not None else None
    return Layers(mask, ink, ground)


def _layer(planes: Bytes, weights: Bytes, cells: int, colour: int) -> tuple[Bytes, bool]:
    side = max(1, round(max(weights.shape) / cells))
    sums = sums_by_cell(planes, weights, side)
    means: Floats = sums[:-1] / np.maximum(sums[-1], 1)
    trust = (sums[-1] / np.float32(side * max(1, int(weights.max()) // 8))).clip(0, 1)
    is_coloured = count_true((np.ptp(means, 0) > colour) & (trust == 1)) >= FEWEST_CELLS
    # The last cells overhang the page, and a PDF would squeeze them onto it.
    (rows, columns), (height, width) = trust.shape, weights.shape
    onto_page = stretch(width / side / columns, height / side / rows)
    layer = (filled(means, trust, 255) + np.float32(0.5)).astype(np.uint8)
    cubic(layer.copy(), Mapping(onto_page), layer, 0)
    return np.ascontiguousarray(
        np.moveaxis(layer, 0, 2) if len(planes) == 3 else layer[0]
    ), is_coloured
