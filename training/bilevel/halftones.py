"""Continuous tone made of dots: screens, ordered dithers and error diffusion."""

import cv2
import numpy as np
from PIL import Image

from ..canvas import SIDE
from ..chance import Chance, Plane, blur

SHAPE = SIDE, SIDE


def _tones(chance: Chance) -> Plane:
    """Darkness, which is paper below 0 and solid above 1: a flat tint, a ramp, or a picture with
    edges, thin lines and texture."""
    if chance.of(0.12):
        return np.full(SHAPE, chance.scale(0.08, 0.7), np.float32)
    if chance.of(0.12):
        ends = chance.between(-0.5, 0), chance.between(0.3, 1.5)
        ramp = np.linspace(*ends, SIDE, dtype=np.float32)
        return np.rot90(np.tile(ramp, (SIDE, 1)), chance.whole(0, 3))
    tone = chance.noise(SHAPE, chance.scale(20, 90))
    tone += chance.between(0.1, 0.5) * chance.noise(SHAPE, chance.scale(2, 15), chance.scale(2, 15))
    for _ in range(chance.whole(0, 3)):
        height = chance.noise(SHAPE, chance.scale(20, 90))
        part = height > 0.5 if chance.of(0.6) else abs(height - 0.8) < chance.scale(0.02, 0.08)
        tone += chance.normal(2) * blur(part.astype(np.float32), chance.scale(0.7, 4))
    return chance.between(-0.15, 0.6) + chance.between(0.1, 0.4) * tone


def _bayer(order: int) -> Plane:
    matrix = np.zeros((1, 1))
    for _ in range(order):
        matrix = np.block([[4 * matrix, 4 * matrix + 2], [4 * matrix + 3, 4 * matrix + 1]])
    return np.tile((matrix + 0.5) / matrix.size, (SIDE >> order, SIDE >> order))


def dot_screen(shape: tuple[int, ...], pitch: float, turn: float) -> Plane:
    """The tone, from 0 to 1, past which each pixel is inked."""
    y, x = np.mgrid[: shape[0], : shape[1]].astype(np.float32) * (2 * np.pi / pitch)
    cos, sin = np.float32(np.cos(turn)), np.float32(np.sin(turn))
    return (np.cos(x * cos + y * sin) + np.cos(y * cos - x * sin) + 2) / 4


def halftone(chance: Chance) -> Plane:
    return halftoned(chance, _tones(chance))


def halftoned(chance: Chance, tone: Plane) -> Plane:
    """The tones are at most SIDE square. A dither may be enlarged, and is then cut back."""
    height, width = shape = tone.shape
    kind = chance.weighted({"screen": 9, "diffusion": 4, "ordered": 1.5})
    if kind == "screen":
        pitch = chance.scale(2.2, chance.pick([5, 12]))
        turn = chance.pick([0, np.pi / 4, np.pi / 4, chance.between(0, 1.5)]) + chance.normal(0.01)
        screen = dot_screen(shape, pitch, turn)
        # A scanner's noise decides which of the smallest dots show, so highlights are ragged.
        grain = chance.pick([0, chance.scale(0.02, 0.14), chance.scale(0.02, 0.14)])
        return tone + grain * chance.noise(shape, chance.between(0.3, 0.9)) > screen
    tone = tone.clip(0, 1)
    if kind == "ordered":
        ink = tone > _bayer(chance.whole(2, 3))[:height, :width]
    else:
        is_light = chance.of(0.5)
        grey = (255 * (1 - tone if is_light else tone)).astype(np.uint8)
        ink = (np.asarray(Image.fromarray(grey).convert("1")) != 0) ^ is_light
    zoom = chance.pick([1, 1, 1, 2, chance.between(1.3, 3)])
    enlarged = cv2.resize(ink.astype(np.float32), None, fx=zoom, fy=zoom)
    return enlarged[:height, :width] > 0.5
