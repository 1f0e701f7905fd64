"""How labels flip, read off the voxels whose neighbours agree best."""

import math
from typing import NamedTuple

import numpy as np

from ...core.arrays import Floats, Values

# A label is given a rate of its own if this many of its voxels lie in flat surroundings.
FEWEST_FLAT = 300
# A label that is nowhere the commonest must be seen this often to be taken for noise. Otherwise it
# is a small object.
FEWEST_FLIPS = 5
LEAST_RATE, HIGHEST_RATE, NEVER = 2e-4, 0.45, -60


class Confusion(NamedTuple):
    """The log-chance that label t is seen as o is `stays[t]` if they are equal, and otherwise
    `leaves[t] + arrives[o]`. Each has one more entry, for the rim."""

    rate: float
    rates: Values
    stays: Floats
    leaves: Floats
    arrives: Floats

    def log_chance(self, true: Values, seen: Values) -> Floats:
        return np.where(true == seen, self.stays[true], self.leaves[true] + self.arrives[seen])


def confusion_of(
    seen: Values, commonest: Values, votes: Values, ring: int, labels: int
) -> Confusion | None:
    """`votes` counts the commonest label in each voxel's ring, which has this size. None if there
    are next to no flips."""
    is_flat = votes >= np.quantile(votes, 0.6, method="lower")
    is_flipped = is_flat & (seen != commonest)

    def count(values: Values, where: Values, weights: Values | None = None) -> Values:
        return np.bincount(values[where], None if weights is None else weights[where], labels + 1)

    flat, arrivals = count(commonest, is_flat), count(seen, is_flipped)
    can_arrive = (count(commonest, 2 * votes > ring) > 0) | (arrivals >= FEWEST_FLIPS)
    is_flipped &= can_arrive[seen]
    own = count(commonest, is_flipped) / np.maximum(flat, 1)
    # A region that is never flipped, such as one to be ignored, says nothing of the others.
    is_noisy = own > own[flat >= FEWEST_FLAT].max(initial=0) / 20
    rate = float((own * flat)[is_noisy].sum() / max(flat[is_noisy].sum(), 1))
    if not is_noisy[flat >= min(FEWEST_FLAT, flat.max())].any() or rate < LEAST_RATE:
        return None

    # Where the flattest voxels are a quiet label's, the others have flat ones of their own.
    is_flat = votes >= np.quantile(votes[is_noisy[commonest]], 0.6, method="lower")
    flat, is_flipped = count(commonest, is_flat), is_flat & (seen != commonest) & can_arrive[seen]
    rates = np.where(
        flat >= FEWEST_FLAT, count(commonest, is_flipped) / np.maximum(flat, 1), rate
    ).clip(0, HIGHEST_RATE)
    shares = (
        can_arrive
        * (count(seen, is_flipped) + 0.5)
        / (flat[is_noisy].sum() - flat * is_noisy + FEWEST_FLAT)
    )
    shares *= (rates > 0) | (count(seen, is_flipped) > 0) | (labels == 2)
    others = np.maximum(shares.sum() - shares, 1e-12)
    return Confusion(
        min(rate, HIGHEST_RATE), rates, _log(1 - rates), _log(rates / others), _log(shares)
    )


def _log(values: Values) -> Floats:
    """Rounded, so that no library's last bit enters."""
    return np.array(
        [round(math.log(v), 4) if v > 0 else NEVER for v in values.tolist()], np.float32
    )
