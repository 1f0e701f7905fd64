"""Inks on a sheet: its text, what shows through from the back, notes and stamps."""

import cv2
import numpy as np

from ..artwork import handwriting
from ..bilevel.dirt import draw_dirt
from ..chance import Chance, Plane, blur
from ..words import Writer
from .sheet import Sheet, colour, grown, highlighter, lightness, shape_of
from .writing import HISTORIC, NOTES, headline, lettered, script, written

# Added to the power of an ink, this lets more red through and less blue.
WARMER = np.array([-1, 0, 1], np.float32).reshape(3, 1, 1)


def any_ink(chance: Chance) -> Plane:
    """The share of each colour that it lets through."""
    kind = chance.weighted({"black": 6, "faint": 2.5, "coloured": 2.5})
    if kind == "coloured":
        hue = chance.pick([0.62, 0.62, 0.58, 0, 0.35, chance.between(0, 1)]) + chance.normal(0.02)
        return colour(hue, chance.between(0.3, 0.95), chance.between(0.45, 1))
    depth = chance.between(0.7, 0.98) if kind == "black" else chance.scale(0.1, 0.7)
    return colour(chance.between(0, 1), chance.between(0, 0.2) * depth, 1 - depth)


def old_ink(chance: Chance) -> Plane:
    depth = chance.pick([chance.between(0.55, 0.92), chance.scale(0.2, 0.8)])
    return colour(chance.between(0.03, 0.12), chance.between(0, 0.7) * depth, 1 - depth)


def write(sheet: Sheet, cover: Plane, ink: Plane, wear: float = 0) -> float:
    """`wear` makes the flow of ink uneven, in grains, from stroke to stroke, and over the page.
    Gives the share of the ink's depth that the palest writing has."""
    chance, size = sheet.chance, sheet.size
    sheet.black |= sheet.strokes_of(cover)
    least = 1.0
    if wear:
        flow = chance.between(0, 0.3) * sheet.noise(max(0.6, size * chance.scale(0.01, 0.05)))
        flow += chance.between(0, 0.45) * sheet.noise(size * chance.scale(0.06, 0.5))
        flow += chance.between(0, 0.3) * sheet.noise(size * chance.scale(1, 5))
        cover, least = cover * (1 + wear * flow).clip(0.2, 1.5), 1 - 0.3 * wear
    if chance.of(0.25):
        # Ink fades or runs dry along the page, down to what can only just be read.
        depth = max(0.1, 1 - lightness(ink))
        end = min(1, chance.scale(0.08, 0.4) / depth)
        ramp = sheet.slope(chance.pick([0, np.pi / 2, chance.between(0, 7)])) * chance.pick([1, -1])
        ramp = ramp / chance.scale(30, 800) + 0.5 if chance.of(0.6) else sheet.noise(3 * size)
        ramp = _passages(sheet, cover) if chance.of(0.35) else ramp
        cover, least = cover * (1 - (1 - end) * ramp.clip(0, 1)), least * end
    sheet.dye(np.minimum(cover, 1 / max(1 - ink.min(), 0.01)), ink)
    sheet.note_contrast(least * sheet.paper * (1 - ink))
    return least


def _passages(sheet: Sheet, cover: Plane) -> Plane:
    """1 over some whole words or lines, and 0 over the others."""
    chance = sheet.chance
    join = np.ones((1, max(2, int(sheet.size * chance.pick([0.3, 1.5]) / 2))), np.uint8)
    count, words = cv2.connectedComponents(cv2.dilate((cover[::2, ::2] > 0.1).view(np.uint8), join))
    is_chosen = (chance.rng.random(count) < chance.between(0.2, 0.95)).astype(np.float32)
    is_chosen[0] = 0
    chosen = cv2.dilate(is_chosen[words.astype(np.intp)], np.ones((3, 3), np.uint8))
    return cv2.resize(chosen, sheet.shape[::-1], interpolation=cv2.INTER_NEAREST)


def write_in_turns(sheet: Sheet, cover: Plane, inks: list[Plane], wear: float) -> None:
    """Each ink has some of the lines."""
    for ink in inks[1:]:
        own = cover * _passages(sheet, cover)
        write(sheet, own, ink, wear)
        cover = cover - own
    write(sheet, cover, inks[0], wear)


