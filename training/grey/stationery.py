"""What is on the paper before it is written on, and forms that have been filled in."""

import cv2
import numpy as np

from ..canvas import Canvas
from ..chance import Plane, blur
from ..words import Writer
from . import printing
from .sheet import Sheet, colour, grown, lightness


def _canvas(sheet: Sheet) -> Canvas:
    canvas = Canvas(sheet.chance, sheet.size)
    canvas.cover = np.zeros(sheet.shape, np.uint8)
    return canvas


def _cover(canvas: Canvas) -> Plane:
    return canvas.cover / np.float32(255)


def ruling(sheet: Sheet) -> None:
    """The guide lines of ruled or squared paper, which are paler than the writing or of a pale
    colour. They count as paper."""
    chance, tilt = sheet.chance, sheet.chance.normal(sheet.chance.pick([0.003, 0.03]))
    is_squared, width = chance.of(0.35), sheet.size * chance.scale(0.03, 0.085)
    pitch = sheet.size * (chance.between(0.5, 1.4) if is_squared else chance.between(1.1, 2.5))

    def lines(heading: float, pitch: float) -> Plane:
        away = sheet.slope(heading + tilt) / pitch + chance.between(0, 1)
        return (0.5 + width / 2 - pitch * abs(away - np.rint(away))).clip(0, 1)

    cover = lines(np.pi / 2, pitch)
    cover = np.maximum(cover, lines(0, pitch)) if is_squared else cover
    cover *= (1 + chance.between(0, 0.3) * sheet.noise(chance.scale(3, 60))).clip(0)
    if chance.of(0.25):
        depth = min(0.3, sheet.faintest * chance.between(0.15, 0.6))
        tint = colour(0.6, chance.between(0, 0.3) * depth, 1 - depth)
    else:
        strength = min(chance.between(0.15, 0.55), 0.22 + 1.2 * sheet.faintest)
        hue = chance.pick([0.57, 0.57, 0.6, 0.66, 0.72, 0.45]) + chance.normal(0.02)
        tint = colour(hue, strength * chance.between(0.5, 1), 1 - strength * chance.between(0, 0.4))
    sheet.dye(cover, tint)
    sheet.rare |= (cover > 0.3) & ~sheet.black
    if chance.of(0.65):
        margin = lines(0, sheet.shape[1] * chance.between(0.9, 1.2))
        sheet.rare |= (margin > 0.3) & ~sheet.black
        sheet.dye(
            margin,
            colour(chance.normal(0.03) - 0.02, chance.between(0.2, 0.6), chance.between(0.85, 1)),
        )


def watermark(sheet: Sheet) -> None:
    """A pale word far larger than the print, which runs under it and counts as paper."""
    chance, (height, width) = sheet.chance, sheet.shape
    zoom = sheet.size * chance.scale(6.3, 13) / 60
    writer, canvas = Writer(chance, 60, "en", "usual"), Canvas(chance, 60)
    canvas.text(256, 256, writer.line(120).upper(), writer.font, "mm")
    bold = cv2.dilate(_cover(canvas), np.ones((chance.whole(2, 6),) * 2, np.uint8))
    place = cv2.getRotationMatrix2D(
        (256, 256), chance.pick([0, 1, 1, 1]) * chance.between(20, 55), zoom
    )
    place[:, 2] += np.array([side * chance.between(0.3, 0.7) - 256 for side in (width, height)])
    cover = ((cv2.warpAffine(blur(bold, 0.7), place, (width, height)) - 0.5) * 2 * zoom + 0.5).clip(
        0, 1
    )
    tint = colour(0, 0, chance.between(0.6, 0.92))
    if chance.of(0.6):
        tint = colour(
            chance.pick([0, 0.95, 0.6, chance.between(0, 1)]),
            chance.between(0.15, 0.6),
            chance.between(0.85, 1),
        )
    sheet.dye(cover, tint)
    sheet.rare |= grown(cover > 0.5, 2) & (sheet.black | grown(cover < 0.5, 3))
    sheet.faintest *= lightness(tint)


