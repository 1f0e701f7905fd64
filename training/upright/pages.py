"""Patches of upright writing, drawn in many scripts or real, as the package would cut them."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from perfect_denoise.geometry.letters import Letters
from perfect_denoise.networks.upright_network import LETTER, PATCH

from .. import artwork, lettering
from ..canvas import SIDE, Canvas
from ..chance import Chance, Plane, blur
from ..grey import writing
from ..real.labels import INK
from ..real.store import read
from ..words import Writer

REAL_SHARE, PATCHES_A_PAGE = 0.16, 14
LANGUAGES = {"en": 36, "fr": 4, "ar": 5, "fa": 3, "he": 6, "th": 3, "hi": 4, "vi": 1}
LANGUAGES |= {"zh-cn": 6, "ja": 6, "ko": 3, "ru": 6, "el": 3, "ta": 2}


def _lines(canvas: Canvas) -> None:
    chance = canvas.chance
    writer, is_capitals = Writer(chance, canvas.size, chance.weighted(LANGUAGES)), chance.of(0.12)
    for y in canvas.baselines(canvas.size * chance.scale(1, 2)):
        line = writer.line(SIDE * chance.pick([1, 1, chance.between(0.2, 1)]))
        canvas.text(0, y, line.upper() if is_capitals else line, writer.font)


def _columns(canvas: Canvas) -> None:
    """Chinese and Japanese, set from top to bottom."""
    chance, size = canvas.chance, canvas.size
    writer, step = Writer(chance, size, chance.pick(["zh-cn", "ja"])), chance.between(1, 1.2)
    for x in canvas.baselines(size * chance.scale(1.1, 2.2)):
        signs = writer.line(SIDE / 2).replace(" ", "")
        for y, sign in zip(canvas.baselines(step * size), signs, strict=False):
            canvas.text(x, y, sign, writer.font, "mm")


def _answers(canvas: Canvas) -> None:
    """Bubbles and short labels on a grid, which may be closer either way."""
    chance, size = canvas.chance, canvas.size
    writer, form = (
        Writer(chance, size * chance.between(0.6, 1), "en"),
        chance.pick(["{}", "{}", "[{}]", ""]),
    )
    signs, count = chance.pick(["ABCDEF", "abcdef", "012345"]), chance.whole(4, 7)
    rows, is_round = canvas.baselines(size * chance.scale(1.05, 2.6)), chance.of(0.7)
    for column, x in enumerate(canvas.baselines(size * chance.scale(1.3, 3))):
        for row, y in enumerate(rows, chance.whole(1, 90)):
            if place := column % count:
                canvas.text(x, y, form.format(signs[place - 1]), writer.font, "mm")
                if is_round:
                    canvas.ellipse(x, y, 0.55 * size, 0.5 * size, 0, chance.pick([1, 2, 2, 2, -1]))
            else:
                canvas.text(x, y, str(row), writer.font, "mm")


def _scattered(canvas: Canvas) -> None:
    """Names at any slant, among lines, as on a map."""
    chance = canvas.chance
    artwork.lines(canvas)
    for _ in range(3):
        lettering.labels(own := Canvas(chance, canvas.size))
        place = cv2.getRotationMatrix2D((SIDE / 2, SIDE / 2), chance.normal(30), 1)
        canvas.paste(cv2.warpAffine(own.cover, place, (SIDE, SIDE)), 0, 0)


DRAWINGS: dict[writing.Drawing, float] = {
    _lines: 60,
    _columns: 10,
    _answers: 5,
    _scattered: 2,
    lettering.table: 6,
    lettering.form: 3,
    lettering.leaders: 1,
    lettering.music: 4,
    lettering.dot_matrix: 1,
    artwork.diagram: 2,
    writing.till_roll: 6,
    writing.old_print: 5,
    writing.printed_hand: 9,
    writing.script: 4,
}


def draw_patches(scans: Sequence[Path], chance: Chance) -> list[Plane]:
    while True:
        ink, grey = _real(scans, chance) if scans and chance.of(REAL_SHARE) else _drawn(chance)
        if len((letters := Letters(ink, 1, grey if chance.of(0.6) else None)).usual):
            # Broken or joined letters mislead the measure of size, so many sizes are shown.
            sizes = (LETTER * chance.scale(0.6, 1.8) for _ in range(PATCHES_A_PAGE))
            return [letters.patch(chance.pick(letters.usual), PATCH, size) for size in sizes]


def _drawn(chance: Chance) -> tuple[Plane, Plane]:
    chance.weighted(DRAWINGS)(canvas := Canvas(chance, chance.scale(20, 44)))
    if chance.of(0.15):
        for lines in (canvas.cover, canvas.cover.T)[: chance.whole(1, 2)]:
            lines[chance.whole(0, 40) :: int(canvas.size * chance.scale(1.2, 8))] = 255
    # Type of under about 14 pixels is coarse, whatever is then done to it.
    zoom = chance.pick([1, 1, chance.scale(9, 20) / canvas.size])
    cover = cv2.resize(canvas.cover, None, None, zoom, zoom, cv2.INTER_AREA)
    size, shape = zoom * canvas.size, cover.shape
    soft = blur(
        _askew(chance, cover).astype(np.float32), max(0.3, size * chance.scale(0.01, 0.045))
    )
    soft /= max(1.0, float(soft.max()))
    soft *= (
        1 + chance.scale(0.03, 0.4) * chance.noise(shape, size * chance.scale(0.04, 0.5))
    ).clip(0.1)
    if chance.of(0.2):
        soft += chance.noise(shape, size * chance.scale(0.03, 0.1)) > chance.between(2, 3)
    ink = soft > chance.between(0.2, 0.5)
    soft += chance.scale(0.005, 0.08) * chance.noise(shape, chance.scale(0.4, 2))
    if chance.of(0.3):
        soft += chance.between(0, 0.25) * blur(soft[:, ::-1].copy(), 0.06 * size)
    return ink, cv2.convertScaleAbs((1.4 - soft).clip(0), alpha=160)


def _real(scans: Sequence[Path], chance: Chance) -> tuple[Plane, Plane]:
    rgb, labels, _ = read(chance.pick(scans))
    y, x = (chance.whole(0, max(0, side - 1000)) for side in labels.shape)
    window, zoom = np.s_[y : y + 1000, x : x + 1000], chance.scale(0.4, 1)
    both = np.dstack([(labels[window] == INK) * np.uint8(255), rgb[window][..., 1]])
    both = _askew(chance, cv2.resize(both, None, None, zoom, zoom, cv2.INTER_AREA))
    return both[..., 0] > chance.between(40, 170), np.ascontiguousarray(both[..., 1])


def _askew(chance: Chance, image: Plane) -> Plane:
    height, width = image.shape[:2]
    degrees = chance.normal(chance.pick([0.5, 2, 11]))
    place = cv2.getRotationMatrix2D((width / 2, height / 2), degrees, 1)
    place[0] *= chance.scale(0.7, 1.15)
    return cv2.warpAffine(image, place, (width, height), borderMode=cv2.BORDER_REPLICATE)
