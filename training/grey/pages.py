"""Whole grey and colour pages, of the kinds that people scan, photograph and render."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from .. import artwork
from ..chance import Chance, Plane, blur
from ..lettering import labels, prose
from . import ageing, camera, covers, maps, panels, printing, stationery
from .sheet import EVERYWHERE, SOAKED_EDGE, Sheet, any_colour, colour, is_dark_behind, lightness
from .writing import HISTORIC, MODERN, Shape, manuscript, printed_hand, script, till_roll, written

Kind = Callable[[Chance, Shape], Sheet]


class Page(NamedTuple):
    # As in its file. The other planes have `coarseness` times as many pixels each way.
    rgb: Plane
    coarseness: int
    # The height of ordinary type.
    size: float
    black: Plane
    light: Plane
    picture: Plane
    free: Plane
    rare: Plane
    # Whether its edges are those of the file, and it could not be a piece cut from a larger page.
    is_whole: bool


def any_kind(chance: Chance) -> Kind:
    kinds: dict[Kind, float] = {
        _office: 34,
        _historic: 21,
        _receipt: 6,
        _rendered: 12,
        _photograph: 6,
        _blank: 8,
        _dark: 4,
    }
    kinds |= {_stamped: 7, _watermarked: 5, _coloured: 11, _shapes: 3, _notebook: 13, _form: 4}
    kinds |= {_answers: 4.5, _map: 4.5, _panelled: 3, _headed: 4, _tidy: 9}
    return chance.weighted(kinds | {_cover: 11, _barred: 4, _whiteboard: 5})


def draw_page(chance: Chance) -> Page:
    kind = any_kind(chance)
    sheet = kind(chance, any_shape(chance, 1.25 if kind is _panelled else 1))
    is_rendered = not sheet.softness
    has_surround = kind in (_office, _historic, _receipt, _blank, _notebook) and chance.of(0.22)
    is_whole = (has_surround and camera.surround(sheet)) or kind is _shapes or chance.of(0.5)
    if not is_rendered:
        glossy: dict[object, float] = {_panelled: 0.4, _dark: 0.4, _cover: 0.2, _whiteboard: 0.85}
        glare = glossy.get(kind, 0.06)
        perhaps(sheet, {camera.shadow: 0.15, camera.light: 0.4, camera.glare: glare})
    sheet.coarseness = any_coarseness(chance, sheet.size)
    rgb = camera.captured(sheet, is_rendered=is_rendered)
    deskewed: dict[Kind, float] = {_blank: 0.4, _office: 0.06, _historic: 0.04, _receipt: 0.06}
    if chance.of(deskewed.get(kind, 0)):
        rgb, is_whole = camera.deskewed(sheet, rgb), True
    return page_of(sheet, rgb, is_whole=is_whole)


def page_of(sheet: Sheet, rgb: Plane, *, is_whole: bool) -> Page:
    turns = sheet.chance.weighted({0: 88, 1: 5, 2: 2, 3: 5})
    rgb, *labels = (np.ascontiguousarray(np.rot90(plane, turns)) for plane in (rgb, *sheet.labels))
    black, light, picture, free, rare = labels
    return Page(rgb, sheet.coarseness, sheet.size, black, light, picture, free, rare, is_whole)


def any_shape(chance: Chance, zoom: float = 1) -> Shape:
    """There are few, since PyTorch prepares each layer for each shape. Most are small, since
    many pages teach more than a few large ones."""
    small, large = [(4, 4), (4, 5), (5, 4), (3, 6)], [(5, 7), (7, 5), (6, 8), (8, 7)]
    height, width = chance.pick(small if chance.of(0.68) and zoom == 1 else large)
    return 96 * round(zoom * height), 96 * round(zoom * width)


def any_coarseness(chance: Chance, size: float) -> int:
    """Type that the package would enlarge, now and then with some that is a little larger."""
    fitting = [k for k, (least, most) in {2: (17, 46), 3: (17, 36)}.items() if least < size < most]
    return chance.pick([2, *fitting]) if fitting and chance.of(0.45) else 1


def any_size(chance: Chance) -> float:
    """Mostly what the package brings writing to. The rest teaches it to measure other sizes."""
    return (
        chance.scale(18, 64)
        if chance.of(0.8)
        else chance.pick([chance.scale(10, 18), chance.scale(64, 220)])
    )


def perhaps(sheet: Sheet, steps: dict[Callable[[Sheet], None], float]) -> None:
    for step, share in steps.items():
        if sheet.chance.of(share):
            step(sheet)


def _softness(chance: Chance, size: float) -> float:
    if chance.of(0.22):
        return max(0.4, size * chance.between(0.03, 0.065))
    return max(0.3, chance.scale(0.4, 1.35) * (max(size, 18) / 36) ** 0.65)


def _new_sheet(chance: Chance, shape: Shape) -> Sheet:
    size = any_size(chance)
    return Sheet(chance, shape, size, _paper(chance), _softness(chance, size))


def _paper(chance: Chance) -> Plane:
    if chance.of(0.15):
        return colour(chance.between(0, 1), chance.between(0.1, 0.6), chance.between(0.7, 1))
    return colour(chance.pick([0.12, 0.6]), chance.between(0, 0.08), chance.between(0.82, 1))


def _old_paper(chance: Chance) -> Plane:
    return colour(chance.between(0.07, 0.17), chance.scale(0.04, 0.55), chance.between(0.55, 0.97))


def _with_margins(sheet: Sheet, cover: Plane) -> Plane:
    if sheet.chance.of(0.5):
        return cover
    kept = np.zeros_like(cover)
    box = sheet.somewhere(sheet.chance.scale(80, 900), sheet.chance.between(250, 1100), 0.2)
    kept[box] = cover[box]
    return kept


def _office(chance: Chance, shape: Shape) -> Sheet:
    size = (sheet := _new_sheet(chance, shape)).size
    tilt, ink = chance.normal(chance.pick([0.01, 0.5, 3])), printing.any_ink(chance)
    cover = written(chance, chance.weighted(MODERN), size, shape, tilt)
    cover = printing.photocopied(sheet, cover) if chance.of(0.12) and size > 20 else cover
    cover = printing.with_fine_hairlines(sheet, cover) if chance.of(0.1) and size > 20 else cover
    wear = chance.pick([0, 0.3, chance.between(0, 1)])
    palest = printing.write(sheet, _with_margins(sheet, cover), ink, wear)
    if chance.of(0.35):
        printing.show_through(sheet, cover, ink, 0.45 * palest)
    perhaps(sheet, {printing.stamp: 0.15, printing.annotate: 0.2})
    if sheet.faintest > 0.35:
        perhaps(sheet, {printing.highlight: 0.4, printing.soil: 0.05, ageing.grit: 0.04})
    perhaps(sheet, {printing.masthead: 0.2, printing.out_of_focus: 0.025})
    _with_panels(sheet, ink)
    if chance.of(0.25) and size > 14:
        sheet.tilt(chance.normal(chance.pick([3, 3, 20])))
    perhaps(sheet, {ageing.stains: 0.12, ageing.folds: 0.15, ageing.flecks: 0.08})
    if chance.of(0.5):
        ageing.grain(sheet, 0.07)
    return sheet


def _with_panels(sheet: Sheet, ink: Plane) -> None:
    if sheet.chance.of(0.12):
        panels.solids(sheet, ink)
    perhaps(sheet, {panels.picture: 0.48, panels.chart: 0.14, panels.bands: 0.36})


def _close_print(chance: Chance, shape: Shape) -> Sheet:
    size = chance.scale(18, 55)
    sheet = Sheet(chance, shape, size, _paper(chance), _softness(chance, size))
    ink = colour(0, 0, chance.between(0.03, 0.25))
    sheet.dye(cover := written(chance, prose, size, shape, chance.normal(0.5)), ink)
    sheet.black = sheet.strokes_of(cover)
    return sheet


def _tidy(chance: Chance, shape: Shape) -> Sheet:
    """Crisp print, whose true edges can be told to the pixel."""
    size = chance.scale(20, 70)
    sheet = Sheet(chance, shape, size, _paper(chance), chance.between(0.4, 0.9))
    cover = written(chance, chance.weighted(MODERN | {prose: 90}), size, shape, 0)
    if chance.of(0.6):
        cover = sheet.strokes_of(cover).astype(np.float32)
    elif chance.of(0.7):
        cover = printing.with_fine_hairlines(sheet, cover)
    printing.write(sheet, cover, colour(0, 0, chance.between(0.03, 0.5)))
    perhaps(sheet, {ageing.stains: 0.3, printing.highlight: 0.2})
    return sheet


def _cover(chance: Chance, shape: Shape) -> Sheet:
    size = chance.scale(16, 70)
    sheet = Sheet(
        chance, shape, size, _paper(chance), chance.pick([0, 1, 1, 1]) * _softness(chance, size)
    )
    covers.draw_cover(sheet)
    if sheet.softness:
        if chance.of(0.4):
            sheet.tilt(chance.normal(10))
        perhaps(sheet, {ageing.stains: 0.15, ageing.folds: 0.15, ageing.flecks: 0.1})
    return sheet


def _barred(chance: Chance, shape: Shape) -> Sheet:
    covers.margin_bar(sheet := _close_print(chance, shape))
    return sheet


def _whiteboard(chance: Chance, shape: Shape) -> Sheet:
    """Felt pens on a glossy board, over the ghosts of what was wiped off."""
    size = chance.scale(24, 110)
    board = colour(chance.between(0, 1), chance.between(0, 0.12), chance.between(0.55, 0.92))
    sheet = Sheet(chance, shape, size, board, 0.85 * _softness(chance, size))
    hand = chance.weighted({printed_hand: 5, manuscript: 1, artwork.diagram: 2, script: 1})
    inks = [
        colour(chance.pick([0, 0.38, 0.62]), chance.pick([0, 0.9, 0.7]), chance.between(0.2, 0.7))
        for _ in range(chance.whole(1, 3))
    ]
    cover = written(chance, hand, size, shape, chance.normal(3))
    printing.write_in_turns(sheet, cover, inks, chance.between(0.1, 0.8))
    if chance.of(0.4):
        ghost = blur(cover[::-1].copy(), size * chance.scale(0.08, 0.4), 0.08 * size)
        sheet.dye(ghost * chance.between(0.1, 0.4) * sheet.faintest, inks[0])
    return sheet


def _watermarked(chance: Chance, shape: Shape) -> Sheet:
    stationery.watermark(sheet := _close_print(chance, shape))
    return sheet


def _headed(chance: Chance, shape: Shape) -> Sheet:
    printing.masthead(sheet := _close_print(chance, shape))
    return sheet


def _panelled(chance: Chance, shape: Shape) -> Sheet:
    panels.dark_panel(sheet := _close_print(chance, shape))
    return sheet


def _notebook(chance: Chance, shape: Shape) -> Sheet:
    """Handwriting in pens and pencils, on ruled paper or a whiteboard."""
    sheet = _new_sheet(chance, shape)
    hand = chance.weighted(
        {
            printed_hand: 5,
            prose: 1.5,
            script: 2,
            manuscript: 2,
            artwork.handwriting: 1,
            artwork.diagram: 1,
        }
    )
    cover = written(chance, hand, sheet.size, shape, chance.normal(2))
    inks = [
        chance.pick([printing.pale_ink, printing.any_ink])(chance)
        for _ in range(chance.pick([1, 1, 2, 3]))
    ]
    printing.write_in_turns(sheet, _with_margins(sheet, cover), inks, chance.between(0.1, 1))
    if chance.of(0.45):
        printing.show_through(
            sheet, cover, colour(0.62, 0.1 * sheet.faintest, 1 - sheet.faintest), 0.45
        )
    perhaps(
        sheet,
        {stationery.ruling: 0.8, printing.annotate: 0.2, ageing.folds: 0.1, ageing.stains: 0.1},
    )
    ageing.grain(sheet, 0.08)
    return sheet


def _form(chance: Chance, shape: Shape) -> Sheet:
    stationery.typed_form(sheet := _new_sheet(chance, shape))
    perhaps(sheet, {printing.masthead: 0.2, printing.annotate: 0.1, ageing.folds: 0.1})
    ageing.grain(sheet, 0.1)
    return sheet


def _answers(chance: Chance, shape: Shape) -> Sheet:
    size = chance.scale(16, 60)
    sheet = Sheet(chance, shape, size, _paper(chance), _softness(chance, 0.8 * size))
    stationery.answer_sheet(sheet)
    perhaps(sheet, {printing.masthead: 0.3})
    if chance.of(0.4):
        sheet.tilt(chance.normal(8))
    return sheet


def _map(chance: Chance, shape: Shape) -> Sheet:
    size = chance.scale(15, 45)
    sheet = Sheet(
        chance, shape, size, _paper(chance), chance.pick([0, 1, 1, 1]) * _softness(chance, size)
    )
    maps.draw_map(sheet)
    if sheet.softness:
        perhaps(sheet, {ageing.folds: 0.3})
        ageing.grain(sheet, 0.15)
    return sheet


def _stamped(chance: Chance, shape: Shape) -> Sheet:
    """Close black print, under stamps or partly blacked out."""
    sheet, ink = _close_print(chance, shape), colour(0, 0, chance.between(0.03, 0.25))
    for _ in range(chance.pick([1, 1, 2])):
        printing.stamp(sheet)
    if chance.of(0.35):
        panels.solids(sheet, ink)
    return sheet


def _coloured(chance: Chance, shape: Shape) -> Sheet:
    size = chance.scale(22, 60)
    paper = colour(chance.between(0, 1), chance.between(0.1, 0.9), chance.between(0.6, 0.97))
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
    perhaps(sheet, {printing.annotate: 0.3, panels.bands: 0.3})
    return sheet


def _rendered(chance: Chance, shape: Shape) -> Sheet:
    paper = colour(0, 0, 1) if chance.of(0.7) else _paper(chance)
    sheet, ink = Sheet(chance, shape, chance.scale(13, 50), paper, 0), printing.any_ink(chance)
    for drawing, own in [
        (chance.weighted(MODERN), ink),
        (artwork.diagram, printing.any_ink(chance)),
    ][: chance.whole(1, 2)]:
        printing.write(
            sheet, _with_margins(sheet, written(chance, drawing, sheet.size, shape, 0)), own
        )
    perhaps(sheet, {printing.rule: 0.55})
    _with_panels(sheet, ink)
    return sheet


def _historic(chance: Chance, shape: Shape) -> Sheet:
    size = chance.scale(26, 90) if chance.of(0.85) else chance.scale(90, 200)
    paper = _old_paper(chance)
    sheet, ink = (
        Sheet(chance, shape, size, paper, 0.85 * _softness(chance, size)),
        printing.old_ink(chance),
    )
    sheet.edge = SOAKED_EDGE
    cover = written(chance, chance.weighted(HISTORIC), size, shape, chance.normal(1.5))
    front = _with_margins(sheet, cover)
    if chance.of(0.4):
        sheet.black = sheet.strokes_of(front)
        front = printing.with_pale_hairlines(sheet, front)
    palest = printing.write(sheet, front, ink, chance.between(0.2, 1.1))
    if chance.of(0.12):
        printing.second_hand(sheet, ink)
    if chance.of(0.3):
        printing.bleed(sheet, front, ink)
    if chance.of(0.6):
        printing.show_through(sheet, cover, ink, 0.72 * palest)
    perhaps(sheet, {printing.annotate: 0.06, panels.picture: 0.16, ageing.grit: 0.05})
    perhaps(
        sheet,
        {
            ageing.stains: 0.55,
            ageing.folds: 0.25,
            ageing.flecks: 0.5,
            stationery.ruling: 0.12,
            ageing.slip: 0.15,
            ageing.foxing: 0.12,
        },
    )
    ageing.grain(sheet, 0.2)
    return sheet


def _receipt(chance: Chance, shape: Shape) -> Sheet:
    size = chance.scale(18, 75)
    sheet = Sheet(chance, shape, size, _paper(chance), _softness(chance, size))
    cover = written(chance, till_roll, size, shape, chance.normal(1))
    printing.write_thermally(sheet, _with_margins(sheet, cover))
    perhaps(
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
    sheet.letter_lightly(cover, ground + step, is_dark_behind(ground, ground + step), EVERYWHERE)
    sheet.note_contrast(step)
    perhaps(sheet, {panels.bands: 0.15, panels.picture: 0.12})
    return sheet


def _photograph(chance: Chance, shape: Shape) -> Sheet:
    """A picture with no page round it."""
    panels.picture(sheet := _new_sheet(chance, shape), 2000)
    return sheet


def _blank(chance: Chance, shape: Shape) -> Sheet:
    """The back of a sheet, with little or nothing of its own."""
    size = chance.scale(18, 80)
    paper = chance.pick([_paper, _old_paper])(chance)
    sheet = Sheet(chance, shape, size, paper, 0.8 * _softness(chance, size))
    sheet.faintest = 0.16
    if chance.of(0.8):
        cover = written(chance, chance.weighted(MODERN | HISTORIC), size, shape, chance.normal(1))
        # With nothing darker beside it, only the faintest and softest is surely not writing.
        printing.show_through(sheet, _with_margins(sheet, cover), colour(0, 0, 0.1), 0.12)
    if chance.of(0.4):
        own = written(chance, chance.pick([labels, prose]), size, shape, 0)
        own[int(chance.between(1, 4) * size) :] *= chance.of(0.2)
        printing.write(sheet, own, colour(0, 0, chance.between(0.05, 0.35)))
    perhaps(sheet, {ageing.stains: 0.25, ageing.folds: 0.3, ageing.flecks: 0.3, ageing.foxing: 0.5})
    if chance.of(0.7):
        ageing.grain(sheet, 0.2)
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
