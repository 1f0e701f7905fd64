"""What the sheet network trains on, and what that minimises."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from perfect_denoise.core.tones import NEUTRAL, colour_planes
from perfect_denoise.networks.grey_unet import SHEET_WIDTHS
from perfect_denoise.networks.weights import ODDS

from ..chance import Chance, Plane
from ..grey.camera import shrunk
from ..grey.task import layout_of, whole_features
from ..parameters import Parameters
from ..train import Task
from .scenes import Print, Scene, draw_print, draw_scene

# A print is slow to draw, so there is a fixed number of them.
PRINTS = 1200


def surprise(outputs: Tensor, truth: Plane, weights: Plane, way: int) -> Tensor:
    """A `way` of -1 means that the scene was mirrored."""
    odds = ODDS * functional.pixel_shuffle(outputs.float().permute(2, 0, 1), 4)[0]
    wanted, weight = (
        torch.from_numpy(shrunk(p[:, ::way].astype(np.float32), 2)) for p in (truth, weights)
    )
    return functional.binary_cross_entropy_with_logits(odds, wanted, weight)


def layout_and_loss(
    parameters: Parameters, chance: Chance, scene: Scene, way: int
) -> tuple[Tensor, Tensor]:
    planes = colour_planes(np.ascontiguousarray(scene.rgb[:, ::way]))
    is_grey = chance.of(0.2) or (planes[1:] == NEUTRAL).all()
    features = whole_features(planes[: 1 if is_grey else 3])
    layout, outputs = layout_of(parameters, features, SHEET_WIDTHS)
    return layout, surprise(outputs, scene.on_sheet, scene.weights, way)


def loss_of(parameters: Parameters, chance: Chance, scenes: Sequence[Scene]) -> Tensor:
    return layout_and_loss(parameters, chance, chance.pick(scenes), chance.pick([1, -1]))[1]


def task(scans: Sequence[Path]) -> Task:
    @cache
    def print_numbered(number: int) -> Print:
        return draw_print(scans, Chance(number))

    def draw(chance: Chance) -> Scene:
        return draw_scene(chance, lambda: print_numbered(chance.whole(1, PRINTS)))

    return Task({draw: 3}, 8, loss_of, rate=0.007, most_to_usual=4)
