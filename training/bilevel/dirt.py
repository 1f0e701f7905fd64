"""Layers of dirt, as toner, dust, paper grain and noisy lines leave them."""

import cv2
import numpy as np

from perfect_denoise.imageops.components import Components

from ..canvas import SIDE
from ..chance import Chance, Plane, blur

SHAPE = SIDE, SIDE


def draw_dirt(chance: Chance) -> Plane:
    kinds = {
        _toner: 10,
        _dust: 9,
        _ragged: 6,
        _blobs: 3.5,
        _grain: 3,
        _smudges: 3,
        _creases: 3,
        _banded: 3,
        _trails: 5,
        _flips: 0.6,
    }
    kind = chance.weighted(kinds)
    dirt = kind(chance)
    if kind is _flips:
        return dirt
    dirt = dirt.T if chance.of(0.15) else dirt
    if chance.of(0.3) and dirt.mean() < 0.04:
        # Scanners and fax machines widen short runs, and copies are enlarged.
        block = np.ones(chance.pick([(1, 2), (1, 2), (2, 1), (2, 2), (1, 3)]), np.uint8)
        zoom = chance.pick([1, 1, chance.between(1.1, 1.5)])
        plane: Plane = dirt.astype(np.uint8)
        plane = cv2.dilate(plane, block) if zoom == 1 else cv2.resize(plane, None, fx=zoom, fy=zoom)
        dirt = plane[:SIDE, :SIDE] > 0
    if chance.of(0.15):
        # Many scanners drop the smallest specks themselves.
        specks = Components(np.ascontiguousarray(dirt).view(np.uint8))
        dirt = specks.paint(specks.area > chance.whole(1, 3)) > 0
    return dirt


def _patches(chance: Chance) -> Plane:
    """How the density varies: in clumps, in streaks, and across the page. The mean is 1."""
    reach = chance.scale(3, 40)
    across, down = (reach * chance.pick([1, 1, 1, chance.scale(1, 12)]) for _ in range(2))
    varying = chance.between(0, 1.1) * chance.noise(SHAPE, across, down)
    varying += chance.between(0, 1) * chance.noise(SHAPE, chance.scale(40, 130))
    density = np.exp(np.minimum(varying, 2.5))
    return density / density.mean()


def _points(chance: Chance, density: float) -> Plane:
    return chance.rng.random(SHAPE, np.float32) < density * _patches(chance)


def _density(chance: Chance) -> float:
    """Specks to a pixel. Most office pages have very few."""
    return chance.scale(2e-5, 2e-3) if chance.of(0.33) else chance.scale(3e-3, 2.2e-2)


def _toner(chance: Chance) -> Plane:
    """Points of uneven weight, blurred and cut raggedly."""
    density = _density(chance)
    points, weights = _points(chance, density), np.zeros(SHAPE, np.float32)
    weights[points] = chance.rng.lognormal(
        chance.between(0.1, 0.8), chance.between(0.3, 0.85), points.sum()
    )
    width = min(chance.scale(0.55, 1.7), 0.14 / density**0.5)
    if chance.of(0.6):
        # Fine dust with a few blots: the sizes have a long tail.
        blots = weights * (chance.rng.random(SHAPE, np.float32) < chance.scale(0.01, 0.2))
        width = min(width, chance.between(0.6, 1.1))
        weights += blur(blots, wide := chance.between(0.9, 2)) * (1 + (wide / width) ** 2)
    across = width * chance.pick([1, 1, chance.scale(0.7, 2)])
    down = width * chance.pick([1, 1, chance.scale(0.5, 1.7)])
    darkness = blur(weights, across, down) * (2 * np.pi * across * down)
    roughness = chance.noise(SHAPE, chance.scale(0.4, 1.2), chance.scale(0.3, 1))
    darkness *= 1 + chance.between(0.05, 0.45) * roughness
    if chance.of(0.18):
        # A scanner whose rows differ, and smear.
        rows = chance.rng.exponential(0.6, (SIDE, 1)).astype(np.float32) ** 2
        darkness += blur(darkness, chance.between(1, 3), 0.3) * np.minimum(rows, 3)
        darkness[::2] *= chance.between(0.6, 1)
    return darkness > 1


