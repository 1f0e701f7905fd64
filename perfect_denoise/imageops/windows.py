"""Neighbourhood sums, and the pieces of a large image that they are taken on."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from ..core.arrays import Bits, Bytes, Places, count_true

Image = TypeVar("Image", bound=NDArray[Any])
Tile = tuple[slice, slice]

# No tile is longer than this many sides of a square one.
LONGEST = 8
THIN = 64


def box_sum(image: Image, size: int, step: int = 1) -> Image:
    """Sum over size x size points, `step` apart, in the image's own type.

    The rows are treated as one long line, so the image needs a margin as wide as the box reaches.
    """
    return line_sum(line_sum(image, size, step), size, step * image.shape[1])


def line_sum(image: Image, size: int, stride: int) -> Image:
    """Sum over `size` points that are `stride` apart in the flattened image."""
    line = image.reshape(-1)
    total = line.copy()
    for shift in range(stride, stride * (size // 2) + 1, stride):
        total[shift:] += line[:-shift]
        total[:-shift] += line[shift:]
    return total.reshape(image.shape)  # type: ignore[return-value]


def box_max(image: Image, size: int) -> Image:
    """The greatest value in a box of odd size. It needs a margin, as `box_sum` does."""
    return _box_extreme(image, size, np.maximum)


def box_min(image: Image, size: int) -> Image:
    return _box_extreme(image, size, np.minimum)


def _box_extreme(image: Image, size: int, extreme: np.ufunc) -> Image:
    """Each pass about triples the reach."""
    line = image.reshape(-1)
    for stride in (1, image.shape[1]):
        reach = 0
        while reach < size // 2:
            step = min(2 * reach + 1, size // 2 - reach)
            before, line, shift = line, line.copy(), step * stride
            extreme(line[shift:], before[:-shift], out=line[shift:])
            extreme(line[:-shift], before[shift:], out=line[:-shift])
            reach += step
    return line.reshape(image.shape)  # type: ignore[return-value]


def tiles(shape: Sequence[int], pixels: int = 1 << 18) -> Iterator[Tile]:
    """Cut an image evenly into pieces of at most about this many pixels, as square as can be."""
    side = math.isqrt(pixels)
    # A tile of a thin strip is mostly margin, so its length is bounded too.
    across = math.ceil(shape[1] / min(max(side, pixels // shape[0]), LONGEST * side))
    width = math.ceil(shape[1] / across)
    height = math.ceil(shape[0] / math.ceil(shape[0] / min(pixels // width, LONGEST * side)))
    for top in range(0, shape[0], height):
        for left in range(0, shape[1], width):
            yield slice(top, min(top + height, shape[0])), slice(left, min(left + width, shape[1]))


def scaled(tile: Tile, factor: int) -> Tile:
    rows, columns = (slice(factor * part.start, factor * part.stop) for part in tile)
    return rows, columns


def widened(tile: Tile, margin: int, shape: Sequence[int]) -> Tile:
    """With as much of a margin as an image of this shape has."""
    rows, columns = (
        slice(max(0, part.start - margin), min(part.stop + margin, side))
        for part, side in zip(tile, shape, strict=True)
    )
    return rows, columns


def extent_of(marked: Bits) -> Tile:
    """The smallest tile that holds every mark. There must be one."""
    rows, columns = (np.flatnonzero(marked.any(axis)).tolist() for axis in (1, 0))
    return slice(rows[0], rows[-1] + 1), slice(columns[0], columns[-1] + 1)


def moved(tile: Tile, down: int, across: int) -> Tile:
    rows, columns = tile
    return slice(rows.start + down, rows.stop + down), slice(
        columns.start + across, columns.stop + across
    )


def with_margin(image: Image, tile: Tile | None, margin: int, *, mirror: bool = False) -> Image:
    """A copy of a tile, or of everything, and its surroundings. Beyond the image they are 0."""
    tile = tile or (slice(0, image.shape[0]), slice(0, image.shape[1]))
    taken = widened(tile, margin, image.shape)
    lacking = [
        (max(0, margin - part.start), max(0, part.stop + margin - side))
        for part, side in zip(tile, image.shape, strict=True)
    ]
    if not any(map(any, lacking)):
        return image[taken].copy()  # type: ignore[return-value]
    if mirror:
        return np.pad(image[taken], lacking, "symmetric")  # type: ignore[return-value]
    # np.pad takes longer to start than this takes in all.
    part, ((top, bottom), (left, right)) = image[taken], lacking
    padded = np.zeros((top + len(part) + bottom, left + part.shape[1] + right), image.dtype)
    padded[top : top + len(part), left : left + part.shape[1]] = part
    return padded  # type: ignore[return-value]


def ink_with_margin(ink: Bits, tile: Tile | None, margin: int, *, inverted: bool) -> Bytes:
    """As `with_margin`, with 1 for black or, if inverted, for white."""
    plane = with_margin(ink, tile, margin)
    if inverted:
        plane ^= with_margin(np.broadcast_to(True, ink.shape), tile, margin)
    return plane.view(np.uint8)


def without_margin(image: Image, margin: int) -> Image:
    return image[margin:-margin, margin:-margin]  # type: ignore[return-value]


def scattered(total: int, wanted: int) -> list[int]:
    """Numbers below `total`. Steps of the golden ratio keep out of step with a page's grid."""
    return sorted(sorted(range(total), key=lambda n: n * 0.6180339887 % 1)[:wanted])


