"""The optimiser for the hidden layers."""

import torch
from torch import Tensor

WEIGHT_DECAY = 0.03


class Muon:
    """Momentum, made orthogonal for each matrix (Jordan and others, 2024). PyTorch's own works in
    bfloat16, which most CPUs lack."""

    def __init__(self, matrices: list[Tensor]) -> None:
        self._momenta = {matrix: torch.zeros_like(matrix) for matrix in matrices}

    @torch.no_grad()
    def step(self, rate: float, matrix: Tensor) -> None:
        assert matrix.grad is not None
        way = matrix.grad.lerp(self._momenta[matrix].lerp_(matrix.grad, 0.07), 0.93)
        is_tall = way.shape[0] > way.shape[1]
        way = (way.T if is_tall else way) / (way.norm() + 1e-12)
        for _ in range(5):
            square = way @ way.T
            way = torch.addmm(way, 2.0315 * square @ square - 4.775 * square, way, beta=3.4445)
        matrix.mul_(1 - rate * WEIGHT_DECAY)
        matrix.sub_(way.T if is_tall else way, alpha=rate * 0.2 * max(matrix.shape) ** 0.5)