def _dust(chance: Chance) -> Plane:
    """A few specks on a page that is otherwise clean. Many are as round and as large as a full
    stop, and differ from one only in where they lie."""
    layer, usual = np.zeros(SHAPE, np.float32), chance.scale(1.2, 2.6)
    for _ in range(int(chance.scale(4, 60))):
        radius = min(usual * np.exp(chance.normal(0.35)), 5.5)
        down, across = np.mgrid[-9:10, -9:10] + chance.rng.uniform(-0.5, 0.5, (2, 1, 1))
        stretch = chance.scale(0.75, 1.4)
        far = np.hypot(down * stretch, across / stretch + chance.normal(0.2) * down) / radius
        y, x = (chance.whole(0, SIDE - 20) for _ in range(2))
        layer[y : y + 19, x : x + 19] += (1.5 - far).clip(0)
    return layer * (1 + chance.between(0, 0.3) * chance.noise(SHAPE, 0.8)) > 0.5


def _ragged(chance: Chance) -> Plane:
    """Soft spots near the threshold of a noisy scanner, which tears their edges and strings them
    out along its rows."""
    density = chance.scale(2e-3, 2e-2)
    points, weights = _points(chance, density), np.zeros(SHAPE, np.float32)
    weights[points] = chance.rng.lognormal(0, chance.between(0.4, 0.8), points.sum())
    across, down = chance.scale(0.7, 1.8), chance.scale(0.7, 1.8)
    darkness = blur(weights, across, down) * (2 * np.pi * across * down)
    darkness = np.minimum(darkness, chance.between(1.2, 3))
    hiss = chance.noise(SHAPE, chance.scale(0.5, 2.5), chance.scale(0.3, 0.7))
    darkness *= 1 + chance.between(0.15, 0.5) * hiss
    darkness += chance.between(0, 0.16) * hiss
    if chance.of(0.6):
        darkness += chance.between(0.03, 0.16) * chance.noise(SHAPE, chance.scale(8, 100), 0.4)
    share = min(density * chance.between(4, 8), 0.11)
    return darkness > np.quantile(darkness[::3, ::3], 1 - share)


def _banded(chance: Chance) -> Plane:
    """Grain under a scanner whose rows differ, which lines the specks up without any rhythm."""
    darkness = chance.noise(SHAPE, chance.scale(0.6, 2.2), chance.scale(0.4, 0.9))
    darkness += chance.between(0.3, 1) * chance.noise(SHAPE, chance.scale(0.8, 2))
    rows = chance.noise(SHAPE, chance.scale(10, 200), chance.scale(0.4, 1.2))
    darkness += chance.between(0.15, 0.6) * (rows + 0.3 * rows.clip(0) ** 2)
    darkness += chance.between(0.1, 0.5) * np.log(_patches(chance))
    return darkness > np.quantile(darkness[::3, ::3], 1 - chance.scale(0.004, 0.11))


def crumbs(chance: Chance, shade: Plane) -> Plane:
    """What passes the threshold in a shade, which is about half of it where the shade is 1."""
    size = chance.scale(0.45, 1.3)
    across, down = (size * chance.pick([1, 1, chance.scale(1, 2)]) for _ in range(2))
    return chance.noise(SHAPE, across, down) * (shade > 0.05) > 3.2 * (
        1.02 - shade.clip(0, 1) ** 0.6
    )


def _smudges(chance: Chance) -> Plane:
    """Small clouds of crumbs, from fingers, staples and rubbed toner."""
    shade = np.zeros(SHAPE, np.uint8)
    for _ in range(chance.whole(1, 9)):
        centre, size = (chance.whole(0, SIDE), chance.whole(0, SIDE)), chance.scale(3, 35)
        axes = int(size * chance.scale(1, 3)), int(size / chance.scale(1, 2))
        darkness = chance.between(60, 230 if size < 12 else 130)
        cv2.ellipse(shade, centre, axes, chance.between(0, 180), 0, 360, (darkness,), -1)
    uneven = 1 + 0.3 * chance.noise(SHAPE, chance.scale(2, 8))
    return crumbs(chance, blur(shade.astype(np.float32) / 255, chance.scale(1.5, 5)) * uneven)


