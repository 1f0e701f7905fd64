"""Content that is written: prose, tables, forms, leaders, dot-matrix print and music."""

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from .canvas import SIDE, Canvas
from .words import LONE_SIGNS, Writer, font_files

MUSIC_SIGNS = "\U0001d11e\U0001d122\U0001d13d\U0001d13e\U0001d13f\U0001d110\U0001d191♭♮♯"


def prose(canvas: Canvas) -> None:
    chance, size = canvas.chance, canvas.size
    writer, ragged = Writer(chance, size), chance.pick([0, 0.2, 0.6, 1])
    left = chance.between(-size, 0) if chance.of(0.5) else chance.between(60, 260)
    bullet = chance.pick("•·-*.–") if chance.of(0.15) else ""  # noqa: RUF001
    indent, skipped = chance.between(0.8, 2.5) * size, chance.pick([0, 0.1, 0.4])
    for y in canvas.baselines(size * chance.scale(1.0, 2.4)):
        if chance.of(skipped):
            continue
        width = (SIDE - left) * (chance.between(0, 0.8) if chance.of(ragged) else 1)
        canvas.text(left, y, writer.line(width), writer.font)
        if bullet and chance.of(0.7):
            canvas.text(left - indent, y, bullet, writer.font)
        if chance.of(0.05):
            canvas.box(left, y + size * chance.between(0.05, 0.25), width, size / 18)


def labels(canvas: Canvas) -> None:
    """A few words with much paper round them: headings, page numbers, addresses."""
    chance = canvas.chance
    for _ in range(chance.whole(1, 4)):
        writer = Writer(chance, canvas.size * chance.scale(0.55, 1.8), "en")
        x, y = chance.between(0, 400), chance.between(60, 450)
        for line in range(chance.pick([1, 1, 2, 4])):
            text = writer.line(chance.scale(10, 300))
            text = chance.pick([text] * 5 + [f"- {chance.whole(1, 30)} -", " ".join(text), "* * *"])
            canvas.text(x, y + 1.25 * line * writer.size, text, writer.font)
        if chance.of(0.3):
            # A letterhead sets its parts off with short rules.
            above = y - writer.size * chance.between(1, 2)
            length, rule = (
                writer.size * chance.scale(1, 8),
                writer.size * chance.between(0.04, 0.12),
            )
            canvas.box(x + chance.between(0, 80), above, length, rule)


def stamp(canvas: Canvas) -> None:
    """A few lines of capitals in a frame."""
    chance = canvas.chance
    writer = Writer(chance, canvas.size * chance.scale(0.6, 1.5), "en")
    x, y, width, count = (
        *chance.rng.uniform(40, 220, 2),
        chance.between(120, 330),
        chance.whole(1, 4),
    )
    for line in range(1, count + 1):
        canvas.text(
            x + 12, y + 1.5 * line * writer.size, writer.line(0.6 * width).upper(), writer.font
        )
    if chance.of(0.6):
        corners = np.array([(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)])
        canvas.stroke(
            corners * (width, (1.5 * count + 0.7) * writer.size) + (x, y), chance.between(1, 4)
        )


def table(canvas: Canvas) -> None:
    chance, size = canvas.chance, canvas.size
    writer, lone = Writer(chance, size, "en"), chance.pick([0.02, 0.15, 0.4])
    signs = [chance.pick(LONE_SIGNS) for _ in range(3)] + [chance.pick(["-", "...", "--", ".."])]
    columns = canvas.baselines(size * chance.between(3.5, 9))
    pitch, anchor = size * chance.scale(1.1, 2.4), chance.pick(["rs", "rs", "ms", "ls"])
    across, down, rule = chance.of(0.2), chance.of(0.25), size * chance.between(0.03, 0.08)
    for y in canvas.baselines(pitch):
        for x in columns:
            if chance.of(0.9):
                text = chance.pick(signs) if chance.of(lone) else writer.number()
                canvas.text(x, y, text, writer.font, anchor)
        if across:
            canvas.box(0, y + 0.3 * size, SIDE, rule)
    for x in columns if down and anchor == "rs" else ():
        canvas.box(x + 0.4 * size, 0, rule, SIDE)


def leaders(canvas: Canvas) -> None:
    chance, size = canvas.chance, canvas.size
    writer, gap = Writer(chance, size, "en"), size * chance.scale(0.25, 1.7)
    sign, aligned = chance.pick("........·-_*"), chance.of(0.5)
    for y in canvas.baselines(size * chance.scale(1.1, 3)):
        start, end = chance.between(-200, 150), chance.pick([SIDE, SIDE, chance.between(300, 450)])
        canvas.text(start, y, label := writer.word(), writer.font)
        start += writer.font.getlength(label) + gap / 2
        start += -start % gap if aligned else 0
        for x in np.arange(start, end, gap).tolist():
            canvas.text(x, y, sign, writer.font)
        canvas.text(max(start, end) + gap / 2, y, writer.number(), writer.font)