def pale_ink(chance: Chance) -> Plane:
    """A pencil, a felt pen or a printer's tint, of any hue."""
    if chance.of(0.35):
        return colour(0.6, 0.02, chance.between(0.4, 0.88))
    return colour(chance.between(0, 1), chance.between(0.2, 0.8), chance.between(0.6, 1))


def photocopied(sheet: Sheet, cover: Plane) -> Plane:
    """Cut at a threshold by an earlier machine, so that letters are ragged, and thin or bold."""
    chance = sheet.chance
    soft = blur(cover, max(0.5, sheet.size * chance.scale(0.01, 0.03)))
    soft += chance.between(0.02, 0.1) * sheet.noise(max(0.6, 0.03 * sheet.size)) * (soft > 0.05)
    return (soft > chance.between(0.25, 0.55)).astype(np.float32)


def write_thermally(sheet: Sheet, cover: Plane) -> None:
    """Weak elements of the head leave pale streaks down the roll."""
    chance = sheet.chance
    streaks = chance.noise((1, sheet.shape[1]), max(0.6, sheet.size * chance.scale(0.02, 0.2)))
    heat = (1 + chance.between(0, 0.35) * streaks).clip(0.15, 1.1)
    depth = chance.scale(0.15, 0.95)
    sheet.black |= sheet.strokes_of(cover)
    write(
        sheet,
        cover * heat,
        colour(0.1, chance.between(0, 0.15), 1 - depth),
        chance.between(0.4, 1.3),
    )


def with_pale_hairlines(sheet: Sheet, cover: Plane) -> Plane:
    """A pen leaves less ink where its stroke is thin."""
    thickness = blur(cover, max(1.5, 0.035 * sheet.size))
    return cover * (1.3 * thickness).clip(0.2, 1) ** sheet.chance.between(0.3, 1.1)