def _affordable(shape: Sequence[int], pixels: int) -> int:
    """On a thin strip, the margins of as many pixels would be far too large."""
    return pixels * min(*shape, THIN) // THIN


def excerpt(image: Image, pixels: int, side: int = 256) -> Image:
    """The image, or if it has more pixels than this, squares from all over it in one column."""
    pixels = _affordable(image.shape, pixels)
    if image.size <= pixels:
        return image
    height, width = (min(extent, max(side, side**2 // min(image.shape))) for extent in image.shape)
    across = image.shape[1] // width
    total = image.shape[0] // height * across
    chosen = scattered(total, max(1, pixels // (height * width)))
    corners = [(number // across * height, number % across * width) for number in chosen]
    return np.concatenate([image[y : y + height, x : x + width] for y, x in corners])  # type: ignore[return-value]


def places_of(marked: Bits, margin: int) -> Places:
    """The flat indices of the marked pixels that lie inside the margin. Clears the margin."""
    marked[:margin] = marked[-margin:] = marked[:, :margin] = marked[:, -margin:] = False
    return np.flatnonzero(marked).astype(np.int32)


def chosen_tiles(
    shape: tuple[int, ...], pixels: int, detail: Callable[[Tile], float] | None = None
) -> list[Tile]:
    """Tiles with about this many pixels in all. Given a measure of detail, a third of them are
    those with most, so that the one line on an empty page is not missed."""
    every = list(tiles(shape))
    wanted = max(1, _affordable(shape, pixels) * len(every) // math.prod(shape))
    richest = []
    if detail and wanted < len(every):
        richest = sorted(every, key=detail, reverse=True)[: math.ceil(wanted / 3)]
    rest = [tile for tile in every if tile not in richest]
    return richest + [rest[i] for i in scattered(len(rest), wanted - len(richest))]


def strokes_in(ink: Bits) -> Callable[[Tile], float]:
    """A quick measure of detail that flips and specks hardly move: runs of the scarcer colour."""

    def count(tile: Tile) -> float:
        runs = [0, 0]
        for lines in (ink[tile][::6], ink[tile][:, ::6].T):
            whole = lines[:, : lines.shape[1] // 8 * 8]
            eights = np.packbits(whole, 1)
            runs = [
                runs[0] + count_true(eights == 0),
                runs[1] + count_true(eights == 255),
            ]
        return min(runs)

    return count


def disc(radius_squared: int) -> list[tuple[int, int]]:
    reach = range(-math.isqrt(radius_squared), math.isqrt(radius_squared) + 1)
    return [(y, x) for y in reach for x in reach if y * y + x * x <= radius_squared]


def ring(radius: int, step: int) -> list[tuple[int, int]]:
    """Offsets on the edge of a square, `step` apart."""
    reach = range(-radius, radius + 1, step)
    return [(y, x) for y in reach for x in reach if radius in (abs(y), abs(x))]
