"""What a sheet lies on: wood, stone, cloth, a cradle or a scanner's lid."""

import cv2
import numpy as np

from ..chance import Chance, Plane, blur
from .sheet import any_colour, colour
from .writing import Shape


def desk(chance: Chance, shape: Shape, zoom: float = 1, paper: Plane | None = None) -> Plane:
    """Three planes of colour. `zoom` is 1 for a thumbnail, and more for a closer look. Given a
    `paper`, the desk is of nearly its colour."""
    if paper is not None:
        shade = chance.weighted({_plain: 1, _stone: 1, _cloth: 2, crumpled: 5})(chance, shape, zoom)
        return (
            paper
            * chance.pick([1, chance.between(0.88, 1.06)])
            * shade.clip(0.5, 1.2).astype(np.float32)
        )
    kind = chance.weighted({_plain: 3, _wood: 3, _stone: 2, _cloth: 2, _weave: 1})
    dark = colour(chance.between(0, 1), chance.between(0, 0.3), chance.scale(0.02, 0.3))
    pale = colour(chance.between(0, 1), chance.between(0, 0.12), chance.between(0.6, 1))
    tint = chance.pick(
        [dark, pale, any_colour(chance, 0.15), colour(0, 0, chance.between(0.2, 0.6))]
    )
    if kind is _wood and chance.of(0.85):
        tint = colour(
            chance.between(0.03, 0.11), chance.between(0.25, 0.8), chance.between(0.25, 0.9)
        )
    tint = pale if kind is _cloth and chance.of(0.5) else tint
    shade = kind(chance, shape, zoom).clip(0.05, 1.6).astype(np.float32)
    return tint * shade


def _axes(shape: Shape, turn: float) -> tuple[Plane, Plane]:
    y, x = (np.arange(side, dtype=np.float32) for side in shape)
    sine, cosine = np.float32(np.sin(turn)), np.float32(np.cos(turn))
    return sine * y[:, None] + cosine * x, cosine * y[:, None] - sine * x


def _plain(chance: Chance, shape: Shape, zoom: float) -> Plane:
    return 1 + chance.scale(0.003, 0.08) * chance.noise(shape, zoom * chance.scale(0.6, 60))


def _wood(chance: Chance, shape: Shape, zoom: float) -> Plane:
    along, across = _axes(
        shape, chance.pick([0, np.pi / 2, chance.between(0, 7)]) + chance.normal(0.05)
    )
    width = zoom * chance.scale(25, 400)
    plank, place = np.divmod(across + chance.between(0, width), np.float32(width))
    across = across + zoom * chance.between(0, 5) * chance.noise(shape, 40 * zoom) + 57 * plank
    fibres = sum(chance.scale(0.02, 0.12) * chance.noise((256, 64), 3, reach) for reach in (0.7, 4))
    stretch = zoom * chance.scale(4, 30)
    grain = cv2.remap(
        np.asarray(fibres),
        along / stretch,
        across / max(1, zoom / 2),
        cv2.INTER_LINEAR,
        None,
        cv2.BORDER_REFLECT,
    )
    joints = (1 - abs(place - 2 * zoom) / (zoom * chance.scale(0.5, 2))).clip(0)
    knots = (chance.noise(shape, zoom * chance.scale(2, 6)) - 2.4).clip(0, 0.7)
    return (1 + grain + chance.between(0, 0.15) * np.sin(5 * plank)) * (
        1 - chance.between(0, 0.85) * joints - knots
    )


def _stone(chance: Chance, shape: Shape, zoom: float) -> Plane:
    spots = (chance.noise(shape, zoom * chance.scale(0.5, 2)) - chance.between(0.5, 2.5)).clip(0, 1)
    clouds = sum(
        chance.scale(0.015, 0.14) * chance.noise(shape, zoom * reach) for reach in (0.5, 2.5, 14)
    )
    return 1 + clouds + chance.between(-0.5, 0.5) * spots


def _cloth(chance: Chance, shape: Shape, zoom: float) -> Plane:
    """Creases, lit from one side."""
    height = sum(
        reach * abs(chance.noise(shape, reach * chance.scale(0.5, 2), reach * chance.scale(0.5, 2)))
        for reach in (zoom * chance.scale(15, 50), zoom * chance.scale(5, 20))
    )
    slope = np.gradient(
        blur(np.asarray(height), zoom * chance.scale(0.6, 3)), axis=chance.whole(0, 1)
    )
    return 1 + chance.scale(0.02, 0.16) * slope


def crumpled(chance: Chance, shape: Shape, zoom: float = 1) -> Plane:
    """Flat facets between short, sharp creases. Parts may be smooth."""
    shade, depth = np.ones(shape, np.float32), chance.scale(0.015, 0.12)
    bend = zoom * chance.between(0, 2) * chance.noise(shape, 20 * zoom)
    for _ in range(int(chance.scale(10, 70))):
        reach = int(zoom * chance.scale(20, 110))
        y, x = (chance.whole(0, side - 1) for side in shape)
        box = np.s_[max(0, y - reach) : y + reach, max(0, x - reach) : x + reach]
        along, across = _axes(shade[box].shape, chance.between(0, 7))
        middle = min(y, reach), min(x, reach)
        along, across = along - along[middle], across - across[middle] + bend[box]
        step = (across / (zoom * chance.scale(0.5, 3))).clip(-chance.between(0, 1), 1)
        fading = np.exp(-abs(across) / (reach * chance.scale(0.03, 0.5)))
        taper = (1 - (along**2 + across**2) / reach**2).clip(0)
        shade[box] += chance.normal(depth) * step * fading * taper
    return shade


def _weave(chance: Chance, shape: Shape, zoom: float) -> Plane:
    """Threads, stripes, checks or tiles."""
    pitch, sharpness = zoom * chance.scale(2.5, 70), chance.scale(1, 8)
    waves = (np.sin(axis * (2 * np.pi / pitch)) for axis in _axes(shape, chance.between(0, 7)))
    first, second = ((sharpness * (wave - chance.between(0, 0.9))).clip(-1, 1) for wave in waves)
    return 1 + chance.scale(0.03, 0.3) * (first + chance.pick([0, 1, 1]) * second)
