"""The size of a page's writing, and the zoom that brings it to the size that is judged best.

Size is measured as the pitch: the pixels from one stroke to the next, which is about a third of the
height of the type.
"""

from fractions import Fraction

import numpy as np

from ..core.arrays import Bits
from ..networks.grey_network import Layout

# Writing is tripled under the first pitch, and doubled under the second.
TINY_PITCH, SMALL_PITCH = 3.3, 5.7
# It is shrunk while its pitch stays above this.
LEAST_SHRUNK_PITCH, MOST_SHRUNK = 9.5, 8
# A page is enlarged for the smallest writing that is this share of all. It is shrunk only as far
# as suits all but the second share, since a footnote must not be lost to a headline.
SMALL_SHARE, SMALLEST_SHARE = 0.1, 0.04
# Fewer squares of writing than this, about two words, are too few to judge a page by.
SURELY_WRITING, FEWEST_SQUARES = 1, 32


def zoom_for(layout: Layout, counted: Bits) -> Fraction:
    """A whole number, or one over a whole number. Only the `counted` squares are measured."""
    pitches = layout.pitch[counted & (layout.writing_odds > SURELY_WRITING)]
    if len(pitches) < FEWEST_SQUARES:
        return Fraction(1)
    octaves = np.quantile(pitches, [SMALL_SHARE, SMALLEST_SHARE], method="lower").tolist()
    small, smallest = (round(2**octave, 3) for octave in octaves)
    if small < SMALL_PITCH:
        return Fraction(3 if small < TINY_PITCH else 2)
    return Fraction(1, min(max(1, int(smallest / LEAST_SHRUNK_PITCH)), MOST_SHRUNK))
