"""What the speck network trains on, and what that minimises."""

import math
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

from perfect_denoise.networks.speck_unet import DOCUMENT, LARGE, SMALL, run_unet
from perfect_denoise.networks.weights import ODDS

from ..chance import Chance, Plane
from ..parameters import Parameters
from ..train import Course
from .dirt import draw_dirt
from .examples import DIRT, Example, example_of
from .floats import FloatArithmetic
from .pages import Page, draw_page
from .scans import real_dirt, real_ink

# Small marks count this many times over. The loss allows for that, so the log-odds do not shift.
SMALL_WEIGHT = 3.0
REAL_SHARE = 0.12


def loss_of(parameters: Parameters, example: Example) -> Tensor:
    output = ODDS * run_unet(example.graph, FloatArithmetic(parameters))
    classes, small = torch.from_numpy(example.classes), output[:, SMALL] + math.log(SMALL_WEIGHT)
    scores = torch.stack([torch.zeros(len(output), 4), output[:, LARGE], small])
    surprise = -scores.log_softmax(0)
    is_dirt = classes == DIRT
    # Whether ink is content matters far more than which size of mark it is in.
    as_content = -(-surprise[1:]).logsumexp(0)
    losses = 0.85 * torch.where(is_dirt, surprise[DIRT], as_content)
    losses += 0.15 * surprise.gather(0, classes[None])[0]
    weights = torch.from_numpy(example.weights) * torch.tensor([1, 1, SMALL_WEIGHT])[classes]
    is_document = (~is_dirt).any(1) & example.is_document
    of_kind = functional.binary_cross_entropy_with_logits(
        output[:, DOCUMENT], is_document.float(), reduction="sum"
    )
    return ((weights * losses).sum() + 0.05 * of_kind) / 10_000


def _loss(
    parameters: Parameters, chance: Chance, pages: Sequence[Page], layers: Sequence[Plane]
) -> Tensor:
    while not len((example := example_of(chance, chance.pick(pages), layers)).classes):
        pass
    return loss_of(parameters, example)


def any_page(scans: Sequence[Path], chance: Chance) -> Page:
    if scans and chance.of(REAL_SHARE):
        return Page(real_ink(scans, chance), "document")
    return draw_page(chance)


def any_dirt(scans: Sequence[Path], chance: Chance) -> Plane:
    return real_dirt(scans, chance) if scans and chance.of(REAL_SHARE) else draw_dirt(chance)


def course(scans: Sequence[Path]) -> Course:
    pages, dirt = partial(any_page, scans), partial(any_dirt, scans)
    return Course({pages: 1, dirt: 1}, 10, _loss, rate=0.004, pool=2500, most_to_median=2.5)
