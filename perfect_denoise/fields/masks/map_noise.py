"""Measures the noise of a probability map, on the scale where it is more nearly Gaussian."""

import math

import numpy as np

from ...core.arrays import Bytes, Floats
from ...imageops.windows import box_sum
from ...networks.noise_network import Noise

# A map is held as bytes of log-odds, in twelfths, with 128 for even odds.
EDGES = np.array([1 / (1 + math.exp((127.5 - step) / 12)) for step in range(255)], np.float32)
# Noise may have been added to the log-odds, or to the probability.
SCALES = (
    np.arange(-128, 128, dtype=np.float32),
    np.array([math.tanh(step / 24) for step in range(-128, 128)], np.float32),
)
# The median difference of two standard normal numbers, and the distance between their quartiles.
USUAL_DIFFERENCE, QUARTILES = 0.954, 1.349
LEAST_DEVIATION = 0.05


def steps_of(chances: Floats) -> Bytes:
    return np.searchsorted(EDGES, chances).astype(np.uint8)


def measured_noise(steps: Bytes) -> tuple[Floats, Noise]:
    """The tone for each step, and the noise. Both are measured on the commoner class, since the
    other may be all edges, and is taken to lie as far on the other side of even odds."""
    is_high = box_sum(SCALES[1].take(steps), 7) > 0
    sign = 1 if 2 * np.count_nonzero(is_high) > is_high.size else -1
    is_ground = is_high if sign > 0 else ~is_high
    shares = 0.2, 0.25, 0.5, 0.75, 0.8
    quantiles = np.quantile(steps[is_ground], shares, method="lower").astype(np.intp)

    def lopsidedness(scale: Floats) -> float:
        low, _, middle, _, high = scale[quantiles].tolist()
        return abs(low + high - 2 * middle) / max(high - low, 1e-9)

    scale = min(SCALES, key=lopsidedness)
    tones = scale / np.float32(2 * max(sign * scale[quantiles[2]], scale[130]))
    deviation = max(float(tones[quantiles[3]] - tones[quantiles[1]]) / QUARTILES, LEAST_DEVIATION)
    line, is_known = tones.take(steps).ravel(), is_ground.ravel()

    def difference(apart: int) -> float:
        differences = abs(line[apart:] - line[:-apart])[is_known[apart:] & is_known[:-apart]]
        return float(np.median(differences)) / (USUAL_DIFFERENCE * deviation)

    return tones, Noise(deviation, difference(1), difference(3), is_map=True)
