"""Pages as a thumbnail shows them, where words are only grey dashes."""

import cv2
import numpy as np

from ..chance import Chance, Plane, blur
from ..grey.photographs import continuous_tone
from ..grey.writing import Shape, lettered
from ..words import Writer


def greeked(chance: Chance, shape: Shape, pitch: float, *, is_table: bool = False) -> Plane:
    """The cover of lines of text that are this many pixels apart."""
    line, within = np.divmod(np.arange(shape[0]) / pitch, 1)
    count, across = int(line[-1]) + 1, np.arange(shape[1]) / shape[1]
    body = (pitch * (chance.between(0.2, 0.36) - abs(within - 0.5)) + 0.5).clip(0, 1)
    ends = np.where(
        chance.rng.random(count) < chance.pick([0.08, 0.2, 0.7]), chance.rng.random(count), 1
    )
    ends -= chance.pick([0, 0, 0.15]) * chance.rng.random(count)
    ends *= chance.rng.random(count) > chance.pick([0, 0.05, 0.3])
    words = chance.noise((count, shape[1]), max(0.4, pitch / 6), 0.3) > -1.1
    words &= across < ends[:, None]
    if is_table:
        columns = chance.noise((1, shape[1]), chance.scale(2, 12))
        words &= columns + 0.25 * chance.noise((count, shape[1]), 4, 0.3) > chance.between(
            -0.3, 0.8
        )
    letters = (1 + 0.45 * chance.noise(shape, max(0.4, pitch / 14), max(0.4, pitch / 9))).clip(0)
    cover = body[:, None] * words[line.astype(int)] * letters * chance.between(0.3, 0.8)
    return cover.clip(0, 1).astype(np.float32)


def typeset(
    chance: Chance, shape: Shape, pitch: float, margins: Plane, columns: float = 2
) -> Plane:
    """The cover of one page. Its left, top, right and bottom margins are shares of its sides.
    `columns` is the weight of a layout in columns."""
    cover, (height, width) = np.zeros(shape, np.float32), shape
    left, top, right, bottom = (margins * (width, height, width, height)).astype(int).tolist()
    block = cover[top : height - bottom, left : width - right]
    if min(block.shape) < 24:
        return cover
    kind = chance.weighted(
        {"prose": 6, "columns": columns, "table": 2 + 3 * (width > height), "down": 1.5}
    )
    if kind == "down":
        block[:] = greeked(chance, (block.shape[1], len(block)), 1.4 * pitch).T
    else:
        block[:] = greeked(chance, (len(block), block.shape[1]), pitch, is_table=kind == "table")
    if kind == "columns":
        count, gap = chance.pick([2, 2, 3, 4]), int(chance.scale(1, 9))
        is_ruled = chance.of(0.3)
        places = (np.arange(1, count) + chance.pick([0, 0, chance.between(-0.6, 0.6)])) / count
        # A heading may run across the columns.
        rows = slice(chance.pick([0, 0, chance.whole(0, len(block) // 4)]), None)
        for x in (places * block.shape[1]).astype(int).tolist():
            block[rows, max(0, x - gap) : x + gap] = 0
            block[rows, x] = is_ruled * chance.between(0.3, 1)
    if kind == "table" and chance.of(0.5):
        rule = chance.between(0.2, 0.9)
        block[:: int(pitch * chance.scale(1, 8)) + 1] = block[-1] = rule
        for _ in range(chance.pick([0, 2, 6])):
            block[:, [0, chance.whole(0, block.shape[1] - 1), -1]] = rule
    if chance.of(0.3):
        _figure(chance, block)
    if chance.of(0.25):
        block[int(len(block) * chance.between(0.1, 0.9)) :] = 0
    if chance.of(0.6) and top > 2 * pitch:
        # A running head, and the page's number.
        head = greeked(chance, (int(pitch) + 1, block.shape[1]), pitch, is_table=True)
        cover[top - int(2 * pitch) :, left : width - right][: len(head)] = head
    if chance.of(0.12 if kind != "down" else 0.6):
        block[[0, -1]] = block[:, [0, -1]] = chance.between(0.4, 1)
    if kind == "down" and chance.of(0.4):
        block[:, :: int(1.4 * pitch)] = chance.between(0.3, 0.8)
    return cover


def _figure(chance: Chance, block: Plane) -> None:
    height, width = (max(12, int(side * chance.between(0.25, 1))) for side in block.shape)
    top, left = chance.whole(0, len(block) - height), chance.whole(0, block.shape[1] - width)
    area = block[top : top + height, left : left + width]
    if chance.of(0.5):
        area[:] = plate(chance, (height, width))
    else:
        contours = abs(chance.noise(area.shape, chance.scale(6, 30)))
        area[:] = (1 - contours / chance.scale(0.03, 0.1)).clip(0) * chance.between(0.3, 0.9)


def plate(chance: Chance, shape: Shape) -> Plane:
    """The cover of something dark that is meant: a photograph, a woodcut, a bar code, or a panel
    with light words."""
    kind = chance.weighted({"photograph": 3, "woodcut": 3, "bars": 0.7, "panel": 4})
    if kind == "photograph":
        return 1 - continuous_tone(chance, shape)[0][1] ** chance.scale(0.8, 3)
    if kind == "bars":
        return np.broadcast_to(chance.noise((1, shape[1]), chance.scale(0.4, 2)) > 0, shape) * 1.0
    if kind == "woodcut":
        cuts = chance.noise(shape, chance.scale(0.5, 6), chance.scale(0.5, 2))
        cuts += chance.between(0, 0.8) * chance.noise(shape, chance.scale(8, 40))
        return 1 - (2 * (cuts - chance.between(0.8, 2.3))).clip(0, chance.between(0.5, 1))
    words = np.zeros(shape, np.float32)
    height, width = (max(6, int(side * chance.between(0.2, 0.9))) for side in shape)
    height, width = min(height, shape[0]), min(width, shape[1])
    top, left = chance.whole(0, shape[0] - height), chance.whole(0, shape[1] - width)
    if chance.of(0.5) and height > 10:
        writer = Writer(chance, min(0.8 * height, chance.scale(8, 26)), "en")
        own = lettered(chance, writer, (height, width))
    else:
        own = 1.4 * greeked(chance, (height, width), min(height / 1.2, chance.scale(5, 12)))
    words[top : top + height, left : left + width] = own
    return 1 - blur(words, 0.35).clip(0, 1)


def with_edge_plate(chance: Chance, cover: Plane) -> None:
    """A banner, a side bar or a picture that runs off the page."""
    view = np.rot90(cover, chance.whole(0, 3))
    depth = max(8, int(len(view) * chance.scale(0.04, 0.5)))
    length = chance.pick([1, 1, chance.between(0.2, 0.8)]) * view.shape[1]
    start = chance.whole(0, view.shape[1] - int(length))
    area = view[:depth, start : start + max(8, int(length))]
    turns = chance.pick([0, 1]) if area.shape[0] < area.shape[1] else 0
    area[:] = np.rot90(plate(chance, np.rot90(area, turns).shape), -turns)


def dust(chance: Chance, shape: Shape) -> Plane:
    specks = chance.rng.random(shape, np.float32) < chance.scale(1e-4, 0.02)
    cover = specks * chance.rng.random(shape, np.float32) * (chance.noise(shape, 40) > -0.5)
    return cv2.blur(cover, (chance.whole(1, 2),) * 2)
