"""Coarse maps of a page, with one value for each square block of pixels."""

from fractions import Fraction
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..core.arrays import Bits, Bytes, bands
from .windows import Image, Tile, box_max, box_sum, without_margin

BLOCK = 32


def by_cell(image: Image, side: int, join: np.ufunc) -> Image:
    """One value for each cell of this side, which is a power of two that divides the image's."""
    while side > 1:
        pairs = join(image[::2], image[1::2])
        image, side = _joined_across(pairs, join), side // 2
    return image


def _joined_across(image: Image, join: np.ufunc) -> Image:
    if image.itemsize > 1 or join not in (np.bitwise_and, np.bitwise_or):
        return join(image[:, ::2], image[:, 1::2])
    # Two bytes as one word, since numpy is slow over every other byte.
    words = np.ascontiguousarray(image).view(np.uint16)
    return join(words, words >> 8).astype(np.uint8).view(image.dtype)


def enlarged(image: Image, factor: int) -> Image:
    return image.repeat(factor, 1).repeat(factor, 0)  # type: ignore[return-value]


def fill_blocks(image: Bytes, marked: Bits, side: int, value: int) -> None:
    for row in np.flatnonzero(marked.any(1)).tolist():
        band, where = (
            image[side * row : side * (row + 1)],
            marked[row].repeat(side)[: image.shape[1]],
        )
        band *= ~where
        band += where * np.uint8(value)


def regridded(image: Image, shape: tuple[int, ...], step: Fraction) -> Image:
    """The values under the middles of another grid, whose places are `step` of these apart."""
    rows, columns = (
        (2 * np.arange(n) + 1) * step.numerator // (2 * step.denominator) for n in shape
    )
    return image.take(columns, 1, mode="clip").take(rows, 0, mode="clip")  # type: ignore[return-value]


def grown(marked: Bits, reach: int) -> Bits:
    """In bands, since a whole page at once would take three more."""
    result = np.empty_like(marked, order="C")
    for rows in bands(marked.shape):
        first = max(0, rows.start - reach)
        wide = box_max(np.pad(marked[first : rows.stop + reach], reach), 2 * reach + 1)
        result[rows] = without_margin(wide, reach)[rows.start - first : rows.stop - first]
    return result


def count_by_block(ink: Bits, colour: bool) -> NDArray[np.int32]:
    """The pixels of one colour, True for black, in each block."""
    counts = np.zeros([-(-side // BLOCK) for side in ink.shape], np.int32)
    for rows in bands(counts.shape, 1024):
        part = ink[BLOCK * rows.start : BLOCK * rows.stop]
        counts[rows] = _count_packed(np.packbits(part if colour else ~part, 1))
    return counts


def _count_packed(packed: Bytes) -> NDArray[np.int32]:
    """The set bits in each block, of rows that are packed eight pixels to a byte."""
    packed = np.pad(packed, [(0, -len(packed) % BLOCK), (0, -packed.shape[1] % 4)])
    by_row = np.bitwise_count(np.ascontiguousarray(packed).view(np.uint32))
    return by_row.reshape(-1, BLOCK, by_row.shape[1]).sum(1, dtype=np.int32)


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


def lone_pixels(ink: Bits, known: Bits | None) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """By block: the pixels unlike all eight neighbours, of those whose neighbours all agree."""
    own = np.packbits(ink, 1)
    padded = np.pad(own, 1)
    middle = padded[:, 1:-1]
    left, right = middle >> 1 | padded[:, :-2] << 7, middle + middle | padded[:, 2:] >> 7
    around: list[NDArray[Any]] = [middle[:-2], middle[2:]]
    around += [side[down:][: len(own)] for side in (left, right) for down in range(3)]
    black, any_black = reduce(np.bitwise_and, around), reduce(np.bitwise_or, around)
    agree = (black | ~any_black) & np.packbits(np.ones_like(ink[:1]) if known is None else known, 1)
    return _count_packed(agree & (black ^ own)), _count_packed(agree)
