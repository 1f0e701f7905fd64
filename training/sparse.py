"""The package's `SparseGrids` in PyTorch, with gradients. On a CPU it trains about twice as
fast as a dense grid with a mask."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from perfect_denoise.networks.sparse import Scale

from .chance import Plane
from .parameters import Parameters, clamped


class Cells(NamedTuple):
    """A line of channels for each place of a scale, and then some spare lines."""

    scale: Scale
    values: Tensor


def padded(count: int) -> int:
    """The lines for this many places. At least one is spare. PyTorch builds a kernel for each new
    size of matrix, so there are only a few sizes to an octave."""
    step = max(64, 1 << max(0, count.bit_length() - 4))
    return (count // step + 1) * step


def taken(values: Tensor, table: Plane) -> Tensor:
    """For each row of the table, the lines that it lists. -1 and the spare rows take the last."""
    full = np.full((padded(len(table)), *table.shape[1:]), len(values) - 1, np.int32)
    np.copyto(full[: len(table)], table, where=table >= 0)
    lines = torch.from_numpy(full.ravel()).to(values.device)
    return values.index_select(0, lines).view(len(full), -1)


def _gathered(values: Tensor, table: Plane) -> Tensor:
    """The last line is spare, so it can stand for every place that does not exist."""
    values.data[-1] = 0
    return taken(values, table)


class _Convolved(torch.autograd.Function):
    """A place is its neighbour's neighbour, so the gradient is gathered too, and not scattered."""

    @staticmethod
    def forward(context: Any, values: Tensor, weight: Tensor, bias: Tensor, table: Plane) -> Tensor:
        context.save_for_backward(values, weight)
        context.table = table
        return torch.addmm(bias, _gathered(values, table), weight)

    @staticmethod
    def backward(context: Any, slope: Tensor) -> tuple[Tensor, Tensor, Tensor, None]:
        values, weight = context.saved_tensors
        around = _gathered(slope.contiguous(), context.table[:, ::-1])
        by_tap = weight.view(9, values.shape[1], -1)
        of_weight = (values.T @ around).view(values.shape[1], 9, -1).transpose(0, 1)
        return around @ by_tap.mT.flatten(0, 1), of_weight.flatten(0, 1), slope.sum(0), None


class _Regrouped(torch.autograd.Function):
    """Moves lines of this width by one table, and their gradients back by its inverse."""

    @staticmethod
    def forward(context: Any, values: Tensor, width: int, table: Plane, inverse: Plane) -> Tensor:
        context.back = width, inverse
        return _gathered(values.view(-1, width), table)

    @staticmethod
    def backward(context: Any, slope: Tensor) -> tuple[Tensor, None, None, None]:
        width, inverse = context.back
        return _gathered(slope.contiguous().view(-1, width), inverse), None, None, None


_convolved: Callable[..., Tensor] = _Convolved.apply
_regrouped: Callable[..., Tensor] = _Regrouped.apply


class SparseFloatGrids:
    """The first layer reads a dense grid that has one more place on each side than `exists`."""

    def __init__(self, parameters: Parameters, exists: Plane) -> None:
        self._parameters, self.finest = parameters, Scale(exists)

    def layer(
        self,
        name: str,
        width: int,
        values: Cells | Tensor,
        side: int = 1,
        *,
        onto: Cells | None = None,
        rectified: bool = True,
        is_input: bool = False,
    ) -> Cells:
        if not isinstance(values, Cells):
            scale, side = self.finest, 1
            lines = taken(values.flatten(0, 1), scale.squares_in(values.shape[1]))
        elif side == 2:
            scale, side = values.scale.coarser, 1
            lines = _regrouped(values.values, values.values.shape[1], *values.scale.by_parent)
        else:
            scale, lines = values
        total = self._weighed(name, width, Cells(scale, lines), side, onto is None and rectified)
        total = total if onto is None else total + onto.values
        return Cells(scale, clamped(name, total, rectified=rectified))

    def doubled(self, name: str, values: Cells, onto: Cells) -> Cells:
        width, (children, slots) = onto.values.shape[1], onto.scale.by_parent
        dealt = _regrouped(self._weighed(name, 4 * width, values, 1), width, slots, children)
        return Cells(onto.scale, clamped(name, onto.values + dealt, rectified=True))

    def _weighed(
        self, name: str, width: int, cells: Cells, side: int, is_alone: bool = False
    ) -> Tensor:
        scale, lines = cells
        weight = self._parameters.weight(name, side**2 * lines.shape[1], width, is_alone=is_alone)
        weight, bias = weight.to(lines.dtype), self._parameters.biases[name].to(lines.dtype)
        if side == 1:
            return torch.addmm(bias, lines, weight)
        return _convolved(lines, weight, bias, scale.neighbours)