def with_fine_hairlines(sheet: Sheet, cover: Plane) -> Plane:
    """Modern-face type, whose level strokes are thinner than a pixel, and so look pale."""
    tall = np.ones((2 + int(sheet.size * sheet.chance.between(0.04, 0.09)), 1), np.uint8)
    stems = cv2.dilate(cv2.erode(cover, tall), tall[::-1], anchor=(0, (len(tall) - 1) // 2))
    soft = blur(cover, 0.3, 0.3 * len(tall))
    hairlines = cover * (soft >= cv2.dilate(soft, np.ones((3, 1), np.uint8)))
    return np.maximum(np.minimum(stems, cover), hairlines * sheet.chance.between(0.3, 0.8))


def out_of_focus(sheet: Sheet) -> None:
    """Dark writing that is blurred, where the print is sharp."""
    chance = sheet.chance
    size = max(sheet.size, 30) * chance.scale(1.2, 3)
    cover = written(chance, chance.pick([handwriting, script]), size, sheet.shape, chance.normal(4))
    cover[: (top := chance.whole(0, 2 * sheet.shape[0] // 3))] = 0
    sheet.clear((slice(top, None), slice(None)))
    soft = blur(cover, spread := chance.scale(2, 0.08 * size + 1))
    soft = (soft * chance.between(0.8, 1.4) / max(0.1, float(soft.max()))).clip(0, 1)
    sheet.dye(soft, colour(0.63, chance.pick([0, 0.7]), chance.between(0.1, 0.4)))
    peak = cv2.dilate(soft, np.ones((int(3 * spread) | 1,) * 2, np.uint8))
    sheet.black |= (soft > 0.65 * peak) & (soft > 0.2)


def bleed(sheet: Sheet, cover: Plane, ink: Plane) -> None:
    """Old ink spreads a pale halo into the paper."""
    halo = blur(cover, sheet.size * sheet.chance.scale(0.03, 0.14))
    sheet.dye(halo * sheet.chance.between(0.1, 0.5), ink ** (1 + 0.4 * WARMER))


def show_through(sheet: Sheet, cover: Plane, ink: Plane, most: float) -> None:
    """Mirrored, softer than the front, and at most this share of the ink's depth."""
    chance, size = sheet.chance, sheet.size
    back = np.roll(cover[:, ::-1], (chance.whole(0, 300), chance.whole(-80, 80)), (0, 1))
    share = most * chance.between(0.15, 1)
    # Beside much darker print, even sharp show-through is known by its place and its direction.
    least = 0.4 if sheet.faintest > 0.35 and sheet.black.mean() > 0.03 else 1
    spread = max(least * max(0.9, 1.1 * sheet.softness), size * chance.scale(0.012, 0.07))
    back = blur(back, spread * chance.pick([1, 1, 1, 1, chance.between(1, 3)]), spread)
    back /= max(0.4, float(back.max()))
    if chance.of(0.6):
        soaked = chance.between(0, 0.35) * sheet.noise(size * chance.scale(0.1, 2))
        soaked += chance.between(0, 0.35) * sheet.noise(max(0.7, size * chance.scale(0.01, 0.06)))
        back *= (1 + soaked).clip(0, 1.25 * most / share)
    warmth = chance.pick([0, chance.between(0, 0.3)]) * WARMER
    sheet.dye(back * share, ink ** (1 + warmth))


def annotate(sheet: Sheet) -> None:
    """Pen or pencil, which may be much fainter than the print."""
    chance = sheet.chance
    size = max(sheet.size, 20) * chance.scale(0.8, 1.8)
    cover = written(chance, chance.weighted(NOTES), size, sheet.shape, chance.normal(4))
    write(
        sheet, cover, pale_ink(chance) if chance.of(0.5) else any_ink(chance), chance.between(0, 1)
    )


def rule(sheet: Sheet) -> None:
    """The pale hairlines of a spreadsheet or a web page, which run close by the print."""
    chance, cover = sheet.chance, np.zeros(sheet.shape, np.float32)
    for lines, pitch in ((cover, chance.scale(1, 6)), (cover.T, chance.scale(2, 30))):
        start, step = chance.whole(0, 60), int(pitch * sheet.size)
        lines[start::step, chance.whole(0, 100) : -chance.whole(1, 100)] = 1
    sheet.dye(cover, tint := colour(0.6, chance.pick([0, 0.1]), 1 - chance.scale(0.08, 0.5)))
    sheet.note_contrast(1 - tint)
    sheet.black |= cover > 0
    sheet.rare |= cover > 0


def second_hand(sheet: Sheet, ink: Plane) -> None:
    """Paler writing where the page was empty, or a coloured heading."""
    chance = sheet.chance
    size, drawing = sheet.size * chance.scale(0.8, 1.5), chance.weighted(HISTORIC)
    ink = ink ** chance.between(0.2, 0.6)
    if chance.of(0.3):
        size, drawing, ink = (
            40,
            headline,
            colour(chance.normal(0.02), chance.between(0.5, 0.85), 0.85),
        )
    cover = written(chance, drawing, size, sheet.shape, chance.normal(3))
    is_empty = cv2.blur(sheet.black.astype(np.float32), (int(sheet.size),) * 2) < 1e-4
    write(sheet, cover * is_empty, ink, chance.between(0.2, 1))


def masthead(sheet: Sheet) -> None:
    """A bold name or title, often in a tint. Unlike a watermark, it has no print over it."""
    chance = sheet.chance
    writer = Writer(chance, min(230, max(60, sheet.size * chance.scale(2.5, 10))), "en")
    box = sheet.somewhere(writer.size * chance.between(1.2, 1.7), writer.size * chance.scale(4, 9))
    bold = 1 + int(writer.size * chance.between(0.02, 0.16))
    cover = np.zeros(sheet.shape, np.float32)
    cover[box] = cv2.dilate(
        lettered(chance, writer, shape_of(box)), np.ones((bold, bold), np.uint8)
    )
    sheet.clear((box[0], slice(None)))
    ink = pale_ink(chance) if chance.of(0.6) else any_ink(chance)
    sheet.dye(cover, ink)
    sheet.note_contrast(sheet.paper * (1 - ink))
    sheet.black |= (strokes := sheet.strokes_of(cover))
    sheet.rare |= strokes


def highlight(sheet: Sheet) -> None:
    """Strokes of a felt pen, along the lines of print."""
    chance, inked = sheet.chance, sheet.black.mean(1).cumsum()
    for _ in range(chance.whole(1, 5) if inked[-1] else 0):
        y, height = (
            int(inked.searchsorted(chance.between(0, inked[-1]))),
            sheet.size * chance.between(0.9, 1.5),
        )
        rows = slice(max(0, int(y - height / 2)), int(y + height / 2))
        used = np.flatnonzero(sheet.black[rows].any(0))
        if len(used):
            left, right = sorted(chance.pick(used) + chance.whole(-30, 30) for _ in range(2))
            stroke = np.zeros(sheet.shape, np.float32)
            stroke[rows, max(0, left) : max(0, right)] = 1
            sheet.dye(blur(stroke, chance.scale(0.3, 2)), highlighter(chance))
    sheet.faintest *= 0.75


def soil(sheet: Sheet) -> None:
    """Specks are as dark as print. Telling them from it is left to the speck network."""
    dirt = np.tile(draw_dirt(sheet.chance), (2, 2))[: sheet.shape[0], : sheet.shape[1]]
    cover = cv2.morphologyEx(
        dirt.astype(np.float32), cv2.MORPH_OPEN, np.ones((1 + int(1.4 * sheet.softness),) * 2)
    )
    sheet.dye(cover, colour(0, 0, sheet.chance.between(0.05, 0.25)))
    sheet.black |= sheet.strokes_of(cover)


def write_in_colour(sheet: Sheet, cover: Plane) -> None:
    """Letters that differ from their paper in hue, and hardly in lightness."""
    chance = sheet.chance
    while np.ptp(step := _level_with(chance, sheet.paper) - sheet.paper) < 0.35:
        pass
    sheet.paint(cover, sheet.paper + step)
    sheet.note_contrast(step)
    sheet.black |= (strokes := sheet.strokes_of(cover))
    sheet.rare |= strokes


def _level_with(chance: Chance, ground: Plane) -> Plane:
    tint = colour(chance.between(0, 1), chance.between(0.3, 1), chance.between(0.5, 1))
    # Any step in lightness is easier to read than the hue, so most have none at all.
    wanted = lightness(ground) + chance.pick([0, 0, 1]) * chance.between(-0.12, 0.06)
    for _ in range(6):
        tint = (tint + wanted - lightness(tint)).clip(0, 1)
    return tint


def stamp(sheet: Sheet) -> None:
    """Where it crosses darker writing, white is left round that, so that both can be read."""
    chance = sheet.chance
    writer = Writer(
        chance,
        min(160, max(24, sheet.size * chance.pick([chance.scale(1, 4.7), chance.between(3, 5)]))),
        "en",
    )
    box = sheet.somewhere(writer.size * chance.between(1.4, 4), writer.size * chance.between(4, 9))
    (height, width), cover = shape_of(box), np.zeros(sheet.shape, np.float32)
    mark, bold = (
        lettered(chance, writer, (height, width)),
        1 + int(writer.size * chance.between(0, 0.13)),
    )
    frame = max(2, int(writer.size * chance.between(0.05, 0.16)))
    if chance.of(0.4):
        cv2.rectangle(mark, (frame, frame), (width - frame, height - frame), (1,), frame)
    elif chance.of(0.4):
        centre = width // 2, height // 2
        cv2.ellipse(mark, centre, (centre[0] - frame, centre[1] - frame), 0, 0, 360, (1,), frame)
    cover[box] = cv2.dilate(mark, np.ones((bold, bold), np.uint8))
    turn = cv2.getRotationMatrix2D((box[1].start + width / 2, box[0].start), chance.normal(10), 1)
    turned = cv2.warpAffine(cover, turn, sheet.shape[::-1])
    hue = chance.pick([0, 0, 0.63, 0.63, 0.75, 0.38]) + chance.normal(0.02)
    ink = colour(hue, chance.between(0.3, 0.85), chance.between(0.75, 1))
    under, was_dark = sheet.black.copy(), sheet.faintest > 0.45
    write(sheet, turned, ink, chance.pick([0, 1, 1]) * chance.between(0.2, 1))
    sheet.rare |= sheet.black & (turned > 0.3)
    if was_dark:
        sheet.black &= under | ~grown(under, np.clip(0.13 * sheet.size, 2, 5))
