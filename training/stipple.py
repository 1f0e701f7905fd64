"""Content that is made of tiny marks, and so looks most like dirt: map symbols, star charts,
scatter plots, fine leaders and the dots of Arabic script."""

import cv2
import numpy as np

from . import artwork
from .canvas import SIDE, Canvas
from .chance import Plane
from .lettering import labels
from .words import Writer, font_files

# Strokes in a box from -1 to 1. A single point is a dot.
SYMBOLS: dict[str, list[list[tuple[float, float]]]] = {
    "dot": [[(0, 0)]],
    "dash": [[(-1, 0), (1, 0)]],
    "tick": [[(0, -1), (0, 1)]],
    "plus": [[(-1, 0), (1, 0)], [(0, -1), (0, 1)]],
    "cross": [[(-1, -1), (1, 1)], [(-1, 1), (1, -1)]],
    "caret": [[(-1, 1), (0, -1), (1, 1)]],
    "triangle": [[(-1, 1), (0, -1), (1, 1), (-1, 1)]],
    "ring": [[(np.cos(turn), np.sin(turn)) for turn in np.linspace(0, 2 * np.pi, 9)]],
    "grass": [[(-0.5, -0.6), (-0.5, 0.6)], [(0.5, -0.6), (0.5, 0.6)]],
    "marsh": [[(x, 0.2), (1.3 * x, -0.8)] for x in (-0.8, 0, 0.8)] + [[(-1.5, 0.8), (1.5, 0.8)]],
    "orchard": [[(-0.8, 0.6)], [(0.8, 0.6)], [(0, -0.8)]],
}


def _scatter(canvas: Canvas, points: Plane, symbol: str, reach: float, width: float) -> None:
    for point in points:
        for stroke in SYMBOLS[symbol]:
            places = point + reach * np.array(stroke)
            if len(stroke) == 1:
                canvas.dot(places[0, 0], places[0, 1], max(0.6, 0.7 * width))
            else:
                canvas.stroke(places, width)


def _lattice(canvas: Canvas, pitch: float, jitter: float) -> Plane:
    """Evenly spread points, as a draughtsman places them."""
    rows, columns = np.mgrid[: int(SIDE / pitch) + 1, : int(SIDE / pitch) + 1]
    points = np.stack([columns + canvas.chance.pick([0, 0.5]) * (rows % 2), rows], 2).reshape(-1, 2)
    return pitch * (points + canvas.chance.rng.uniform(-jitter, jitter, points.shape))


def _under(plane: Plane, points: Plane) -> Plane:
    x, y = points.astype(int).clip(0, SIDE - 1).T
    return plane[y, x]


def _contour(canvas: Canvas, inside: Plane, width: float, dash: int = 0) -> None:
    outlines, _ = cv2.findContours(inside.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)
    for outline in outlines:
        points = outline[:, 0]
        is_drawn = (points.min(1) > 0) & (points.max(1) < SIDE - 1)
        is_drawn &= np.arange(len(points)) % (2 * dash) < dash if dash else True
        for run in np.split(
            points[is_drawn], np.flatnonzero(~is_drawn) - np.arange(sum(~is_drawn))
        ):
            if len(run):
                canvas.stroke(run, width)


def survey_map(canvas: Canvas) -> None:
    """Regions filled with sand, marsh or trees, among contours, houses and names."""
    chance, unit = canvas.chance, canvas.size / 40
    for _ in range(chance.whole(1, 3)):
        inside = chance.noise((SIDE, SIDE), chance.scale(35, 110)) > chance.between(-0.3, 0.9)
        symbol = "dot" if chance.of(0.45) else chance.pick(list(SYMBOLS))
        reach, width = max(1.5, unit * chance.scale(2, 7)), max(0.9, unit * chance.scale(1, 3))
        pitch = max(
            6, chance.scale(3, 14) * width if symbol == "dot" else chance.scale(4, 9) * reach
        )
        points = _lattice(canvas, pitch, chance.pick([0, 0.1, 0.3, 0.45]))
        _scatter(canvas, points[_under(inside, points)], symbol, reach, width)
        if chance.of(0.75):
            _contour(canvas, inside, width, chance.pick([0, 0, chance.whole(3, 12)]))
    if chance.of(0.4):
        x, y = canvas.somewhere()
        for _ in range(chance.whole(5, 40)):
            sides = (max(2, unit * chance.scale(3, 9)) for _ in range(2))
            canvas.box(x + chance.normal(50), y + chance.normal(50), *sides)
    chance.pick([labels, artwork.diagram])(canvas)


def star_chart(canvas: Canvas) -> None:
    """Round stars of a few sizes, some of them joined and named, on a graticule."""
    chance, unit = canvas.chance, canvas.size / 40
    stars = chance.rng.uniform(0, SIDE, (int(chance.scale(25, 300)), 2))
    least, writer = max(0.9, unit * chance.scale(1, 2.2)), Writer(chance, 0.5 * canvas.size, "el")
    for x, y in stars.tolist():
        radius = least * 1.4 ** min(int(chance.rng.exponential(1.1)), 4)
        canvas.dot(x, y, radius)
        if radius > 1.9 * least and chance.of(0.7):
            canvas.text(x + 1.5 * radius, y, writer.word()[: chance.pick([1, 1, 6])], writer.font)
    for star in stars[: chance.whole(1, 4)]:
        figure = stars[np.hypot(*(stars - star).T).argsort()[: chance.whole(6, 16) : 2]]
        canvas.stroke(figure, max(0.9, unit))
    artwork.lines(canvas, 3)


