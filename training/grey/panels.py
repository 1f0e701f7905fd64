"""Areas of colour on a sheet: bands behind text, solid shapes, charts and pictures."""

import cv2
import numpy as np

from ..chance import Plane, blur
from ..words import Writer
from .photographs import continuous_tone, screened
from .sheet import Box, Sheet, any_colour, colour, highlighter, is_dark_behind, lightness, shape_of
from .writing import lettered

# A fill darker than this is solid black, and a chart's fill that is lighter is halftoned.
SOLID = 0.27
# Behind light letters a band is black if it is no paler than the first, and no taller than the
# second times its type.
PALEST_BAND, TALLEST_BAND = 0.72, 4.5


def _letters_for(sheet: Sheet, ground: Plane) -> tuple[Plane, bool]:
    """A colour that can be read on this ground, and whether it is the lighter of the two."""
    chance = sheet.chance
    if np.ptp(ground) > 0.35 and chance.of(0.2):
        opposite = (2 * lightness(ground) - ground).clip(0, 1)
        if abs(lightness(opposite - ground)) < 0.05:
            sheet.note_contrast(opposite - ground)
            return opposite, False
    while True:
        white, black = (colour(0, 0, chance.between(*span)) for span in ((0.85, 1), (0, 0.2)))
        tint = chance.pick(
            [white, black, white, black, any_colour(chance, 0.1), any_colour(chance, 0.6)]
        )
        step = lightness(tint - ground)
        if abs(step) > 0.15 or (-0.15 < step < 0.05 and np.ptp(tint - ground) > 0.6):
            sheet.note_contrast(tint - ground)
            return tint, step > 0.1


def _texture(sheet: Sheet, box: Box) -> Plane | float:
    """How evenly a tint is laid: flat, as a printer's screen, or in a felt pen's streaks."""
    chance, shape = sheet.chance, shape_of(box)
    if chance.of(0.55):
        return 1
    if chance.of(0.25):
        return 1 + chance.between(0.03, 0.12) * chance.noise(shape, 200, chance.scale(30, 200))
    if chance.of(0.5):
        return 1 + chance.scale(0.02, 0.09) * chance.noise(
            shape, chance.scale(2, 60), chance.scale(1, 5)
        )
    pitch = min(chance.scale(2.2, 6), max(2.2, sheet.size / 6))
    y, x = (np.cos(np.arange(side, dtype=np.float32) * (2 * np.pi / pitch)) for side in shape)
    return 1 + chance.between(0.1, 0.5) * np.outer(y, x)


def bands(sheet: Sheet) -> None:
    """Highlighted lines, shaded rows, banners and boxes. The ground is white behind dark letters.
    Behind light ones it is black, if it is dark or narrow."""
    chance = sheet.chance
    writer = Writer(chance, min(90, sheet.size * chance.scale(0.8, 1.5)))
    tall = chance.pick([chance.between(1.1, 2.6)] * 3 + [chance.scale(3, 12)]) * writer.size
    rows, columns = sheet.somewhere(
        tall, chance.pick([2000, chance.between(200, 900), chance.scale(4 * writer.size, 700)]), 0.1
    )
    pitch = int(shape_of((rows, columns))[0] * chance.pick([1, chance.between(1.15, 1.6), 2]))
    is_marked = chance.of(0.3)
    rule = chance.pick([0, 0, 0, 0, 1, 2])
    is_varied, ground = chance.of(0.6), any_colour(chance, 0.05)
    for number in range(chance.pick([1, 1, 2, 4, 8])):
        top = rows.start + number * pitch
        box = slice(top, top + rows.stop - rows.start), columns
        if box[0].stop > sheet.shape[0]:
            return
        whole_rows = slice(max(0, top - 8 * (number == 0)), top + pitch), slice(None)
        sheet.clear(whole_rows if chance.of(0.7) else box)
        ground = any_colour(chance, 0.05) if is_varied else ground
        tint, is_light = _letters_for(sheet, ground)
        if is_marked:
            ground, is_light = highlighter(chance), False
            tint = colour(0, 0, chance.between(0, 0.2))
        cover = lettered(chance, writer, shape_of(box), chance.pick([1, chance.between(0.15, 1)]))
        sheet.paint(_texture(sheet, box), ground, box)
        if is_light:
            is_band = lightness(ground) < PALEST_BAND and tall < TALLEST_BAND * writer.size
            sheet.letter_lightly(cover, tint, is_band or is_dark_behind(ground, tint), box)
        else:
            sheet.paint(cover, tint, box)
            sheet.black[box] = sheet.strokes_of(cover)
            sheet.rare[box] = (cover > 0.4) & (abs(lightness(tint - ground)) < 0.15)
        if rule and not is_light and lightness(ground) > 0.4:
            frame = np.pad(
                np.zeros(np.subtract(shape_of(box), 2 * rule).clip(0)), rule, constant_values=1
            )
            frame = frame[: cover.shape[0], : cover.shape[1]]
            sheet.paint(frame, colour(0, 0, 0.1), box)
            sheet.black[box] |= frame > 0


