"""What the flip network trains on, and what that minimises."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from perfect_denoise.networks.bilevel_unet import BETA, RATE_SCALE, run_first_pass, run_flips
from perfect_denoise.networks.weights import ODDS

from ..bilevel.batches import Stock, in_cells, neighbour_spins
from ..bilevel.device import BATCH, DEVICE, FLOAT, bilevel_task, compiled, on_device
from ..chance import Chance, Plane
from ..grids import FloatGrids, MaskedGrids
from ..parameters import Parameters
from ..train import Task

SHARES = {"text": 0.3, "document": 0.3, "illustration": 0.15, "picture": 0.12, "mask": 0.13}
PAGES_A_STEP = 128


def _truth(stock: Stock, chance: Chance) -> Tensor:
    """Dirt is part of it, since it is for the speck network to remove."""
    pages = stock.pages(chance, SHARES)
    is_dirty, is_inverted = (
        on_device(chance.rng.random(BATCH) < share)[:, None, None] for share in (0.08, 0.12)
    )
    return (pages.ink | stock.dirt(chance, pages.rows) * is_dirty) ^ is_inverted


def _rates(chance: Chance) -> Plane:
    """For each page, of paper to ink and of ink to paper."""
    rng = chance.rng
    least = np.where(rng.random(BATCH) < 0.2, 1e-4, 0.01)
    rate = least * (0.36 / least) ** rng.random(BATCH)
    lower = np.exp(-rng.exponential(2, (2, BATCH)) * (rng.random((2, BATCH)) < 0.12))
    return (rate * lower).clip(1e-5)


def _loss(stock: Stock, parameters: Parameters, chance: Chance) -> Tensor:
    truth, rates = _truth(stock, chance), _rates(chance)
    generator = torch.Generator(DEVICE).manual_seed(chance.whole(0, 2**62))
    luck = torch.rand(truth.shape, generator=generator, device=DEVICE)
    # The package has to estimate the rates.
    told = -RATE_SCALE * (np.log(rates) + chance.rng.normal(0, 0.06, BATCH))
    facts = on_device(np.array([*rates, *told, chance.rng.uniform(3, 6, BATCH)], np.float32))[
        ..., None, None, None
    ]
    # The first run makes the weights, which compiled code cannot do.
    score = _compiled_score if parameters.weights else _score
    return score(parameters, _targets(truth, luck, facts), facts)


@compiled
def _targets(truth: Tensor, luck: Tensor, facts: Tensor) -> tuple[Tensor, ...]:
    is_ink = in_cells(truth).bool().contiguous()
    seen = is_ink ^ (luck.view(is_ink.shape) < torch.where(is_ink, facts[1], facts[0]))
    return is_ink, seen, neighbour_spins(truth)


def _score(parameters: Parameters, targets: Sequence[Tensor], facts: Tensor) -> Tensor:
    (is_ink, seen, spins), (to_ink, to_paper, *told, flat_odds) = targets, facts
    pixels = torch.cat(
        [seen.to(FLOAT), *(t.to(FLOAT).expand(*seen.shape[:3], 1) for t in 2 * told)], 3
    )
    surprise = partial(functional.binary_cross_entropy_with_logits, reduction="none")
    first = ODDS * run_first_pass(pixels, FloatGrids(parameters, is_tile=True))[..., :2].float()
    has = torch.stack([is_ink.any(3), ~is_ink.all(3)], 3).float()
    exists = first.amin(3, keepdim=True) > -flat_odds

    context = ODDS * run_flips(pixels, MaskedGrids(parameters, exists[..., 0].to(FLOAT))).float()
    own = torch.where(seen, ((1 - to_paper) / to_ink).log(), (to_paper / (1 - to_ink)).log())
    losses = (surprise(context + own + BETA * spins, is_ink.float()) * exists).sum(3)
    totals = (losses + 0.3 * surprise(first, has).sum(3)).sum((1, 2))
    # Each page counts about the same, however many errors it is bound to have.
    return (totals + 200).log().mean()


_compiled_score = compiled(_score)


def task(stocks: Sequence[Path]) -> Task:
    return bilevel_task(partial(_loss, Stock(stocks)), PAGES_A_STEP)
