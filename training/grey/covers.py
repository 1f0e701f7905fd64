"""Covers, cards, slides and signs: light and dark lettering on wide grounds of any tone."""

import cv2
import numpy as np

from .. import artwork
from ..chance import Plane, blur
from ..words import Writer
from .sheet import Box, Sheet, any_colour, colour, is_dark_behind, lightness, shape_of
from .writing import lettered, written

# The least step in lightness from a ground to its letters.
LEAST_STEP = 0.13


def draw_cover(sheet: Sheet) -> None:
    """One ground, or a few that meet at straight edges."""
    chance = sheet.chance
    for number in range(chance.pick([1, 1, 1, 2, 2, 3])):
        inside = np.ones(sheet.shape, np.float32)
        for _ in range(chance.whole(1, 2) if number else 0):
            heading = chance.pick([np.pi / 2 * chance.whole(0, 3), chance.between(0, 7)])
            inside *= (sheet.slope(heading) + chance.between(-100, 140)).clip(0, 1)
        ground = chance.pick([any_colour(chance, 0.25), colour(0, 0, chance.between(0.25, 0.75))])
        ground = sheet.paper if number and chance.of(0.4) else ground
        _letter(sheet, inside, ground, chance.whole(2, 7))


def margin_bar(sheet: Sheet) -> None:
    """A dark header, footer or side bar that runs off the page, with a number or a few words."""
    chance, inside = sheet.chance, np.zeros(sheet.shape, np.float32)
    for turns in chance.rng.permutation(4)[: chance.pick([1, 1, 2])].tolist():
        np.rot90(inside, turns)[: int(sheet.size * chance.scale(1.8, 9))] = 1
    _letter(sheet, inside, any_colour(chance) * chance.scale(0.08, 0.45), chance.pick([1, 1, 2]))


def _letter(sheet: Sheet, inside: Plane, ground: Plane, count: int) -> None:
    chance, is_inside = sheet.chance, inside > 0.5
    for plane in sheet.labels:
        plane &= ~is_inside
    shade = 1 + chance.pick([0, 1]) * chance.scale(0.01, 0.08) * sheet.noise(chance.scale(30, 200))
    shade += chance.pick([0, 1]) * chance.scale(0.005, 0.04) * sheet.noise(chance.scale(0.6, 3))
    sheet.paint(inside, ground * shade)
    light, dark = (_tint(sheet, ground, way) for way in (1, -1))
    on_black = light is not None and is_dark_behind(ground, light)
    tints = [t for t in (light, light, None if on_black else dark) if t is not None]
    sheet.black |= is_inside & on_black
    room = is_inside.copy()
    for number in range(count if tints else 0):
        cover = _block(sheet, room, is_sparse=count < 3)
        tint = tints[0] if number == 0 else chance.pick(tints)
        wear = chance.pick([0, 0, 0.15]) * sheet.noise(chance.scale(0.7, 5))
        sheet.paint(cover * (1 - abs(wear)).clip(0.5), tint)
        sheet.note_contrast(tint - ground)
        sheet.black ^= (strokes := sheet.strokes_of(cover))
        sheet.rare |= strokes
        sheet.light |= strokes & (tint is light)


def _tint(sheet: Sheet, ground: Plane, way: int) -> Plane | None:
    """A colour that is lighter than the ground, or darker, if one is soon found."""
    chance = sheet.chance
    for _ in range(6):
        grey = colour(0.12, chance.pick([0, 0.2]), 0.5 + way * chance.between(0.25, 0.5))
        tint = chance.pick([grey, grey, any_colour(chance, 0.7 if way > 0 else 0.1)])
        if way * lightness(tint - ground) > LEAST_STEP:
            return tint
    return None


def _block(sheet: Sheet, room: Plane, *, is_sparse: bool) -> Plane:
    """Some writing or drawing, in a place that is then taken from `room`."""
    chance, cover = sheet.chance, np.zeros(sheet.shape, np.float32)
    size = sheet.size * (1 if chance.of(0.8 if is_sparse else 0.5) else chance.scale(1.3, 5))
    size, is_lone = min(size, 220), chance.of(0.6 if is_sparse else 0.1)
    height = size * (1.4 if is_lone else chance.scale(1.4, 6))
    width = size * (chance.scale(1.3, 4) if is_lone else chance.scale(4, 25))
    box = _place(sheet, room, height, width, 1.3 * size)
    if box is None:
        return cover
    if not is_sparse and chance.of(0.15):
        drawing = chance.pick([artwork.diagram, artwork.lines, artwork.handwriting])
        cover[box] = written(chance, drawing, size, shape_of(box), 0)
    else:
        writer = Writer(chance, size, "en" if is_lone else "")
        text = str(int(chance.scale(1, 300))) if is_lone and chance.of(0.7) else ""
        cover[box] = lettered(chance, writer, shape_of(box), text=text)
    if size > 45 and chance.of(0.4):
        bold = 1 + int(size * chance.between(0.02, 0.1))
        cover[:] = cv2.dilate(cover, np.ones((bold, bold), np.uint8))
    cover *= room
    room[box] = False
    return blur(cover, 0.4)


def _place(sheet: Sheet, room: Plane, height: float, width: float, least: float) -> Box | None:
    for _ in range(40):
        box = sheet.somewhere(height, width)
        if room[box[0], box[1]][::4, ::4].all():
            return box
        height, width = max(least, 0.9 * height), max(least, 0.92 * width)
    return None