def form(canvas: Canvas) -> None:
    chance, size = canvas.chance, canvas.size
    printed, filled = Writer(chance, 0.8 * size, "en"), Writer(chance, 1.2 * size, "en")
    rule = size * chance.between(0.02, 0.08)
    for y in canvas.baselines(size * chance.between(1.6, 3.5)):
        x = chance.between(-50, 120)
        canvas.text(x, y, label := printed.word().rstrip(".,:") + ":", printed.font)
        x += printed.font.getlength(label) + size / 3
        if chance.of(0.25):
            corners = np.array([(0, 0), (0, -1), (1, -1), (1, 0), (0, 0)]) * 0.7 * size
            canvas.stroke(np.add(corners, (x, y)), rule)
            canvas.text(x + 0.1 * size, y, chance.pick("xX  "), printed.font)
        else:
            canvas.box(x, y + 2, chance.between(100, 500), rule)
            if chance.of(0.7):
                canvas.text(x + size, y - chance.between(0, size / 3), filled.line(90), filled.font)


def dot_matrix(canvas: Canvas) -> None:
    chance = canvas.chance
    down = float(np.clip(canvas.size / chance.between(7, 12), 2.5, 8))
    down = round(down) if chance.of(0.5) else down
    across, radius = down * chance.pick([1, 1, 0.8, 1.2]), down * chance.between(0.26, 0.52)
    writer = Writer(chance, chance.whole(8, 14), "en", chance.pick(["typed", "typed", "usual"]))
    small = Image.new("L", (int(SIDE / across), int(SIDE / down)))
    pen = ImageDraw.Draw(small)
    pen.fontmode = chance.pick(["1", "L"])
    for y in range(0, small.height, int(writer.size * chance.between(1.1, 2))):
        text = writer.line(small.width * chance.between(0.3, 1))
        pen.text((chance.whole(-5, 20), y), text, 255, writer.font)
    jitter, (left, top) = chance.pick([0, 0.05]) * down, chance.rng.random(2)
    for y, x in np.argwhere(np.asarray(small) > chance.whole(70, 130)).tolist():
        x, y = left + x * across + chance.normal(jitter), top + y * down + chance.normal(jitter)
        canvas.dot(x, y, radius)


def music(canvas: Canvas) -> None:
    chance, space = (
        canvas.chance,
        float(np.clip(canvas.size * canvas.chance.between(0.4, 0.6), 7, 30)),
    )
    signs = ImageFont.truetype(chance.pick(font_files(":charset=1d11e")), 3.6 * space)
    rule, radius = space * chance.between(0.07, 0.2), space * chance.between(0.1, 0.22)
    lyrics, staccato = Writer(chance, 1.7 * space, "en"), chance.between(1, 1.9)
    for top in canvas.baselines(space * chance.between(9, 14)):
        top -= 4 * space
        for line in range(5):
            canvas.box(0, top + line * space - rule / 2, SIDE, rule)
        for x in canvas.baselines(space * chance.between(2.8, 6)):
            if chance.of(0.2):
                canvas.text(x - space, top + 4 * space, chance.pick(MUSIC_SIGNS), signs)
                continue
            step = chance.whole(-2, 10)
            y, way = top + step * space / 2, chance.pick([-1, 1])
            canvas.ellipse(x, y, 0.65 * space, 0.45 * space, -20, chance.pick([-1, -1, -1, 2]))
            stem = x + way * 0.58 * space, y - way * 3.3 * space
            canvas.stroke([(stem[0], y), stem], rule)
            if chance.of(0.2):
                canvas.stroke([stem, (stem[0] + 3 * space, stem[1] + chance.normal(4))], space / 2)
            if chance.of(0.3):
                canvas.dot(x + 1.25 * space, top + (step // 2 + 0.5) * space, 1.1 * radius)
            if chance.of(0.4):
                canvas.dot(x, y + way * staccato * space, 1.1 * radius)
            if chance.of(0.15):
                canvas.box(x + 2 * space, top, 1.3 * rule, 4 * space)
            if chance.of(0.15):
                canvas.text(x, top + 7 * space, lyrics.word()[:4], lyrics.font)
            if chance.of(0.25):
                _slur(canvas, x, top - space * chance.between(1, 3), space, radius)


def _slur(canvas: Canvas, x: float, y: float, space: float, radius: float) -> None:
    chance = canvas.chance
    length, rise = space * chance.between(4, 11), space * chance.between(0.5, 1.8)
    along = np.linspace(0, 1, max(7, int(length / radius / chance.between(3.5, 7))))
    points = np.stack([x + length * along, y - rise * np.sin(np.pi * along)], 1)
    if chance.of(0.5):
        canvas.stroke(points, radius)
    else:
        for place in points.tolist():
            canvas.dot(place[0], place[1], radius * 0.8)
