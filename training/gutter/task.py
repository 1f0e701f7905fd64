"""What the gutter network minimises. It is a sheet network with a second head."""

from collections.abc import Sequence
from pathlib import Path

from torch import Tensor

from perfect_denoise.networks.grey_unet import run_gutter

from ..chance import Chance
from ..grids import FloatGrids
from ..parameters import Parameters
from ..sheet import task as sheet
from ..sheet.scenes import Scene
from ..train import Task

# In pixels: a gutter's band fades out between these distances from it.
GUTTER = 2, 4


def loss_of(parameters: Parameters, chance: Chance, scenes: Sequence[Scene]) -> Tensor:
    scene, way = chance.pick(scenes), chance.pick([1, -1])
    layout, loss = sheet.layout_and_loss(parameters, chance, scene, way)
    outputs = run_gutter(layout[None], FloatGrids(parameters, is_tile=False))[0]
    is_known = scene.from_gutter is not None
    away = scene.weights if scene.from_gutter is None else scene.from_gutter
    band = ((GUTTER[1] - away) / (GUTTER[1] - GUTTER[0])).clip(0, 1)
    return loss + sheet.surprise(outputs, band, is_known * (3 + 3 * band), way)


def task(scans: Sequence[Path]) -> Task:
    return sheet.task(scans)._replace(loss=loss_of)
