"""Clean label images and volumes. Each has three axes, and a flat one has one slice."""

from collections.abc import Callable

import numpy as np

from ..bilevel.pages import draw_mask
from ..chance import Chance, Plane

FLAT, DEEP = (1, 160, 160), (18, 44, 44)


class Space:
    """A grid whose voxels may be longer along one axis, and random things in it."""

    def __init__(self, chance: Chance, shape: tuple[int, int, int]) -> None:
        self.chance, self.shape = chance, shape
        thickness = chance.weighted({1: 5, chance.scale(1, 7): 4, chance.scale(0.5, 1): 0.5})
        self.spacing = np.array([thickness, 1, 1], np.float32)
        if chance.of(0.12):
            self.spacing[chance.whole(1, 2)] = chance.scale(1, 4)
        self._roughness = chance.scale(0.02, 0.25) * chance.of(0.35)

    def field(self, reach: float) -> Plane:
        """Smooth noise of unit variance, in some spaces with a finer grain on top."""
        smooth = self._smooth(reach)
        if not self._roughness:
            return smooth
        return smooth + self._roughness * self._smooth(reach * self.chance.scale(0.15, 0.4))

    def _smooth(self, reach: float) -> Plane:
        weights = []
        for side, spacing in zip(self.shape, self.spacing, strict=True):
            step = max(0.7 * reach, spacing)
            knots = np.arange(-2.5 * reach // step, ((side - 1) * spacing + 2.5 * reach) / step + 1)
            bell = np.exp(-0.5 * ((np.arange(side)[:, None] * spacing - step * knots) / reach) ** 2)
            weights.append((bell / np.linalg.norm(bell, axis=1, keepdims=True)).astype(np.float32))
        values = self.chance.rng.standard_normal([w.shape[1] for w in weights], np.float32)
        for along in weights:
            values = np.tensordot(values, along, (0, 1))
        return values

    def places(self) -> Plane:
        return np.moveaxis(np.indices(self.shape, np.float32), 0, 3) * self.spacing

    def somewhere(self) -> Plane:
        return np.asarray(
            self.chance.rng.random(3) * np.subtract(self.shape, 1) * self.spacing, np.float32
        )


def pores(space: Space) -> Plane:
    return space.field(space.chance.scale(1.5, 10)) > space.chance.between(0, 1.6)


def sheets(space: Space) -> Plane:
    reach = space.chance.scale(3, 14)
    return abs(space.field(reach)) < space.chance.scale(0.3, 1.5) / reach


def vessels(space: Space) -> Plane:
    reach = space.chance.scale(3, 12)
    return np.hypot(space.field(reach), space.field(reach)) < space.chance.scale(0.5, 2.5) / reach


def classes(space: Space) -> Plane:
    reach = space.chance.scale(2, 20 if space.shape == FLAT else 9)
    return np.argmax([space.field(reach) for _ in range(space.chance.whole(3, 7))], 0)


def layers(space: Space) -> Plane:
    """Tissues that enclose one another."""
    cuts = np.sort(space.chance.rng.normal(0, 0.7, space.chance.whole(2, 4)))
    return cuts.searchsorted(space.field(space.chance.scale(3, 12)))


def bodies(space: Space) -> Plane:
    """Balls or boxes, of one label or each of its own."""
    chance, places = space.chance, space.places()
    found, count = np.zeros(space.shape, np.intp), chance.pick([1, 1, 6])
    radius, is_box, is_turned = chance.scale(1.1, 14), chance.of(0.35), chance.of(0.5)
    for _ in range(chance.whole(2, round(4 + 60 / radius))):
        centre, radii = space.somewhere(), np.float32(radius * np.exp(chance.rng.normal(0, 0.3, 3)))
        reach = 1.8 * radii.max()
        starts, ends = (((centre + way) / space.spacing).astype(int) for way in (-reach, reach))
        near = tuple(map(slice, starts.clip(0), ends + 2))
        turn = np.linalg.qr(chance.rng.normal(size=(3, 3)))[0] if is_turned else np.eye(3)
        away = np.linalg.norm((places[near] - centre) @ turn / radii, np.inf if is_box else 2, 3)
        found[near][away < 1] = chance.whole(1, count)
    return found


def cells(space: Space) -> Plane:
    """Regions that touch, or that a wall parts."""
    chance, places = space.chance, space.places()
    seeds = np.array([space.somewhere() for _ in range(chance.whole(4, 24))])
    places[..., 1:] += chance.between(0, 2) * np.stack([space.field(5), space.field(5)], 3)
    found = (places @ (2 * seeds.T) - (seeds**2).sum(1)).argmax(3) % 7 + 1
    if chance.of(0.5):
        found *= np.all([found == np.roll(found, 1, axis) for axis in range(3)], 0)
    return found if chance.of(0.6) or found.all() else found > 0


def threads(space: Space) -> Plane:
    """Streams, roads and skeletons, one voxel wide."""
    chance, found = space.chance, np.zeros(space.shape, np.bool_)
    is_deep = np.array([space.shape[0] > 1, 1, 1])
    for _ in range(chance.whole(1, 6)):
        bends = chance.rng.normal(0, chance.scale(0.01, 0.25), (200, 3)).cumsum(0)
        headings = (chance.rng.normal(size=3) + bends / 2) * is_deep
        if chance.of(0.15):
            headings[:] = np.eye(3)[chance.whole(1, 2)]
        path = (headings / abs(headings).max(1, keepdims=True)).cumsum(0)
        path = np.rint(path - path[100] + space.somewhere() / space.spacing).astype(int)
        found[tuple(path[((path >= 0) & (path < space.shape)).all(1)].T)] = True
    return found


def drawn(space: Space) -> Plane:
    ink = draw_mask(space.chance).ink
    top, left = (space.chance.whole(0, side - FLAT[1]) for side in ink.shape)
    return ink[None, top : top + FLAT[1], left : left + FLAT[2]]


KINDS: dict[Callable[[Space], Plane], float] = {
    pores: 22,
    sheets: 9,
    vessels: 9,
    classes: 22,
    layers: 8,
    bodies: 16,
    cells: 8,
    threads: 3,
}


def draw_labels(chance: Chance, is_deep: bool) -> Plane:
    space = Space(chance, DEEP if is_deep else FLAT)
    found = chance.weighted(KINDS if is_deep else KINDS | {drawn: 25, classes: 50})(space)
    found = found.astype(np.uint8)
    if chance.of(0.15 if is_deep else 0.45):
        over = chance.pick([threads, threads, bodies, sheets, vessels, pores])(space) > 0
        found[over] = chance.whole(1, int(found.max()) + 1) if is_deep else found.max() + 1
    if is_deep and chance.of(0.15):
        # Slices that were outlined one by one do not quite line up.
        found = np.array([np.roll(plane, chance.rng.integers(0, 2, 2), (0, 1)) for plane in found])
    if chance.of(0.06):
        # A mask that was enlarged has steps.
        axes = chance.pick([(0,), (1, 2), (0, 1, 2)]) if is_deep else (1, 2)
        for axis in axes:
            found = found.take(np.arange(found.shape[axis]) // 2, axis)
    return np.ascontiguousarray(found)
