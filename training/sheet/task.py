"""What the sheet network trains on, and what that minimises."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from perfect_denoise.core.tones import colour_planes
from perfect_denoise.networks.grey_unet import SHEET_WIDTHS
from perfect_denoise.networks.weights import ODDS

from ..chance import Chance
from ..grey.camera import shrunk
from ..grey.task import layout_of, whole_features
from ..parameters import Parameters
from ..train import Task
from .scenes import Print, draw_print, draw_scene


def loss_of(parameters: Parameters, chance: Chance, prints: Sequence[Print]) -> Tensor:
    rgb, *labels = draw_scene(chance, prints)
    planes = colour_planes(rgb)[: 1 if chance.of(0.15) else 3]
    outputs = layout_of(parameters, whole_features(planes), SHEET_WIDTHS)[1]
    odds = ODDS * functional.pixel_shuffle(outputs.permute(2, 0, 1), 4)[0]
    on_sheet, weights = (torch.from_numpy(shrunk(p.astype(np.float32), 2)) for p in labels)
    return functional.binary_cross_entropy_with_logits(odds, on_sheet, weights)


def task(scans: Sequence[Path]) -> Task:
    return Task({partial(draw_print, scans): 1}, 8, loss_of, rate=0.009, most_to_usual=4)