def dark_panel(sheet: Sheet) -> None:
    """A wide box with a few light words, and much of its ground far from any."""
    chance = sheet.chance
    box = sheet.somewhere(*(side * chance.between(0.3, 0.9) for side in sheet.shape))
    margin = chance.whole(5, 60)
    sheet.clear(tuple(slice(max(0, p.start - margin), p.stop + margin) for p in box))  # type: ignore[arg-type]
    ground, writer = any_colour(chance) * chance.scale(0.08, 0.5), Writer(chance, sheet.size)
    cover, shape = np.zeros(shape_of(box), np.float32), shape_of(box)
    height, width = (int(side * chance.between(0.3, 0.9)) for side in shape)
    top, left = chance.whole(0, shape[0] - height), chance.whole(0, shape[1] - width)
    cover[top : top + height, left : left + width] = lettered(chance, writer, (height, width))
    sheet.paint(_texture(sheet, box) ** 0.3, ground, box)
    sheet.letter_lightly(cover, sheet.paper, is_dark_behind(ground, sheet.paper), box)


def solids(sheet: Sheet, ink: Plane) -> None:
    """Logos, blacked-out lines and punched holes."""
    chance = sheet.chance
    tint = ink if lightness(ink) < 0.45 and chance.of(0.6) else colour(0, 0, chance.between(0, 0.2))
    for _ in range(chance.whole(1, 3)):
        box = sheet.somewhere(chance.scale(25, 800), chance.scale(25, 800))
        height, width = shape_of(box)
        cover: Plane = np.ones((height, width), np.float32)
        if height > 0.85 * sheet.shape[0] or width > 0.85 * sheet.shape[1] or chance.of(0.5):
            y, x = np.ogrid[-1 : 1 : height * 1j, -1 : 1 : width * 1j]
            rough = chance.pick([0, 0.4]) * chance.noise((height, width), min(height, width) / 8)
            cover = blur((y**2 + x**2 + rough < 0.9).astype(np.float32), 0.5)
        sheet.paint(cover * _texture(sheet, box) ** 0.3, tint * sheet.paper, box)
        sheet.black[box] |= cover > 0.5
        sheet.picture[box] &= cover < 0.5
        sheet.light[box] &= cover < 0.5


