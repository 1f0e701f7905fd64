"""Arithmetic on dense grids in PyTorch, with gradients. Grids come in batches."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from perfect_denoise.networks.weights import CENTRE, ONE

from .chance import Plane
from .parameters import REAL, Parameters, clamped


def inputs_of(features: Sequence[Plane]) -> Tensor:
    return torch.from_numpy(np.stack(features)).to(REAL).sub_(CENTRE).mul_(1 / ONE)


class _Framed(torch.autograd.Function):
    """Repeats the edge by up to one place. PyTorch's own padding is slow with channels last."""

    @staticmethod
    def forward(context: Any, grid: Tensor, before: int, below: int, right: int) -> Tensor:
        count, rows, columns, channels = grid.shape
        framed = grid.new_empty(count, before + rows + below, before + columns + right, channels)
        context.inside = np.s_[:, before : before + rows, before : before + columns]
        context.edges = [(axis, 0, 1) for axis in (1, 2) if before]
        context.edges += [(axis, -1, -2) for axis, after in ((1, below), (2, right)) if after]
        framed[context.inside] = grid
        for axis, outer, inner in context.edges:
            framed.select(axis, outer).copy_(framed.select(axis, inner))
        return framed

    @staticmethod
    def backward(context: Any, slope: Tensor) -> tuple[Tensor, None, None, None]:
        for axis, outer, inner in reversed(context.edges):
            slope.select(axis, inner).add_(slope.select(axis, outer))
        return slope[context.inside].contiguous(), None, None, None


class FloatGrids:
    def __init__(self, parameters: Parameters, *, is_tile: bool) -> None:
        self._parameters, self._is_tile = parameters, is_tile

    def layer(
        self,
        name: str,
        width: int,
        values: Tensor,
        side: int = 1,
        *,
        onto: Tensor | None = None,
        rectified: bool = True,
        is_input: bool = False,
    ) -> Tensor:
        total = self._weighed(name, width, values, side, is_alone=onto is None and rectified)
        return self._finished(name, total if onto is None else total + onto, rectified=rectified)

    def doubled(self, name: str, values: Tensor, onto: Tensor) -> Tensor:
        count, rows, columns, _ = values.shape
        total = self._weighed(name, 4 * onto.shape[3], values, 1, is_alone=False)
        dealt = total.view(count, rows, columns, 2, -1).transpose(2, 3)
        dealt = dealt.reshape(count, 2 * rows, 2 * columns, -1)
        if dealt.shape != onto.shape:
            dealt = dealt[:, : onto.shape[1], : onto.shape[2]]
        return self._finished(name, onto + dealt, rectified=True)

    def _finished(self, name: str, total: Tensor, *, rectified: bool) -> Tensor:
        return clamped(name, total, rectified=rectified)

    def _weighed(
        self, name: str, width: int, values: Tensor, side: int, *, is_alone: bool
    ) -> Tensor:
        _, rows, columns, inputs = values.shape
        weight = self._parameters.weight(name, side**2 * inputs, width, is_alone=is_alone)
        kernel = weight.view(side, side, inputs, width).permute(3, 2, 0, 1)
        kernel = kernel.to(values.dtype, memory_format=torch.channels_last)
        bias, has_zeros = (
            self._parameters.biases[name].to(values.dtype),
            side == 3 and self._is_tile,
        )
        edges = (0, rows % 2, columns % 2) if side == 2 else (side // 2,) * 3
        if any(edges) and not has_zeros:
            values = _Framed.apply(values, *edges)  # type: ignore[no-untyped-call]
        grid = values.permute(0, 3, 1, 2)
        total = functional.conv2d(grid, kernel, bias, 2 if side == 2 else 1, int(has_zeros))
        return total.permute(0, 2, 3, 1)


class MaskedGrids(FloatGrids):
    """As the package's `SparseGrids`: a place that does not exist holds zeros. `exists` is for the
    finest grid, and a coarser place exists if any within it does."""

    def __init__(self, parameters: Parameters, exists: Tensor) -> None:
        super().__init__(parameters, is_tile=True)
        self._masks = {exists.shape[1]: exists[..., None]}
        while exists.shape[1] % 2 == 0:
            exists = functional.max_pool2d(exists, 2)
            self._masks[exists.shape[1]] = exists[..., None]

    def _finished(self, name: str, total: Tensor, *, rectified: bool) -> Tensor:
        total = super()._finished(name, total, rectified=rectified)
        return total * self._masks[total.shape[1]]
