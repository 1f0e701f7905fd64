"""A sheet that is being printed on, with what a reader would want of each pixel."""

import colorsys

import cv2
import numpy as np

from ..chance import Chance, Plane, blur
from .writing import Shape

Box = tuple[slice, slice]
EVERYWHERE: Box = slice(None), slice(None)
# A stroke ends at this share of its own depth, so that faint and strong ones both keep their width.
# Ink that has soaked into the paper has no sharp edge, and is followed a little further.
EDGE, SOAKED_EDGE = 0.49, 0.43
# The least cover that is a stroke.
LEAST_COVER = 0.13


def colour(hue: float, saturation: float, value: float) -> Plane:
    """Red, green and blue from 0 to 1, shaped to spread over three planes."""
    return np.array(colorsys.hsv_to_rgb(hue % 1, saturation, value), np.float32).reshape(3, 1, 1)


def any_colour(chance: Chance, least: float = 0.3) -> Plane:
    saturation = chance.between(0.2, 0.95) if chance.of(0.7) else 0
    return colour(chance.between(0, 1), saturation, chance.between(least, 1 if saturation else 0.9))


def highlighter(chance: Chance) -> Plane:
    hue = chance.pick([0.16, 0.16, 0.3, 0.92, 0.08, 0.56, 0, chance.between(0, 1)])
    return colour(hue, chance.between(0.35, 0.8), chance.between(0.85, 1))


def lightness(tint: Plane) -> float:
    return float(tint.ravel() @ [0.299, 0.587, 0.114])


def grown(mask: Plane, radius: float) -> Plane:
    side = 2 * round(radius) + 1
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (side, side))
    return cv2.dilate(np.ascontiguousarray(mask).view(np.uint8), disc) > 0


def ridges(cover: Plane) -> Plane:
    """The middle of each thin line, however pale."""
    framed, found = np.pad(cover, 1, "edge"), np.zeros(cover.shape, bool)
    for a, b in ((framed[:-2, 1:-1], framed[2:, 1:-1]), (framed[1:-1, :-2], framed[1:-1, 2:])):
        found |= (cover >= np.maximum(a, b)) & (a + b < 1.4 * cover)
    return found & (cover > LEAST_COVER)


def is_dark_behind(ground: Plane, letters: Plane) -> bool:
    """Whether a wide ground behind light letters is black. Otherwise it counts as paper, and the
    letters are black. The rule is a ratio, so that it does not depend on the light."""
    return lightness(ground) < max(0.16, 0.38 * lightness(letters))


class Sheet:
    def __init__(
        self, chance: Chance, shape: Shape, size: float, paper: Plane, softness: float
    ) -> None:
        """`size` is the height of ordinary type, and `softness` the blur of the lens to come."""
        self.chance, self.shape, self.size = chance, shape, size
        self.paper, self.softness = paper, softness
        self.tones: Plane = np.tile(paper, (1, *shape))
        self.black, self.picture = np.zeros(shape, bool), np.zeros(shape, bool)
        # Strokes that are lighter than their ground, whichever colour they are given.
        self.light = np.zeros(shape, bool)
        # Where either colour will do.
        self.free = np.zeros(shape, bool)
        # Content that is seldom drawn and easily taken for paper, and so counts for more.
        self.rare = np.zeros(shape, bool)
        # The least contrast of anything written, which bounds the noise that it can bear.
        self.faintest = 0.6
        # The file will have this many times fewer pixels each way, and be enlarged again.
        self.coarseness = 1
        self.edge = EDGE

    @property
    def labels(self) -> tuple[Plane, Plane, Plane, Plane, Plane]:
        return self.black, self.light, self.picture, self.free, self.rare

    def strokes_of(self, cover: Plane) -> Plane:
        # A line that is thinner than the lens can show is made wide enough to see.
        spread = min(0.5 * self.softness, 0.2 + 0.015 * self.size)
        spread = max(spread, 0.7) if self.edge == SOAKED_EDGE and self.size > 36 else spread
        soft = blur(cover, spread) if spread > 0.4 else cover
        reach = 2 * round(1.5 * spread) + 3
        peak = cv2.dilate(soft, np.ones((reach, reach), np.uint8))
        return ((soft > self.edge * peak) & (soft > LEAST_COVER)) | ridges(cover)

    def letter_lightly(self, cover: Plane, tint: Plane, on_black: bool, box: Box) -> None:
        """Paints light lettering, and labels it and its ground."""
        self.paint(cover, tint, box)
        self.light[box] = self.rare[box] = strokes = self.strokes_of(cover)
        self.black[box] = strokes ^ on_black

    def dye(self, amount: Plane | float, tint: Plane, box: Box = EVERYWHERE) -> None:
        for plane, taken in zip(self.tones[:, box[0], box[1]], 1 - tint, strict=True):
            plane *= 1 - amount * taken

    def paint(self, amount: Plane | float, tint: Plane, box: Box = EVERYWHERE) -> None:
        for plane, own in zip(self.tones[:, box[0], box[1]], tint, strict=True):
            plane += amount * (own - plane)

    def clear(self, box: Box) -> None:
        self.tones[:, box[0], box[1]] = self.paper
        for plane in self.labels:
            plane[box] = False

    def tilt(self, degrees: float) -> None:
        turn = cv2.getRotationMatrix2D((self.shape[1] / 2, self.shape[0] / 2), degrees, 1)

        def turned(plane: Plane) -> Plane:
            return cv2.warpAffine(
                plane, turn, self.shape[::-1], None, cv2.INTER_LINEAR, cv2.BORDER_REPLICATE
            )

        self.tones = np.stack([turned(plane) for plane in self.tones])
        for plane in self.labels:
            if plane.any():
                plane[:] = turned(plane * np.uint8(255)) > 124

    def note_contrast(self, difference: Plane) -> None:
        seen = max(abs(lightness(difference)), 0.25 * float(np.ptp(difference)))
        self.faintest = min(self.faintest, seen)

    def somewhere(self, height: float, width: float, overhang: float = 0) -> Box:
        """A box of this size, less what hangs over the edge."""
        spans = []
        for extent, side in zip((height, width), self.shape, strict=True):
            extent = min(extent, side)
            start = self.chance.between(-overhang * extent, side - (1 - overhang) * extent)
            spans.append(slice(max(0, int(start)), min(side, max(4, int(start + extent)))))
        return spans[0], spans[1]

    def noise(self, across: float, down: float | None = None) -> Plane:
        return self.chance.noise(self.shape, across, down)

    def slope(self, heading: float) -> Plane:
        """The distance from the centre in one direction."""
        y, x = (np.arange(side, dtype=np.float32) - side / 2 for side in self.shape)
        return np.float32(np.sin(heading)) * y[:, None] + np.float32(np.cos(heading)) * x


def shape_of(box: Box) -> Shape:
    return box[0].stop - box[0].start, box[1].stop - box[1].start
