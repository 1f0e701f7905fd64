"""From a sheet to a file: what lies round it, the light, the lens, the sensor and JPEG."""

import cv2
import numpy as np

from ..chance import Plane, blur
from .desks import desk
from .sheet import Sheet, colour, lightness


def surround(sheet: Sheet) -> bool:
    """A desk, a scanner's lid, or the fill left by deskewing. It counts as paper. Gives whether
    only the edge of the file tells it from solid ink or a picture."""
    chance, tilt = sheet.chance, sheet.chance.normal(sheet.chance.pick([0.01, 0.04, 0.25]))
    dark, white = colour(0.1, chance.between(0, 0.3), chance.scale(0.02, 0.3)), colour(0, 0, 1)
    tint = chance.pick([dark, dark, sheet.paper * chance.between(0.4, 0.8), white])
    is_desk = chance.of(0.5)
    is_dark = is_desk or lightness(tint) < 0.22
    beyond, width = np.full(sheet.shape, -1e3, np.float32), chance.scale(8, 220)
    worn = chance.pick([1, chance.scale(10, 100)])
    for side in chance.rng.permutation(4)[: chance.pick([1, 1, 2, 3, 4])].tolist():
        inset = sheet.shape[1 - side % 2] / 2 - width * chance.between(0.4, 1.6)
        past = sheet.slope(side * np.pi / 2 + tilt + chance.normal(0.01)) - inset
        beyond = np.maximum(beyond, past) + (worn - abs(beyond - past)).clip(0) ** 2 / (4 * worn)
    beyond += chance.pick([0, chance.scale(0.3, 5)]) * sheet.noise(chance.scale(4, 60))
    # Writing stops short of the edge.
    margin = chance.scale(6, 90)
    edge = (beyond + margin).clip(0, 1)
    sheet.paint(edge, sheet.paper)
    for plane in sheet.labels:
        plane &= edge < 0.5
    if tint is not white and chance.of(0.6):
        # Handled edges are grimy, and a book shows the leaves below.
        grime = (1 + beyond / margin).clip(0, 1) ** 2 * (1 + 0.4 * sheet.noise(chance.scale(2, 20)))
        leaves = np.sin(beyond / chance.scale(0.8, 4) + 2 * sheet.noise(50)) * chance.pick([0, 0.5])
        sheet.dye(
            (grime * (1 + leaves)).clip(0, 1.5), colour(0.09, 0.2, chance.between(0.45, 0.95))
        )
    if is_desk:
        tint = desk(chance, sheet.shape, chance.scale(1.5, 6))
    elif tint is not white:
        across, down = (chance.pick([1, chance.scale(1, 40)]) for _ in range(2))
        if chance.of(0.3):
            tint = tint * (
                1
                + 0.3
                * np.sin(beyond / chance.scale(0.8, 5) + 3 * sheet.noise(40))
                * sheet.noise(25)
            )
        tint = tint * (1 + chance.scale(0.01, 0.2) * sheet.noise(across, down))
    sheet.paint((beyond / chance.pick([1, 1, chance.scale(1, 10)])).clip(0, 1), tint)
    return is_dark


def shadow(sheet: Sheet) -> None:
    """Of a hand or a phone, or in the gutter of a book."""
    chance = sheet.chance
    heading = chance.pick([0, chance.between(0, 7)])
    if chance.of(0.3):
        inside = 50 * (sheet.noise(chance.scale(50, 160)) - chance.between(0, 1))
    else:
        corners = [
            heading + turn * np.pi / 2 for turn in chance.rng.permutation(4)[: chance.whole(1, 4)]
        ]
        inside = np.minimum.reduce([sheet.slope(way) + chance.between(-60, 260) for way in corners])
    depth = chance.between(0.15, 0.75) if sheet.faintest > 0.2 else chance.between(0.1, 0.4)
    amount = (inside / chance.scale(4, 120) + 0.5).clip(0, 1)
    sheet.dye(
        amount * amount * (3 - 2 * amount),
        colour(chance.pick([0.1, 0.6]), chance.between(0, 0.15), 1 - depth),
    )
    sheet.faintest *= 1 - depth


def glare(sheet: Sheet) -> None:
    """A lamp's reflection, which lightens ink and paper alike, and can burn the paper out."""
    chance = sheet.chance
    power = chance.pick([2, 2, 4])
    down, across = (
        np.exp(-(((np.arange(side) - chance.between(0, side)) / chance.scale(25, 400)) ** power))
        for side in sheet.shape
    )
    spot = np.outer(down, across).astype(np.float32)
    spot *= (1 + chance.pick([0, 0.08]) * sheet.noise(chance.scale(2, 30))).clip(0, 1)
    # At least a twentieth of the range is left to the faintest ink.
    most = float(np.clip(1 - 0.05 / max(sheet.faintest, 0.01), 0.2, 0.88))
    strength = chance.between(0.15, most)
    sheet.paint(strength * spot, colour(chance.pick([0.1, 0.6]), chance.between(0, 0.05), 1))
    if chance.of(0.4):
        sheet.tones += spot * np.float32(chance.between(0, 0.5) * sheet.faintest * (1 - strength))
    sheet.faintest *= 1 - 0.85 * strength


