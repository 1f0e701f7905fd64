"""A network's weights in PyTorch, and in the form that the package reads."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor


class Parameters:
    """A layer's weights are made when it is first run."""

    def __init__(self) -> None:
        self.weights: dict[str, Tensor] = {}
        self.biases: dict[str, Tensor] = {}

    def weight(self, name: str, inputs: int, outputs: int, *, is_alone: bool) -> Tensor:
        """A layer that is added to another, or not rectified, starts smaller than one alone."""
        if name not in self.weights:
            gain = 1.2 if is_alone else 0.6
            self.weights[name] = (
                torch.randn(inputs, outputs) * gain / inputs**0.5
            ).requires_grad_()
            self.biases[name] = torch.zeros(outputs, requires_grad=True)
        return self.weights[name]

    def export(self, path: Path) -> None:
        """Weights are rounded to bytes."""
        arrays: dict[str, Any] = {}
        for name, tensor in self.weights.items():
            weights, bias = tensor.detach().numpy(), self.biases[name].detach().numpy()
            scale = np.abs(weights).max(0) / 127
            arrays[name] = rounded = np.rint(weights / scale).astype(np.int8)
            arrays[f"{name}.scale_and_bias"] = np.stack([scale, bias])
            if np.abs(rounded).sum(0).max() >= 2**16:
                raise OverflowError(f"the sums of layer {name} might not fit in 32 bits")
        np.savez(path, **arrays)

    def restore(self, path: Path) -> None:
        with np.load(path) as stored:
            for name in (key for key in stored if "." not in key):
                scale, bias = stored[f"{name}.scale_and_bias"]
                self.weights[name] = torch.tensor(stored[name] * scale, requires_grad=True)
                self.biases[name] = torch.tensor(bias, requires_grad=True)
