"""What is written on a grey page, as ink coverage from 0 to 1."""

from collections.abc import Callable

import cv2
import numpy as np

from .. import artwork, lettering
from ..canvas import SIDE, Canvas
from ..chance import Chance, Plane, blur
from ..words import Writer

Drawing = Callable[[Canvas], None]
Shape = tuple[int, int]


def _set_lines(canvas: Canvas, writer: Writer, pitch: float) -> None:
    chance, ragged = canvas.chance, canvas.chance.pick([0, 0.2, 0.7])
    for y in canvas.baselines(pitch):
        if chance.of(0.92):
            width = SIDE * (chance.between(0.1, 0.8) if chance.of(ragged) else 1)
            canvas.text(chance.between(-writer.size, 20), y, writer.line(width), writer.font)


def old_print(canvas: Canvas) -> None:
    chance = canvas.chance
    writer = Writer(chance, canvas.size, "en", chance.pick(["old", "old", "usual", "typed"]))
    _set_lines(canvas, writer, canvas.size * chance.scale(0.9, 1.8))


def script(canvas: Canvas) -> None:
    """A cursive font, bent so that no two letters are alike."""
    chance, size = canvas.chance, canvas.size
    _set_lines(canvas, Writer(chance, 1.2 * size, "en", "cursive"), size * chance.scale(1, 2.4))
    y, x = np.mgrid[:SIDE, :SIDE].astype(np.float32)
    across, down = (0.045 * size * chance.noise((SIDE, SIDE), 0.3 * size) for _ in range(2))
    across += chance.between(0, 0.6) * y
    canvas.cover = cv2.remap(canvas.cover, x + across, y + down, cv2.INTER_LINEAR, None, 3)


def manuscript(canvas: Canvas) -> None:
    """Lines of looped writing, from a nib that spreads on the way down."""
    chance, height = canvas.chance, canvas.size * canvas.chance.between(0.3, 0.55)
    hair, spread = max(0.6, height * chance.scale(0.05, 0.2)), chance.pick([0, 0.7, 1.5, 2.5])
    slant, stride, nib = chance.between(-0.1, 1), chance.between(0.5, 1), chance.between(1.2, 2.3)
    fine = np.zeros((2 * SIDE, 2 * SIDE), np.uint8)
    for y in canvas.baselines(height * chance.scale(2.4, 6)):
        x, end = chance.between(-40, 30), chance.pick([SIDE, SIDE, chance.between(0, SIDE)])
        while x < end:
            turns = chance.whole(1, 12)
            along, knots = np.linspace(0, turns, 16 * turns), np.arange(2 * turns + 1) / 2
            tall = chance.rng.lognormal(0, 0.3, len(knots))
            tall *= 1 + 2.5 * (chance.rng.random(len(knots)) < 0.15)
            loop, phase = chance.rng.lognormal(0, 0.55, (2, len(knots)))
            tall, loop, phase = (np.interp(along - 0.25, knots, v) for v in (tall, loop, phase))
            down = height / 2 * tall * np.sin(2 * np.pi * along)
            across = height * (stride * along + 0.24 * loop * np.sin(2 * np.pi * along + phase))
            points = np.stack([x + across - slant * down, y + down], 1)
            heading = np.arctan2(*np.diff(points, axis=0).T[::-1])
            widths = 2 * hair * (1 + spread * np.cos(heading - nib).clip(0) ** 2)
            ends = (32 * points).astype(int).tolist()
            for start, stop, width in zip(ends, ends[1:], widths.tolist(), strict=False):
                cv2.line(fine, start, stop, (255,), max(1, round(width)), cv2.LINE_8, 4)
            if chance.of(0.4):
                canvas.dot(x + chance.between(0, across[-1]), y - 1.2 * height, 0.4 + hair)
            x += across[-1] + height * chance.between(0.4, 1.6)
    canvas.paste(cv2.resize(fine, (SIDE, SIDE), interpolation=cv2.INTER_AREA), 0, 0)


def woodcut(canvas: Canvas) -> None:
    """Close, bold hatching within heavy outlines, with a few solid blacks."""
    chance, shape = canvas.chance, (SIDE, SIDE)
    pitch = max(3, canvas.size * chance.scale(0.08, 0.35))
    y, x = np.mgrid[:SIDE, :SIDE].astype(np.float32)
    shade = (0.35 + 0.3 * chance.noise(shape, chance.scale(8, 40))).clip(0, 0.6)
    ink, parts = np.zeros(shape, bool), chance.noise(shape, pitch * chance.scale(2.5, 6))
    for low in np.arange(-3, 3, step := chance.between(1.2, 2)):
        turn, bend = chance.between(0, np.pi), chance.between(0, 14) * chance.noise(shape, 40)
        lines = abs(
            (np.float32(np.cos(turn)) * x + np.float32(np.sin(turn)) * y + bend) / pitch % 1 - 0.5
        )
        part = (parts >= low) & (parts < low + step)
        ink |= part & (2 * lines < shade) & (shade > 0.25) & chance.of(0.75)
        ink |= part ^ (cv2.erode(part.view(np.uint8), np.ones((int(0.6 * pitch) | 1,) * 2)) > 0)
    canvas.paste(blur(ink * np.uint8(255), 0.5), 0, 0)


def printed_hand(canvas: Canvas) -> None:
    """Short lines of unjoined letters, as in a notebook or on a whiteboard."""
    chance = canvas.chance
    writer = Writer(chance, canvas.size, chance.pick(["en", "en", "en", ""]), "written")
    _set_lines(canvas, writer, canvas.size * chance.scale(1.2, 3))


