"""From each pixel's probability to its colour."""

from typing import NamedTuple

import numpy as np

from ..core.arrays import Bits, Floats, bands, count_true
from ..core.control import Control

# On a rough picture a change must be likelier right than wrong by this margin, and all the changes
# together must gain by this many deviations.
CAUTION, SURE_GAIN = 0.08, 3


class Decision(NamedTuple):
    image: Bits
    changed: int
    expected_errors: float


def decide(probability: Floats, observed: Bits, void: Bits | None, control: Control) -> Decision:
    """Give each pixel its likelier colour. Ties and the void keep the observed one, and
    `probability` is changed to agree."""
    image = np.empty_like(observed)

    def of_band(rows: slice) -> tuple[int, float]:
        chance = probability[rows]
        if void is not None:
            np.copyto(chance, observed[rows], where=void[rows])
        if (ties := chance == 0.5).any():
            chance[ties & observed[rows]] = np.nextafter(np.float32(0.5), np.float32(1))
        np.greater(chance, 0.5, out=image[rows])
        other = 1 - chance
        doubt = np.minimum(chance, other, out=other).sum(1).sum(dtype=np.float64)
        return count_true(image[rows] != observed[rows]), float(doubt)

    changed, doubt = zip(*control.map(of_band, bands(image.shape)), strict=True)
    return Decision(image, sum(changed), round(sum(doubt), 1))


def even_out_weak_changes(probability: Floats, observed: Bits) -> None:
    """Changes at close to even odds gain nothing, and by luck can leave more errors than before."""
    changes = (probability > 0.5) != observed
    leads = abs(probability[changes] - 0.5) - CAUTION
    is_weak = leads <= 0
    if 2 * leads[~is_weak].sum(dtype=np.float64) < SURE_GAIN * count_true(~is_weak) ** 0.5:
        is_weak[:] = True
    probability[changes] = np.where(is_weak, 0.5, probability[changes])