def scatter_plot(canvas: Canvas) -> None:
    """Clouds of identical markers, down to a pixel across, in a frame with ticks and figures."""
    chance, unit = canvas.chance, canvas.size / 40
    left, top, right, bottom = *chance.rng.uniform(-60, 130, 2), *chance.rng.uniform(380, 560, 2)
    width, writer = max(0.9, unit * chance.scale(1, 2.5)), Writer(chance, 0.6 * canvas.size, "en")
    frame = [(left, top), (left, bottom), (right, bottom), (right, top), (left, top)]
    canvas.stroke(frame[: chance.pick([3, 5])], width)
    step = max(2.5 * writer.size, chance.between(30, 90))
    for at in np.arange(0, min(right - left, bottom - top), step).tolist():
        canvas.box(left + at, bottom - 7 * unit, width, 7 * unit)
        canvas.box(left, bottom - at, 7 * unit, width)
        canvas.text(left - 6, bottom - at, writer.number()[:4], writer.font, "rm")
        canvas.text(left + at, bottom + 6, writer.number()[:3], writer.font, "mt")
    for _ in range(chance.whole(1, 3)):
        symbol = "dot" if chance.of(0.6) else chance.pick(["plus", "cross", "ring", "triangle"])
        along, across = chance.rng.normal(0, 1, (2, int(chance.scale(25, 500))))
        rise = chance.normal(0.3) * along + chance.normal(0.08) * along**2
        points = np.stack(
            [along * chance.scale(0.1, 0.4), rise + across * chance.scale(0.02, 0.2)], 1
        )
        points += chance.rng.uniform(0.3, 0.7, 2)
        points = points[(abs(points - 0.5) < 0.5).all(1)] * (right - left, bottom - top)
        stroke = unit * chance.scale(1, 6) if symbol == "dot" else width
        _scatter(canvas, points + np.array([left, top]), symbol, max(2, 4 * unit), stroke)


def fine_leaders(canvas: Canvas) -> None:
    """Leaders, grids and guides of dots and dashes that are a pixel or two thick, as on a fax. The
    scanner misses some, and a slant moves them from row to row."""
    chance, writer = canvas.chance, Writer(canvas.chance, min(canvas.size, 30), "en")
    length, height = chance.pick([1, 1, 2, 2, 3, chance.whole(3, 9)]), chance.pick([1, 1, 1, 2])
    gap, slope = length + chance.scale(1.5, 14), chance.pick([0, chance.normal(0.01)])
    missed, ragged = chance.pick([0, 0.05, 0.25]), chance.pick([0, 0.3, 0.6])
    for y in canvas.baselines(writer.size * chance.scale(1.2, 6)):
        start, end = chance.between(-100, 250), chance.between(330, 600)
        if chance.of(0.7):
            canvas.text(start - 4, y, writer.line(chance.scale(20, 200)), writer.font, "rs")
            canvas.text(end + 4, y + slope * end, writer.number(), writer.font)
        for x in np.arange(start, end, gap).tolist():
            if not chance.of(missed):
                sides = length + chance.normal(ragged), height + chance.normal(ragged / 2)
                canvas.box(x, y - 1 + slope * x, *sides)


def arabic_hand(canvas: Canvas) -> None:
    """Naskh or nastaliq, shaken as a hand shakes it. Its dots drift away from their letters."""
    chance, size = canvas.chance, max(canvas.size, 20)
    writer = Writer(chance, size, chance.pick(["ar", "fa"]))
    faces = font_files(":lang=fa", ("nastaliq",) if chance.of(0.5) else ("amiri", "naskh"))
    font = writer.font.font_variant(chance.pick(faces))
    for y in canvas.baselines(size * chance.scale(1.1, 2.2)):
        canvas.text(chance.between(-60, 60), y, writer.line(1.3 * SIDE), font)
    _, marks, boxes, _ = cv2.connectedComponentsWithStats((canvas.cover > 40).view(np.uint8))
    drift = size * chance.between(0.02, 0.1)
    for number in np.flatnonzero(boxes[:, 2:4].max(1) < 0.3 * size).tolist():
        x, y, across, down = boxes[number, :4].tolist()
        box = np.s_[y : y + down, x : x + across]
        dot = canvas.cover[box] * (marks[box] == number)
        canvas.cover[box] -= dot
        dot = cv2.resize(dot, [round(n * chance.scale(0.7, 1.3)) for n in (across, down)])
        canvas.paste(dot, round(x + chance.normal(drift)), round(y + chance.normal(drift)))
    turn = cv2.getRotationMatrix2D((SIDE / 2, SIDE / 2), chance.pick([0, 0, chance.normal(40)]), 1)
    turned = cv2.warpAffine(canvas.cover, turn, (SIDE, SIDE), borderMode=cv2.BORDER_WRAP)
    rows, columns = (
        place + size * chance.between(0.02, 0.07) * chance.noise((SIDE, SIDE), size / 3)
        for place in np.indices((SIDE, SIDE), np.float32)
    )
    canvas.cover = cv2.remap(turned, columns, rows, cv2.INTER_LINEAR)
