"""Small shapes that a page repeats pixel for pixel, and the places where they could be hiding."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ..core.arrays import Bits, Bytes, Places
from .components import Components

# A shape fits in a square of this side. Smaller areas repeat by chance.
SIDE, LEAST_AREA, MOST_AREA = 16, 9, 100
MOST_SHAPES = 64


class Shapes(NamedTuple):
    """By small component: its packed bitmap, and whether it was marked."""

    bitmaps: NDArray[np.void]
    marked: Bits

    @classmethod
    def of(cls, components: Components, marked: Bits) -> Self:
        area, height, width = components.area, components.height, components.width
        small = (area >= LEAST_AREA) & (area <= MOST_AREA) & (np.maximum(height, width) <= SIDE)
        in_small = small[components.numbers]
        owners = components.numbers[in_small]
        y, x = np.divmod(components.places[in_small], components.ink.shape[1])
        top, left = components.row - height // 2, components.column - width // 2
        bitmaps = np.zeros((small.sum(), SIDE, SIDE), np.bool_)
        bitmaps[small.cumsum()[owners] - 1, y - top[owners], x - left[owners]] = True
        return cls(np.packbits(bitmaps).view(f"V{SIDE**2 // 8}"), marked[small])


def repeated(found: list[Shapes], least_copies: int, least_share: float) -> list[Bytes]:
    """The commonest bitmaps that are marked this many times, and in this share of their copies."""
    bitmaps, marked = map(np.concatenate, zip(*found, strict=True))
    distinct, numbers, copies = np.unique(bitmaps, return_inverse=True, return_counts=True)
    votes = np.bincount(numbers, marked, len(distinct))
    good = np.flatnonzero(votes >= np.maximum(least_copies, least_share * copies))
    chosen = distinct[good[np.argsort(-votes[good], kind="stable")[:MOST_SHAPES]]]
    return list(np.unpackbits(chosen.view(np.uint8)).reshape(-1, SIDE, SIDE))


def covered_by(bitmaps: list[Bytes], ink: Bytes, middles: Places) -> Bytes:
    """For each pixel, the area of the largest bitmap that covers it while lying wholly on ink, with
    its middle pixel at one of `middles`. Those must be at least SIDE from the edges."""
    flat, covered = ink.reshape(-1).view(np.bool_), np.zeros(ink.size, np.uint8)
    for bitmap in sorted(bitmaps, key=np.count_nonzero):
        y, x = np.nonzero(bitmap)
        offsets, fitting = y * ink.shape[1] + x, middles
        offsets -= offsets[len(offsets) // 2]
        # The furthest pixels rule out most places.
        for offset in offsets[np.argsort(-abs(offsets))].tolist():
            fitting = fitting[flat.take(fitting + offset)]
            if not len(fitting):
                break
        covered[fitting[:, None] + offsets] = len(offsets)
    return covered.reshape(ink.shape)
