"""Stand-ins for photographs, paintings and coloured drawings.

Shapes of every size that hide one another have the statistics of natural images: the "dead leaves"
of Lee, Mumford and Huang (2001).
"""

import cv2
import numpy as np

from ..artwork import sketch
from ..bilevel.halftones import dot_screen
from ..chance import Chance, Plane, blur
from .sheet import colour
from .writing import Shape, written


def continuous_tone(chance: Chance, shape: Shape) -> tuple[Plane, Plane]:
    """Three planes of colour, and how much of each pixel the picture covers."""
    zoom = chance.scale(0.9, 3.5)
    small = int(shape[0] / zoom) + 2, int(shape[1] / zoom) + 2
    is_drawn = chance.of(0.35)
    is_close = not is_drawn and chance.of(0.3)
    tones = _close_up(chance, small) if is_close else _leaves(chance, small, is_drawn=is_drawn)
    if not is_drawn and chance.of(0.25):
        # One subject, before a plain ground.
        ground = tones.mean((1, 2), keepdims=True) * chance.between(0.4, 1.5)
        ground = ground * (1 + chance.scale(0.01, 0.1) * chance.noise(small, max(small) / 4))
        subject = chance.noise(small, max(small) / chance.between(6, 14)) - chance.between(0, 0.9)
        tones = ground + (subject * chance.scale(2, 40)).clip(0, 1) * (tones - ground)
    tones = np.stack(
        [cv2.resize(plane, shape[::-1], interpolation=cv2.INTER_CUBIC) for plane in tones]
    )
    if is_drawn and chance.of(0.4):
        # A wash leaves some of the paper bare.
        bare = chance.noise(shape, chance.scale(6, 30)) - chance.between(0.2, 1)
        tones = tones + (bare * chance.scale(1, 10)).clip(0, 0.95) * (1 - tones)
    if is_drawn and chance.of(0.75):
        pen = written(chance, sketch, chance.scale(30, 110), shape, chance.between(0, 90))
        tones = tones * (1 - chance.between(0.4, 0.85) * pen)
    if not is_drawn and chance.of(0.3):
        # A sky, or a studio's backdrop.
        horizon = np.linspace(-1, 1, shape[0], dtype=np.float32)[:, None] + chance.between(
            -0.2, 0.6
        )
        horizon = horizon + chance.between(0.02, 0.4) * chance.noise(
            shape, max(shape) / chance.scale(5, 30)
        )
        sky = colour(chance.pick([0.6, 0.1]), chance.between(0, 0.4), chance.between(0.6, 0.92))
        sky = sky * (1 + chance.scale(0.01, 0.07) * chance.noise(shape, 80, chance.scale(15, 80)))
        tones = tones + (horizon * -chance.scale(10, 100)).clip(0, 1) * (sky - tones)
    inside = np.ones(shape, np.float32)
    if chance.of(0.6 if is_drawn else 0.12):
        y, x = np.ogrid[-1 : 1 : shape[0] * 1j, -1 : 1 : shape[1] * 1j]
        rim = 0.8 - y**4 - x**4 + chance.between(0, 0.25) * chance.noise(shape, min(shape) / 20)
        inside = (rim * chance.scale(4, 60)).clip(0, 1).astype(np.float32)
    return tones.clip(0.01, 1), inside


def screened(chance: Chance, tones: Plane) -> Plane:
    """As a printer's dots, which a scanner partly resolves."""
    pitch, turn = chance.scale(2.5, 7), chance.pick([np.pi / 4, chance.between(0, 1.5)])
    screen = dot_screen(tones.shape[1:], pitch, turn)
    return (0.5 + (tones - screen) * chance.between(1, 2.5)).clip(0.05, 1)


