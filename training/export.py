"""Rounds trained weights to bytes, in the form that the package reads."""

import math
from pathlib import Path
from typing import Any

import numpy as np

from perfect_denoise.networks.unet import SMALL

from .floats import FloatArithmetic
from .train import SMALL_WEIGHT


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
