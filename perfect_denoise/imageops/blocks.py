"""Coarse maps of a page, with one value for each square block of pixels."""

import numpy as np
from numpy.typing import NDArray

from ..arrays import Bits, bands
from .windows import Image, Tile, box_max, box_sum, without_margin

BLOCK = 32


def by_cell(image: Image, side: int, join: np.ufunc) -> Image:
    """One value for each cell of this side, which is a power of two that divides the image's."""
    while side > 1:
        pairs = join(image[::2], image[1::2])
        image, side = join(pairs[:, ::2], pairs[:, 1::2]), side // 2
    return image


def enlarged(image: Image, factor: int) -> Image:
    return image.repeat(factor, 1).repeat(factor, 0)  # type: ignore[return-value]


def grown(marked: Bits, reach: int) -> Bits:
    return without_margin(box_max(np.pad(marked, reach), 2 * reach + 1), reach)


def count_by_block(ink: Bits, colour: bool) -> NDArray[np.int32]:
    """The pixels of one colour, True for black, in each block."""
    counts = np.zeros([-(-side // BLOCK) for side in ink.shape], np.int32)
    for rows in bands(counts.shape, 1024):
        part = ink[BLOCK * rows.start : BLOCK * rows.stop]
        packed = np.packbits(part if colour else ~part, 1)
        packed = np.pad(packed, [(0, -len(packed) % BLOCK), (0, -packed.shape[1] % 4)])
        by_row = np.bitwise_count(np.ascontiguousarray(packed).view(np.uint32))
        counts[rows] = by_row.reshape(-1, BLOCK, counts.shape[1]).sum(1)
    return counts


def sum_nearby(counts: NDArray[np.int32], side: int) -> NDArray[np.int32]:
    """Over the `side` x `side` blocks round each."""
    return without_margin(box_sum(np.pad(counts, side), side), side)


def share_nearby(
    counts: NDArray[np.int32], shape: tuple[int, ...], side: int = 5
) -> NDArray[np.float64]:
    """The counts as a share of the pixels, round each block of an image of this shape."""
    tall, wide = (np.minimum(extent - np.arange(0, extent, BLOCK), BLOCK) for extent in shape)
    return sum_nearby(counts, side) / sum_nearby(np.outer(tall, wide).astype(np.int32), side)


def to_pixels(by_block: Image, tile: Tile) -> Image:
    """Each pixel of the tile with the value of its block."""
    rows, columns = (np.arange(part.start, part.stop) // BLOCK for part in tile)
    first = rows[0]
    return by_block[first : rows[-1] + 1].take(columns, 1).take(rows - first, 0)
