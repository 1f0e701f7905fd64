"""What content is drawn on: ink coverage from 0 to 255."""

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from .chance import Chance, Plane

SIDE = 512
FINE = 16


class Canvas:
    """`size` is the height of ordinary type in pixels, which stands for the resolution."""

    def __init__(self, chance: Chance, size: float) -> None:
        self.chance, self.size = chance, size
        self.cover: Plane = np.zeros((SIDE, SIDE), np.uint8)

    def text(
        self, x: float, y: float, text: str, font: ImageFont.FreeTypeFont, anchor: str = "ls"
    ) -> None:
        left, top, right, bottom = (int(edge) for edge in font.getbbox(text, anchor=anchor))
        patch = Image.new("L", (right - left + 1, bottom - top + 1))
        ImageDraw.Draw(patch).text((-left, -top), text, 255, font, anchor)
        self.paste(np.asarray(patch), round(x) + left, round(y) + top)

    def paste(self, patch: Plane, x: int, y: int) -> None:
        patch = patch[max(0, -y) :, max(0, -x) :]
        area = self.cover[max(0, y) :, max(0, x) :][: patch.shape[0], : patch.shape[1]]
        np.maximum(area, patch[: area.shape[0], : area.shape[1]], out=area)

    def dot(self, x: float, y: float, radius: float) -> None:
        left, top, side = int(x - radius) - 1, int(y - radius) - 1, int(2 * radius) + 4
        steps = np.arange(side)
        distance = np.hypot((steps + top - y)[:, None], steps + left - x)
        self.paste((255 * (radius + 0.5 - distance).clip(0, 1)).astype(np.uint8), left, top)

    def stroke(self, points: Plane | list[tuple[float, float]], width: float) -> None:
        fine = (np.asarray(points) * FINE).astype(np.int32)
        style = cv2.LINE_AA if width < 1 or width > 2.5 else cv2.LINE_8
        cv2.polylines(self.cover, [fine], False, (255,), max(1, int(width)), style, 4)

    def box(self, left: float, top: float, width: float, height: float) -> None:
        patch = np.full((max(1, round(height)), max(1, round(width))), 255, np.uint8)
        self.paste(patch, round(left), round(top))

    def ellipse(
        self, x: float, y: float, across: float, down: float, turn: float, width: int
    ) -> None:
        """A negative width fills it."""
        centre, axes = (int(FINE * x), int(FINE * y)), (int(FINE * across), int(FINE * down))
        cv2.ellipse(self.cover, centre, axes, turn, 0, 360, (255,), width, cv2.LINE_8, 4)

    def somewhere(self) -> tuple[float, float]:
        return self.chance.between(0, SIDE), self.chance.between(0, SIDE)

    def baselines(self, pitch: float) -> list[float]:
        return np.arange(self.chance.between(0, pitch), SIDE + pitch / 2, pitch).tolist()
