"""A clean page under dirt, with what the network should say of each pixel."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from perfect_denoise.imageops.blocks import BLOCK
from perfect_denoise.imageops.components import Components
from perfect_denoise.networks.graph import Graph

from ..canvas import SIDE
from ..chance import Chance, Plane, blur
from .pages import Page

DIRT, LARGE_MARK, SMALL_MARK = range(3)
LARGEST_SMALL_MARK = 80
# Crowded pages are cropped harder, so that each example costs about the same.
MOST_INK = 10_000


class Example(NamedTuple):
    graph: Graph
    # By cell, for each of its four pixels.
    classes: Plane
    weights: Plane
    is_document: bool


def soiled(chance: Chance, page: Page, layers: Sequence[Plane]) -> tuple[Plane, Plane]:
    """The truth, and what is seen."""
    truth = np.roll(page.ink, (chance.whole(-8, 8), chance.whole(-8, 8)), (0, 1))
    truth = truth & chance.of(0.97)
    dirt = np.zeros_like(truth)
    clean = {"document": 1, "picture": 20, "mask": 20}[page.kind]
    for _ in range(chance.weighted({0: clean, 1: 6, 2: 2.7, 3: 0.5})):
        layer = chance.pick(layers)[:: chance.pick([1, -1]), :: chance.pick([1, -1])]
        dirt |= layer.T if chance.of(0.25) else layer
    if chance.of(0.1):
        # A threshold that adapts leaves clean paper round the ink.
        dirt &= blur(truth.astype(np.float32), chance.between(2, 6)) < chance.scale(0.01, 0.15)
    if chance.of(0.04):
        dirt = dirt[: SIDE // 2, : SIDE // 2].repeat(2, 0).repeat(2, 1)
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


def example_of(chance: Chance, page: Page, layers: Sequence[Plane]) -> Example:
    truth, seen = soiled(chance, page, layers)
    graph = Graph.of(np.ascontiguousarray(seen).view(np.uint8), _window(chance, seen))
    is_ink, is_true = graph.at_cells(seen), graph.at_cells(truth)
    is_small = _areas(truth, graph) <= LARGEST_SMALL_MARK
    classes = np.select([~is_true, is_small], [DIRT, SMALL_MARK], LARGE_MARK)
    # A loss over pixels alone would never notice a full stop, or the one speck on a clean page.
    weights = is_ink * (1 + 8 / (2 + _areas(seen, graph)))
    weights *= np.clip((1500 / (1 + np.sum(is_ink & ~is_true))) ** 0.3, 0.7, 2)
    weights *= 0.4 if page.kind == "picture" else 1
    return Example(graph, classes, weights.astype(np.float32), page.kind != "mask")


def _areas(ink: Plane, graph: Graph) -> Plane:
    components = Components(np.ascontiguousarray(ink).view(np.uint8))
    return graph.at_cells(components.paint(np.minimum(components.area, 255))).astype(np.float32)


def _window(chance: Chance, seen: Plane) -> Plane:
    """Blocks clear of the page's edge, where marks are cut to crumbs."""
    count = SIDE // BLOCK
    side = int(np.clip((MOST_INK / max(seen.mean(), 1e-3)) ** 0.5 / BLOCK, 5, count - 2))
    top, left = (chance.whole(1, count - 1 - side) for _ in range(2))
    blocks = np.zeros((count, count), bool)
    blocks[top : top + side, left : left + side] = True
    return blocks
