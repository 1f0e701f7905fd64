"""What happens to paper, none of which is content."""

import cv2
import numpy as np

from ..chance import Plane, blur
from .sheet import Sheet, colour


def _brown(sheet: Sheet, depth: float) -> Plane:
    chance = sheet.chance
    return colour(
        chance.between(0.05, 0.13), chance.between(0, 0.9) * min(1, 1.5 * depth), 1 - depth
    )


def grain(sheet: Sheet, most: float) -> None:
    """Fibres, laid lines and mottling, up to this share of the faintest ink's contrast."""
    chance, scale = sheet.chance, (sheet.size / 40) ** 0.5
    reach = chance.scale(0.6, 2.5) * scale
    across, down = (max(0.4, reach * chance.pick([1, 1, 1, chance.scale(1, 5)])) for _ in range(2))
    texture = chance.between(0, 1) * sheet.noise(across, down)
    texture += chance.between(0, 0.8) * sheet.noise(chance.scale(3, 20) * scale)
    if chance.of(0.35):
        # Recycled and rag papers have dark fibres, and no light ones.
        texture -= chance.scale(0.7, 5) * (
            sheet.noise(chance.scale(0.6, 1.6)) - chance.between(1, 2)
        ).clip(0)
    if chance.of(0.3):
        texture *= (1 + 0.6 * sheet.noise(chance.scale(20, 120))).clip(0.1, 1.8)
    sheet.tones *= 1 + np.float32(chance.scale(0.15, 1) * most * sheet.faintest) * texture


def stains(sheet: Sheet) -> None:
    """Damp with its tide line, grease, and patches of grime."""
    chance = sheet.chance
    for _ in range(chance.whole(1, 2)):
        reach = chance.scale(7, 140)
        height = sheet.noise(reach) - chance.between(0.2, 2.2)
        height += chance.scale(0.02, 0.25) * sheet.noise(max(1.5, reach * chance.scale(0.04, 0.25)))
        amount = (height * reach / chance.scale(1.5, 50)).clip(0, 1)
        if chance.of(0.35):
            amount *= 1 - chance.between(0.3, 0.8) * (height * reach / chance.scale(8, 40)).clip(
                0, 1
            )
        depth = chance.scale(0.06, min(0.62, 0.15 + sheet.faintest))
        sheet.dye(amount, _brown(sheet, depth))
        sheet.faintest *= 1 - depth / 2


def slip(sheet: Sheet) -> None:
    """The browned mark of tape, or of a cutting that lay on the page."""
    chance, inside = sheet.chance, np.zeros(sheet.shape, np.float32)
    inside[sheet.somewhere(chance.scale(60, 700), chance.scale(150, 700), 0.2)] = 1
    mottle = 1 + chance.between(0.05, 0.4) * sheet.noise(chance.scale(10, 90))
    mottle += chance.between(0, 0.12) * sheet.noise(chance.scale(1, 6))
    depth = chance.between(0.1, min(0.5, 0.15 + sheet.faintest))
    sheet.dye((blur(inside, chance.scale(0.7, 5)) * mottle).clip(0, 1.5), _brown(sheet, depth))
    sheet.faintest *= 1 - depth / 2


def grit(sheet: Sheet) -> None:
    """A copy or a microfilm turns a shadow to coarse grain."""
    chance = sheet.chance
    shade = sheet.slope(chance.pick([0, np.pi, chance.between(0, 7)])) / chance.scale(100, 400)
    shade = (shade + chance.between(-0.5, 0.3) + chance.between(0, 0.3) * sheet.noise(60)).clip(
        0, 1
    )
    grains = 1 + chance.between(0.15, 0.45) * sheet.noise(chance.scale(0.5, 1.5))
    sheet.tones *= 1 - (min(0.6, sheet.faintest) * shade * grains).clip(0, 0.8)


def flecks(sheet: Sheet) -> None:
    """Foxing and bits of fibre, well short of the ink's depth."""
    chance, marks = sheet.chance, np.zeros(sheet.shape, np.float32)
    radius, is_fibre = chance.scale(0.7, 7), chance.of(0.3)
    for _ in range(int(chance.scale(4, 600 / radius))):
        centre = chance.whole(0, sheet.shape[1]), chance.whole(0, sheet.shape[0])
        own = radius * chance.scale(0.4, 2)
        axes = (int(4 * own), 0) if is_fibre else (int(own * chance.between(1, 1.6)), int(own))
        cv2.ellipse(
            marks, centre, axes, chance.between(0, 180), 0, 360, (chance.scale(0.2, 1),), -1
        )
    marks = blur(marks, 0.6 if is_fibre else radius * chance.between(0.3, 0.9))
    sheet.dye(marks, _brown(sheet, min(0.45, sheet.faintest * chance.between(0.2, 0.75))))


def foxing(sheet: Sheet) -> None:
    """Soft brown spots all over, and edges that have darkened."""
    chance = sheet.chance
    if chance.of(0.7):
        reach = chance.scale(2.5, 16)
        spots = sheet.noise(reach) + 0.25 * sheet.noise(reach / 4) - chance.between(0.6, 2.4)
        sheet.dye((spots * chance.scale(0.5, 2)).clip(0, 1), _brown(sheet, chance.scale(0.05, 0.3)))
    if chance.of(0.5):
        turn = chance.whole(0, 3)
        inward = sheet.shape[1 - turn % 2] / 2 - sheet.slope(turn * np.pi / 2)
        shade = np.exp(-inward / chance.scale(6, 120)) * (
            1 + 0.12 * sheet.noise(chance.scale(1, 9))
        )
        sheet.dye(shade, colour(0.09, chance.between(0, 0.4), chance.between(0.35, 0.9)))


def folds(sheet: Sheet) -> None:
    """A crease, and a step in the light across it."""
    chance = sheet.chance
    for _ in range(chance.whole(1, 3)):
        heading = chance.pick([0, np.pi / 2, chance.between(0, 7)]) + chance.normal(0.02)
        away = (
            sheet.slope(heading)
            + chance.normal(180)
            + chance.scale(0.3, 4) * sheet.noise(chance.scale(8, 60))
        )
        crease = (1 - abs(away) / chance.scale(1.2, 7)).clip(0) * (
            0.6 + 0.35 * sheet.noise(chance.scale(3, 30))
        ).clip(0)
        side = (away / 2).clip(0, 1) / (1 + abs(away) / chance.scale(5, 80))
        depth = min(0.3, sheet.faintest * 0.55)
        sheet.tones *= (
            1 - depth * chance.between(-0.4, 1) * crease - chance.between(-0.08, 0.18) * side
        )
