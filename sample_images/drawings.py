"""Pictures drawn from scratch, for the samples, the tests and the benchmarks. True is black."""

import random

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

Bits = NDArray[np.bool_]

PROSE = """Start one chain from an all-black picture and another from an all-white one. Drive both
with the same random numbers, beginning far in the past. Every other chain lies between them; if
the two agree at time zero, it no longer matters where anything began. Their common value is an
exact draw, with no burn-in to judge. If they still differ, go back twice as far, and keep the
numbers already used. Is it quick? Usually: 16, 32 or 64 sweeps will finish a typical page."""


def text(
    width: int, height: int, size: int = 40, margin: int = 10, seed: int | None = None
) -> Bits:
    """Lines of type, 40 pixels being 10 points at 300 dpi. A seed shuffles the words, and sets each
    a fraction of a pixel off, so that no two letters are quite alike, as on a scan."""
    words, chance = PROSE.split(), random.Random(seed)
    # Shapes are drawn large and then reduced, which lets them fall between pixels.
    zoom = 3
    font = ImageFont.load_default(size * zoom)
    page = Image.new("L", (width, height), 255)
    step, used = round(size * 1.3), 0
    for top in range(margin, height - margin - size, step):
        line = Image.new("L", (width * zoom, step * zoom), 255)
        draw, x = ImageDraw.Draw(line), margin * zoom
        while True:
            word = words[used % len(words)] if seed is None else chance.choice(words)
            if x + font.getlength(word) > (width - margin) * zoom:
                break
            draw.text((x, 0 if seed is None else chance.randrange(zoom)), word, 0, font)
            x, used = x + round(font.getlength(word + " ")), used + 1
        page.paste(line.reduce(zoom), (0, top))
    return np.asarray(page) < 128


def page(seed: int = 0) -> Bits:
    """A letter-size page at 300 dpi: 8.4 million pixels."""
    ink = text(2550, 3300, margin=250, seed=seed)
    ink[1180:2020] = False
    ink[1200:2000, 300:1300] = line_art(1000, 800)
    return ink


def line_art(width: int = 480, height: int = 320) -> Bits:
    """A plot with a grid, curves of several weights, rings and hatching."""
    image = Image.new("1", (width, height), 1)
    draw = ImageDraw.Draw(image)
    for x in range(20, width - 19, 55):
        draw.line([(x, 20), (x, height - 20)], 0)
    draw.rectangle((20, 20, width - 20, height - 20), outline=0, width=3)
    xs = np.arange(20, width - 20, 2)
    for weight in (1, 2, 4):
        ys = height / 2 + np.sin(xs / (17 * weight + 12)) * height / (1.6 + weight) * np.exp(
            -xs / width
        )
        draw.line(list(zip(xs.tolist(), ys.tolist(), strict=True)), 0, weight, "curve")
    for radius in range(12, height // 5, 12):
        draw.circle((0.78 * width, 0.3 * height), radius, outline=0, width=2)
    for x in range(width // 2, width - 70, 9):
        draw.line([(x, height - 30), (x + 40, height - 70)], 0, 2)
    return ~np.asarray(image)


def mask(width: int = 480, height: int = 320) -> Bits:
    """Smooth blobs, as a segmentation would give."""
    chance = random.Random(3)
    y, x = np.mgrid[:height, :width]
    level = np.zeros((height, width))
    for _ in range(width * height // 6000):
        across, down, radius = (
            chance.uniform(0, width),
            chance.uniform(0, height),
            chance.uniform(12, 30),
        )
        level += np.exp(-((x - across) ** 2 + (y - down) ** 2) / (2 * radius**2))
    return level > 0.55


def small_marks(width: int = 1200, height: int = 1000) -> Bits:
    """A ledger with lone signs, then wide leaders, a dashed line and dotted curves."""
    zoom, chance = 3, random.Random(5)
    image = Image.new("L", (width * zoom, height * zoom), 255)
    draw, font = ImageDraw.Draw(image), ImageFont.load_default(34 * zoom)

    def dot(x: float, y: float) -> None:
        draw.circle((x * zoom, y * zoom), 2.2 * zoom, 0)

    for y in range(100, height // 2, 56):
        for x in range(240, width - 50, 210):
            entry = chance.choice(
                ["-", "*", *(f"{chance.uniform(-99, 999):.2f}" for _ in range(4))]
            )
            draw.text((x * zoom, y * zoom), entry, 0, font, "rs")
    for y in range(height // 2 + 50, 3 * height // 4, 60):
        draw.text((80 * zoom, y * zoom), chance.choice(PROSE.split()), 0, font, "ls")
        for x in range(320, width - 80, 36):
            dot(x, y - 2)
    for x in range(80, width - 80, 15):
        draw.line([(x * zoom, 0.77 * height * zoom), ((x + 7) * zoom, 0.77 * height * zoom)], 0, 7)
        dot(x, 0.89 * height + 50 * np.sin(x / 90))
    return np.asarray(image.reduce(zoom)) < 128


def cells(width: int = 900, height: int = 700, radius: float = 3) -> Bits:
    """A microscopist's mask: hundreds of small white objects on black."""
    image, chance = Image.new("1", (width, height)), random.Random(4)
    draw = ImageDraw.Draw(image)
    for _ in range(width * height // 1100):
        x, y = chance.uniform(0, width), chance.uniform(0, height)
        across, down = (radius * chance.uniform(0.5, 1.5) for _ in range(2))
        draw.ellipse((x - across, y - down, x + across, y + down), 1)
    return ~np.asarray(image)


def halftone(width: int = 480, height: int = 320, pitch: float = 6) -> Bits:
    """A lit sphere on a graded ground, through a 45-degree dot screen."""
    y, x = np.mgrid[:height, :width].astype(float)
    across, down = (x - width / 2) / (0.4 * height), (y - height / 2) / (0.4 * height)
    inside = across**2 + down**2 < 1
    light = -0.5 * across - 0.5 * down + 0.7 * np.sqrt(np.maximum(0, 1 - across**2 - down**2))
    darkness = np.where(inside, 0.9 - 0.85 * np.maximum(light, 0), 0.08 + 0.3 * y / height)
    turn = 2 * np.pi / (pitch * np.sqrt(2))
    return (2 - np.cos((x + y) * turn) - np.cos((x - y) * turn)) / 4 < darkness


def grey_scan(ink: Bits, noise: float = 5, seed: int = 0) -> NDArray[np.uint8]:
    """The picture as a scanner might see it: soft, with a shadow, a stain and a faded band."""
    height, width = ink.shape
    y, x = np.mgrid[:height, :width].astype(np.float32)
    soft = np.pad(ink.astype(np.float32), 1, "edge")
    soft = (soft[:-2] + 4 * soft[1:-1] + soft[2:]) / 6
    soft = (soft[:, :-2] + 4 * soft[:, 1:-1] + soft[:, 2:]) / 6
    light = 235 * (1 - 0.6 * (x / width) ** 2)
    light *= 1 - 0.3 * (np.hypot(x - 0.3 * width, y - 0.35 * height) < 0.2 * min(height, width))
    depth = 0.85 - 0.5 * np.exp(-(((y - 0.75 * height) / (0.12 * height)) ** 2))
    gaussian = np.random.default_rng(seed).normal(0, noise, ink.shape)
    return (light * (1 - depth * soft) + gaussian).clip(0, 255).astype(np.uint8)
