"""A network's weights in PyTorch, and in the form that the package reads."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from perfect_denoise.networks._layer import LARGEST_WEIGHT
from perfect_denoise.networks.weights import CENTRE, ONE

# About twice as quick where the CPU has it, and far slower where it has not.
REAL = torch.bfloat16 if torch.cpu.get_capabilities().get("avx512_bf16") else torch.float32
# No layer has a dot in its name.
STEPS = "training.steps"


def clamped(name: str, total: Tensor, *, rectified: bool) -> Tensor:
    """Within what a byte holds. An output is left free, so that a wrong one can still learn."""
    if "output" in name:
        return total
    least = 0 if rectified else -CENTRE
    return functional.hardtanh(total, least / ONE, (least + 255) / ONE)


class Parameters:
    """A layer's weights are made when it is first run."""

    def __init__(self, device: str = "cpu") -> None:
        self._device = device
        self.weights: dict[str, Tensor] = {}
        self.biases: dict[str, Tensor] = {}
        # How many steps of training they have had.
        self.steps = 0

    def weight(self, name: str, inputs: int, outputs: int, *, is_alone: bool) -> Tensor:
        """A layer that is added to another, or not rectified, starts smaller than one alone."""
        if name not in self.weights:
            gain = 1.2 if is_alone else 0.1 if "output" in name else 0.5
            self._add(name, torch.randn(inputs, outputs) * gain / inputs**0.5, torch.zeros(outputs))
        return self.weights[name]

    def _add(self, name: str, weight: Tensor, bias: Tensor) -> None:
        self.weights[name], self.biases[name] = (
            part.to(self._device).requires_grad_() for part in (weight, bias)
        )

    def export(self, path: Path) -> None:
        """Weights are rounded to bytes. The file is also a checkpoint."""
        arrays: dict[str, Any] = {STEPS: self.steps}
        for name, tensor in self.weights.items():
            weights, bias = tensor.numpy(force=True), self.biases[name].numpy(force=True)
            scale = np.maximum(np.abs(weights).max(0), 1e-12) / LARGEST_WEIGHT
            arrays[name] = np.rint(weights / scale).astype(np.int8)
            arrays[f"{name}.scale_and_bias"] = np.stack([scale, bias])
        np.savez(draft := path.with_suffix(".draft.npz"), **arrays)
        draft.replace(path)

    def restore(self, path: Path) -> None:
        with np.load(path) as stored:
            self.steps = int(stored[STEPS])
            for name in (key for key in stored if "." not in key):
                scale, bias = stored[f"{name}.scale_and_bias"]
                self._add(name, torch.tensor(stored[name] * scale), torch.tensor(bias))
