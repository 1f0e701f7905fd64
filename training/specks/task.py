"""What the speck network trains on, and what that minimises."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from perfect_denoise.imageops.blocks import BLOCK
from perfect_denoise.networks._cells import cells_of, inked_cells
from perfect_denoise.networks.bilevel_unet import BETA, CELL, INK, run_second_pass, run_specks
from perfect_denoise.networks.margins import Margins, measure_margins
from perfect_denoise.networks.weights import CENTRE, ODDS, ONE

from ..bilevel.batches import CROP, Stock, in_cells, neighbour_spins
from ..bilevel.device import BATCH, DEVICE, FLOAT, bilevel_task, on_device
from ..chance import Chance, Plane
from ..parameters import Parameters
from ..sparse import Cells, SparseFloatGrids, taken
from ..train import Task
from .margins import measured, nearly_spotless

SHARES = {"text": 0.28, "document": 0.43, "illustration": 0.18, "picture": 0.04, "mask": 0.07}
SPOTLESS = {"text": 0.14, "document": 0.2, "illustration": 0.45, "picture": 0.45, "mask": 0.6}
# This share of the dirt that has so many specks to a block is shown as content instead.
STIPPLED, STIPPLE_RATE = 0.14, 0.3
# Small marks count this many times over. The loss allows for that, so the log-odds do not shift.
SMALL_WEIGHT = 6
# A batch is one tall page. Its crops are parted by as many rows as the coarsest cell has.
GAP = 64
PAGES_A_STEP = 32
WHOLE_CROP = np.ones((CROP // BLOCK,) * 2, np.bool_)


class Batch(NamedTuple):
    """Each plane holds the crops one below another."""

    seen: Plane
    truth: Plane
    is_small: Plane
    kinds: Plane
    margins: list[Margins]
    # The crops whose stipple is made of dirt, so that only the margins can tell.
    is_stippled: Plane


def with_dirt(stock: Stock, chance: Chance) -> Batch:
    """Clean pages, a few of them blank, and what is seen of them."""
    pages = stock.pages(chance, SHARES)
    ink, is_small, *layers = (
        planes.numpy(force=True).view(np.bool_)
        for planes in (pages.ink, pages.is_small, *(stock.dirt(chance, pages.rows) for _ in "12"))
    )
    ink &= chance.rng.random((BATCH, 1, 1)) > 0.03
    seen, margins, is_stippled = ink.copy(), [], np.zeros(BATCH, np.bool_)
    for number, (page, first, second) in enumerate(zip(seen, *layers, strict=True)):
        lighter = min(first, second, key=np.count_nonzero)
        dirt = chance.pick([first, first, lighter, lighter, first | second, first | second])
        dirt = dirt & (not chance.of(SPOTLESS[pages.kinds[number]]))
        rates = _rates(dirt)
        if rates[-1] > STIPPLE_RATE and chance.of(STIPPLED):
            ink[number] = page[:] = page * chance.of(0.7) | _stipple(dirt, chance)
            margins.append(nearly_spotless(_rates(layers[1][number - 1]), chance))
            is_stippled[number] = True
            continue
        if rates[-1] < STIPPLE_RATE and chance.of(0.7):
            # Most real pages have less than a speck to a crop, but such crops would teach nothing.
            rates *= chance.scale(0.015, 0.5)
        if chance.of(0.1):
            # A threshold that adapts leaves clean paper round the ink.
            dirt &= cv2.dilate(page.view(np.uint8), np.ones((7, 7), np.uint8)) == 0
        page |= dirt
        margins.append(measured(rates, _rates(layers[1][number - 1]), chance))
    planes = (np.pad(p, [(0, 0), (0, GAP), (0, 0)]) for p in (seen, ink, is_small & ink))
    tall = [plane.reshape(-1, CROP).view(np.uint8) for plane in planes]
    return Batch(tall[0], tall[1], tall[2], pages.kinds, margins, is_stippled)


def _stipple(dirt: Plane, chance: Chance) -> Plane:
    """The same marks as shading: all over the crop, or within an outline."""
    height = chance.noise(dirt.shape, chance.scale(50, 200)) + chance.between(0, 2.5)
    return dirt & (height > 0) | (abs(height) < chance.pick([0, 0.015, 0.03]))


def _rates(dirt: Plane) -> Plane:
    blocks, dirty = measure_margins(dirt, WHOLE_CROP)
    return -np.log1p(-dirty / (blocks + 0.5))


def outputs(parameters: Parameters, batch: Batch) -> tuple[Cells, Tensor]:
    """Each inked cell's log-odds from the first pass, and those of content after the second."""
    exists = inked_cells(batch.seen, True)
    pixels = cells_of(batch.seen, True, INK, -1, -1, len(exists) + 2, exists.shape[1] + 2, b"")
    grids = SparseFloatGrids(parameters, exists)
    (scale, features), (_, first) = run_specks(on_device(pixels).to(FLOAT), grids)
    told = on_device(np.stack([margins.features() for margins in batch.margins])).to(FLOAT) / ONE
    both = torch.cat([features, taken(told, scale.rows // ((CROP + GAP) // CELL))], 1)
    change, first = run_second_pass(Cells(scale, both), grids).values.float(), first.float()
    final = first[:, : CELL**2].clamp(-CENTRE / ONE, CENTRE / ONE) + change
    return Cells(scale, ODDS * first[: len(scale.rows)]), ODDS * final[: len(scale.rows)]


def _loss(stock: Stock, parameters: Parameters, chance: Chance) -> Tensor:
    batch = with_dirt(stock, chance)
    (scale, first), final = outputs(parameters, batch)
    content, small, document, writing, _ = first.split([16, 16, 1, 1, 14], 1)
    places = on_device(scale.rows * (CROP // CELL) + scale.columns)
    page = on_device(scale.rows // ((CROP + GAP) // CELL)).long()

    crowd = cv2.boxFilter(batch.seen, -1, (9, 9), normalize=False, borderType=cv2.BORDER_CONSTANT)
    planes = [on_device(p)[None] for p in (batch.seen, batch.truth, batch.is_small, crowd)]
    seen, truth, is_small, around, spins = (
        cells.flatten(0, 2).index_select(0, places).float()
        for cells in (*map(in_cells, planes), neighbour_spins(planes[1]))
    )

    def of_kind(*kinds: str) -> Tensor:
        return on_device(np.isin(batch.kinds, kinds)).float()[page, None]

    surprise = partial(functional.binary_cross_entropy_with_logits, reduction="none")
    added = BETA * spins + torch.log1p((SMALL_WEIGHT - 1) * small.detach().sigmoid())
    is_plain = on_device(~batch.is_stippled).float()[page, None]
    losses = 0.35 * is_plain * surprise(content + added, truth) + 0.65 * surprise(
        final + added, truth
    )
    losses *= 1 + (SMALL_WEIGHT - 1) * is_small
    losses += 0.1 * is_plain * truth * surprise(small, is_small)
    # A loss over pixels alone would never notice the one speck on a clean page.
    losses = (losses * seen * (0.5 + 20 / (10 + around))).sum(1, keepdim=True)
    has_content = truth.amax(1, keepdim=True)
    losses += 0.2 * is_plain * surprise(document, has_content * (1 - of_kind("mask")))
    # A mixture has writing in some of its cells, and nothing says which.
    is_known = is_plain * (1 - has_content * of_kind("document", "picture"))
    losses += 0.1 * is_known * surprise(writing, has_content * of_kind("text"))
    totals = torch.zeros(BATCH, device=DEVICE).index_add(0, page, losses[:, 0])
    # Thick dirt and halftones are bound to have many errors, and must not drown the other pages.
    by_kind = on_device(np.where(batch.kinds == "picture", 0.5, 1).astype(np.float32))
    return (by_kind * (totals + 500).sqrt()).mean() / 100


def task(stocks: Sequence[Path]) -> Task:
    return bilevel_task(partial(_loss, Stock(stocks)), PAGES_A_STEP)
