"""Rounds trained weights to bytes, in the form that the package reads, and reads them back."""

import math
from pathlib import Path
from typing import Any

import numpy as np
import torch

from perfect_denoise.networks.unet import SMALL

from .floats import FloatArithmetic
from .loss import SMALL_WEIGHT


def export(network: FloatArithmetic, path: Path) -> None:
    arrays: dict[str, Any] = {}
    for name, tensor in network.weights.items():
        weights, bias = tensor.detach().numpy(), network.biases[name].detach().numpy().copy()
        if name == "output":
            bias[SMALL] -= math.log(SMALL_WEIGHT)
        scale = np.abs(weights).max(0) / 127
        arrays[name] = rounded = np.rint(weights / scale).astype(np.int8)
        arrays[f"{name}.scale_and_bias"] = np.stack([scale, bias])
        if np.abs(rounded).sum(0).max() >= 2**16:
            raise OverflowError(f"the sums of layer {name} might not fit in 32 bits")
    np.savez(path, **arrays)


def restore(path: Path) -> FloatArithmetic:
    network = FloatArithmetic()
    with np.load(path) as stored:
        for name in (key for key in stored if "." not in key):
            scale, bias = stored[f"{name}.scale_and_bias"]
            if name == "output":
                bias[SMALL] += math.log(SMALL_WEIGHT)
            network.weights[name] = torch.tensor(stored[name] * scale, requires_grad=True)
            network.biases[name] = torch.tensor(bias, requires_grad=True)
    return network
