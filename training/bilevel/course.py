"""What the network for 1-bit pages trains on, and what that minimises.

Its outputs must be true probabilities. So the choice of windows and the weights of pixels depend
only on what is seen, and the one weight that does not is undone in the log-odds.
"""

import math
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from perfect_denoise.imageops.blocks import by_cell
from perfect_denoise.networks._marks import SIZE, SQUARE
from perfect_denoise.networks.bilevel_features import (
    BY_AREA,
    LARGEST_SMALL_MARK,
    MAY_HAVE_DIRT,
    TO_INK,
    TO_PAPER,
    Marks,
    rate_code,
)
from perfect_denoise.networks.bilevel_unet import (
    BETA,
    HAS_ERRORS,
    HAS_INK,
    IS_DOCUMENT,
    run_pixels,
    run_squares,
)
from perfect_denoise.networks.weights import ODDS, ONE

from ..chance import Chance, Plane
from ..grids import REAL, FloatGrids
from ..parameters import Parameters
from ..train import Course
from .dirt import draw_dirt
from .examples import Example, example_of
from .pages import Page, draw_page
from .scans import real_dirt, real_ink

# The pixels are learned from a few windows of this many squares a side.
WINDOWS, WINDOW = 3, 8
REAL_SHARE = 0.16
# True ink in a small component is rare, and counts this many times over.
SMALL_WEIGHT = 4.0
# The share of pixels in doubt, times five, past which a page counts for less.
USUAL_DOUBT = 0.015
surprise = partial(functional.binary_cross_entropy_with_logits, reduction="none")


def any_page(scans: Sequence[Path], chance: Chance) -> Page:
    if scans and chance.of(REAL_SHARE):
        return Page(real_ink(scans, chance), "document")
    return draw_page(chance)


def any_dirt(scans: Sequence[Path], chance: Chance) -> Plane:
    return real_dirt(scans, chance) if scans and chance.of(REAL_SHARE) else draw_dirt(chance)


def _inputs(features: Plane) -> Tensor:
    return torch.from_numpy(features).to(REAL).mul_(1 / ONE)


def as_grid(quads: Plane) -> Plane:
    """From rows and columns of squares with their quads, to rows and columns of quads."""
    *shape, _, channels = quads.shape
    nested = quads.reshape(-1, shape[-1], 2, 2, 2, 2, 2, 2 * channels).transpose(
        0, 2, 4, 6, 1, 3, 5, 7
    )
    return nested.reshape(*shape[:-2], 8 * shape[-2], 8 * shape[-1], channels)


def coupled(field: Tensor, free: Tensor) -> Tensor:
    """The log-odds of ink under the coupling, by two rounds of mean-field updates. A pixel that
    is not `free` is paper."""
    odds = field
    for is_last in (False, True):
        spins = (torch.tanh((odds if is_last else odds.detach()) / 2) + 1) * free - 1
        rim = functional.pad(spins, (1, 1, 1, 1), value=-1)
        odds = field + BETA * (
            rim[:, :-2, 1:-1] + rim[:, 2:, 1:-1] + rim[:, 1:-1, :-2] + rim[:, 1:-1, 2:]
        )
    return odds


def loss_of(parameters: Parameters, chance: Chance, example: Example, is_document: bool) -> Tensor:
    truth, seen, rates, flipped, may_have_dirt = example
    marks = Marks(seen)
    squares = marks.squares()
    for channel, rate in zip((TO_INK, TO_PAPER), rates, strict=True):
        squares[..., channel] = flipped * rate_code(rate * math.exp(chance.normal(0.04)))
    squares[..., MAY_HAVE_DIRT] = ONE * may_have_dirt
    layout, outputs = run_squares(_inputs(squares[None]), FloatGrids(parameters, is_tile=False))
    verdicts = ODDS * outputs[0, ..., : IS_DOCUMENT + 1].float()
    facts = [by_cell(plane, SQUARE, np.bitwise_or) for plane in (truth != seen, truth, ~truth)]
    facts.append(facts[HAS_INK] & is_document)
    loss = surprise(verdicts, torch.from_numpy(np.stack(facts, -1, dtype=np.float32))).mean()

    chances = verdicts.detach().sigmoid().numpy()
    has_ink = by_cell(seen, SQUARE, np.bitwise_or)
    interest = (
        has_ink * (0.01 + chances[..., HAS_ERRORS]) * (0.04 + chances[..., HAS_INK])
    ).cumsum()
    centres = interest.searchsorted(chance.rng.random(WINDOWS) * interest[-1])
    corners = np.stack(np.divmod(centres, marks.shape[1]), 1) - WINDOW // 2
    corners = corners.clip(0, np.subtract(marks.shape, WINDOW))

    def windows(plane: Plane) -> Plane:
        side = len(plane) // len(has_ink)
        parts = (plane[y : y + side * WINDOW, x : x + side * WINDOW] for y, x in side * corners)
        return np.stack(list(parts))

    slots = np.arange(has_ink.size, dtype=np.int32).reshape(marks.shape)
    places = windows(slots)
    quads = as_grid(marks.quads(slots)[places])
    told = layout.flatten(0, 2).float().index_select(0, torch.from_numpy(places.ravel()))
    told = told.to(layout.dtype).view(*places.shape, -1)
    output = run_pixels(_inputs(quads), told, FloatGrids(parameters, is_tile=True))
    against = ODDS * functional.pixel_shuffle(output[..., :8].float().permute(0, 3, 1, 2), 2)

    sizes = torch.from_numpy(quads[..., 4 + SIZE].repeat(2, 2).repeat(2, 1))
    is_ink, is_true = (torch.from_numpy(windows(plane)) for plane in (seen, truth))
    free = torch.ones(is_ink.shape) if rates[1] else is_ink.float()
    odds = coupled(torch.where(is_ink, -against[:, 1], against[:, 0]), free)
    weights = free
    if not any(rates):
        # A loss over pixels alone would never notice a full stop.
        is_small = is_ink & (sizes >= int(BY_AREA[LARGEST_SMALL_MARK, SIZE]))
        odds = odds + math.log(SMALL_WEIGHT) * is_small
        weights = free * (1 + is_small * sizes / 100)
    # Pages on which much is bound to stay in doubt would drown the others.
    doubt = (torch.sigmoid(-odds.detach().abs()) * weights).mean()
    if not any(rates):
        weights = weights * (1 + (SMALL_WEIGHT - 1) * (is_small & is_true))
    return loss / 2 + (surprise(odds, is_true.float()) * weights).mean() / (5 * doubt + USUAL_DOUBT)


def _loss(
    parameters: Parameters, chance: Chance, pages: Sequence[Page], layers: Sequence[Plane]
) -> Tensor:
    page = chance.pick(pages)
    return loss_of(parameters, chance, example_of(chance, page, layers), page.kind != "mask")


def course(scans: Sequence[Path]) -> Course:
    sources = {partial(any_page, scans): 1, partial(any_dirt, scans): 1}
    return Course(sources, 6, _loss, rate=0.0028, pool=2500, most_to_median=2.5)
