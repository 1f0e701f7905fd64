"""What the upright network trains on, and what that minimises."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from perfect_denoise.networks.upright_network import PATCH, SQUARE, cells_of, run_upright
from perfect_denoise.networks.weights import ODDS

from ..chance import Chance, Plane
from ..grids import FloatGrids, inputs_of
from ..parameters import Parameters
from ..train import Task
from .pages import draw_patches

MOSAICS = 32


def loss_of(parameters: Parameters, chance: Chance, pages: Sequence[list[Plane]]) -> Tensor:
    def mosaic(turns: int) -> Plane:
        rows = [[chance.pick(chance.pick(pages)) for _ in range(2)] for _ in range(2)]
        cover: Plane = np.rot90(np.block(rows), turns)
        return cells_of(255 - cover if chance.of(0.06) else cover)

    turns = np.arange(MOSAICS) % 4
    cells = inputs_of([mosaic(count) for count in turns.tolist()])
    logits = ODDS * run_upright(cells, FloatGrids(parameters, is_tile=True))[..., :4].float()
    by_square = logits.permute(0, 3, 1, 2)
    by_patch = functional.avg_pool2d(by_square, PATCH // SQUARE)
    truth = torch.from_numpy(turns)[:, None, None]
    # A square's own verdict teaches far more for each step, and a patch's is what is used.
    return sum(
        (
            functional.cross_entropy(g, truth.expand(-1, *g.shape[2:]))
            for g in (by_square, by_patch)
        ),
        torch.zeros(()),
    )


def task(scans: Sequence[Path]) -> Task:
    return Task({partial(draw_patches, scans): 1}, 1, loss_of, rate=0.012, pool=4000)
