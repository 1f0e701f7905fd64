"""A field for a page with specks: the odds that each inked pixel is content, and what it would cost
to lose it."""

import math
from typing import NamedTuple

import numpy as np

from ...core.arrays import Bits, Bytes, Places, Values, count_true
from ...core.chances import Costs
from ...core.control import Control
from ...imageops.blocks import BLOCK, count_by_block, share_nearby, sum_nearby
from ...networks.bilevel_unet import BETA
from ...networks.speck_network import Doubts, judge
from ..levels import BEYOND_DOUBT, OUTPUT_ODDS, levels_or_fixed

# Training has more content that looks like dirt than most pages do, which raises its log-odds.
LEANING = 0.75
# How many pixels of dirt are worth leaving to save one of a crumb or a stroke's edge; of a dot or
# an accent; and of a blot, which may be a whole clogged letter.
PIXEL_COST, DOT_COST, BLOT_COST = 4.5, 28, 80
# The cost rises to a dot's between these counts of ink in the 5x5 pixels round a place, and to a
# blot's between these counts of probable dirt in the 7x7.
DOT_SIZES, BLOT_SIZES = (5, 14), (18, 35)
# A dot's odds fall as dirt outweighs the content near it, so a fixed cost would lose ever more lone
# signs and leaders. Its cost rises by that ratio, up to a limit. The content counts as covering at
# least this share of the paper.
LEAST_CONTENT, MOST_COST = 0.015, 300
# The chance that each byte of output stands for. No library's last bit enters.
CHANCES = (1 / (1 + np.exp(-OUTPUT_ODDS.astype(float)))).round(4)

# With less white than this, a page is white writing on black. Otherwise, black specks are looked
# for near where black fills less than the second share.
LEAST_PAPER, MOST_LOCAL_SHARE = 0.2, 0.25


class Specks(NamedTuple):
    """A tile's doubtful pixels of the colour that `costs` names: their places and levels."""

    places: Places
    levels: Bytes
    costs: Costs
    # About how many will go as dirt.
    rejected: int

    def weaken(self, levels: Bytes) -> None:
        """Give each place the weaker of two beliefs in its colour."""
        weaker = np.minimum if self.costs.colour else np.maximum
        levels.put(self.places, weaker(levels.take(self.places), self.levels))


def find_specks(ink: Bits, strength: float, forced: bool, control: Control) -> list[Specks] | None:
    """Specks only add ink. White counts as ink on a negative, and if forced, wherever it is the
    scarcer colour. Unless forced, a page with no dirt gives None, and so does a mask."""
    black, shift = count_true(ink) / ink.size, round(LEANING + 2 * math.log(strength), 4)
    colours = [black < 1 - LEAST_PAPER]
    if forced and colours[0] and black > 0.5:
        colours.append(False)
    found = []
    for colour in colours:
        inked = share_nearby(count_by_block(ink, colour), ink.shape)
        wanted = np.ones(inked.shape, np.bool_)
        if colours[0] and black > 0.5:
            wanted = sum_nearby((inked < MOST_LOCAL_SHARE).astype(np.int32), 5) > 0
        by_tile = judge(ink, colour, wanted, BEYOND_DOUBT + shift, forced, control)
        found += [_specks(ink, inked, doubts, colour, shift) for doubts in by_tile]
    return found if forced or any(specks.rejected for specks in found) else None


def _specks(ink: Bits, inked: Values, doubts: Doubts, colour: bool, shift: float) -> Specks:
    places, content, small = doubts
    by_output = OUTPUT_ODDS - np.float32(shift)
    odds = by_output.take(content)
    is_dirt = np.zeros(ink.shape, np.bool_)
    is_dirt.put(dirt := places[odds < 0], True)
    # The coupling moves no pixel's log-odds by more than 4 beta.
    close = np.flatnonzero((odds + math.log(MOST_COST) > -4 * BETA) & (odds < 4 * BETA))
    at, close_odds = places[close], odds[close]

    is_dot = CHANCES.take(small[close]) * _fullness(ink, colour, at, 2, DOT_SIZES)
    dot_cost = (DOT_COST * _dirt_to_content(dirt, inked, ink.shape, at)).clip(DOT_COST, MOST_COST)
    times = PIXEL_COST + (dot_cost - PIXEL_COST) * is_dot
    times += (BLOT_COST - times).clip(0) * _fullness(is_dirt, True, at, 3, BLOT_SIZES)
    kept = count_true((close_odds < 0) & (times * np.exp(close_odds).round(3) > 1))
    levels = levels_or_fixed(by_output if colour else -by_output).take(content)
    costs = Costs(colour, at, times.astype(np.float32))
    return Specks(places, levels, costs, len(dirt) - kept)


def _dirt_to_content(dirt: Places, inked: Values, shape: tuple[int, ...], places: Places) -> Values:
    """Their ratio near each place. `inked` is the share of ink near each block."""

    def block_of(flat: Places) -> Places:
        return flat // shape[1] // BLOCK * inked.shape[1] + flat % shape[1] // BLOCK

    counts = np.bincount(block_of(dirt), minlength=inked.size).astype(np.int32)
    dirty = share_nearby(counts.reshape(inked.shape), shape)
    return (dirty / np.maximum(inked - dirty, LEAST_CONTENT)).take(block_of(places))


def _fullness(
    plane: Bits, colour: bool, places: Places, reach: int, sizes: tuple[int, int]
) -> Values:
    """From 0 to 1, as the count of this colour round each place goes from one size to the other."""
    steps, flat, at = np.arange(-reach, reach + 1), plane.reshape(-1), places.astype(np.intp)
    total = np.zeros(len(places), np.int8)
    for offset in np.add.outer(steps * plane.shape[1], steps).ravel().tolist():
        total += flat.take(at + offset, mode="clip") == colour
    return ((total - sizes[0]) / (sizes[1] - sizes[0])).clip(0, 1)
