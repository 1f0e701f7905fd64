"""A field for a page with specks: the odds that each inked pixel is content, and what it would cost
to lose it."""

import math
from typing import Literal, NamedTuple

import numpy as np

from ...core.arrays import Bits, Bytes, Counts, count_true, is_mostly_black
from ...core.chances import Costs
from ...core.control import Control
from ...imageops.blocks import BLOCK, count_by_block, share_nearby, sum_nearby
from ...networks.bilevel_unet import BETA
from ...networks.speck_network import Judgement, judge
from ..levels import BEYOND_DOUBT, OUTPUT_ODDS, levels_or_fixed

# Losing a pixel of a stroke costs this many pixels of dirt left, and losing one of a small mark,
# such as a dot or an accent, this many.
LOST_STROKE_COST, LOST_MARK_COST = 3, 12
# The logarithm of the cost, by the output for a small mark. No library's last bit enters.
LOG_COSTS = np.log(
    LOST_STROKE_COST + (LOST_MARK_COST - LOST_STROKE_COST) / (1 + np.exp(-OUTPUT_ODDS.astype(float)))
).round(3).astype(np.float32)

# The commoner colour can have specks only if the other fills this much of the page, and only near
# where it fills less than this much itself.
LEAST_GROUND, MOST_LOCAL_SHARE = 0.2, 0.25

# Where specks are looked for: only among writing or drawing; on blank sheets and beside large
# shapes too; or whatever the picture is.
Scope = Literal["documents", "pages", "always"]


class Specks(NamedTuple):
    """The pixels of one colour, True for black, that are in doubt: their places and levels."""

    colour: bool
    places: Counts
    levels: Bytes
    costs: Costs
    # About how many will go as dirt.
    rejected: int

    def weaken(self, levels: Bytes) -> None:
        """Give each place the weaker of two beliefs in its colour."""
        weaker = np.minimum if self.colour else np.maximum
        levels.put(self.places, weaker(levels.take(self.places), self.levels))


def find_specks(ink: Bits, strength: float, scope: Scope, control: Control) -> list[Specks]:
    """Specks only add ink, so each colour is judged against the other as its paper. A page with no
    dirt gives nothing, unless the scope is "always"."""
    black = count_true(ink) / ink.size
    scarcer, found, shift = black <= 0.5, [], round(2 * math.log(strength), 4)
    for colour in (scarcer, not scarcer) if min(black, 1 - black) > LEAST_GROUND else (scarcer,):
        counts = count_by_block(ink, colour)
        is_scarce = share_nearby(counts, ink.shape) < MOST_LOCAL_SHARE
        wanted = (sum_nearby(is_scarce.astype(np.int32), 5) > 0) | (colour == scarcer)
        judgement = judge(ink, colour, wanted, BEYOND_DOUBT + shift, control)
        has_large_shapes = 4 * counts[counts == BLOCK**2].sum() > counts.sum()
        is_page = _is_sheet(ink, colour) or (has_large_shapes and colour == scarcer)
        if scope == "always" or judgement.is_document or (scope == "pages" and is_page):
            found.append(_specks(judgement, colour, shift))
    return found if scope == "always" or any(specks.rejected for specks in found) else []


def holds_writing(ink: Bits, control: Control) -> bool:
    """Or drawing, and not only objects or dirt."""
    everywhere = np.ones([-(-side // BLOCK) for side in ink.shape], np.bool_)
    return judge(ink, not is_mostly_black(ink), everywhere, -BEYOND_DOUBT, control).is_document


def _is_sheet(ink: Bits, colour: bool) -> bool:
    """A blank page is known only by being white, and by the size and shape of paper."""
    short, long = sorted(ink.shape)
    return colour and short >= 800 and 1.25 < long / short < 1.7


def _specks(judgement: Judgement, colour: bool, shift: float) -> Specks:
    places, content, small, _ = judgement
    by_output = OUTPUT_ODDS - np.float32(shift)
    odds, log_costs = by_output.take(content), LOG_COSTS.take(small)
    # The coupling moves no pixel's log-odds by more than this.
    close = np.flatnonzero((odds + log_costs > -4 * BETA) & (odds < 4 * BETA))
    levels = levels_or_fixed(by_output if colour else -by_output).take(content)
    costs = Costs(colour, places[close], log_costs[close])
    return Specks(colour, places, levels, costs, count_true(odds + log_costs < 0))
