"""Windows on real pages, as worse scans of them would be. The labels stay, so that faint and soft
writing is still writing."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from ..chance import Chance, Plane, blur
from ..real.labels import FREE, INK
from ..real.store import read
from . import ageing, camera, printing, stationery
from .pages import Page, any_coarseness, any_shape, any_size, page_of, perhaps
from .sheet import Sheet, colour

# The height of type over that of its line's outline, roughly.
TYPE_TO_LINE = 0.75


def scanned_page(paths: Sequence[Path], chance: Chance) -> Page:
    # Each source is seen as often as any other, however few its pages.
    source = chance.pick(sorted({path.parent for path in paths}))
    rgb, labels, line_height = read(chance.pick([p for p in paths if p.parent == source]))
    shape, stored_size = any_shape(chance), TYPE_TO_LINE * line_height
    zoom = 1 if chance.of(0.2) else max(0.35, any_size(chance) / stored_size)
    zoom = max(zoom, *(wanted / side for wanted, side in zip(shape, labels.shape, strict=True)))
    spans = [min(side, round(n / zoom)) for n, side in zip(shape, labels.shape, strict=True)]
    # Windows may overhang and are then moved in, so that the page's edges are often seen.
    corner = (
        np.clip(chance.whole(-span // 4, side - 3 * span // 4), 0, side - span)
        for span, side in zip(spans, labels.shape, strict=True)
    )
    window = tuple(slice(start, start + span) for start, span in zip(corner, spans, strict=True))

    def seen(plane: Plane) -> Plane:
        kind = cv2.INTER_AREA if zoom < 1 else cv2.INTER_CUBIC
        return cv2.resize(plane, shape[::-1], interpolation=kind)

    size, tones = stored_size * zoom, seen(rgb[window]).transpose(2, 0, 1)
    softness = chance.pick([0.25, 0.25, size * chance.between(0.01, 0.05)])
    sheet = Sheet(chance, shape, size, colour(0, 0, 0.7), softness)
    sheet.tones = np.ascontiguousarray(tones, np.float32) / np.float32(255)
    sheet.black = seen(blur((labels[window] == INK) * np.uint8(255), 0.6)) > 132
    sheet.free = (seen((labels[window] == FREE) * np.uint8(255)) > 60) & ~sheet.black
    _repapered(sheet)
    perhaps(sheet, {stationery.ruling: 0.15, ageing.stains: 0.15, ageing.folds: 0.05})
    perhaps(sheet, {printing.annotate: 0.05, camera.shadow: 0.12, camera.light: 0.3})
    sheet.coarseness = any_coarseness(chance, size)
    return page_of(sheet, camera.captured(sheet, is_rendered=False), is_whole=chance.of(0.5))


def _repapered(sheet: Sheet) -> None:
    """Parts the page into its paper and what darkens that, and changes either."""
    chance, reach = sheet.chance, np.ones((int(sheet.size / 6) | 1,) * 2, np.uint8)
    small = (cv2.morphologyEx(camera.shrunk(p, 4), cv2.MORPH_CLOSE, reach) for p in sheet.tones)
    paper = np.stack([cv2.resize(blur(plane, 1.5), sheet.shape[::-1]) for plane in small]) + 0.01
    depth = 1 - sheet.tones / paper
    usual = float(np.quantile(depth[1][sheet.black], 0.7)) if sheet.black.any() else 0.4
    usual, least = max(usual, 0.1), 1.0
    if chance.of(0.3):
        # The back of the sheet, or the facing page, showing through.
        back = np.roll((depth[1] * ~sheet.free)[:, ::-1], chance.whole(10, 200), 0).clip(0, usual)
        back = blur(back, sheet.size * chance.scale(0.015, 0.06)) * chance.between(0.15, 0.6)
        depth += (1 - depth) * back
    if chance.of(0.5):
        least = min(1, chance.scale(0.1, 0.6) / usual)
        fade = least * np.exp(chance.between(0, 0.45) * sheet.noise(chance.scale(15, 200)))
        depth *= fade.clip(0.07 / usual, 1)
    if chance.of(0.2):
        taken = 1 - printing.pale_ink(chance)
        depth = depth[1] * taken / taken.max()
        least *= float(taken.mean() / taken.max())
    if chance.of(0.3):
        paper = (
            paper[1]
            / max(0.3, float(np.median(paper[1, ::8, ::8])))
            * colour(chance.between(0, 1), chance.scale(0.01, 0.3), chance.between(0.7, 1))
        )
    sheet.tones = paper * (1 - depth)
    sheet.faintest = 0.8 * least * usual * float(np.median(paper[1, ::8, ::8]))
