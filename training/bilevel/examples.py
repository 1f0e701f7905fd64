"""A clean page under dirt or flips."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from perfect_denoise.imageops.blocks import enlarged
from perfect_denoise.networks._marks import SQUARE

from ..canvas import SIDE
from ..chance import Chance, Plane, blur
from .pages import Page

FLIPPED_SHARE = 0.28


class Example(NamedTuple):
    truth: Plane
    seen: Plane
    # The rates at which paper turned to ink and ink to paper, and the squares in which they did.
    rates: tuple[float, float]
    flipped: Plane
    may_have_dirt: bool


def example_of(chance: Chance, page: Page, layers: Sequence[Plane]) -> Example:
    flipped = np.ones((SIDE // SQUARE,) * 2, bool)
    if not chance.of(FLIPPED_SHARE + 0.3 * (page.kind == "mask")):
        return Example(*_soiled(chance, page, layers), (0, 0), flipped, True)
    may_have_dirt = chance.of(0.3 if page.kind == "mask" else 0.8)
    truth = seen = _moved(chance, page.ink)
    if may_have_dirt and chance.of(0.15):
        truth, seen = _soiled(chance, page, layers)
    rate = chance.scale(0.012, 0.27) if chance.of(0.88) else chance.scale(1e-4, 0.45)
    other = rate if chance.of(0.8) else chance.pick([0, chance.scale(0.002, 0.35)])
    rates = (rate, other) if chance.of(0.5) else (other, rate)
    if chance.of(0.08):
        flipped = chance.noise(flipped.shape, 8) > 0
    draws = chance.rng.random(seen.shape, np.float32)
    flips = ((draws < rates[0]) & ~seen) | ((draws < rates[1]) & seen)
    return Example(truth, seen ^ (flips & enlarged(flipped, SQUARE)), rates, flipped, may_have_dirt)


def _moved(chance: Chance, ink: Plane) -> Plane:
    """By less than a square, so that each use of a page meets the cells in another way."""
    down, across = chance.whole(0, SQUARE - 1), chance.whole(0, SQUARE - 1)
    ink = np.pad(ink[down:, across:], [(0, down), (0, across)])
    return ink[:, ::-1] if chance.of(0.08) else ink


def _soiled(chance: Chance, page: Page, layers: Sequence[Plane]) -> tuple[Plane, Plane]:
    """The truth, and what is seen."""
    truth = _moved(chance, page.ink) & chance.of(0.96)
    dirt = np.zeros_like(truth)
    clean = {"document": 1, "picture": 25, "mask": 20}[page.kind]
    for _ in range(chance.weighted({0: clean, 1: 6.5, 2: 2.2, 3: 0.3})):
        layer = chance.pick(layers)[:: chance.pick([1, -1]), :: chance.pick([1, -1])]
        layer = np.roll(layer, (chance.whole(0, 3), chance.whole(0, 3)), (0, 1))
        dirt |= layer.T if chance.of(0.25) else layer
    if chance.of(0.1):
        # A threshold that adapts leaves clean paper round the ink.
        dirt &= blur(truth.astype(np.float32), chance.between(2, 6)) < chance.scale(0.01, 0.15)
    if chance.of(0.04):
        dirt = enlarged(dirt[: SIDE // 2, : SIDE // 2], 2)
    if chance.of(0.06) and page.kind == "document":
        truth, dirt = _faxed(chance, truth, dirt)
    return truth, truth | dirt


def _faxed(chance: Chance, *planes: Plane) -> list[Plane]:
    """Half as many rows: as they are sent, or each printed twice."""
    halved = [plane[::2] | plane[1::2] for plane in planes] if chance.of(0.5) else []
    halved = halved or [plane[::2] for plane in planes]
    if chance.of(0.5):
        return [plane.repeat(2, 0) for plane in halved]
    return [np.concatenate([plane, plane[:, ::-1]]) for plane in halved]
