"""The optimiser for the hidden layers."""

import torch
from torch import Tensor

WEIGHT_DECAY = 0.1
# A layer's gain is the size of its outputs when its inputs are noise of size 1. Nothing normalises
# the layers, so where gains compound the deepest saturate, and then never learn again.
MOST_GAIN = 1.4


class Muon:
    """Momentum, made orthogonal for each matrix (Jordan and others, 2024). PyTorch's own works in
    bfloat16, which most CPUs lack."""

    def __init__(self, matrices: list[Tensor]) -> None:
        self._momenta = {matrix: torch.zeros_like(matrix) for matrix in matrices}

    @torch.no_grad()
    def step(self, rate: float, matrix: Tensor) -> None:
        """`matrix` is inputs by outputs, and `rate` is the gain of the change."""
        assert matrix.grad is not None
        way = matrix.grad.lerp(self._momenta[matrix].lerp_(matrix.grad, 0.07), 0.93)
        is_tall = way.shape[0] > way.shape[1]
        way = (way.T if is_tall else way) / (way.norm() + 1e-12)
        for _ in range(5):
            square = way @ way.T
            way = torch.addmm(way, 2.0315 * square @ square - 4.775 * square, way, beta=3.4445)
        matrix.mul_(1 - rate * WEIGHT_DECAY)
        inputs, outputs = matrix.shape
        matrix.sub_(way.T if is_tall else way, alpha=rate * max(1, outputs / inputs) ** 0.5)
        matrix.mul_((MOST_GAIN * outputs**0.5 / matrix.norm()).clamp(max=1))