def till_roll(canvas: Canvas) -> None:
    """Narrow type on a printer's coarse grid, with rows of dashes."""
    chance, size = canvas.chance, canvas.size
    writer = Writer(chance, size, "en", chance.pick(["typed", "typed", "usual"]))
    for y in canvas.baselines(size * chance.between(1, 1.7)):
        rule = chance.pick("-=.*") * int(3 * SIDE / size)
        text = rule if chance.of(0.12) else writer.line(chance.between(30, 400)).upper()
        canvas.text(chance.between(0, 60), y, text, writer.font)
        canvas.text(
            SIDE - 10, y, writer.number() if len(text) * size < 550 else "", writer.font, "rs"
        )
    dots = int(SIDE * min(1, chance.between(14, 26) / size))
    coarse = cv2.resize(canvas.cover, (dots, dots), interpolation=cv2.INTER_AREA)
    printed = (coarse > chance.between(60, 120)) * np.uint8(255)
    canvas.cover = cv2.resize(printed, (SIDE, SIDE), interpolation=cv2.INTER_AREA)


def headline(canvas: Canvas) -> None:
    """Letters whose strokes are tens of pixels wide, above ordinary ones."""
    chance = canvas.chance
    writer = Writer(chance, min(300, canvas.size * chance.scale(2, 8)), "en")
    canvas.text(chance.between(0, 60), writer.size, writer.line(SIDE / 2), writer.font)
    body = Writer(chance, canvas.size)
    for y in np.arange(1.4 * writer.size + body.size, SIDE, 1.4 * body.size).tolist():
        canvas.text(0, y, body.line(SIDE), body.font)


def brush(canvas: Canvas) -> None:
    """A few broad curves and rings, as from a marker."""
    chance, width = canvas.chance, canvas.chance.scale(6, 50)
    for _ in range(chance.whole(1, 4)):
        radius, start = chance.scale(width, 260), chance.between(0, 7)
        turn = np.linspace(start, start + chance.between(1, 9), 80)
        points = np.stack([np.cos(turn), chance.scale(0.4, 1.5) * np.sin(turn)], 1) * radius
        canvas.stroke(points + canvas.somewhere(), width)


def rules(canvas: Canvas) -> None:
    """A table whose grid is of hairlines."""
    lettering.labels(canvas)
    chance = canvas.chance
    for y in canvas.baselines(chance.scale(15, 150)):
        canvas.box(0, y, SIDE, 1)
    for x in canvas.baselines(chance.scale(25, 300)) if chance.of(0.7) else ():
        canvas.box(x, 0, 1, SIDE)


MODERN: dict[Drawing, float] = {
    lettering.prose: 46,
    lettering.labels: 7,
    lettering.table: 8,
    lettering.leaders: 2,
    lettering.form: 4,
    lettering.dot_matrix: 1.5,
    lettering.music: 2,
    artwork.diagram: 5,
    artwork.sketch: 1,
    artwork.chart: 1,
    artwork.codes: 2.5,
    headline: 6,
    rules: 4,
    brush: 2,
    script: 3,
    manuscript: 4,
}
HISTORIC: dict[Drawing, float] = {manuscript: 8, script: 6, old_print: 6, headline: 1.5, woodcut: 3}
NOTES: dict[Drawing, float] = {
    artwork.handwriting: 6,
    artwork.pencil: 2,
    artwork.lines: 2,
    lettering.labels: 3,
}


def written(chance: Chance, drawing: Drawing, size: float, shape: Shape, tilt: float) -> Plane:
    """The drawing, repeated as needed to fill this shape."""
    zoom = max(1, size / chance.between(38, 60))
    drawing(canvas := Canvas(chance, size / zoom))
    narrow = chance.between(0.6, 1) if drawing is till_roll else 1
    place = cv2.getRotationMatrix2D((0, 0), tilt, zoom) * [[narrow], [1]]
    place[:, 2] = chance.whole(-40, 60), chance.whole(-40, 60)
    cover: Plane = canvas.cover.astype(np.float32) / 255
    cover = cv2.warpAffine(cover, place, shape[::-1], None, cv2.INTER_LINEAR, cv2.BORDER_WRAP)
    if zoom > 1.4:
        cover = ((blur(cover, 0.3 * zoom) - 0.4) * zoom + 0.5).clip(0, 1)
    return cover


def lettered(
    chance: Chance, writer: Writer, shape: Shape, fill: float = 1, text: str = ""
) -> Plane:
    """As many lines as fit in a box, each across this share of it at most. They are made up,
    unless a `text` is given."""
    canvas, size = Canvas(chance, writer.size), writer.size
    canvas.cover = np.zeros(shape, np.uint8)
    pitch, left = size * chance.between(1.15, 1.8), min(size, shape[1] / 4) * chance.between(0, 1.2)
    count = max(1, int(shape[0] / pitch * chance.pick([1, 1, chance.between(0.2, 1)])))
    top = (shape[0] - (count - 1) * pitch) / 2 + 0.3 * size
    for number in range(count):
        line = text or writer.line(0.7 * fill * shape[1] * chance.between(0.6, 1))
        while len(line) > 1 and left + writer.font.getlength(line) > shape[1] - 2:
            line = line[: len(line) * 7 // 8]
        canvas.text(left, top + number * pitch, line, writer.font)
    return canvas.cover / np.float32(255)
