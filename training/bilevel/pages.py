"""Clean pages: content laid out in panels, printed, and scanned to one bit."""

from collections.abc import Callable
from typing import NamedTuple

import cv2
import numpy as np

from .. import artwork, lettering, stipple
from ..canvas import SIDE, Canvas
from ..chance import Chance, Plane, blur
from . import masks
from .dirt import crumbs
from .halftones import halftone
from .shading import shading

Drawing = Callable[[Canvas], None]

PANELS: dict[Drawing, float] = {
    lettering.prose: 51,
    lettering.labels: 9,
    lettering.stamp: 3,
    lettering.table: 28,
    lettering.leaders: 35,
    lettering.form: 2.5,
    lettering.dot_matrix: 4,
    lettering.music: 11,
    artwork.diagram: 29,
    artwork.handwriting: 3,
    artwork.dotted_by_hand: 11,
    artwork.sketch: 2,
    artwork.chart: 1,
    artwork.codes: 1.5,
    stipple.survey_map: 6,
    stipple.star_chart: 1.5,
    stipple.scatter_plot: 2.5,
    stipple.fine_leaders: 5,
    stipple.arabic_hand: 7,
}
# The panels that hold nothing but writing.
WRITTEN = {
    lettering.prose,
    lettering.labels,
    lettering.table,
    lettering.form,
    lettering.dot_matrix,
    stipple.arabic_hand,
}
MASKS: list[Drawing] = [artwork.objects, artwork.islands, artwork.silhouette]
MASKS += [masks.vessels, masks.membranes, masks.pores, masks.pores, masks.town]
# The chance that each is laid over a page.
OVERLAYS: dict[Drawing, float] = {
    artwork.lines: 0.25,
    artwork.handwriting: 0.04,
    artwork.pencil: 0.04,
    artwork.furniture: 0.05,
}
CAN_FADE = {
    lettering.prose,
    lettering.labels,
    lettering.stamp,
    lettering.table,
    lettering.form,
    lettering.music,
    artwork.diagram,
    artwork.handwriting,
    artwork.pencil,
    stipple.arabic_hand,
}


class Page(NamedTuple):
    ink: Plane
    # "text" for writing alone, "illustration" for a real drawing or picture, "document" for any
    # mixture, "picture" for a drawn one with tones, or "mask" for shapes with no page round them.
    kind: str


def draw_page(chance: Chance) -> Page:
    # Type of 10 points is 14 pixels high at 100 dpi, and 83 at 600.
    size = chance.scale(12, 90) if chance.of(0.4) else chance.scale(24, 52)
    kind = chance.weighted({"document": 85, "picture": 7, "mask": 8})
    if kind == "mask":
        return draw_mask(chance, size)
    tilt = chance.pick([0, chance.normal(0.3), chance.normal(1.2)])
    panels = [chance.weighted(PANELS)]
    ink = _scanned(chance, panels[0], size, tilt)
    if kind == "picture":
        picture = chance.pick([halftone, shading])(chance)
        ink = np.where(_part(chance) | chance.of(0.5), picture, ink)
    elif chance.of(0.25):
        panels.append(chance.weighted(PANELS))
        other = _scanned(chance, panels[1], size * chance.scale(0.55, 1.4), tilt)
        ink = np.where(_between_lines(chance, ink, other), other, ink)
    if chance.of(0.35):
        ink = _with_margin(chance, ink)
    for overlay, share in OVERLAYS.items():
        if chance.of(share):
            ink = ink | _scanned(chance, overlay, size, tilt)
            panels.append(overlay)
    if chance.of(0.07):
        ink = ink | _broken_rules(chance)
    if chance.of(0.04):
        ink = ink ^ _part(chance)
    kind = "text" if kind == "document" and WRITTEN.issuperset(panels) else kind
    return Page(np.rot90(ink, chance.weighted({0: 88, 1: 5, 2: 2, 3: 5})), kind)


def draw_mask(chance: Chance, size: float = 36) -> Page:
    return Page(_scanned(chance, chance.pick(MASKS), size, 0), "mask")


def _broken_rules(chance: Chance) -> Plane:
    """Lines that are solid in places, and crumble in between."""
    shade, (y, x) = np.zeros((SIDE, SIDE), np.float32), np.ogrid[:SIDE, :SIDE]
    for _ in range(chance.whole(1, 4)):
        away = y - chance.between(40, SIDE - 40) - chance.pick([0, chance.normal(0.015)]) * x
        along = 1.2 + 0.5 * chance.noise((1, SIDE), chance.scale(8, 40), 1)
        shade = np.maximum(shade, along.clip(0.75) / (1 + (away / chance.scale(0.7, 2.5)) ** 4))
    rules = crumbs(chance, shade * (shade > 0.3)) | (shade > 1.1)
    return rules.T if chance.of(0.5) else rules


