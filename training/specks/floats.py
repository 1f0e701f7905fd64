"""The speck network's arithmetic in PyTorch, with gradients."""

from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from perfect_denoise.core.arrays import Places
from perfect_denoise.networks.sparse import Groups

from ..parameters import Parameters, clamped

# Gathered lines of this many cells stay in the cache.
CHUNK = 512


def _padded(values: Tensor) -> Tensor:
    return functional.pad(values, (0, 0, 1, 0))


def _gathered(padded: Tensor, table: Tensor) -> Tensor:
    return padded.index_select(0, table.view(-1)).view(len(table), -1)


class _Convolution(torch.autograd.Function):
    """Neighbourhood is mutual, so the gradient is a convolution too, and nothing is scattered."""

    @staticmethod
    def forward(context: Any, values: Tensor, weight: Tensor, table: Tensor) -> Tensor:
        context.save_for_backward(values, weight, table)
        padded = _padded(values)
        return torch.cat([_gathered(padded, part) @ weight for part in table.split(CHUNK)])

    @staticmethod
    def backward(context: Any, slope: Tensor) -> tuple[Tensor, Tensor, None]:
        values, weight, table = context.saved_tensors
        inputs, padded = values.shape[1], _padded(slope)
        turned = weight.view(9, inputs, -1).flip(0).transpose(1, 2).reshape(-1, inputs)
        by_turned, by_values = torch.zeros_like(turned), []
        for part, own in zip(table.split(CHUNK), values.split(CHUNK), strict=True):
            gathered = _gathered(padded, part)
            by_values.append(gathered @ turned)
            by_turned.addmm_(gathered.T, own)
        by_weight = by_turned.view(9, -1, inputs).transpose(1, 2).flip(0).reshape(weight.shape)
        return torch.cat(by_values), by_weight, None


class _Take(torch.autograd.Function):
    """As `index_select`, whose own gradient is slow on a CPU."""

    @staticmethod
    def forward(context: Any, values: Tensor, lines: Tensor) -> Tensor:
        context.lines, context.shape = lines, values.shape
        return values.index_select(0, lines)

    @staticmethod
    def backward(context: Any, slope: Tensor) -> tuple[Tensor, None]:
        return _summed(slope, context.lines, context.shape[0]), None


def _summed(values: Tensor, lines: Tensor, count: int) -> Tensor:
    where = lines.long()[:, None].expand(values.shape)
    return values.new_zeros(count, values.shape[1]).scatter_add(0, where, values)


class FloatArithmetic:
    def __init__(self, parameters: Parameters) -> None:
        self._parameters = parameters

    def of(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(array.astype(np.float32))

    def layer(
        self,
        name: str,
        width: int,
        values: Tensor,
        table: Places | None = None,
        *,
        onto: Tensor | None = None,
        rectified: bool = True,
    ) -> Tensor:
        taps = 1 if table is None else table.shape[1]
        is_alone = onto is None and rectified
        weight = self._parameters.weight(name, taps * values.shape[1], width, is_alone=is_alone)
        if table is None:
            total = values @ weight
        elif taps == 9:
            total = _Convolution.apply(values, weight, torch.from_numpy(table + 1))  # type: ignore[no-untyped-call]
        else:
            total = self.take(_padded(values), table.ravel() + 1).view(len(table), -1) @ weight
        total += self._parameters.biases[name]
        if onto is not None:
            total += onto
        return clamped(name, total, rectified=rectified)

    def take(self, values: Tensor, lines: Places) -> Tensor:
        return _Take.apply(values, torch.from_numpy(lines))  # type: ignore[no-untyped-call]

    def mean(self, values: Tensor, groups: Groups) -> Tensor:
        sums = _summed(values, torch.from_numpy(groups.numbers), groups.total)
        return sums / self.of(np.bincount(groups.numbers))[:, None]