def typed_form(sheet: Sheet) -> None:
    """Dark print, and answers from a dry ribbon or a light hand."""
    chance, size, (height, width) = sheet.chance, sheet.size, sheet.shape
    printed, answers = _canvas(sheet), _canvas(sheet)
    press = Writer(chance, size * chance.between(0.7, 1.2), "en")
    typist = Writer(chance, size, "en", chance.pick(["typed", "typed", "written"]))
    left, is_ruled = chance.between(0.1, 0.45) * width, chance.of(0.75)
    for y in np.arange(chance.between(0, 60), height, size * chance.between(1.4, 3)).tolist():
        printed.text(left - size / 2, y, press.word().title() + ":", press.font, "rs")
        if is_ruled:
            printed.box(left, y + 0.35 * size, width, 0.06 * size)
        answers.text(left + size / 3, y, typist.line(chance.between(40, width - left)), typist.font)
    printing.write(sheet, _cover(printed), colour(0, 0, chance.between(0.03, 0.3)))
    depth, cover = chance.scale(0.1, 0.45), _cover(answers)
    ink = colour(chance.pick([0.62, 0.75, 0]), chance.pick([0, 0, depth]), 1 - depth)
    struck = np.exp(chance.between(0.1, 0.55) * sheet.noise(size * chance.scale(0.3, 1.5)))
    sheet.dye(cover * struck.clip(0.3, 1.8), ink)
    sheet.note_contrast(0.45 * sheet.paper * (1 - ink))
    sheet.rare |= (strokes := sheet.strokes_of(cover))
    sheet.black |= strokes


def answer_sheet(sheet: Sheet) -> None:
    """Rows of bubbles or boxes, some shaded in. The shading is the answer, however pale."""
    chance, size, (height, width) = sheet.chance, sheet.size, sheet.shape
    printed, filled, pressure = _canvas(sheet), _canvas(sheet), np.zeros(sheet.shape, np.float32)
    down = size * chance.between(0.45, 1)
    across, is_round = down * chance.pick([1, 1, 1, chance.between(1, 1.8)]), chance.of(0.75)
    writer, choices = (
        Writer(chance, down * chance.between(0.9, 1.4), "en", "usual"),
        chance.whole(3, 6),
    )
    signs, pen = chance.pick(["ABCDEF", "abcdef", "012345", "      "]), max(1, round(0.1 * down))
    lightest, share = chance.scale(0.22, 0.7), chance.between(0.12, 0.35)
    darkest = chance.pick([0.95, 1.3 * lightest])

    def outline(canvas: Canvas, x: float, y: float, swell: float, pen: int) -> None:
        if is_round:
            canvas.ellipse(x, y, swell * across, swell * down, 0, pen)
        else:
            corners = [
                (int(x + way * swell * across), int(y + way * swell * down)) for way in (-1, 1)
            ]
            cv2.rectangle(canvas.cover, corners[0], corners[1], (255,), pen)

    columns = np.arange(chance.between(0, 80), width, across * chance.between(2.3, 3.6)).tolist()
    rows = np.arange(chance.between(0, 80), height, down * chance.between(2.3, 4.5)).tolist()
    for row, y in enumerate(rows):
        for column, x in enumerate(columns):
            if (place := column % (choices + 2)) == 0:
                printed.text(x, y, f"{row + 1}.", writer.font, "mm")
            elif place <= choices:
                outline(printed, x, y, 1, pen)
                printed.text(x, y, signs[place - 1], writer.font, "mm")
                if chance.of(share):
                    outline(
                        filled,
                        x + chance.normal(0.06 * down),
                        y + chance.normal(0.06 * down),
                        chance.between(0.85, 1.1),
                        -1,
                    )
                    near = np.s_[
                        max(0, int(y - 1.3 * down)) : int(y + 1.3 * down),
                        max(0, int(x - 1.2 * across)) : int(x + 1.2 * across),
                    ]
                    pressure[near] = chance.between(lightest, darkest)
    ink = printing.pale_ink(chance) if chance.of(0.3) else printing.any_ink(chance)
    printing.write(sheet, blur(_cover(printed), 0.5), ink)
    streaks = [chance.scale(0.6, 2), chance.scale(1, 12)][:: chance.pick([1, -1])]
    graphite = pressure * (1 + chance.between(0.03, 0.25) * sheet.noise(*streaks))
    tint = colour(0.64, 0.8, 0.55) if chance.of(0.15) else colour(0, 0, 0.05)
    sheet.dye((blur(_cover(filled), chance.scale(0.5, 1.5)) * graphite).clip(0, 1), tint)
    sheet.black |= filled.cover > 0
    sheet.rare |= grown(filled.cover > 0, 2) & (pressure < 0.6)
