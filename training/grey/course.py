"""What the grey network trains on, and what that minimises."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from perfect_denoise.core.tones import colour_planes
from perfect_denoise.networks.grey_features import CELL, EDGE_DISTANCE, pixel_features, summarise
from perfect_denoise.networks.grey_unet import SQUARE, VERDICTS, run_layout, run_strokes
from perfect_denoise.networks.integers import ONE

from ..chance import Chance, Plane, blur
from ..parameters import Parameters
from ..train import Course
from .floats import FloatGrids
from .pages import Page, draw_page

# The layout is learned from the whole page, and the strokes from a few windows on it.
WINDOWS, WINDOW = 5, 12


class Lesson(NamedTuple):
    planes: Plane
    summary: Plane
    black: Plane
    weights: Plane
    # By square: the truth of each verdict, its weight, and how much a window there is wanted.
    verdicts: Plane
    verdict_weights: Plane
    interest: Plane


def draw_lesson(chance: Chance) -> Lesson:
    page = draw_page(chance)
    planes = colour_planes(page.rgb)
    # Many scans are grey, but not if colour is all that tells the letters from their ground.
    planes = planes[:1].copy() if chance.of(0.3) and _is_legible(planes[0], page) else planes
    summary = summarise(planes)
    if not page.is_whole:
        summary[..., EDGE_DISTANCE] = 0
    black, picture, free = (_by_square(plane) for plane in (page.black, page.picture, page.free))
    is_mixed = (black > 0) & (black < 1)
    detail = _by_square(abs(planes[0] - blur(planes[0].astype(np.float32), 3)))
    interest = 0.12 + is_mixed + 3 * (_by_square(page.rare) > 0) + (detail / 5).clip(0, 1)
    interest *= 1 - 0.9 * free
    # A thin stroke has few pixels, and losing it costs as much as losing a thick one.
    nearby = cv2.blur(page.black.astype(np.float32), (7, 7))
    weights = np.where(page.free, 1, 10 + 16 * (abs(page.black - nearby) - 0.45).clip(0))
    weights[page.rare] *= 2.5
    verdicts = np.stack([picture > 0.1, black > 0, black < 1], -1)
    # Writing that is taken for part of a picture is blurred by the dots.
    is_label = (picture <= 0.1) & is_mixed & (blur(picture, 3) > 0.1)
    costs = np.stack([1.5 + 6 * is_label, *[0.7 - 0.6 * free] * 2], -1, dtype=np.float32)
    return Lesson(planes, summary, page.black, weights.astype(np.uint8), verdicts, costs, interest)


def _by_square(plane: Plane) -> Plane:
    scale = 1 / SQUARE
    return cv2.resize(plane.astype(np.float32), None, None, scale, scale, cv2.INTER_AREA)


def _is_legible(grey: Plane, page: Page) -> bool:
    """Whether the rare content shows in the lightness."""
    steps = cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((9, 9), np.uint8))[page.rare]
    return not len(steps) or float(np.median(steps)) > 30


def _floats(arrays: Sequence[Plane], unit: float = 1) -> Tensor:
    return torch.from_numpy(np.stack(arrays, dtype=np.float32)).div_(unit)


def loss_of(parameters: Parameters, chance: Chance, lessons: Sequence[Lesson]) -> Tensor:
    lesson = chance.pick(lessons)
    whole = FloatGrids(parameters, is_tile=False)
    layout, verdicts = run_layout(_floats([lesson.summary], ONE), whole)
    rows, columns = lesson.verdicts.shape[:2]
    surprise = functional.binary_cross_entropy_with_logits
    of_layout = surprise(
        verdicts[0, ..., :VERDICTS], _floats([lesson.verdicts])[0], reduction="none"
    )
    # Most windows would teach nothing new, so more go where the layout is wrong.
    wrongness = of_layout.detach().numpy()[..., 1:].sum(2).clip(0, 1)
    interest = (lesson.interest * (1 + 8 * wrongness)).cumsum()
    centres = interest.searchsorted(chance.rng.random(WINDOWS) * interest[-1])
    corners = np.stack(np.divmod(centres, columns), 1) - WINDOW // 2
    corners = corners.clip(0, (rows - WINDOW, columns - WINDOW)).tolist()

    def windows(scale: int) -> list[tuple[slice, slice]]:
        return [
            (slice(scale * y, scale * (y + WINDOW)), slice(scale * x, scale * (x + WINDOW)))
            for y, x in corners
        ]

    cells, tiles = windows(SQUARE // CELL), FloatGrids(parameters, is_tile=True)
    output = run_strokes(
        _floats([pixel_features(lesson.planes, lesson.summary, window) for window in cells], ONE),
        _floats([lesson.summary[window] for window in cells], ONE),
        torch.stack([layout[0][window] for window in windows(1)]),
        tiles,
    )
    odds = functional.pixel_shuffle(output[..., :4].permute(0, 3, 1, 2), 2)[:, 0]
    black, weights = (
        _floats([p[w] for w in windows(SQUARE)]) for p in (lesson.black, lesson.weights)
    )
    costs = of_layout * torch.from_numpy(lesson.verdict_weights)
    return surprise(odds, black, weights / 10) + costs.mean()


COURSE = Course({draw_lesson: 2}, 8, loss_of)
