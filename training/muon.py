"""The optimiser for the hidden layers."""

import math
from typing import cast

import torch
from torch import Tensor

from .parameters import REAL

WEIGHT_DECAY = 0.1


class Muon:
    """Momentum, made orthogonal for each matrix (Jordan and others, 2024). PyTorch's own always
    works in bfloat16, which most CPUs lack.

    A layer's gain is the size of its outputs when its inputs are noise of size 1. Nothing
    normalises the layers, so where gains compound the deepest saturate, and then never learn again.
    Hence `most_gain`."""

    def __init__(self, matrices: list[Tensor], most_gain: float) -> None:
        """Each is inputs by outputs. They are padded to one shape, and take their step together."""
        self._matrices, self._sizes = matrices, [matrix.numel() for matrix in matrices]
        shapes = torch.tensor([matrix.shape for matrix in matrices])
        padded = len(matrices), *shapes.sort().values.amax(0).tolist()
        every = torch.arange(math.prod(padded)).view(padded)
        places = [
            (own.T if rows > columns else own)[:rows, :columns].flatten()
            for own, (rows, columns) in zip(every, shapes.tolist(), strict=True)
        ]
        self._places = torch.cat(places).to(device := matrices[0].device)
        self._momenta = torch.zeros(padded, device=device)
        inputs, outputs = shapes.to(device).T[..., None, None]
        self._reach = (outputs / inputs).clamp(min=1).sqrt()
        self._longest = most_gain * outputs.sqrt()

    @torch.no_grad()
    def step(self, rate: float) -> None:
        """`rate` is the gain of the change."""
        slopes = self._stacked([cast(Tensor, matrix.grad) for matrix in self._matrices])
        way = slopes.lerp(self._momenta.lerp_(slopes, 0.07), 0.93)
        way = (way / _lengths(way)).to(REAL)
        for _ in range(5):
            square = way @ way.mT
            factor = torch.baddbmm(square, square, square, beta=-4.775, alpha=2.0315)
            way = torch.baddbmm(way, factor, way, beta=3.4445)
        new = self._stacked(self._matrices) * (1 - rate * WEIGHT_DECAY) - rate * self._reach * way
        new *= (self._longest / _lengths(new)).clamp(max=1)
        lines = new.take(self._places).split(self._sizes)
        torch._foreach_copy_([matrix.view(-1) for matrix in self._matrices], lines)

    def _stacked(self, matrices: list[Tensor]) -> Tensor:
        values = torch.cat([matrix.flatten() for matrix in matrices])
        return torch.zeros_like(self._momenta).put_(self._places, values)


def _lengths(matrices: Tensor) -> Tensor:
    return matrices.square().sum((1, 2), keepdim=True).sqrt() + 1e-12
