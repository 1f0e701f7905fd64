"""The four corners of a sheet, and the view of it from straight above."""

import math

import numpy as np

from ..core.arrays import Bits
from ..core.frame import Frame, Matrix, Points, inverse, product, shift, stretch
from ..imageops.components import Components
from .sheet import Sheet

# A side is fitted to the outline within this share of the sheet's size, if that much of it shows.
NEAR, LEAST_SHOWN = 0.06, 0.25
# The outline that the corners enclose is within this factor of the sheet's area.
MOST_MISFIT = 1.25
# Over the image's diagonal. It is usual for phones, and matters only at a steep angle.
FOCAL_LENGTH = 0.75


def corners_of(sheet: Sheet) -> Points | None:
    """Clockwise from the top left, in the page's pixels. None if it is no quadrilateral."""
    pieces = Components(~sheet.surround)
    if not len(pieces.area):
        return None
    inside = pieces.only(np.arange(len(pieces.area)) == pieces.area.argmax())
    outline = _outline(inside)
    is_shown = np.asarray(((outline > 0) & (outline < inside.shape[::-1])).all(1))
    corners = _largest_within(outline)
    for _ in range(3):
        fitted = _refitted(corners, outline, is_shown)
        if fitted is None:
            return None
        corners = fitted
    sides = np.roll(corners, -1, 0) - corners
    misfit = _cross(corners[2] - corners[0], corners[3] - corners[1]) / 2 / pieces.area.max()
    if not (_cross(sides, np.roll(sides, -1, 0)) > 0).all() or not 0.9 < misfit < MOST_MISFIT:
        return None
    first = int((sides[:, 0] / _length(sides)).argmax())
    return (np.roll(corners, -first, 0) * sheet.side).round(1)


def _cross(a: Points, b: Points) -> Points:
    return a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0]


def _length(vectors: Points) -> Points:
    return np.sqrt(np.square(vectors).sum(-1))


def _outline(inside: Bits) -> Points:
    """The two ends of each row and of each column."""
    ends = []
    for lines, order in ((inside, 1), (inside.T, -1)):
        used = np.flatnonzero(lines.any(1))
        for along in (lines[used].argmax(1), lines.shape[1] - lines[used, ::-1].argmax(1)):
            ends.append(np.stack([along, used + 0.5][::order], 1))
    return np.concatenate(ends)


def _largest_within(outline: Points) -> Points:
    """Each corner in turn moves as far as it can from the line between its neighbours."""

    def grown(directions: list[tuple[int, int]]) -> Points:
        corners = outline[[(outline * way).sum(1).argmax() for way in directions]]
        for i in list(range(4)) * 3:
            corners[i] = outline[_cross(outline, corners[(i + 1) % 4] - corners[i - 1]).argmax()]
        return corners

    starts = [(-1, -1), (1, -1), (1, 1), (-1, 1)], [(0, -1), (1, 0), (0, 1), (-1, 0)]
    return max(map(grown, starts), key=lambda c: float(_cross(c[2] - c[0], c[3] - c[1])))


def _refitted(corners: Points, outline: Points, is_shown: Bits) -> Points | None:
    """Where the image's edge hides a side, that runs parallel to its opposite, or square to its
    neighbour, and takes in the whole sheet."""
    sides = np.roll(corners, -1, 0) - corners
    if (lengths := _length(sides)).min() < 4:
        return None
    ways, offsets = sides / lengths[:, None], outline[None] - corners[:, None]
    along, inward = (offsets * ways[:, None]).sum(2), _cross(ways[:, None], offsets)
    lines: dict[int, tuple[Points, Points]] = {}
    for i in range(4):
        is_own = (abs(inward).argmin(0) == i) & (abs(inward[i]) < NEAR * lengths.mean()) & is_shown
        is_own &= abs(along[i] / lengths[i] - 0.5) < 0.46
        if np.count_nonzero(is_own) >= max(4, LEAST_SHOWN * lengths[i]):
            # The median of the slopes between pairs of points (Theil, 1950).
            u, v = (
                values[i, is_own][along[i, is_own].argsort(kind="stable")]
                for values in (along, inward)
            )
            half, normal = len(u) // 2, ways[i, ::-1] * (-1, 1)
            slope = np.median((v[-half:] - v[:half]) / (u[-half:] - u[:half] + 1e-9))
            lines[i] = corners[i] + np.median(v - slope * u) * normal, ways[i] + slope * normal
    if not lines:
        return None
    for i in sorted({0, 1, 2, 3} - lines.keys()):
        known = next(j % 4 for j in (i + 2, i + 1, i + 3) if j % 4 in lines)
        way = lines[known][1]
        for _ in range((i - known) % 4):
            way = way[::-1] * (-1, 1)
        lines[i] = outline[_cross(way, outline).argmin()], way
    starts, ways = (np.array([lines[i][part] for i in range(4)]) for part in (0, 1))
    before = [3, 0, 1, 2]
    if (sines := _cross(ways[before], ways)).min() < 0.3:
        return None
    return starts - ways * (_cross(ways[before], starts - starts[before]) / sines)[:, None]


def from_above(corners: Points, shape: tuple[int, ...]) -> Frame:
    """With the sheet's true proportions (Zhang and He, 2007), and no side shorter than it was."""
    square = _from_square(corners)
    focus = FOCAL_LENGTH * math.sqrt(shape[0] ** 2 + shape[1] ** 2)
    camera = product(shift(shape[1] / 2, shape[0] / 2), stretch(focus, focus))
    across, down = _length(product(inverse(camera), square)[:, :2].T)
    lengths = _length(np.roll(corners, -1, 0) - corners)
    scale = max(lengths[::2].max() / across, lengths[1::2].max() / down)
    width, height = round(scale * across), round(scale * down)
    return Frame(product(square, stretch(1 / width, 1 / height)), (height, width))


def _from_square(corners: Points) -> Matrix:
    """Takes the corners of the unit square to these (Heckbert, 1989)."""
    first, second, third, fourth = corners
    one, other, gap = second - third, fourth - third, first - second + third - fourth
    g, h = _cross(gap, other) / _cross(one, other), _cross(one, gap) / _cross(one, other)
    columns = [*(second * (1 + g) - first), g], [*(fourth * (1 + h) - first), h], [*first, 1]
    return np.array(columns).T
