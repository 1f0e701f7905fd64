"""Segmentation masks of thin or straight things, which look most like writing and drawing."""

import cv2
import numpy as np

from ..canvas import SIDE, Canvas

SHAPE = SIDE, SIDE


def vessels(canvas: Canvas) -> None:
    """Branching trees that taper, and break up at their tips."""
    chance = canvas.chance
    stems = [
        (np.array(canvas.somewhere()), chance.between(0, 7), chance.scale(2.5, 12))
        for _ in range(chance.whole(2, 6))
    ]
    while stems:
        start, heading, width = stems.pop()
        angles = heading + chance.rng.normal(0, 0.2, chance.whole(5, 22)).cumsum()
        points = start + 4 * np.stack([np.cos(angles), np.sin(angles)], 1).cumsum(0)
        canvas.stroke(np.vstack([start, points]), width)
        for share, turn in (0.85, 0.2), (0.5, 1):
            if share * width > 1.2 and chance.of(0.85):
                stems.append((points[-1], angles[-1] + chance.normal(turn), share * width))
    if chance.of(0.4):
        canvas.cover *= chance.noise(SHAPE, chance.scale(1.5, 5)) > chance.between(-1.8, -0.5)


def membranes(canvas: Canvas) -> None:
    """The walls between cells, or the lines of a watershed."""
    chance = canvas.chance
    seeds = chance.rng.random(SHAPE) > chance.scale(15, 500) / SIDE**2
    _, cells = cv2.distanceTransformWithLabels(seeds.view(np.uint8), cv2.DIST_L2, 5)
    rows, columns = (
        (place + chance.between(0, 6) * chance.noise(SHAPE, chance.scale(5, 25))).astype(int)
        for place in np.indices(SHAPE)
    )
    cells = cells[rows.clip(0, SIDE - 1), columns.clip(0, SIDE - 1)]
    walls = (cells != np.roll(cells, 1, 0)) | (cells != np.roll(cells, 1, 1))
    width = chance.whole(1, 6)
    canvas.paste(cv2.dilate(walls * np.uint8(255), np.ones((width, width), np.uint8)), 0, 0)


def pores(canvas: Canvas) -> None:
    """A cut through a smooth random field: winding blobs, or the thin sheets between them."""
    chance = canvas.chance
    height = chance.noise(SHAPE, reach := chance.scale(1.8, 12)) - chance.between(0, 1.3)
    is_inside = height > 0 if chance.of(0.6) else abs(height) < chance.scale(0.3, 2) / reach
    canvas.paste(is_inside * np.uint8(255), 0, 0)


def town(canvas: Canvas) -> None:
    """Roads or rows of buildings, seen from the air."""
    chance = canvas.chance
    side, has_roads = chance.scale(5, 40), chance.of(0.5)
    for y in canvas.baselines(side * chance.between(2, 6)):
        if has_roads:
            canvas.box(chance.between(-300, 200), y - 0.6 * side, SIDE, 0.3 * side)
            canvas.box(y, chance.between(-300, 200), 0.3 * side, SIDE)
        for x in canvas.baselines(side * chance.between(1.3, 2)) if chance.of(0.7) else ():
            for _ in range(chance.whole(0, 3)):
                corner = x + chance.normal(0.1 * side), y + chance.normal(0.1 * side)
                canvas.box(*corner, side * chance.between(0.4, 1), side * chance.between(0.4, 1))
    turn = cv2.getRotationMatrix2D((SIDE / 2, SIDE / 2), chance.pick([0, chance.between(0, 90)]), 1)
    canvas.cover = cv2.warpAffine(canvas.cover, turn, SHAPE)
