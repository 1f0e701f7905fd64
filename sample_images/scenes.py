"""Grey and colour pages drawn from scratch, each with the truth of its letters."""

import io
from typing import NamedTuple

import drawings
import numpy as np
from drawings import Bits
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFilter, ImageFont

Colour = tuple[int, int, int]
Tones = NDArray[np.float64]

PAPER, INK = (244, 242, 235), (30, 30, 35)
BAND = np.s_[156:273, 20:780]


class Scene(NamedTuple):
    rgb: NDArray[np.uint8]
    letters: Bits


def softened(cover: NDArray[np.generic], radius: float = 0.7) -> Tones:
    """From 0 to 1, with a last axis that spreads over the three colours."""
    image = Image.fromarray((255.0 * cover).astype(np.uint8))
    return np.asarray(image.filter(ImageFilter.GaussianBlur(radius)))[..., None] / 255


def dye(cover: Tones, colour: Colour) -> Tones:
    """The share of the light that this much ink lets through."""
    return 1 - cover * (1 - np.divide(colour, 255))


def photographed(tones: Tones, noise: float = 2.5, quality: int = 80) -> NDArray[np.uint8]:
    noisy = tones + np.random.default_rng(0).normal(0, noise, tones.shape[:2])[..., None]
    file = io.BytesIO()
    Image.fromarray(noisy.round().clip(0, 255).astype(np.uint8)).save(file, "JPEG", quality=quality)
    return np.asarray(Image.open(file))


def banded(ground: Colour, letters: Colour) -> Scene:
    """Ordinary print, but for three lines on a band of colour."""
    ink = drawings.text(800, 480, 30, margin=40, seed=2)
    cover = softened(ink)
    tones = PAPER * dye(cover, INK)
    tones[BAND] = ground + cover[BAND] * np.subtract(letters, ground)
    return Scene(photographed(tones), ink)


def faded(ink: Bits) -> Scene:
    """Brown ink that fades down an old page, whose back shows through."""
    strength = np.linspace(1, 0.25, len(ink))[:, None, None]
    cover = softened(ink, 0.9) + 0.25 * softened(np.roll(ink[:, ::-1], 19, 0), 2.2)
    return Scene(
        photographed((225, 205, 165) * dye(strength * cover.clip(0, 1), (80, 55, 35))), ink
    )


def still_life(width: int, height: int) -> Tones:
    """Fruit on a cloth before a wall, lit from one side."""
    chance = np.random.default_rng(7)
    y, x = np.mgrid[:height, :width] / min(width, height)

    def mottle(cells: int) -> Tones:
        coarse = Image.fromarray(chance.normal(0, 1, (cells, cells)).astype(np.float32))
        return np.asarray(coarse.resize((width, height), Image.Resampling.BICUBIC))[..., None]

    wall = (150, 170, 185) * (1.15 - 0.35 * x[..., None] + 0.05 * mottle(12))
    folds = 0.8 + 0.15 * np.sin(19 * x + 9 * y + mottle(5)[..., 0])
    tones = np.where((y > 0.55)[..., None], (205, 185, 150) * folds[..., None], wall)
    fruit = [(0.5, 0.55, 0.26, (200, 60, 45)), (0.22, 0.7, 0.16, (235, 200, 70))]
    fruit += [(0.78, 0.72, 0.19, (110, 160, 70)), (0.5, 0.84, 0.09, (90, 50, 110))]
    for left, top, radius, colour in fruit:
        across, down = (x - left * x.max()) / radius, (y - top) / radius
        tones *= 1 - 0.5 * np.exp(-((across - 0.6) ** 2) - 5 * (down - 0.8) ** 2)[..., None]
        facing = np.sqrt((1 - across**2 - down**2).clip(0))
        lit = (0.75 * facing - 0.45 * across - 0.45 * down).clip(0)[..., None]
        skin = colour * (0.25 + 0.8 * lit + 0.04 * mottle(40)) + 90 * lit**24
        tones += softened(facing > 0, 1) * (skin - tones)
    return (tones * (1 + 0.025 * mottle(150))).clip(0, 255)


