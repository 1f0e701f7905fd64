"""A picture in three layers, as in ITU-T T.44: a mask at full size, the colour of the ink that it
paints, and the ground that it leaves. Both colours are small and smooth, and take little room."""

from typing import NamedTuple

import numpy as np

from ..core.arrays import Bits, Bytes, Floats, count_true
from ..core.frame import stretch
from ..core.result import Toned
from ..imageops._warp import Mapping, cubic
from ..imageops.blocks import grown
from ..imageops.filling import filled
from ._colour import sums_by_cell

# The cells along the longer side: of the ink, of the ground, and of either where it has detail.
INK_CELLS, GROUND_CELLS, FINE_CELLS = 250, 450, 1300
# A layer has colour if the channels of this many cells differ by this much.
FEWEST_CELLS, INK_COLOUR, GROUND_COLOUR = 8, 56, 24
# A ground has marks if that many cells are darker than this.
PALEST_MARK = 200
# Up to this share of coloured ink is a stamp or a note among print, and colours this many cells
# round it.
MOST_STAMPED, ROUND_STAMP = 0.5, 8


class Layers(NamedTuple):
    """No ink means black, and no ground means white."""

    ink: Bytes | None
    ground: Bytes | None


class _Layer(NamedTuple):
    tones: Bytes
    # Where it has enough pixels of its own.
    is_seen: Bits

    def coloured(self, least: int) -> Bits:
        return (np.ptp(self.tones, 0) > least) & self.is_seen

    @property
    def image(self) -> Bytes:
        tones = self.tones
        return np.ascontiguousarray(np.moveaxis(tones, 0, 2) if len(tones) == 3 else tones[0])


def layers_of(toned: Toned) -> Layers:
    planes, mask = np.atleast_3d(toned.picture).transpose(2, 0, 1), toned.mask()
    clear = grown(mask, 1 + max(mask.shape) // 1500)
    np.logical_not(clear, out=clear)
    ground = _layer(
        planes, clear.view(np.uint8), FINE_CELLS if toned.has_pictures else GROUND_CELLS
    )
    del clear
    is_marked = (
        ground.coloured(GROUND_COLOUR) | (ground.tones.max(0) < PALEST_MARK) & ground.is_seen
    )
    is_needed = toned.has_pictures or count_true(is_marked) >= FEWEST_CELLS
    return Layers(
        _ink(planes, mask) if len(planes) == 3 else None, ground.image if is_needed else None
    )


def _ink(planes: Bytes, mask: Bits) -> Bytes | None:
    # The middles of the strokes count most.
    weights = (np.square((255 - np.arange(256, dtype=np.uint8)) >> 4) + np.uint8(1))[planes[1]]
    weights *= mask
    coarse = _layer(planes, weights, INK_CELLS)
    if (coloured := count_true(coarse.coloured(INK_COLOUR))) < FEWEST_CELLS:
        return None
    if coloured > MOST_STAMPED * count_true(coarse.is_seen):
        return coarse.image
    # Two inks that cross need fine cells. Elsewhere the layer stays smooth, and so small.
    fine = _layer(planes, weights, FINE_CELLS)
    smooth, (down, across) = (
        np.empty_like(fine.tones),
        np.divide(coarse.is_seen.shape, fine.is_seen.shape),
    )
    cubic(coarse.tones, Mapping(stretch(across, down)), smooth, 0)
    np.copyto(fine.tones, smooth, where=~grown(fine.coloured(INK_COLOUR), ROUND_STAMP))
    return fine.image


def _layer(planes: Bytes, weights: Bytes, cells: int) -> _Layer:
    side = max(1, round(max(weights.shape) / cells))
    sums = sums_by_cell(planes, weights, side)
    means: Floats = sums[:-1] / np.maximum(sums[-1], 1)
    trust = (sums[-1] / np.float32(side * max(1, int(weights.max()) // 8))).clip(0, 1)
    # The last cells overhang the page, and a PDF would squeeze them onto it.
    (rows, columns), (height, width) = trust.shape, weights.shape
    onto_page = stretch(width / side / columns, height / side / rows)
    layer = (filled(means, trust, 255) + np.float32(0.5)).astype(np.uint8)
    cubic(layer.copy(), Mapping(onto_page), layer, 0)
    return _Layer(layer, trust == 1)
