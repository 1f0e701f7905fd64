"""Drawings whose tones are made of crumbs: pencil on rough paper, and stipple. They differ from
dirt only in following the drawing."""

import numpy as np

from .. import artwork
from ..canvas import SIDE, Canvas
from ..chance import Chance, Plane, blur

SHAPE = SIDE, SIDE


def _tones(chance: Chance) -> Plane:
    """Shadows that fade away from contours, and pale patches between them."""
    tone = chance.between(0.1, 0.3) * (chance.noise(SHAPE, chance.scale(12, 50)) - 0.2).clip(0)
    for _ in range(chance.whole(1, 3)):
        reach = chance.scale(35, 100)
        away = reach * (chance.noise(SHAPE, reach) - chance.between(0, 1))
        strength = (chance.between(0, 0.7) + 0.5 * chance.noise(SHAPE, 45)).clip(0, 1)
        fading = np.where(away > 0, chance.scale(6, 45), chance.scale(1, 20))
        tone += strength * np.exp(-abs(away) / fading)
        tone += strength * (abs(away) < chance.between(0, 2))
    return tone.astype(np.float32)


def shading(chance: Chance) -> Plane:
    tone = _tones(chance)
    if chance.of(0.7):
        size = chance.scale(0.5, 1.3)
        tooth = chance.noise(SHAPE, size * chance.pick([1, chance.scale(1, 2.5)]), size)
        if chance.of(0.5):
            # The pencil's strokes slant.
            slant = (np.arange(SIDE)[:, None] * chance.normal(1)).astype(int) + np.arange(SIDE)
            tooth = np.take_along_axis(tooth, slant % SIDE, 1)
        ink = tooth > chance.between(3.2, 4.2) * (1 - 1.5 * tone.clip(0, 2) ** 0.6)
    else:
        radius = chance.scale(0.6, 2)
        points = chance.rng.random(SHAPE, np.float32) < tone**1.5 / (4 * radius**2)
        weights = points * chance.rng.uniform(1.3, 2.5, SHAPE).astype(np.float32)
        ink = blur(weights, radius) * (2 * np.pi * radius**2) > 1
    if chance.of(0.5):
        artwork.sketch(pen := Canvas(chance, 40))
        ink |= (pen.cover > 110) & (chance.noise(SHAPE, 60) > 0.7)
    return ink
