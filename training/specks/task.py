"""What the speck network trains on, and what that minimises."""

from collections.abc import Sequence
from functools import partial, reduce
from operator import add
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from perfect_denoise.networks.bilevel_unet import BETA, INK, run_specks
from perfect_denoise.networks.weights import ODDS

from ..bilevel.batches import CROP, Pages, Stock, in_cells, neighbour_spins
from ..bilevel.device import BATCH, FLOAT, bilevel_task, by_page, compiled, on_device
from ..chance import Chance
from ..grids import MaskedGrids
from ..parameters import Parameters
from ..train import Task

SHARES = {"document": 0.88, "picture": 0.08, "mask": 0.04}
# Small marks count this many times over. The loss allows for that, so the log-odds do not shift.
SMALL_WEIGHT = 6


def with_dirt(stock: Stock, chance: Chance) -> tuple[Pages, Tensor]:
    """Clean pages, a few of them blank, and what is seen of them."""
    pages, rng = stock.pages(chance, SHARES), chance.rng
    layers = rng.choice([1, 2], BATCH, p=[0.7, 0.3])
    layers *= rng.random(BATCH) > np.where(pages.kinds == "document", 0.08, 0.55)
    has = [rng.random(BATCH) > 0.05, layers > 0, layers > 1, rng.random(BATCH) < 0.1]
    has_ink, *choices = on_device(np.stack(has))[..., None, None]
    truth = pages.ink * has_ink
    first, second = (stock.dirt(chance, pages.rows) for _ in range(2))
    return pages._replace(ink=truth), _laid_over(truth, first, second, *choices)


@compiled
def _laid_over(
    truth: Tensor,
    first: Tensor,
    second: Tensor,
    has_first: Tensor,
    has_second: Tensor,
    adapts: Tensor,
) -> Tensor:
    dirt = first * has_first | second * has_second
    # A threshold that adapts leaves clean paper round the ink.
    return truth | dirt * ~(adapts & (_nearby(truth, 3) > 0))


def existing(pixels: Tensor) -> Tensor:
    """The cells with ink, but for those deep in solid ink."""
    return pixels.amax(3) * functional.max_pool2d(1 - pixels.amin(3), 3, 1, 1)


def _nearby(planes: Tensor, reach: int) -> Tensor:
    """The ink in the square round each pixel."""
    total = functional.pad(planes, (reach,) * 4)
    for axis in (1, 2):
        total = reduce(add, (total.narrow(axis, k, CROP) for k in range(2 * reach + 1)))
    return total


def _loss(stock: Stock, parameters: Parameters, chance: Chance) -> Tensor:
    pages, seen = with_dirt(stock, chance)
    by_kind = by_page(np.where(pages.kinds == "picture", 0.5, 1)), by_page(pages.kinds != "mask")
    # The first run makes the weights, which compiled code cannot do.
    score = _compiled_score if parameters.weights else _score
    return score(parameters, _targets(seen, pages.ink, pages.is_small), *by_kind)


@compiled
def _targets(seen: Tensor, truth: Tensor, is_small: Tensor) -> tuple[Tensor, ...]:
    planes = seen, truth, is_small & truth, _nearby(seen, 4)
    return *(in_cells(plane).contiguous() for plane in planes), neighbour_spins(truth)


def _score(
    parameters: Parameters,
    targets: Sequence[Tensor],
    by_kind: Tensor,
    may_be_document: Tensor,
) -> Tensor:
    seen, truth, is_small, crowd, spins = targets
    exists = existing(pixels := seen.to(FLOAT))
    output = ODDS * run_specks(INK * pixels, MaskedGrids(parameters, exists)).float()
    content, small, document, _ = output.split([16, 16, 1, 15], 3)
    truth, is_small = truth.float(), is_small.float()

    scored = exists[..., None].float()
    # A loss over pixels alone would never notice the one speck on a clean page.
    weights = scored * seen * (0.5 + 20 / (10 + crowd))
    shift = torch.log1p((SMALL_WEIGHT - 1) * small.detach().sigmoid())
    surprise = partial(functional.binary_cross_entropy_with_logits, reduction="none")
    losses = surprise(content + shift + BETA * spins, truth) * (1 + (SMALL_WEIGHT - 1) * is_small)
    losses = weights * (losses + 0.1 * truth * surprise(small, is_small))
    of_kind = scored * surprise(document, truth.amax(3, keepdim=True) * may_be_document)
    totals = (losses.sum(3, keepdim=True) + 0.3 * of_kind).sum((1, 2, 3), keepdim=True)
    # Thick dirt and halftones are bound to have many errors, and must not drown the other pages.
    return (by_kind * (totals + 500).sqrt()).mean() / 100


_compiled_score = compiled(_score)


def task(stocks: Sequence[Path]) -> Task:
    return bilevel_task(partial(_loss, Stock(stocks)))