def _close_up(chance: Chance, shape: Shape) -> Plane:
    """A few smooth, rounded things under one lamp, before plain grounds."""
    side, lamp = max(shape), (chance.normal(0.6), chance.normal(0.6))

    def surface() -> Plane:
        tint = colour(chance.between(0, 1), chance.between(0, 0.8), chance.between(0.35, 1))
        return tint * (
            1 + chance.scale(0.02, 0.15) * chance.noise(shape, side / chance.scale(3, 30))
        )

    tones = surface()
    for number in range(chance.whole(2, 6)):
        reach = side / (chance.between(2, 4) if number == 0 else chance.between(5, 12))
        inside = chance.noise(shape, reach) - chance.between(0, 1.2 * bool(number))
        height = 0.7 * reach * np.sqrt(inside.clip(0) + 0.01)
        down, across = np.gradient(height)
        lit = (1 - lamp[0] * down - lamp[1] * across) / np.sqrt(1 + down**2 + across**2)
        tones = tones * (1 - chance.between(0, 0.5) * (2 * inside + 1).clip(0, 1))
        skin = surface() * (0.25 + 0.7 * lit.clip(0))
        tones += (inside * reach / chance.scale(0.7, 4)).clip(0, 1) * (skin - tones)
    tones *= 1 + chance.scale(0.005, 0.04) * chance.noise(shape, chance.scale(0.6, 3))
    return tones.astype(np.float32)


def _leaves(chance: Chance, shape: Shape, *, is_drawn: bool) -> Plane:
    hue, variety, vivid = chance.between(0, 1), chance.scale(0.03, 0.5), chance.between(0.1, 0.9)
    hue = chance.pick([hue, 0.08])
    darkest = chance.between(0.4, 0.8) if is_drawn else chance.between(0.02, 0.4)
    lightest, side = 1 if is_drawn else chance.between(0.65, 1), max(shape)

    def tint() -> list[float]:
        own = (
            hue + chance.normal(variety),
            vivid * chance.between(0, 1),
            chance.between(darkest, lightest),
        )
        return (255 * colour(*own)).ravel().tolist()

    image = np.full((*shape, 3), tint(), np.uint8)
    busy = chance.noise(shape, side / chance.between(4, 10)) > chance.between(-1.5, 0.8)
    radii = np.sort(chance.rng.pareto(chance.between(0.7, 1.4), int(chance.scale(60, 900))) + 1)
    outline, pen = [0.3 * value for value in tint()], chance.pick([1, 1, 2])
    for radius in np.minimum(radii[::-1] * chance.scale(2, 9), side / 2).tolist():
        y, x = chance.whole(0, shape[0] - 1), chance.whole(0, shape[1] - 1)
        if radius < side / 10 and not busy[y, x]:
            continue
        count = chance.pick([3, 4, 4, 7, 14])
        angles = np.linspace(0, 2 * np.pi, count, endpoint=False) + chance.pick([np.pi / 4, x])
        reach = radius * chance.rng.lognormal(0, chance.pick([0, 0.3]), count)
        stretch = chance.scale(0.4, 2.5)
        corners = np.stack(
            [x + reach * stretch * np.cos(angles), y + reach / stretch * np.sin(angles)], 1
        )
        near = np.add(0.5 * image[y, x], 0.5 * np.array(tint())).tolist()
        cv2.fillPoly(
            image, [corners.astype(np.int32)], near if chance.of(0.5) else tint(), cv2.LINE_AA
        )
        if is_drawn and chance.of(0.8):
            cv2.polylines(
                image, [corners.astype(np.int32)], chance.of(0.6), outline, pen, cv2.LINE_AA
            )
    y, x = np.mgrid[: shape[0], : shape[1]].astype(np.float32)
    grain = chance.scale(2, 20)
    bends = [chance.between(0, 0.45) * grain * chance.noise(shape, grain) for _ in range(2)]
    bent = cv2.remap(image, x + bends[0], y + bends[1], cv2.INTER_LINEAR, None, cv2.BORDER_REFLECT)
    tones: Plane = np.ascontiguousarray(bent.transpose(2, 0, 1), np.float32) / 255
    if not is_drawn:
        # Sky, and what is out of focus.
        far = (chance.noise(shape, side / 6) + chance.between(-1, 0.7)).clip(0, 1)
        spread = chance.scale(1.5, 9)
        tones += far * (np.stack([blur(plane, spread) for plane in tones]) - tones)
    shade = chance.between(0.02, 0.25) * chance.noise(shape, side / chance.scale(4, 20))
    shade += chance.scale(0.01, 0.13) * chance.noise(shape, chance.scale(2, 9), chance.scale(2, 9))
    shade += chance.scale(0.01, 0.2) * busy * chance.noise(shape, chance.scale(0.6, 2.5))
    tones *= 1 + shade * (0.5 if is_drawn else 1)
    return np.broadcast_to(tones.mean(0), tones.shape) if chance.of(0.15) else tones