def chart(sheet: Sheet) -> None:
    """Bars or a pie. Its fills are halftoned, but for a plain patch behind each label."""
    chance = sheet.chance
    box = sheet.somewhere(chance.between(200, 700), chance.between(250, 900))
    sheet.clear(box)
    (height, width), count = shape_of(box), chance.whole(3, 7)
    parts: Plane = np.zeros((height, width), np.uint8)
    if chance.of(0.35):
        angles = np.sort(chance.rng.uniform(0, 360, count)).tolist()
        for number, (start, stop) in enumerate(
            zip(angles, [*angles[1:], angles[0] + 360], strict=True)
        ):
            radii = (min(height, width) // 2 - 2,) * 2
            cv2.ellipse(parts, (width // 2, height // 2), radii, 0, start, stop, (number + 1,), -1)
    else:
        view, share = parts if chance.of(0.8) else np.rot90(parts), chance.between(0.5, 0.9)
        pitch = view.shape[1] / count
        for number in range(count):
            columns = slice(int(number * pitch), int((number + share) * pitch))
            view[int(len(view) * chance.between(0, 0.8)) :, columns] = number + 1
    is_labelled, is_varied, fill = chance.of(0.7), chance.of(0.7), any_colour(chance, 0.4)
    writer = Writer(chance, min(sheet.size, 40), "en")
    for number in range(count):
        part = parts == number + 1
        fill = any_colour(chance, 0.4) if is_varied else fill
        if not part.any() or lightness(fill) > 0.85 * lightness(sheet.paper):
            continue
        sheet.paint(part.astype(np.float32), fill, box)
        sheet.black[box] |= part
        sheet.picture[box] |= part & (lightness(fill) > SOLID)
        if is_labelled:
            room = cv2.distanceTransform(np.pad(part, 1).view(np.uint8), cv2.DIST_C, 3)[1:-1, 1:-1]
            spots = np.argwhere(
                room > max(0.7 * writer.size, min(0.9 * room.max(), 1.5 * writer.size))
            )
            if len(spots):
                y, x = (spots[0] if chance.of(0.6) else chance.pick(spots)).tolist()
                reach, y, x = int(room[y, x]) - 1, y + box[0].start, x + box[1].start
                rise = min(reach, int(0.8 * writer.size))
                _caption(
                    sheet, writer, (slice(y - rise, y + rise), slice(x - reach, x + reach)), fill
                )


def _caption(sheet: Sheet, writer: Writer, box: Box, ground: Plane) -> None:
    tint, is_light = _letters_for(sheet, ground)
    cover = lettered(sheet.chance, writer, shape_of(box))
    sheet.paint(cover, tint, box)
    strokes = np.zeros(sheet.shape, bool)
    strokes[box] = sheet.strokes_of(cover)
    left, top, width, height = cv2.boundingRect(strokes.view(np.uint8))
    patch = np.zeros_like(strokes)
    patch[top : top + height, left : left + width] = True
    patch = cv2.dilate(patch.view(np.uint8), np.ones((25, 25), np.uint8)) > 0
    sheet.picture &= ~patch
    np.copyto(sheet.black, strokes ^ is_light, where=patch & sheet.black)
    sheet.free &= ~patch
    sheet.light |= strokes & is_light


def picture(sheet: Sheet, extent: float = 0) -> None:
    chance = sheet.chance
    extent = extent or chance.pick(
        [2000, chance.between(350, 800), chance.scale(110, 700), chance.scale(110, 700)]
    )
    height, width = (extent * chance.between(0.7, 1.3) for _ in range(2))
    box = sheet.somewhere(height, width, 0.25 * (extent < 2000))
    margin = chance.whole(4, 80)
    sheet.clear(
        (
            slice(max(0, box[0].start - margin), box[0].stop + margin),
            slice(max(0, box[1].start - margin), box[1].stop + margin),
        )
    )
    tones, inside = continuous_tone(chance, shape_of(box))
    shown = screened(chance, tones) if sheet.softness and chance.of(0.15) else tones
    sheet.paint(inside, shown * (sheet.paper if lightness(sheet.paper) > 0.5 else 1), box)
    sheet.picture[box] = sheet.free[box] = inside > 0.2
    sheet.black[box] = (inside > 0.2) & (tones[1] < 0.5)
    if chance.of(0.3) and min(shape_of(box)) > 200:
        writer = Writer(chance, np.clip(sheet.size, 14, 60), "en")
        top, left = (chance.whole(part.start + 15, part.stop - 120) for part in box)
        place = slice(top, top + int(1.5 * writer.size)), slice(left, box[1].stop - 15)
        behind = sheet.tones[:, place[0], place[1]]
        ground = behind.mean((1, 2), keepdims=True)
        if behind[1].std() < 0.12:
            sheet.black[box] = inside > 0.2
            _caption(sheet, writer, place, ground)
