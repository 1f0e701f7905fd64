"""Thumbnails of sheets on desks and in scanners, and of pages that fill their image."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from perfect_denoise.networks.grey_unet import THUMBNAIL

from ..chance import Chance, Plane, blur
from ..grey import ageing, camera, panels, stationery
from ..grey.desks import crumpled, desk
from ..grey.pages import any_kind, any_shape, perhaps
from ..grey.photographs import continuous_tone
from ..grey.sheet import Sheet, any_colour, colour, shape_of
from ..grey.writing import Shape
from ..real.labels import INK
from ..real.store import read
from .books import hold, lay_book
from .typesetting import typeset


class Print(NamedTuple):
    """Something printed, as three planes of bytes. Only a real scan has the other two."""

    tones: Plane
    # The whole scan, and where that is surely sheet (1) or surely not (-1).
    whole: Plane | None = None
    known: Plane | None = None


# Gives one at random.
Prints = Callable[[], Print]


class Scene(NamedTuple):
    rgb: Plane
    on_sheet: Plane
    weights: Plane
    # By pixel, the distance from a gutter. None if it is not known whether there is one.
    from_gutter: Plane | None


def draw_print(scans: Sequence[Path], chance: Chance) -> Print:
    if not scans or chance.of(0.6):
        sheet = any_kind(chance)(chance, any_shape(chance))
        return Print(
            np.stack([cv2.convertScaleAbs(camera.shrunk(p, 2), alpha=255) for p in sheet.tones])
        )
    rgb, labels, _ = read(chance.pick(scans))
    factor = max(labels.shape) // THUMBNAIL + 1
    rgb, ink = (
        camera.shrunk(rgb, factor),
        camera.shrunk((labels == INK) * np.uint8(255), factor) > 20,
    )
    if ink.sum() < 100:
        return Print(rgb.transpose(2, 0, 1))
    points = cv2.findNonZero(ink.view(np.uint8))
    written = cv2.fillConvexPoly(np.zeros(ink.shape, np.uint8), cv2.convexHull(points), (1,)) > 0
    is_dark = np.pad(rgb.max(2) < 0.3 * np.median(rgb.max(2)[written]), 1, constant_values=True)
    _, areas = cv2.connectedComponents(is_dark.view(np.uint8))
    known = written.astype(np.int8) - ((areas == areas[0, 0])[1:-1, 1:-1] & ~written)
    left, top, width, height = cv2.boundingRect(points)
    tones = rgb.transpose(2, 0, 1)
    return Print(tones[:, top : top + height, left : left + width], tones, known)


def draw_scene(chance: Chance, prints: Prints) -> Scene:
    return _book_scene(chance) if chance.of(0.5) else _sheet_scene(chance, prints)


def _book_scene(chance: Chance) -> Scene:
    is_open, is_copy = chance.of(0.55), chance.of(0.3)
    wide, tall = [(288, 384), (256, 384), (256, 320)], [(384, 288), (384, 288), (320, 256)]
    shape = chance.pick(wide if chance.of(0.75 if is_open else 0.4) else tall)
    sheet = Sheet(chance, shape, 30, colour(0, 0, 0.7), chance.scale(0.25, 0.6))
    on_sheet, from_gutter = lay_book(sheet, is_open=is_open, is_copy=is_copy)
    weights = np.ones(shape, np.float32)
    if is_copy:
        rgb = cv2.convertScaleAbs(cv2.merge(list(sheet.tones)), alpha=255)
    else:
        if chance.of(0.15):
            weights -= hold(sheet, on_sheet)
        perhaps(sheet, {camera.shadow: 0.12, camera.light: 0.5, ageing.stains: 0.15})
        perhaps(sheet, {} if is_open else {ageing.folds: 0.2})
        sheet.faintest = 0.1
        rgb = camera.captured(sheet, is_rendered=False)
    return Scene(rgb, on_sheet, weights, _nowhere(shape) if from_gutter is None else from_gutter)


def _nowhere(shape: Shape) -> Plane:
    return np.full(shape, np.inf, np.float32)


def _sheet_scene(chance: Chance, prints: Prints) -> Scene:
    shape = chance.pick(
        [(384, 288), (384, 288), (288, 384), (384, 224), (320, 256), (256, 192), (224, 384)]
    )
    sheet = Sheet(chance, shape, 30, colour(0, 0, 0.7), chance.scale(0.25, 0.7))
    on_sheet: Plane = np.ones(shape, np.float32)
    weights, is_real = on_sheet, False
    chosen, kind = prints(), chance.weighted({"desk": 6, "scanner": 1.7, "full": 4})
    if chosen.whole is not None and chosen.known is not None and chance.of(0.25):
        known = cv2.resize(chosen.known, shape[::-1], interpolation=cv2.INTER_NEAREST)
        sheet.tones, on_sheet, weights = _fitted(chosen.whole, shape), known > 0, known != 0
        is_real = True
    elif kind == "full":
        sheet.tones = (
            _fitted(chosen.tones, shape) if chance.of(0.4) else _page(chance, shape, prints)
        )
        if chance.of(0.45):
            sheet.tones = _page(chance, shape, prints, is_framed=True)
        if chance.of(0.3):
            sheet.tones = _slanted(chance, _page(chance, shape, prints))
        if chance.of(0.2):
            # A slide, a cover or a blueprint.
            margins = np.array([chance.scale(0.03, 0.3) for _ in range(4)])
            sheet.paint(1, any_colour(chance) * chance.scale(0.05, 0.7))
            words = 1.3 * typeset(chance, shape, chance.scale(5, 25), margins)
            sheet.paint(words.clip(0, 1), colour(0, 0, chance.between(0.7, 1)))
        if chance.of(0.12):
            sheet.tones = continuous_tone(chance, shape)[0].astype(np.float32)
    else:
        on_sheet = _laid(sheet, prints, is_scanned=kind == "scanner")
    if kind == "desk" or chance.of(0.4):
        perhaps(sheet, {camera.shadow: 0.4, camera.light: 0.8, camera.glare: 0.1})
    if kind == "desk" and chance.of(0.25):
        # Lamps of two colours.
        mix = (sheet.slope(chance.between(0, 7)) / chance.scale(150, 500) + 0.5).clip(0, 1)
        for share in (mix, 1 - mix):
            sheet.dye(share, colour(chance.between(0, 1), chance.between(0, 0.5), 0.95))
    sheet.faintest = 0.1
    rgb = camera.captured(sheet, is_rendered=False)
    return Scene(rgb, on_sheet, weights, None if is_real else _nowhere(shape))


def _fitted(tones: Plane, shape: Shape) -> Plane:
    planes = [cv2.resize(plane, shape[::-1], interpolation=cv2.INTER_AREA) for plane in tones]
    return np.stack(planes, dtype=np.float32) / np.float32(255)


def _slanted(chance: Chance, tones: Plane) -> Plane:
    """Print that lies at an angle on paper whose edges do not show."""
    size = tones.shape[2], tones.shape[1]
    turn = cv2.getRotationMatrix2D(
        (size[0] / 2, size[1] / 2), chance.normal(7), chance.between(0.7, 1)
    )
    return np.stack([cv2.warpAffine(p, turn, size, borderMode=cv2.BORDER_REPLICATE) for p in tones])


def _page(chance: Chance, shape: Shape, prints: Prints, *, is_framed: bool = False) -> Plane:
    """Blocks of print within margins, and perhaps a banner or a picture that runs to the edge."""
    paper = colour(chance.between(0, 1), chance.between(0, 0.06), chance.between(0.85, 1))
    if chance.of(0.3):
        paper = colour(
            chance.pick([0.11, chance.between(0, 1)]),
            chance.between(0.1, 0.5),
            chance.between(0.65, 1),
        )
    page = Sheet(chance, shape, chance.scale(6, 14), paper, 0.5)
    top, left = (int(side * chance.between(0.02, 0.15)) for side in shape)
    if is_framed := is_framed or chance.of(0.08):
        top, left = (int(side * chance.scale(0.06, 0.3)) for side in shape)
    rows, columns = chance.pick([(1, 1), (2, 1), (3, 2), (4, 3), (3, 2)])
    height, width, share = (
        (shape[0] - 2 * top) // rows,
        (shape[1] - 2 * left) // columns,
        chance.between(0.3, 1.3),
    )
    for row, column in np.ndindex(rows, columns):
        if chance.of(share):
            block = _fitted(prints().tones, (height, width))
            ground = np.quantile(block[:, ::4, ::4], 0.75, (1, 2), keepdims=True).astype(np.float32)
            block = (block / (ground + 0.01)).clip(0, 1) if chance.of(0.85) else block
            y, x = top + row * height, left + column * width
            page.tones[:, y : y + height, x : x + width] *= block
    if chance.of(0.3):
        page.tones[:, int(shape[0] * chance.between(0.3, 0.8)) :] = paper
    if is_framed:
        _frame(page, top, left, prints)
    if chance.of(0.1):
        page.tones *= crumpled(chance, shape)
    if chance.of(0.25):
        tall, wide = [max(shape), chance.scale(15, 130)][:: chance.pick([1, -1, -1])]
        box = page.somewhere(tall, wide, 0.5)
        box = (
            page.somewhere(chance.scale(60, 300), chance.scale(60, 300), 0.4)
            if chance.of(0.3)
            else box
        )
        if chance.of(0.5):
            page.paint(1, continuous_tone(chance, shape_of(box))[0].astype(np.float32), box)
        else:
            words = _fitted(prints().tones, shape_of(box))[1]
            words = (3 * (1 - words / (np.median(words) + 0.01))).clip(0, 1)
            page.paint(1, any_colour(chance, 0.05), box)
            page.paint(words, colour(0, 0, 1), box)
    perhaps(
        page, {panels.bands: 0.2, stationery.ruling: 0.1, ageing.folds: 0.3, ageing.stains: 0.15}
    )
    return page.tones


def _frame(page: Sheet, top: int, left: int, prints: Prints) -> None:
    """A printed outline, which is no sheet's edge, and perhaps a caption beyond it."""
    chance, (height, width) = page.chance, page.shape
    y, x = (
        abs(np.arange(side, dtype=np.float32) - side / 2 + chance.normal(margin / 6))
        for side, margin in ((height, top), (width, left))
    )
    gap = chance.between(0, 0.5)
    down, across = height / 2 - top * (1 - gap), width / 2 - left * (1 - gap)
    radius = min(down, across) * chance.pick([0, 0, 0, chance.between(0, 0.2), 1])
    y, x = y[:, None] - down + radius, x - across + radius
    beyond = np.hypot(y.clip(0), x.clip(0)) + np.maximum(y, x).clip(None, 0) - radius
    ink = chance.pick([colour(0, 0, chance.between(0, 0.35))] * 2 + [any_colour(chance, 0.1)])
    for offset in chance.pick([[0.0], [0.0], [0.0, chance.scale(2, 8)]]):
        stroke = chance.scale(0.3, 3)
        cover = (stroke / 2 + 0.5 - abs(beyond + offset)).clip(0, min(1, stroke))
        page.dye(cover.astype(np.float32), ink)
    for _ in range(chance.pick([0, 0, 1, 2, 3])):
        tall, wide = chance.whole(3, max(4, top // 2)), int(chance.scale(4, 0.6 * width))
        block = _fitted(prints().tones, (4 * tall + 40, 2 * wide))[:, -tall:, :wide]
        row = chance.pick([top // 5, height - top // 5 - tall])
        column = chance.whole(0, width - wide - 1)
        block = (block / (block.max((1, 2), keepdims=True) + 0.01)) ** 2
        page.tones[:, row : row + tall, column : column + wide] *= block


def _laid(sheet: Sheet, prints: Prints, *, is_scanned: bool) -> Plane:
    """Lays one page on a desk. Gives how much of each pixel it covers."""
    chance, shape = sheet.chance, sheet.shape
    corners = _corners(chance, shape, is_scanned=is_scanned)
    own = int(np.hypot(*(corners[3] - corners[0]))), int(np.hypot(*(corners[1] - corners[0])))
    own = max(own[0], 64), max(own[1], 64)
    page = _page(chance, own, prints) if chance.of(0.8) else _fitted(prints().tones, own)
    is_alike = chance.of(0.1 if is_scanned else 0.5)
    paper = np.quantile(page[:, ::6, ::6], 0.8, (1, 2), keepdims=True).astype(np.float32)
    sheet.tones = desk(chance, shape, paper=paper if is_alike else None)
    if not is_scanned and chance.of(0.2):
        # Another surface, or things that lie about.
        other = desk(chance, shape) if chance.of(0.6) else continuous_tone(chance, shape)[0]
        where = (
            sheet.slope(chance.between(0, 7)) - chance.between(60, 170)
            if chance.of(0.5)
            else 30 * (sheet.noise(chance.scale(12, 40)) - 1)
        )
        sheet.paint(where.clip(0, 1), other.astype(np.float32))
    flat = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], np.float32) * np.array(own[::-1], np.float32)
    back = cv2.getPerspectiveTransform(corners.astype(np.float32), flat)
    places = np.mgrid[: shape[0], : shape[1]][::-1].transpose(1, 2, 0).astype(np.float32)
    x, y = cv2.perspectiveTransform(places, back).transpose(2, 0, 1)
    curl = chance.pick([0, chance.scale(0.3, 4)])
    x, y = (axis + curl * sheet.noise(chance.scale(30, 90)) for axis in (x, y))
    within = np.minimum(np.minimum(x, own[1] - 1 - x), np.minimum(y, own[0] - 1 - y))
    cover = (within + 0.5 + chance.pick([0, 0, 0.4]) * sheet.noise(2)).clip(0, 1)
    if not is_alike and chance.of(0.2):
        # The leaves and boards of a book.
        leaves = 0.75 + 0.2 * np.sin(within * chance.scale(0.7, 3))
        boards = np.roll((within + chance.scale(2, 14)).clip(0, 1), chance.whole(-5, 5), 1)
        sheet.paint(
            boards,
            chance.pick([page.mean((1, 2), keepdims=True), any_colour(chance, 0.1)]) * leaves,
        )
    fall = np.roll(
        blur(cover, chance.scale(0.5, 4)), chance.rng.normal(0, 1.5, 2).round().astype(int), (0, 1)
    )
    # The sheet casts a shadow only where it lifts.
    fall *= (0.7 + chance.between(0, 0.5) * sheet.noise(50)).clip(0.1, 1)
    page *= 1 + chance.between(0, 0.04) * chance.noise(own, chance.scale(15, 80), 150)
    sheet.dye(fall, colour(0, 0, chance.between(0.35, 0.95)))
    sheet.paint(
        cover,
        np.stack([cv2.remap(p, x, y, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE) for p in page]),
    )
    return cover


def _corners(chance: Chance, shape: Shape, *, is_scanned: bool) -> Plane:
    """As x and y, clockwise. They may lie outside the image."""
    extent = np.array(shape[::-1])
    corners = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * extent / 2
    if is_scanned:
        left, top, right, bottom = (
            chance.pick([-0.1, chance.scale(0.02, 0.3), chance.scale(0.02, 0.15)]) for _ in range(4)
        )
        corners *= 1 - np.array([(left, top), (right, top), (right, bottom), (left, bottom)])
        turn = chance.normal(chance.pick([0.005, 0.03]))
    else:
        corners *= chance.between(0.5, 1.05) * np.array(
            [chance.pick([1, 1, chance.between(0.4, 1)]), chance.between(0.8, 1)]
        )
        corners += chance.rng.normal(0, chance.scale(1, 16), (4, 2)) + chance.rng.normal(0, 15, 2)
        turn = chance.normal(chance.pick([0.04, 0.2, 0.4]))
    corners = corners @ [[np.cos(turn), np.sin(turn)], [-np.sin(turn), np.cos(turn)]]
    if not is_scanned and chance.of(0.4):
        # The photograph is framed closely, with each corner near its edge.
        corners -= (corners.max(0) + corners.min(0)) / 2
        corners *= extent / np.ptp(corners, 0) * chance.between(0.88, 1)
    return np.asarray(corners + extent / 2)