def stamp(width: int, height: int, words: str, size: int) -> Bits:
    image = Image.new("L", (width, height))
    font, middle = ImageFont.load_default(size), (width / 2, height / 2)
    ImageDraw.Draw(image).text(middle, words, 255, font, "mm", stroke_width=size // 24)
    return np.asarray(image.rotate(9, Image.Resampling.BILINEAR)) > 127


def phone_photograph() -> Scene:
    """A leaflet on a desk, under the shadow of the phone. It has a banner, a picture and a
    highlighted passage, and its back shows through."""
    width, height = 900, 1100
    ink, heading = drawings.text(width, height, 28, margin=70), np.zeros((height, width), bool)
    ink[:176] = ink[464:826] = False
    ink[464:826, 70:430] = drawings.text(360, 362, 28, margin=0, seed=1)
    heading[62:152, 70:830] = drawings.text(760, 90, 52, margin=14)
    tones = (
        PAPER
        * dye(softened(ink, 0.8), INK)
        * dye(0.13 * softened(np.roll(ink[:, ::-1], 53, 0), 2), INK)
    )
    tones[62:150, 60:840] = (225, 110, 40)
    tones += softened(heading, 0.8) * (250 - tones)
    tones[250:286, 64:700] *= np.divide((250, 235, 70), 255)
    tones[322:358, 200:820] *= np.divide((70, 160, 235), 255)
    tones[484:804, 450:830] = 0.95 * still_life(380, 320)

    def tilted(plane: Image.Image, fill: Colour | int) -> Image.Image:
        view = (1.07, 0.035, -62, -0.02, 1.1, -32, -1e-5, 2e-5)
        return plane.transform(
            plane.size, Image.Transform.PERSPECTIVE, view, Image.Resampling.BICUBIC, fillcolor=fill
        )

    view = np.asarray(tilted(Image.fromarray(tones.astype(np.uint8)), (85, 62, 44)))
    y, x = np.mgrid[:height, :width]
    shadow = softened(
        (y > 770 + 0.25 * x) | ((y > 600 + 0.25 * x) & (x < 330 - 0.2 * (y - 600))), 7
    )
    light = (0.95 - 0.22 * np.hypot(x - 700, y - 200) / 1000)[..., None] * (1, 0.96, 0.88)
    letters = tilted(Image.fromarray((ink | heading) * np.uint8(255)), 0)
    return Scene(photographed(view * light * (1 - 0.55 * shadow)), np.asarray(letters) > 127)


def on_a_desk(sheet: Tones, corners: NDArray[np.int_], size: tuple[int, int]) -> NDArray[np.uint8]:
    """A photograph of this size, in which the sheet's corners lie here: (x, y), clockwise from its
    top left."""
    height, width = sheet.shape[:2]
    own = np.array([(0, 0), (width, 0), (width, height), (0, height)])
    rows = [
        row
        for (x, y), (u, v) in zip(corners, own, strict=True)
        for row in ([x, y, 1, 0, 0, 0, -u * x, -u * y], [0, 0, 0, x, y, 1, -v * x, -v * y])
    ]
    page = Image.fromarray(sheet.clip(0, 255).astype(np.uint8)).convert("RGBA")
    view = np.linalg.solve(rows, own.ravel()).tolist()
    seen = np.asarray(
        page.transform(size, Image.Transform.PERSPECTIVE, view, Image.Resampling.BICUBIC)
    )
    y, x = np.indices(size[::-1])
    wood = (1 + 0.08 * np.sin(y / 3 + 4 * np.sin(x / 90)))[..., None] * (140, 95, 55)
    light = 1 - 0.35 * (x / size[0])[..., None] ** 2
    return photographed((wood + seen[..., 3:] / 255 * (seen[..., :3] - wood)) * light)
