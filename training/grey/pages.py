"""Whole grey and colour pages, of the kinds that people scan, photograph and render."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from .. import artwork
from ..chance import Chance, Plane
from ..lettering import labels, prose
from . import ageing, camera, panels, printing
from .sheet import Sheet, any_colour, colour, lightness
from .writing import HISTORIC, MODERN, Shape, till_roll, written


class Page(NamedTuple):
    rgb: Plane
    black: Plane
    picture: Plane
    free: Plane
    rare: Plane
    # Whether its edges are those of the file, and it could not be a piece cut from a larger page.
    is_whole: bool


def draw_page(chance: Chance) -> Page:
    shape = 8 * chance.whole(44, 104), 8 * chance.whole(48, 112)
    kinds = {_office: 34, _historic: 28, _receipt: 6, _rendered: 9, _blank: 7, _dark: 3.5}
    kind = chance.weighted(kinds | {_stamped: 7, _coloured: 9, _shapes: 3.5})
    sheet = kind(chance, shape)
    is_rendered = not sheet.softness
    has_surround = kind in (_office, _historic, _receipt, _blank) and chance.of(0.2)
    is_whole = (has_surround and camera.surround(sheet)) or kind is _shapes or chance.of(0.5)
    if not is_rendered:
        _perhaps(sheet, {camera.shadow: 0.14, camera.light: 0.35})
    rgb = camera.captured(sheet, is_rendered=is_rendered)
    if chance.of({_blank: 0.4, _office: 0.06, _historic: 0.04, _receipt: 0.06}.get(kind, 0)):
        rgb, is_whole = camera.deskewed(sheet, rgb), True
    turns = chance.weighted({0: 92, 1: 3, 2: 2, 3: 3})
    rgb, black, picture, free, rare = (
        np.ascontiguousarray(np.rot90(plane, turns))
        for plane in (rgb, sheet.black, sheet.picture, sheet.free, sheet.rare)
    )
    return Page(rgb, black, picture, free, rare, is_whole)


def _perhaps(sheet: Sheet, steps: dict[Callable[[Sheet], None], float]) -> None:
    for step, share in steps.items():
        if sheet.chance.of(share):
            step(sheet)


def _softness(chance: Chance, size: float) -> float:
    return max(0.3, chance.scale(0.4, 1.35) * (max(size, 18) / 36) ** 0.65)


def _paper(chance: Chance) -> Plane:
    if chance.of(0.15):
        return colour(chance.between(0, 1), chance.between(0.1, 0.6), chance.between(0.7, 1))
    return colour(chance.pick([0.12, 0.6]), chance.between(0, 0.08), chance.between(0.82, 1))


def _with_margins(sheet: Sheet, cover: Plane) -> Plane:
    if sheet.chance.of(0.5):
        return cover
    kept = np.zeros_like(cover)
    box = sheet.somewhere(sheet.chance.scale(80, 900), sheet.chance.between(250, 1100), 0.2)
    kept[box] = cover[box]
    return kept


def _office(chance: Chance, shape: Shape) -> Sheet:
    size = chance.scale(11, 110) if chance.of(0.55) else chance.scale(22, 50)
    sheet = Sheet(chance, shape, size, _paper(chance), _softness(chance, size))
    tilt, ink = chance.normal(chance.pick([0.01, 0.5, 3])), printing.any_ink(chance)
    cover = written(chance, chance.weighted(MODERN), size, shape, tilt)
    printing.write(
        sheet, _with_margins(sheet, cover), ink, chance.pick([0, 0.3, chance.between(0, 1)])
    )
    if chance.of(0.22):
        printing.show_through(sheet, cover, ink, 0.38)
    _perhaps(sheet, {printing.stamp: 0.25, printing.annotate: 0.2})
    if sheet.faintest > 0.35:
        _perhaps(sheet, {printing.highlight: 0.4, printing.soil: 0.05, ageing.grit: 0.04})
    _with_panels(sheet, ink)
    if chance.of(0.2) and size > 14:
        sheet.tilt(chance.normal(3))
    _perhaps(sheet, {ageing.stains: 0.12, ageing.folds: 0.15, ageing.flecks: 0.08})
    if chance.of(0.5):
        ageing.grain(sheet, 0.07)
    return sheet


def _with_panels(sheet: Sheet, ink: Plane) -> None:
    if sheet.chance.of(0.12):
        panels.solids(sheet, ink)
    _perhaps(sheet, {panels.picture: 0.3, panels.chart: 0.15, panels.bands: 0.38})


def _stamped(chance: Chance, shape: Shape) -> Sheet:
    """Close black print, under stamps or partly blacked out."""
    size = chance.scale(18, 55)
    sheet = Sheet(chance, shape, size, _paper(chance), _softness(chance, size))
    ink = colour(0, 0, chance.between(0.03, 0.25))
    sheet.dye(cover := written(chance, prose, size, shape, chance.normal(0.5)), ink)
    sheet.black = sheet.strokes_of(cover)
    for _ in range(chance.pick([1, 1, 2])):
        printing.stamp(sheet)
    if chance.of(0.35):
        panels.solids(sheet, ink)
    return sheet


def _coloured(chance: Chance, shape: Shape) -> Sheet:
    size = chance.scale(22, 60)
    paper = colour(chance.between(0, 1), chance.between(0.2, 0.9), chance.between(0.6, 0.95))
    sheet = Sheet(chance, shape, size, paper, chance.pick([0, 1, 1]) * _softness(chance, size))
    cover = written(chance, chance.weighted(MODERN | {prose: 120}), size, shape, 0)
    printing.write_in_colour(sheet, _with_margins(sheet, cover))
    if chance.of(0.5):
        # The colour is only a band on an ordinary page.
        sheet.paper = _paper(chance)
        top = chance.whole(0, shape[0] // 2)
        for rows in (slice(0, top), slice(top + chance.whole(60, 300), None)):
            sheet.clear((rows, slice(None)))
            sheet.dye(cover[rows], colour(0, 0, 0.12), (rows, slice(None)))
            sheet.black[rows] = sheet.strokes_of(cover)[rows]
    _perhaps(sheet, {printing.annotate: 0.3, panels.bands: 0.3})
    return sheet


def _rendered(chance: Chance, shape: Shape) -> Sheet:
    paper = colour(0, 0, 1) if chance.of(0.7) else _paper(chance)
    sheet, ink = Sheet(chance, shape, chance.scale(9, 50), paper, 0), printing.any_ink(chance)
    for drawing, own in [
        (chance.weighted(MODERN), ink),
        (artwork.diagram, printing.any_ink(chance)),
    ][: chance.whole(1, 2)]:
        printing.write(
            sheet, _with_margins(sheet, written(chance, drawing, sheet.size, shape, 0)), own
        )
    _perhaps(sheet, {printing.rule: 0.4})
    _with_panels(sheet, ink)
    return sheet


def _historic(chance: Chance, shape: Shape) -> Sheet:
    size = chance.scale(28, 150)
    paper = colour(chance.between(0.07, 0.17), chance.scale(0.04, 0.55), chance.between(0.55, 0.97))
    sheet, ink = (
        Sheet(chance, shape, size, paper, 0.85 * _softness(chance, size)),
        printing.old_ink(chance),
    )
    cover = written(chance, chance.weighted(HISTORIC), size, shape, chance.normal(1.5))
    front = _with_margins(sheet, cover)
    if chance.of(0.4):
        sheet.black = sheet.strokes_of(front)
        front = printing.with_pale_hairlines(sheet, front)
    printing.write(sheet, front, ink, chance.between(0.2, 1.1))
    if chance.of(0.12):
        printing.second_hand(sheet, ink)
    if chance.of(0.3):
        printing.bleed(sheet, front, ink)
    if chance.of(0.6):
        printing.show_through(sheet, cover, ink, 0.62)
    _perhaps(sheet, {printing.annotate: 0.06, panels.picture: 0.08, ageing.grit: 0.05})
    _perhaps(
        sheet,
        {
            ageing.stains: 0.55,
            ageing.folds: 0.25,
            ageing.flecks: 0.5,
            ageing.ruling: 0.2,
            ageing.slip: 0.15,
        },
    )
    ageing.grain(sheet, 0.2)
    return sheet


def _receipt(chance: Chance, shape: Shape) -> Sheet:
    size = chance.scale(18, 75)
    sheet = Sheet(chance, shape, size, _paper(chance), _softness(chance, size))
    cover = written(chance, till_roll, size, shape, chance.normal(1))
    printing.write_thermally(sheet, _with_margins(sheet, cover))
    _perhaps(
        sheet, {printing.annotate: 0.2, printing.stamp: 0.1, ageing.folds: 0.4, ageing.stains: 0.15}
    )
    ageing.grain(sheet, 0.08)
    return sheet


def _dark(chance: Chance, shape: Shape) -> Sheet:
    """Slides, screens, negatives and blueprints."""
    size, ground = chance.scale(11, 90), any_colour(chance) * chance.scale(0.05, 0.6)
    sheet = Sheet(chance, shape, size, ground, chance.pick([0, 1, 1]) * _softness(chance, size))
    cover = _with_margins(sheet, written(chance, chance.weighted(MODERN), size, shape, 0))
    step = (1 - ground) * (chance.between(0.2, 1) if chance.of(0.7) else any_colour(chance, 0.9))
    step = step if lightness(step) > 0.12 else 1 - ground
    sheet.paint(cover, ground + step)
    sheet.note_contrast(step)
    sheet.black = ~sheet.strokes_of(cover)
    _perhaps(sheet, {panels.bands: 0.15, panels.picture: 0.12})
    return sheet


def _blank(chance: Chance, shape: Shape) -> Sheet:
    """The back of a sheet, with little or nothing of its own."""
    size = chance.scale(18, 80)
    sheet = Sheet(chance, shape, size, _paper(chance), 0.8 * _softness(chance, size))
    sheet.faintest = 0.22
    if chance.of(0.8):
        cover = written(chance, chance.weighted(MODERN | HISTORIC), size, shape, chance.normal(1))
        printing.show_through(sheet, _with_margins(sheet, cover), colour(0, 0, 0.1), 0.33)
    if chance.of(0.4):
        own = written(chance, chance.pick([labels, prose]), size, shape, 0)
        own[int(chance.between(1, 4) * size) :] *= chance.of(0.2)
        printing.write(sheet, own, colour(0, 0, chance.between(0.05, 0.35)))
    _perhaps(sheet, {ageing.stains: 0.25, ageing.folds: 0.3, ageing.flecks: 0.3})
    if chance.of(0.7):
        ageing.grain(sheet, 0.1)
    return sheet


def _shapes(chance: Chance, shape: Shape) -> Sheet:
    """Two tones with no page round them: a silhouette, or a mask of objects."""
    dark, pale = colour(0, 0, chance.between(0, 0.3)), colour(0, 0, chance.between(0.65, 1))
    sheet = Sheet(chance, shape, 40, pale, chance.pick([0, chance.scale(0.4, 2)]))
    drawing = chance.pick([artwork.silhouette, artwork.silhouette, artwork.objects])
    cover = written(chance, drawing, chance.scale(40, 150), shape, chance.between(0, 90))
    cover = 1 - cover if chance.of(0.5) else cover
    sheet.paint(cover, dark)
    sheet.black = cover > 0.5
    return sheet