def light(sheet: Sheet) -> None:
    chance = sheet.chance
    level, uneven = 1 - 0.55 * chance.between(0, 1) ** 1.5, chance.scale(0.02, 0.2)
    lit = (1 + uneven * sheet.noise(chance.scale(120, 400))).clip(0.4, 1.15)
    cast = chance.pick([0.1, 0.6]), chance.between(0, 0.25)
    cast = (chance.between(0, 1), chance.between(0, 0.55)) if chance.of(0.2) else cast
    sheet.tones *= lit * colour(*cast, level)
    sheet.faintest *= level * (1 - uneven)


def deskewed(sheet: Sheet, image: Plane) -> Plane:
    """Straightening a scan leaves wedges of pure white along its edges."""
    turn, (height, width) = sheet.chance.normal(2.5), sheet.shape
    place = cv2.getRotationMatrix2D((width / 2, height / 2), turn, 1)
    kept = cv2.warpAffine(np.ones(sheet.shape, np.float32), place, (width, height))
    kept = kept if sheet.chance.of(0.7) else kept.round()
    for plane in sheet.labels:
        plane &= kept > 0.5
    return (255 - (255 - image) * shrunk(kept, sheet.coarseness)[..., None]).astype(np.uint8)


def shrunk(plane: Plane, factor: int) -> Plane:
    if factor == 1:
        return plane
    size = plane.shape[1] // factor, plane.shape[0] // factor
    return cv2.resize(plane, size, interpolation=cv2.INTER_AREA)


def captured(sheet: Sheet, *, is_rendered: bool) -> Plane:
    """Rows by columns by red, green and blue bytes."""
    chance, planes = sheet.chance, [shrunk(plane, sheet.coarseness) for plane in sheet.tones]
    size, shape = sheet.size / sheet.coarseness, planes[0].shape
    if not is_rendered:
        stretch = chance.pick([1, 1, chance.scale(0.7, 1.4)])
        spread = sheet.softness / sheet.coarseness
        planes = [blur(plane, spread * stretch, spread / stretch) for plane in planes]
        if chance.of(0.25):
            amount, reach = chance.between(0.3, 1.2), chance.scale(0.7, 2.5)
            planes = [cv2.addWeighted(p, 1 + amount, blur(p, reach), -amount, 0) for p in planes]
        if chance.of(0.08):
            planes[0] = cv2.addWeighted(
                planes[0], 0.5, np.roll(planes[0], 1, chance.whole(0, 1)), 0.5, 0
            )
        most = sheet.faintest * chance.between(0.05, 0.22) * min(1, size / 22)
        noise = min(chance.scale(0.002, 0.05), most)
        if chance.of(0.05) and size > 25:
            noise = min(0.2, sheet.faintest * chance.between(0.2, 0.6))
        shared = noise * chance.noise(shape, chance.pick([0.3, 0.3, chance.scale(0.4, 1.3)]))
        planes = [plane + shared for plane in planes]
        if chance.of(0.4):
            blotches = noise * chance.between(0.3, 1) * chance.noise(shape, chance.scale(0.5, 4))
            planes = [planes[0] + blotches, planes[1], planes[2] + blotches[::-1]]
    # Scanners often push the paper to pure white.
    gain = 1 / sheet.paper.max() + chance.between(-0.02, 0.2) * sheet.faintest
    is_levelled = not is_rendered and sheet.paper.min() > 0.75 and chance.of(0.2)
    # That would burn out the ink under a glare.
    is_levelled &= (
        float(np.quantile(sheet.tones[1, ::16, ::16], 0.98)) < float(sheet.paper[1].max()) + 0.03
    )
    image = cv2.convertScaleAbs(
        np.maximum(cv2.merge(planes), 0), alpha=255 * (gain if is_levelled else 1)
    )
    for _ in range(chance.whole(1, 40) if not is_rendered and chance.of(0.04) else 0):
        image[chance.whole(0, len(image) - 1), chance.whole(0, image.shape[1] - 1)] = 255
    if chance.of(0.25 if is_rendered else 0.75):
        image = compressed(
            image, chance.whole(30 if sheet.faintest > 0.3 and size > 16 else 65, 96)
        )
    return image


def compressed(rgb: Plane, quality: int) -> Plane:
    packed = cv2.imencode(
        ".jpg", cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR), [cv2.IMWRITE_JPEG_QUALITY, quality]
    )[1]
    return np.asarray(cv2.imdecode(packed, cv2.IMREAD_COLOR_RGB))
