"""What the sheet network trains on, and what that minimises."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from perfect_denoise.core.tones import NEUTRAL, colour_planes
from perfect_denoise.networks.grey_unet import SHEET_WIDTHS, run_gutter
from perfect_denoise.networks.weights import ODDS

from ..chance import Chance, Plane
from ..grey.camera import shrunk
from ..grey.task import layout_of, whole_features
from ..grids import FloatGrids
from ..parameters import Parameters
from ..train import Task
from .scenes import Print, Scene, draw_print, draw_scene

# A print is slow to draw, so there is a fixed number of them.
PRINTS = 1200
# In pixels: a gutter's band fades out between these distances from it.
GUTTER = 2, 4


def loss_of(parameters: Parameters, chance: Chance, scenes: Sequence[Scene]) -> Tensor:
    scene, way = chance.pick(scenes), chance.pick([1, -1])
    planes = colour_planes(np.ascontiguousarray(scene.rgb[:, ::way]))
    is_grey = chance.of(0.2) or (planes[1:] == NEUTRAL).all()
    layout, outputs = layout_of(
        parameters, whole_features(planes[: 1 if is_grey else 3]), SHEET_WIDTHS
    )

    def surprise(outputs: Tensor, truth: Plane, weights: Plane) -> Tensor:
        odds = ODDS * functional.pixel_shuffle(outputs.float().permute(2, 0, 1), 4)[0]
        labels = (shrunk(p[:, ::way].astype(np.float32), 2) for p in (truth, weights))
        return functional.binary_cross_entropy_with_logits(odds, *map(torch.from_numpy, labels))

    of_gutter = run_gutter(layout[None], FloatGrids(parameters, is_tile=False))[0]
    is_known = scene.from_gutter is not None
    away = scene.weights if scene.from_gutter is None else scene.from_gutter
    band = ((GUTTER[1] - away) / (GUTTER[1] - GUTTER[0])).clip(0, 1)
    loss = surprise(outputs, scene.on_sheet, scene.weights)
    return loss + surprise(of_gutter, band, is_known * (3 + 3 * band))


def task(scans: Sequence[Path]) -> Task:
    @cache
    def print_numbered(number: int) -> Print:
        return draw_print(scans, Chance(number))

    def draw(chance: Chance) -> Scene:
        return draw_scene(chance, lambda: print_numbered(chance.whole(1, PRINTS)))

    return Task({draw: 3}, 8, loss_of, rate=0.007, most_to_usual=4)
