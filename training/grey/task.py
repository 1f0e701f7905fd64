"""What the grey network trains on, and what that minimises."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from perfect_denoise.core.control import chosen_kernel
from perfect_denoise.networks.grey_features import EDGE, Features, features_of, squares_in
from perfect_denoise.networks.grey_unet import (
    HAS_BLACK,
    HAS_LIGHT,
    HAS_WHITE,
    LAYOUT_WIDTHS,
    PITCH,
    run_stem,
    run_strokes,
)
from perfect_denoise.networks.unet import run_layout
from perfect_denoise.networks.weights import CENTRE, ODDS

from ..chance import Chance, Plane
from ..grids import FloatGrids, inputs_of
from ..parameters import Parameters
from ..train import Task
from .examples import UNIT, Example, Verdicts, example_of
from .pages import draw_page
from .scans import scanned_page

# The layout is learned from the whole page, and the strokes from a few windows on it.
WINDOWS, WINDOW = 8, 12
REAL_SHARE = 0.22
# How often an enlarged page is also shown as it was.
ORIGINAL_SHARE = 0.4
surprise = functional.binary_cross_entropy_with_logits


def draw_example(scans: Sequence[Path], chance: Chance) -> Example:
    is_real = scans and chance.of(REAL_SHARE)
    return example_of(scanned_page(scans, chance) if is_real else draw_page(chance), chance)


def whole_features(planes: Plane) -> Features:
    rows, columns = squares_in(planes.shape)
    return features_of(planes, (slice(0, rows), slice(0, columns)), chosen_kernel())


def layout_of(
    parameters: Parameters, features: Features, widths: Sequence[int]
) -> tuple[Tensor, Tensor]:
    whole = FloatGrids(parameters, is_tile=False)
    stem = run_stem(inputs_of([features.quads]), inputs_of([features.cells]), widths, whole)
    layout, outputs = run_layout(stem, widths, whole)
    return layout[0], outputs[0].float()


def _retoned(planes: Plane, chance: Chance) -> Plane:
    """An example is used several times, each with another curve of tones."""
    curve = (
        255
        * chance.between(0.8, 1.0) ** chance.of(0.4)
        * np.linspace(0, 1, 256) ** chance.scale(0.8, 1.25)
    )
    retoned = planes.copy()
    cv2.LUT(planes[0], np.rint(curve).astype(np.uint8), retoned[0])
    return retoned


def _errors(outputs: Tensor, verdicts: Verdicts) -> Tensor:
    truth, weights = map(torch.from_numpy, verdicts)
    of_odds = surprise(ODDS * outputs[..., :PITCH], truth[..., :PITCH], reduction="none")
    of_pitch = functional.smooth_l1_loss(
        outputs[..., PITCH], truth[..., PITCH], reduction="none", beta=0.3
    )
    return torch.cat([of_odds, of_pitch[..., None]], -1) * weights


def loss_of(parameters: Parameters, chance: Chance, examples: Sequence[Example]) -> Tensor:
    example = chance.pick(examples)
    features = whole_features(_retoned(example.planes, chance))
    if not example.is_whole:
        features.cells[..., EDGE] = CENTRE
    layout, outputs = layout_of(parameters, features, LAYOUT_WIDTHS)
    errors = _errors(outputs, example.verdicts)
    # Most windows would teach nothing new, so more go where the layout is wrong.
    wrongness = errors.detach().numpy()[..., [HAS_BLACK, HAS_WHITE, HAS_LIGHT]].sum(2).clip(0, 1)
    interest = (example.interest * (1 + 8 * wrongness)).cumsum()
    centres = interest.searchsorted(chance.rng.random(WINDOWS) * interest[-1])
    corners = np.stack(np.divmod(centres, wrongness.shape[1]), 1) - WINDOW // 2
    corners = corners.clip(0, np.subtract(wrongness.shape, WINDOW))

    def windows(plane: Plane) -> list[Plane]:
        scale = len(plane) // len(wrongness)
        return [plane[y : y + scale * WINDOW, x : x + scale * WINDOW] for y, x in scale * corners]

    places = torch.from_numpy(np.stack(windows(np.arange(wrongness.size).reshape(wrongness.shape))))
    told = layout.flatten(0, 1).float().index_select(0, places.view(-1)).to(layout.dtype)
    output = run_strokes(
        inputs_of(windows(features.quads)),
        inputs_of(windows(features.cells)),
        told.view(*places.shape, -1),
        FloatGrids(parameters, is_tile=True),
    )
    odds = ODDS * functional.pixel_shuffle(output[..., :8].float().permute(0, 3, 1, 2), 2)
    black, light, weights = (
        torch.from_numpy(np.stack(windows(plane), dtype=np.float32))
        for plane in (example.black, example.light, example.weights)
    )
    loss = surprise(odds[:, 0], black, weights / UNIT) + surprise(odds[:, 1], light, weights / UNIT)
    loss = loss + errors.mean((0, 1)).sum() / 2
    if example.original and chance.of(ORIGINAL_SHARE):
        planes, verdicts = example.original
        outputs = layout_of(parameters, whole_features(planes), LAYOUT_WIDTHS)[1]
        loss = loss + _errors(outputs, verdicts).mean((0, 1)).sum() / 2
    return loss


def task(scans: Sequence[Path]) -> Task:
    return Task(
        {partial(draw_example, scans): 2}, 7, loss_of, rate=0.006, pool=3000, most_to_usual=4
    )
