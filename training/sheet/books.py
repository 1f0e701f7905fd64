"""Open books and single leaves, photographed, scanned or copied in two tones."""

from typing import NamedTuple

import cv2
import numpy as np

from ..chance import Chance, Plane, blur
from ..grey.desks import desk
from ..grey.sheet import Sheet, any_colour, colour
from ..grey.writing import Shape
from .typesetting import dust, typeset, with_edge_plate


class Laid(NamedTuple):
    """By pixel: how much of it is sheet, and its distance from a gutter."""

    on_sheet: Plane
    from_gutter: Plane | None = None


def lay_book(sheet: Sheet, *, is_open: bool, is_copy: bool) -> Laid:
    """Draws a spread, or else one page. A copy has only black and white."""
    chance, shape = sheet.chance, sheet.shape
    corners, middle = _corners(chance, shape, is_open=is_open, is_flat=is_copy or chance.of(0.5))
    height, width = (max(64, int(np.hypot(*(corners[n] - corners[0])))) for n in (3, 1))
    gutter = int(middle * width)
    cover = _pages(chance, (height, width), gutter if is_open else None)

    flat = np.array([(0, 0), (width, 0), (width, height), (0, height)], np.float32)
    back = cv2.getPerspectiveTransform(corners.astype(np.float32), flat)
    places = np.mgrid[: shape[0], : shape[1]][::-1].transpose(1, 2, 0).astype(np.float32)
    x, y = cv2.perspectiveTransform(places, back).transpose(2, 0, 1)
    away = abs(x - gutter)
    if is_open:
        # The leaves rise out of the gutter.
        rise = chance.pick([0, chance.scale(0.5, 14)]) * np.exp(-away / chance.scale(6, 50))
        y = y + rise * (2 * y / height - chance.pick([1, 1, chance.between(-0.5, 2.5)]))
    rough = chance.pick([0, 0.4, 1]) * sheet.noise(chance.scale(1, 20))
    within = np.minimum(np.minimum(x, width - 1 - x), np.minimum(y, height - 1 - y)) + rough
    on_sheet = (within + 0.5).clip(0, 1)
    ink = cv2.remap(cover, x, y, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
    shade = _gutter_shade(sheet, x - gutter) if is_open else np.zeros(shape, np.float32)
    if is_open and shape[0] > 0.95 * shape[1]:
        # With nothing to mark it, this gutter could as well be the gap between two columns.
        shade = np.maximum(shade, chance.between(0.75 if is_copy else 0.2, 0.9) * np.exp(-away / 4))
    if is_copy:
        on_sheet = _copied(sheet, ink, shade, within)
    else:
        _photographed(sheet, ink, shade, within, away if is_open else None)
    return Laid(on_sheet, np.where(within > -2, away, np.inf) if is_open else None)


def _corners(chance: Chance, shape: Shape, *, is_open: bool, is_flat: bool) -> tuple[Plane, float]:
    """As x and y, clockwise; and the share of the width that lies left of the gutter."""
    extent = np.array(shape[::-1])
    insets = [
        chance.pick([-0.02, chance.scale(0.004, 0.05), chance.scale(0.02, 0.16)]) for _ in range(4)
    ]
    if chance.of(0.16):
        insets = [chance.between(0.02, 0.36) for _ in range(4)]
    left, top, right, bottom = insets
    if is_open and shape[0] > 0.95 * shape[1]:
        # One page fills the frame, and the other runs out of it.
        shown = chance.between(0.03, 0.36)
        left = shown - (1 - right - shown)
    elif is_open and chance.of(0.3):
        left -= chance.between(0, 0.2)
    left, right = (left, right) if chance.of(0.5) else (right, left)
    shares = [(left, top), (1 - right, top), (1 - right, 1 - bottom), (left, 1 - bottom)]
    corners = (np.array(shares) - 0.5) * extent
    corners += chance.rng.normal(0, 0.5 if is_flat else chance.scale(1, 10), (4, 2))
    turn = chance.normal(chance.pick([0.004, 0.02] if is_flat else [0.02, 0.08]))
    corners = corners @ [[np.cos(turn), np.sin(turn)], [-np.sin(turn), np.cos(turn)]]
    return corners + extent / 2, 0.5 + chance.normal(0.012)


def _pages(chance: Chance, shape: Shape, gutter: int | None) -> Plane:
    pitch = shape[0] / chance.scale(16, 70)
    margins = np.array([chance.scale(0.04, 0.2) for _ in range(4)])
    if gutter is None:
        # Many images are cut close to the print, or out of the middle of it.
        margins *= chance.pick([1, 1, 0.3, 0])
        cover = typeset(chance, shape, max(3, pitch), margins, columns=6)
        for _ in range(chance.pick([0, 0, 0, 1, 1, 2])):
            with_edge_plate(chance, cover)
        return cover
    # Facing pages mirror each other's margins.
    sides = [(gutter, margins), (shape[1] - gutter, margins[[2, 1, 0, 3]])]
    margins[2] *= chance.pick([1, 1, 1, 0.3])
    halves = [typeset(chance, (shape[0], width), max(3, pitch), own) for width, own in sides]
    if chance.of(0.15):
        chance.pick(halves)[:] *= chance.pick([0, 0.08])
    if chance.of(0.06):
        with_edge_plate(chance, chance.pick(halves))
    return np.hstack(halves)


def _gutter_shade(sheet: Sheet, beyond: Plane) -> Plane:
    """The share of the light that the gutter takes: a fine crease, and a slope on either side."""
    chance = sheet.chance
    crease = np.exp(-np.square(beyond / chance.scale(0.5, 2.5))) * chance.scale(0.06, 0.9)
    crease *= (1 + chance.between(0, 0.6) * sheet.noise(30, chance.scale(3, 60))).clip(0, 1.2)
    depth, reach = chance.scale(0.02, 0.7), chance.scale(2, 30)
    sides = [
        depth * chance.between(0.2, 1) * np.exp(-abs(beyond) / (reach * chance.scale(0.5, 2)))
        for _ in range(2)
    ]
    return (1 - (1 - crease) * (1 - np.where(beyond > 0, *sides))).astype(np.float32)


def _photographed(
    sheet: Sheet, ink: Plane, shade: Plane, within: Plane, away: Plane | None
) -> None:
    chance, shape = sheet.chance, sheet.shape
    paper = colour(chance.between(0.06, 0.16), chance.scale(0.01, 0.45), chance.between(0.6, 1))
    sheet.tones = desk(chance, shape, paper=paper if chance.of(0.12) else None)
    if chance.of(0.4):
        sheet.tones = colour(0, 0, chance.pick([0.03, 0.1, 0.5, 0.95])) + 0.01 * sheet.noise(20)
    if chance.of(0.12):
        # A pale ground, as on a microfilm.
        sheet.tones, paper = (
            colour(0, 0, 0.93) + 0.01 * sheet.noise(60),
            paper * chance.between(0.7, 0.95),
        )
    if chance.of(0.15):
        # A ruler, or a chart of colours.
        box = sheet.somewhere(chance.between(8, 22), chance.between(80, 400))
        steps = chance.rng.random((3, 1, 60), np.float32).repeat(chance.whole(7, 14), 2)
        sheet.tones[:, box[0], box[1]] = steps[..., : box[1].stop - box[1].start] ** chance.pick(
            [1, 0.1]
        )
    if away is not None and chance.of(0.25):
        # The gap in a cradle.
        sheet.paint((chance.scale(2, 8) - away).clip(0, 1), colour(0, 0, 0.05))
    if chance.of(0.6 if away is not None else 0.15):
        reach, shift = chance.scale(1.5, 12), chance.whole(-6, 6)
        boards = np.roll((within + reach + chance.between(0, 4)).clip(0, 1), shift // 2, 1)
        sheet.paint(boards * chance.of(0.7), any_colour(chance, 0.05) * chance.between(0.2, 0.8))
        leaves = chance.between(0.55, 0.9) + 0.1 * np.sin(within * chance.scale(0.7, 3))
        stack = np.roll(cv2.dilate((within + 1).clip(0, 1), np.ones((1, int(2 * reach)))), shift, 1)
        sheet.paint(stack, paper * leaves)
    sheet.dye(blur((within + 1).clip(0, 1), 1.5), colour(0, 0, chance.between(0.5, 0.95)))
    grime = chance.pick([0, chance.between(0, 0.4)]) * np.exp(-within.clip(0) / chance.scale(2, 30))
    mottle = 1 + chance.scale(0.004, 0.05) * sheet.noise(chance.scale(2, 50))
    tint = colour(0, 0, 0.05) if chance.of(0.6) else any_colour(chance, 0.1) * 0.5
    page = paper * (1 - ink * (1 - tint)) * ((1 - shade) * (1 - grime) * mottle)
    sheet.paint((within + 0.5).clip(0, 1), page)


def _copied(sheet: Sheet, ink: Plane, shade: Plane, within: Plane) -> Plane:
    """Gives the sheet. A white lid cannot be told from it, and so counts as part of it."""
    chance = sheet.chance
    grit = chance.between(0, 0.25) * sheet.noise(0.6)
    past = (0.5 - within / chance.pick([1, 1, 1, chance.scale(1, 8)]) + grit).clip(0, 1)
    past *= within < 5
    if chance.of(0.25):
        past *= (sheet.noise(chance.scale(20, 150)) * chance.scale(1, 20) + 1).clip(0, 1)
    if chance.of(0.25):
        # The lid shows white again beyond the shadow of the edge.
        past *= (within + chance.scale(1, 14)).clip(0, 1)
    if chance.of(0.3):
        past *= 1 - dust(chance, sheet.shape) - (abs(grit) if chance.of(0.3) else 0)
    past *= not chance.of(0.25)
    gutter = ((shade - chance.between(0.2, 0.6)) * chance.scale(3, 20) + grit * (shade > 0.1)).clip(
        0, 1
    )
    black = np.maximum.reduce([ink, past, gutter, dust(chance, sheet.shape)])
    sheet.tones = np.stack([1 - black.clip(0, 1)] * 3).astype(np.float32)
    is_border = cv2.morphologyEx(past.astype(np.float32), cv2.MORPH_CLOSE, np.ones((3, 3))) > 0.35
    return 1 - is_border.astype(np.float32)


def hold(sheet: Sheet, on_sheet: Plane) -> Plane:
    """A finger or two over the sheet's edge. Gives how much of each pixel they cover."""
    chance, cover = sheet.chance, np.zeros(sheet.shape, np.float32)
    edge = np.argwhere(np.diff(np.pad(on_sheet > 0.5, [(0, 0), (1, 1)]), axis=1))
    if not len(edge):
        return cover
    y, x = edge[chance.whole(0, len(edge) - 1)].tolist()
    inward, width = 1 if 2 * x < sheet.shape[1] else -1, chance.whole(10, 24)
    for number in range(chance.pick([1, 1, 2, 4])):
        tip = x + inward * chance.whole(0, 16), y + number * width
        root = x - inward * 90, tip[1] + chance.whole(10, 70)
        cv2.line(cover, tip, root, (1,), width)
    skin = colour(chance.between(0.02, 0.08), chance.between(0.25, 0.55), chance.between(0.3, 0.9))
    sheet.dye(blur(cover, 3), colour(0, 0, 0.6))
    sheet.paint(cover := blur(cover, 0.7), skin * (0.5 + 0.5 * blur(cover, 4)))
    return cover
