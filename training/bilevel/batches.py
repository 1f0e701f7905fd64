"""Cuts batches of pages and dirt from a stock."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from perfect_denoise.imageops.components import Components
from perfect_denoise.networks.bilevel_unet import CELL

from ..canvas import SIDE
from ..chance import Chance, Plane
from .device import BATCH, DEVICE, compiled, on_device
from .stock import read_stock

CROP = 448
LARGEST_SMALL_MARK = 80
DIRT = {"drawn_dirt": 0.85, "real_dirt": 0.15}


class Pages(NamedTuple):
    """Planes of zeros and ones, and for each page its kind and its rows of the stock's plane."""

    ink: Tensor
    is_small: Tensor
    kinds: Plane
    rows: Plane


class Stock:
    def __init__(self, paths: Sequence[Path]) -> None:
        planes, self._kinds = read_stock(paths)
        is_page = ~np.isin(self._kinds, list(DIRT))
        self._members = {kind: np.flatnonzero(self._kinds == kind) for kind in set(self._kinds)}
        with ThreadPoolExecutor() as workers:
            small = np.stack(list(workers.map(_small_marks, planes[is_page])))
        self._planes, self._small = (torch.from_numpy(p).to(DEVICE) for p in (planes, small))
        self._page_number = is_page.cumsum() - 1

    def pages(self, chance: Chance, shares: Mapping[str, float]) -> Pages:
        which, rng = self._chosen(chance, shares), chance.rng
        rows, columns = rng.integers(0, SIDE - CROP + 1, (2, BATCH, 1)) + np.arange(CROP)
        columns = np.where(rng.random((BATCH, 1)) < 0.12, columns[:, ::-1], columns)
        # A fax has half as many rows: as they are sent, or each printed twice.
        fax = rng.random((BATCH, 1)) + np.isin(self._kinds[which], ["picture", "mask"])[:, None]
        rows = np.select([fax < 0.03, fax < 0.05], [rows & ~1, _folded(2 * rows)], rows)
        # Some pages were enlarged after they were made two-tone.
        is_enlarged = rng.random((BATCH, 1)) < 0.07
        zoom = np.where(is_enlarged, rng.uniform(1.2, 3, (BATCH, 1)).clip(0, 2), 1)
        at = on_device((np.stack([rows, columns]) / zoom).astype(np.int32))
        numbers = on_device(np.stack([which, self._page_number[which]]))
        ink, is_small = _cut(self._planes, numbers[0], at), _cut(self._small, numbers[1], at)
        style = rng.choice(5, BATCH, p=[0.74, 0.14, 0.04, 0.04, 0.04])
        style = np.where(is_enlarged[:, 0] & (rng.random(BATCH) < 0.4), 4, style)
        style *= ~np.isin(self._kinds[which], ["picture", "illustration"])
        return Pages(_tidied(ink, on_device(style)), is_small, self._kinds[which], rows)

    def dirt(self, chance: Chance, rows: Plane) -> Tensor:
        """One layer for each page, on a copy that is sometimes twice the size."""
        rng = chance.rng
        zoom = 1 + (rng.random((BATCH, 1)) < 0.03)
        ways, starts = rng.choice([-1, 1], (2, BATCH, 1)), rng.integers(0, SIDE, (2, BATCH, 1))
        along = np.stack(np.broadcast_arrays(rows, np.arange(CROP)))
        at = on_device(((ways * (along // zoom) + starts) % SIDE).astype(np.int32))
        return _cut(self._planes, on_device(self._chosen(chance, DIRT)), at)

    def _chosen(self, chance: Chance, shares: Mapping[str, float]) -> Plane:
        kinds = [kind for kind in shares if kind in self._members]
        weights = np.array([shares[kind] for kind in kinds])
        counts = zip(kinds, chance.rng.multinomial(BATCH, weights / weights.sum()), strict=True)
        chosen = [chance.rng.choice(self._members[kind], count) for kind, count in counts]
        return chance.rng.permutation(np.concatenate(chosen))


def in_cells(planes: Tensor) -> Tensor:
    count, rows, columns = planes.shape
    cells = planes.reshape(count, rows // CELL, CELL, columns // CELL, CELL).transpose(2, 3)
    return cells.flatten(3)


def neighbour_spins(truth: Tensor) -> Tensor:
    """The coupling adds beta times this to a pixel's log-odds, given its true neighbours. A loss on
    that total is the pseudo-likelihood (Besag, 1975), and teaches the field for the sampler."""
    spins = functional.pad(2 * truth.to(torch.int8) - 1, (1, 1, 1, 1))
    around = spins[:, :-2, 1:-1] + spins[:, 2:, 1:-1] + spins[:, 1:-1, :-2] + spins[:, 1:-1, 2:]
    return in_cells(around).contiguous()


def _small_marks(packed: Plane) -> Plane:
    marks = Components(np.unpackbits(packed, 1))
    return np.packbits(marks.only(marks.area <= LARGEST_SMALL_MARK), 1)


def _folded(places: Plane) -> Plane:
    """Reflected at the plane's edges."""
    return np.minimum(places % (2 * SIDE), ~places % (2 * SIDE))


@compiled
def _cut(planes: Tensor, which: Tensor, at: Tensor) -> Tensor:
    """`at` has the rows, and the columns, to take from each plane."""
    lines, columns = planes[which[:, None], at[0]], at[1, :, None, :].long()
    return lines.gather(2, (columns // 8).expand(-1, CROP, -1)) >> (7 - columns % 8).byte() & 1


@compiled
def _tidied(ink: Tensor, style: Tensor) -> Tensor:
    """Scanners and encoders smooth the edges, or thicken the ink across, down or both ways."""
    framed = functional.pad(ink, (1, 1, 1, 1))
    up, down, left, right = (
        framed[:, :-2, 1:-1],
        framed[:, 2:, 1:-1],
        framed[:, 1:-1, :-2],
        framed[:, 1:-1, 2:],
    )
    around = up + down + left + right
    corners = framed[:, :-2, :-2] + framed[:, :-2, 2:] + framed[:, 2:, :-2] + framed[:, 2:, 2:]
    # Bumps and notches of one pixel go. The end of a hairline has no such corners, and stays.
    is_bump, is_notch = (
        (around == 1) & (corners == 2),
        around + corners + 2 * (around == 3).byte() > 6,
    )
    smooth = ink & ~is_bump | (1 - ink) & is_notch
    styles = ink, smooth, ink | left, ink | up, ink | left | up | framed[:, :-2, :-2]
    return torch.stack(styles)[style, torch.arange(BATCH, device=DEVICE)]