def _creases(chance: Chance) -> Plane:
    """The broken shadow of a fold or of the sheet's edge, or a streak from the drum. Unlike a
    dotted line it has no rhythm."""
    shade, (y, x) = np.zeros(SHAPE, np.float32), np.ogrid[:SIDE, :SIDE]
    for _ in range(chance.whole(1, 3)):
        away = y - chance.between(40, SIDE - 40) - chance.pick([0, chance.normal(0.015)]) * x
        width = chance.pick([chance.scale(0.6, 2), chance.scale(0.6, 2), chance.scale(2, 30)])
        along = 1 + chance.between(0.1, 0.5) * chance.noise((1, SIDE), chance.scale(4, 70), 1)
        darkness = chance.between(0.35, 0.7) if width < 2 else chance.between(0.25, 0.6)
        shade = np.maximum(shade, darkness * along / (1 + (away / width) ** 4))
    return crumbs(chance, shade.T if chance.of(0.4) else shade)


def _trails(chance: Chance) -> Plane:
    """Crumbs of uneven size and spacing along a hair of a line, amid a little dust: all that is
    left of the shadow of a sheet's edge, of a scratch, or of a punched hole's rim."""
    weights = np.zeros(SHAPE, np.float32)
    for _ in range(chance.whole(1, 3)):
        is_rim = chance.of(0.25)
        length = chance.between(20, 110) if is_rim else chance.scale(50, 900)
        along = chance.rng.uniform(-0.5, 0.5, int(length * chance.scale(0.03, 0.3)) + 2) * length
        along += chance.between(0, 12) * np.sin(along / chance.between(6, 30))
        offsets = np.stack([along * chance.pick([0, 0, chance.normal(0.015)]), along])
        if is_rim:
            angles = along / (radius := chance.between(15, 45)) + chance.between(0, 7)
            offsets = radius * np.stack([np.cos(angles), np.sin(angles)])
        offsets += chance.rng.normal(0, chance.between(0, 0.5), offsets.shape)
        at = offsets[:: chance.pick([1, -1])] + chance.rng.uniform(0, SIDE, (2, 1))
        y, x = at.astype(int) % SIDE
        weights[y, x] = chance.rng.lognormal(chance.between(0.2, 0.7), 0.4, len(y))
    across, down = chance.scale(0.45, 1.1), chance.scale(0.45, 1.1)
    darkness = blur(weights, across, down) * (2 * np.pi * across * down)
    return (darkness > 1) | (_dust(chance) & chance.of(0.5))


def _blobs(chance: Chance) -> Plane:
    """Specks of unlike shapes: flakes, crumbs and short fibres."""
    layer = np.zeros(SHAPE, np.uint8)
    usual, spread = chance.scale(2, 9), chance.between(0.6, 1.1)
    wander = chance.between(0, 0.6)
    for y, x in np.argwhere(_points(chance, _density(chance) / 2)).tolist():
        area = min(int(usual * np.exp(chance.normal(spread))) + 1, 130)
        reach = int(area**0.5) + 1
        down, across = np.mgrid[-reach : reach + 1, -reach : reach + 1] + chance.between(-0.5, 0.5)
        far = (down * chance.scale(0.5, 2.2)) ** 2 + (across + chance.normal(wander) * down) ** 2
        far *= 1 + 1.5 * chance.rng.random(far.shape)
        blob = far <= np.partition(far.ravel(), area - 1)[area - 1]
        under = layer[y:, x:][: len(blob), : len(blob)]
        under |= blob[: under.shape[0], : under.shape[1]]
    return layer > 0


def _grain(chance: Chance) -> Plane:
    """Tinted or rough paper that comes near the threshold."""
    size = chance.scale(0.5, 1.5)
    across, down = (size * chance.pick([1, 1, chance.scale(1, 2.4)]) for _ in range(2))
    darkness = chance.noise(SHAPE, across, down) + chance.between(0, 0.5) * chance.noise(SHAPE, 0.4)
    darkness += chance.between(0.2, 0.6) * np.log(_patches(chance))
    share = chance.scale(0.001, 0.06) if chance.of(0.75) else chance.between(0.06, 0.25)
    return darkness > np.quantile(darkness[::3, ::3], 1 - share)


def _flips(chance: Chance) -> Plane:
    flips = chance.rng.random(SHAPE, np.float32) < chance.scale(1e-4, 0.06)
    return flips & (chance.noise(SHAPE, 120) > chance.pick([-9, 0]))
