"""Maps and plans: lines and names over areas of flat colour, which count as paper."""

import cv2
import numpy as np

from .. import artwork
from ..canvas import Canvas
from ..chance import Plane, blur
from ..words import Writer
from . import printing
from .sheet import Sheet, colour, lightness
from .writing import written


def draw_map(sheet: Sheet) -> None:
    chance = sheet.chance
    areas, vivid = _areas(sheet), chance.between(0.1, 0.85)
    tints = [
        colour(chance.between(0, 1), vivid * chance.between(0, 1), chance.between(0.68, 1))
        for _ in range(int(areas.max()) + 1)
    ]
    fills = np.array(
        [tint.ravel() if lightness(tint) > 0.4 else (1, 1, 1) for tint in tints], np.float32
    )
    for plane, fill in zip(sheet.tones, fills.T, strict=True):
        plane *= fill[areas]
    sheet.faintest = 0.35
    if chance.of(0.8):
        pen = np.ones((2 + int(sheet.size * chance.between(0, 0.08)),) * 2, np.uint8)
        borders = blur(
            (cv2.morphologyEx(areas, cv2.MORPH_GRADIENT, pen) > 0).astype(np.float32), 0.5
        )
        printing.write(sheet, borders, _line_ink(sheet))
    for _ in range(chance.whole(0, 2)):
        roads = written(chance, artwork.lines, sheet.size, sheet.shape, chance.between(0, 90))
        printing.write(sheet, roads, _line_ink(sheet))
    for _ in range(chance.whole(1, 3)):
        names = written(
            chance,
            _names,
            sheet.size * chance.scale(0.7, 1.3),
            sheet.shape,
            chance.normal(chance.pick([0.1, 40])),
        )
        if chance.of(0.2):
            # A screen's map clears a halo round each name.
            sheet.paint(halo := cv2.dilate(names, np.ones((5, 5), np.uint8)), sheet.paper)
            sheet.black &= halo < 0.5
        grey = colour(0, 0, chance.pick([0.15, 0.15, chance.between(0.3, 0.75)]))
        printing.write(sheet, names, _line_ink(sheet) if chance.of(0.3) else grey)
        sheet.rare |= names > 0.5


def _line_ink(sheet: Sheet) -> Plane:
    chance = sheet.chance
    return colour(
        chance.pick([0.58, 0.58, 0, 0.08]), chance.between(0, 0.85), chance.between(0.2, 0.7)
    )


def _areas(sheet: Sheet) -> Plane:
    """A number for each pixel: countries between coasts, or the blocks of a town."""
    chance = sheet.chance
    if chance.of(0.7):
        reach = chance.scale(30, 140)
        height = sheet.noise(reach) + chance.between(0.03, 0.3) * sheet.noise(reach / 8)
        return (
            2 * (height * chance.between(0.4, 1) + 3).clip(0, 6).astype(np.uint8)
            + (sheet.noise(1.5 * reach) > 0)
        ).astype(np.uint8)
    areas, turn = np.zeros(sheet.shape, np.uint8), chance.between(0, 90)
    for _ in range(chance.whole(10, 90)):
        centre = chance.between(0, sheet.shape[1]), chance.between(0, sheet.shape[0])
        corners = cv2.boxPoints((centre, (chance.scale(25, 220), chance.scale(25, 220)), turn))
        cv2.fillPoly(areas, [corners.astype(np.int32)], (chance.whole(1, 5),))
    return areas


def _names(canvas: Canvas) -> None:
    chance = canvas.chance
    writer = Writer(chance, canvas.size, "en")
    for _ in range(chance.whole(2, 9)):
        (x, y), name = canvas.somewhere(), writer.word().title()
        canvas.text(x, y, " ".join(name.upper()) if chance.of(0.15) else name, writer.font)
        if chance.of(0.3):
            canvas.dot(x - 0.4 * canvas.size, y, 0.16 * canvas.size)
