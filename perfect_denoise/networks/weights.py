"""The shipped weights, and the fixed point that every network works in.

A value is one byte. Rectified ones are unsigned and reach from 0 to 8, and the others are signed
and reach from -4 to 4. Sums are of integers, so that every machine gets the same bits.
"""

import hashlib
from functools import cache
from io import BytesIO
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from ._layer import Layer

Network = Literal["flips", "grey", "gutter", "labels", "noise", "sheet", "specks", "upright"]

# The fixed-point value of 1.
ONE = 32
# In a network's inputs, the byte that stands for 0.
CENTRE = 128
# An output of 1 is these log-odds.
ODDS = 4
# So a byte of log-odds counts steps of this size.
STEP = ODDS / ONE


class Weights(NamedTuple):
    name: str
    layers: dict[str, Layer]


@cache
def shipped(network: Network) -> Weights:
    return load_weights(Path(__file__).with_name(f"{network}.npz"))


def load_weights(path: Path) -> Weights:
    """For each layer the file has a matrix of bytes (inputs by outputs), and for each output the
    scale of its column and a bias."""
    data, layers = path.read_bytes(), {}
    with np.load(BytesIO(data)) as stored:
        for name in (key for key in stored if "." not in key):
            scale, bias = stored[f"{name}.scale_and_bias"]
            layers[name] = Layer(stored[name], scale, bias * np.float32(ONE))
    return Weights(f"{path.stem}-{hashlib.sha256(data).hexdigest()[:8]}", layers)
