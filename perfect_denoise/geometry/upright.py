"""Which way up a page is."""

import math

import numpy as np

from ..core.control import Control
from ..networks.upright_network import LETTER, PATCH, read_turns
from .letters import Letters

# Patches are read in a square mosaic of up to this many each way.
MOST_ACROSS = 6
# A page is turned if the mean patch gives that these log-odds over every other way, and over
# leaving it. A page with less to read must be surer.
LEAST_LEAD, FEWEST_LETTERS = 1.0, 9


def turns_to_upright(letters: Letters, control: Control) -> int:
    """Quarter turns, clockwise. It is 0 for a page that is upright, or in doubt."""
    count = len(letters.usual)
    if count < FEWEST_LETTERS:
        return 0
    across = min(MOST_ACROSS, math.isqrt(count))
    chosen = letters.usual[np.arange(across**2) * count // across**2]
    patches = np.array([letters.patch(number, PATCH, LETTER) for number in chosen.tolist()])
    mosaic = patches.reshape(across, across, PATCH, PATCH).swapaxes(1, 2)
    logits = read_turns(mosaic.reshape(across * PATCH, -1), control.kernel).reshape(-1, 4)
    means = np.array([math.fsum(column) for column in logits.T]) / across**2
    second, best = np.sort(means)[-2:]
    return int(means.argmax()) if best - second > LEAST_LEAD * MOST_ACROSS / across else 0