def _part(chance: Chance) -> Plane:
    half = np.broadcast_to(np.arange(SIDE) < chance.between(130, 380), (SIDE, SIDE))
    return np.rot90(half, chance.whole(0, 3))


def _between_lines(chance: Chance, upper: Plane, lower: Plane) -> Plane:
    """The rows below a cut that crosses as little ink as it can."""
    first = chance.whole(130, 320)
    cut = first + int((upper | lower)[first : first + 60].sum(1).argmin())
    return (np.arange(SIDE) >= cut)[:, None]


def _with_margin(chance: Chance, ink: Plane) -> Plane:
    """Marks are dropped whole, since the crumbs of a cut would teach that specks are content."""
    _, labels, boxes, centres = cv2.connectedComponentsWithStats(ink.astype(np.uint8))
    x, y = centres[1:].astype(int).T
    margin = _part(chance)
    is_long = boxes[:, 2:4].max(1) > 120
    in_margin, numbers = np.append(False, margin[y, x]), labels.astype(np.intp)
    return ink & ~np.where(is_long[numbers], margin, in_margin[numbers])


def _scanned(chance: Chance, drawing: Drawing, size: float, tilt: float) -> Plane:
    canvas = Canvas(chance, size)
    drawing(canvas)
    # Fine leaders are drawn as they were scanned, and most masks never were.
    if drawing is stipple.fine_leaders or (drawing in MASKS and chance.of(0.6)):
        return canvas.cover > 100
    cover: Plane = canvas.cover.astype(np.float32) / 255
    if tilt:
        turn = cv2.getRotationMatrix2D((SIDE / 2, SIDE / 2), tilt, 1)
        cover = cv2.warpAffine(cover, turn, (SIDE, SIDE))
    if not cover.any():
        return cover > 0
    fades = drawing in CAN_FADE
    # Worn dots would be crumbs like any other.
    wears = fades and drawing not in (lettering.music, artwork.diagram)
    light = 6 if drawing is lettering.stamp else 1
    process = chance.weighted(
        {"digital": 2.5, "scan": 6, "faint": 1.5 * fades * light, "worn": 0.8 * wears * light}
    )
    if process == "worn":
        # A dry ribbon or a light stamp: strokes of full width, with pieces missing.
        wear = chance.noise(cover.shape, max(0.7, size * chance.scale(0.018, 0.055)))
        ink = cover > min(0.5, _cut_for(cover, cover.sum()))
        return ink & (wear > chance.between(-1.2, 0.15 if size > 24 else -0.5))
    if process == "digital":
        return cover > min(chance.between(0.35, 0.55), _cut_for(cover, 0.9 * cover.sum()))
    zoom = (size / 36) ** 0.5
    soft = blur(cover, chance.between(0.35, 1.1) * zoom)
    if process == "scan":
        grain, weight = chance.scale(0.02, 0.16), chance.scale(0.85, 1.6)
    else:
        # Enough must be left to read: stray crumbs called content teach the network to keep dirt.
        grain, weight = chance.between(0.06, 0.28), chance.between(0.45 if size > 20 else 0.7, 0.9)
        soft *= 1 + chance.between(0, 0.12) * chance.noise(soft.shape, size * chance.scale(0.2, 2))
    soft *= 1 + grain * chance.noise(soft.shape, chance.between(0.45, 1.3) * zoom)
    if chance.of(0.15):
        # Alternate rows of the sensor disagree, which saws the edges.
        soft[::2] = np.roll(soft[::2], chance.pick([0, 1]), 1) * chance.between(0.8, 1)
    elif chance.of(0.15):
        # The scanner's threshold varies from column to column, or in a fine screen.
        pattern = chance.rng.uniform(
            -1, 1, (chance.pick([1, 1, 2, 4]), chance.pick([2, 4, 8, SIDE]))
        )
        soft *= 1 + chance.between(0.05, 0.3) * np.tile(
            pattern, np.floor_divide(SIDE, pattern.shape)
        )
    return soft > max(0.16, _cut_for(soft, weight * cover.sum()))


def _cut_for(darkness: Plane, pixels: float) -> float:
    """The threshold that about this many pixels pass, but no higher than solid ink."""
    values = darkness[darkness > 0.05]
    if not len(values):
        return 1
    return min(0.85, float(np.quantile(values, max(0, 1 - pixels / len(values)))))
