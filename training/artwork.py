"""Content that is drawn: lines, handwriting, sketches, charts, codes and masks."""

import cv2
import numpy as np

from .canvas import SIDE, Canvas
from .chance import Chance, Plane, blur
from .lettering import labels


def _path(chance: Chance, length: float, heading: float, bend: float, waver: float = 0) -> Plane:
    """Points half a pixel apart, with the middle one at the origin."""
    along = np.arange(-length / 2, length / 2, 0.5)
    angle = heading + bend * along + waver * np.sin(along / chance.between(15, 100))
    points = np.cumsum(np.stack([np.cos(angle), np.sin(angle)], 1) / 2, 0)
    return points - points[len(points) // 2]


def lines(canvas: Canvas, most: int = 7) -> None:
    """Solid, dotted, dashed and chain lines: straight, circular or wavy."""
    chance, unit = canvas.chance, canvas.size / 40
    for _ in range(chance.whole(1, most)):
        heading = chance.pick([0, 0, np.pi / 2, chance.between(0, 7), chance.between(0, 7)])
        bend = chance.pick([0, 0, 0, chance.normal(0.004), 1 / chance.between(35, 250)])
        waver = chance.pick([0, 0, chance.between(0.2, 0.9)])
        length = min(chance.scale(120, 1100), 6.2 / max(abs(bend), 1e-9))
        points = _path(chance, length, heading, bend, waver) + canvas.somewhere()
        width = max(0.9, unit * chance.scale(1.3, 4.5))
        style = chance.weighted({"solid": 2.5, "dotted": 8, "dashed": 3, "chain": 1.5})
        if style == "solid":
            canvas.stroke(points[::4], width)
        elif style == "dotted":
            radius = max(0.8, unit * chance.scale(1.3, 3.2))
            step = min(int(2 * radius * chance.scale(3.2, 16)), len(points) // 7)
            for x, y in points[::step].tolist():
                canvas.dot(x, y, radius)
        else:
            on, off = (int(2 * unit * chance.scale(4, top)) + 5 for top in (40, 22))
            off += int(2 * width) + (int(7 * width) if style == "chain" else 0)
            for start in range(0, len(points) - on - off, on + off):
                canvas.stroke(points[start : start + on : 2], width)
                if style == "chain":
                    x, y = points[start + on + off // 2]
                    canvas.dot(x, y, max(0.9, width * 0.65))


def diagram(canvas: Canvas) -> None:
    lines(canvas)
    if canvas.chance.of(0.6):
        labels(canvas)


def handwriting(canvas: Canvas) -> None:
    """The loops of a pen, from two oscillations (Hollerbach, 1981), with dots above some."""
    chance, height = canvas.chance, canvas.size * canvas.chance.scale(0.3, 1.2)
    width, slant = max(0.9, canvas.size * chance.scale(0.03, 0.11)), chance.between(-0.2, 0.7)
    x, y = chance.between(-50, 250), chance.between(60, 400)
    for _ in range(chance.whole(1, 9)):
        turns = chance.whole(2, 9)
        along = np.linspace(0, turns, 24 * turns)
        tall, loop, phase = (
            np.interp(along, np.arange(turns + 1), chance.rng.lognormal(0, spread, turns + 1))
            for spread in (0.55, 0.5, 0.5)
        )
        down = height / 2 * tall * np.sin(2 * np.pi * along)
        across = height * (0.6 * along + 0.22 * loop * np.sin(2 * np.pi * along + phase))
        canvas.stroke(np.stack([x + across - slant * down, y + down], 1), width)
        for _ in range(chance.pick([0, 0, 1, 1, 2])):
            above = x + chance.between(0, across[-1]), y - height * chance.between(0.9, 1.3)
            at = above if chance.of(0.7) else (x + across[-1] + 0.4 * height, y + height / 2)
            canvas.dot(at[0], at[1], max(1.2, width * chance.between(0.7, 1.1)))
        x += across[-1] + height
        if x > SIDE:
            x, y = chance.between(0, 150), y + height * chance.between(2.2, 4)


def dotted_by_hand(canvas: Canvas) -> None:
    """Leaders from a pen, or from worn type: the dots are only roughly alike and evenly spaced."""
    chance, size = canvas.chance, canvas.size
    radius, lean = max(1.3, size * chance.scale(0.04, 0.09)), chance.between(-60, 20)
    gap, waver = radius * chance.scale(3.5, 12), chance.between(0.05, 0.3)
    longest = chance.pick([1.2, 1.5, 2.5])
    for y in canvas.baselines(size * chance.scale(1.3, 5)):
        x, slope = chance.between(-100, 350), chance.normal(0.008)
        for _ in range(int(chance.scale(60, 600) / gap) + 3 if chance.of(0.8) else 0):
            x += gap * np.exp(chance.normal(waver))
            own, down = (
                radius * np.exp(chance.normal(waver * 0.8)),
                y + slope * x + chance.normal(2 * waver),
            )
            canvas.ellipse(x, down, own * chance.between(1, longest), 0.85 * own, lean, -1)
    if chance.of(0.7):
        chance.pick([handwriting, labels])(canvas)


def pencil(canvas: Canvas) -> None:
    """Thin curves added by hand: rings round words, ticks and brackets."""
    chance = canvas.chance
    for _ in range(chance.whole(1, 3)):
        length = chance.scale(60, 400)
        bend = chance.pick([-1, 1]) * chance.between(1, 6) / length
        points = _path(chance, length, chance.between(0, 7), bend, chance.between(0, 0.4))
        canvas.stroke(points[::4] + canvas.somewhere(), chance.between(1, 3.5))


def sketch(canvas: Canvas) -> None:
    """A crowded pen drawing or engraving, with hatching, often scanned too coarsely."""
    chance = canvas.chance
    fine = Canvas(chance, canvas.size)
    fine.cover = np.zeros((2 * SIDE, 2 * SIDE), np.uint8)
    unit, crowd = chance.scale(0.8, 2.2), chance.scale(0.3, 1.5)
    busy = chance.noise((2 * SIDE, 2 * SIDE), 70) > chance.between(-1.5, 0.3)
    for x, y in chance.rng.integers(0, 2 * SIDE, (int(2600 * crowd / unit**2), 2)).tolist():
        if not busy[y, x]:
            continue
        length = unit * chance.scale(4, 130)
        bend, waver = chance.normal(1.5 / length), chance.pick([0, 0.6])
        points = _path(chance, length, chance.between(0, 7), bend, waver)[::3] + np.array([x, y])
        width = unit * chance.scale(0.8, 3.2)
        shift = unit * chance.between(3.5, 6) * np.array([np.cos(x), np.sin(x)])
        for copy in range(chance.whole(3, 9) if chance.of(0.15) and length < 50 * unit else 1):
            fine.stroke(points + copy * shift, width)
        if chance.of(0.02):
            fine.ellipse(x, y, unit * chance.scale(4, 25), unit * chance.scale(3, 12), x, -1)
    canvas.paste(cv2.resize(fine.cover, (SIDE, SIDE), interpolation=cv2.INTER_AREA), 0, 0)


def chart(canvas: Canvas) -> None:
    """Axes with ticks, and plotted points that are all alike."""
    chance, unit = canvas.chance, canvas.size / 40
    left, bottom = chance.between(70, 160), chance.between(350, 450)
    canvas.stroke([(left, 0), (left, bottom), (SIDE, bottom)], 2 * unit)
    for at in np.arange(0, SIDE, chance.between(30, 90)).tolist():
        canvas.box(left + at, bottom, 2 * unit, 9 * unit)
        canvas.box(left - 9 * unit, bottom - at, 9 * unit, 2 * unit)
    radius, slope = max(1.7, unit * chance.between(2.5, 6)), chance.between(0.2, 1)
    scatter = chance.scale(5, 70)
    for at in chance.rng.uniform(5, SIDE, chance.whole(25, 150)).tolist():
        canvas.dot(left + at, min(bottom, bottom - slope * at + chance.normal(scatter)), radius)


def codes(canvas: Canvas) -> None:
    """Bar codes, and square codes down to one pixel a module."""
    chance = canvas.chance
    for _ in range(chance.whole(1, 3)):
        count, module = chance.whole(21, 65), chance.pick([1, 2, 2, 3, 3, 4, chance.between(2, 8)])
        modules = chance.rng.random((count, count)) < 0.5
        if chance.of(0.25):
            modules = np.tile(modules[:2].ravel(), (count // 3, 1))
        elif chance.of(0.7):
            ring = np.abs(np.mgrid[-3:5, -3:5]).max(0)
            finder = (ring != 2) & (ring != 4)
            modules[:8, :8], modules[:8, -8:], modules[-8:, :8] = (
                finder,
                finder[:, ::-1],
                finder[::-1],
            )
        patch = cv2.resize(
            modules * np.uint8(255), None, fx=module, fy=module, interpolation=cv2.INTER_NEAREST
        )
        canvas.paste(patch, chance.whole(0, 330), chance.whole(60, 330))


def silhouette(canvas: Canvas) -> None:
    """Large solid shapes, with smooth or ragged edges."""
    chance, shape = canvas.chance, canvas.cover.shape
    height = chance.noise(shape, chance.scale(7, 60)) - chance.between(0.2, 1.3)
    height += chance.pick([0, 0.03, 0.15]) * chance.noise(shape, chance.scale(1.2, 5))
    canvas.paste((height > 0) * np.uint8(255), 0, 0)


def islands(canvas: Canvas) -> None:
    """A mask cut from a smooth map, with objects of every size."""
    chance = canvas.chance
    height = chance.noise(canvas.cover.shape, chance.scale(2, 8)) - chance.between(1, 2.4)
    canvas.paste((height > 0) * np.uint8(255), 0, 0)


def objects(canvas: Canvas) -> None:
    """A mask of cells or grains: compact, and of about one size."""
    chance = canvas.chance
    radius, spread = chance.scale(1.4, 12), chance.between(0.05, 0.5)
    longest = chance.between(1, 1.8)
    for _ in range(int(min(chance.scale(0.01, 0.4) * SIDE**2 / (3 * radius**2), 900)) + 25):
        own = radius * np.exp(chance.normal(spread))
        long = own * chance.between(1, longest)
        canvas.ellipse(*canvas.somewhere(), long, own, chance.between(0, 180), -1)
    canvas.cover = blur(canvas.cover, 0.7)


def furniture(canvas: Canvas) -> None:
    """What a scanner adds that is no speck: the dark beyond the sheet, and punched holes."""
    chance = canvas.chance
    if chance.of(0.3):
        canvas.dot(*canvas.somewhere(), canvas.size * chance.between(0.4, 1))
        return
    edge = chance.between(70, 200) + chance.scale(0.3, 4) * chance.noise((SIDE, 1), 1, 6)
    band = (np.arange(SIDE) < edge) & (np.arange(SIDE) > edge.mean() - chance.scale(4, 300))
    canvas.paste(np.rot90(band, chance.whole(0, 3)) * np.uint8(255), 0, 0)
