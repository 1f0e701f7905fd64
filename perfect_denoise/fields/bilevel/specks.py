"""A field for a page with specks: the odds that each inked pixel is content, and what it would cost
to lose it."""

import math
from typing import Literal, NamedTuple

import numpy as np

from ...core.arrays import Bits, Bytes, Counts, bands, count_true, is_mostly_black
from ...core.chances import Costs
from ...core.control import Control
from ...imageops.blocks import BLOCK, count_by_block, share_nearby, sum_nearby
from ...imageops.components import Components
from ...imageops.repeats import SIDE, Shapes, covered_by, repeated
from ...imageops.windows import Tile, ink_with_margin, places_of, tiles, with_margin, without_margin
from ...networks.speck_network import PIXELS_A_THREAD, judge
from ..levels import BEYOND_DOUBT, EVEN, STEPS_A_UNIT, levels_for, uncoupled
from .speck_odds import Inked, SpeckOdds

BETA = 0.25
# The share of the neighbours' pull that is taken out of the field.
ALREADY_HEARD = 0.65
# The shipped network leans toward content by about these log-odds, as its training set does.
LEANING = 2.3
# Losing a pixel of a stroke costs this many pixels of dirt left, and losing one of a small mark,
# such as a dot or an accent, this many.
LOST_STROKE_COST, LOST_MARK_COST = 5, 17
# A shape is one of the page's glyphs if it is content this often, and in this share of its copies.
GLYPH_COPIES, GLYPH_SHARE = 4, 0.25
# The other copies gain these log-odds. So does a place where it fits within a component of up to
# this area, but less where dirt has under this cover, and so seldom runs into a glyph.
GLYPH_FAVOUR, LARGEST_HIDING, HIDING_COVER = 3.5, 250, 0.045
# A glyph is kept with these log-odds to spare.
SPARE = 0.5

# The commoner colour can have specks only if the other fills this much of the page, and only near
# where it fills less than this much itself.
LEAST_GROUND, MOST_LOCAL_SHARE = 0.2, 0.25

# Where specks are looked for: only among writing or drawing; on blank sheets and beside large
# shapes too; or whatever the picture is.
Scope = Literal["documents", "pages", "always"]


class Belief(NamedTuple):
    """For each pixel of one colour, True for black, the level of belief that it is that colour."""

    colour: bool
    levels: Bytes
    costs: Costs
    # How many will go as dirt.
    rejected: int


def speck_beliefs(
    ink: Bits, beta: float, strength: float, *, scope: Scope, seed: int, control: Control
) -> list[Belief]:
    """Specks only add ink, so each colour is judged against the other as its paper. A page with no
    dirt gets no beliefs, unless the scope is "always"."""
    control = control.at_most(1 + 2 * ink.size // PIXELS_A_THREAD)
    black = count_true(ink) / ink.size
    scarcer, beliefs, pull = black <= 0.5, [], ALREADY_HEARD * beta
    for colour in (scarcer, not scarcer) if min(black, 1 - black) > LEAST_GROUND else (scarcer,):
        counts = count_by_block(ink, colour)
        is_scarce = share_nearby(counts, ink.shape) < MOST_LOCAL_SHARE
        wanted = (sum_nearby(is_scarce.astype(np.int32), 5) > 0) | (colour == scarcer)
        judgement = judge(ink, colour, wanted, control)
        has_large_shapes = 4 * counts[counts == BLOCK**2].sum() > counts.sum()
        is_page = _is_sheet(ink, colour) or (has_large_shapes and colour == scarcer)
        if scope == "always" or judgement.is_document or (scope == "pages" and is_page):
            odds = SpeckOdds(ink, colour, judgement, seed, control)
            levels, places, costs = _levels_and_costs(ink, colour, odds, strength, control)
            del odds, judgement
            rejected = sum(
                count_true((levels[rows] < EVEN) & (ink[rows] == colour))
                for rows in bands(ink.shape)
            )
            own = levels.take(places)
            rejected -= count_true((own < EVEN) & (own + costs >= EVEN))
            # The pull that is left in the field would count against a mark among dirt.
            log_costs = (costs / STEPS_A_UNIT + 4 * (beta - pull)).astype(np.float32)
            beliefs.append(Belief(colour, levels, Costs(colour, places, log_costs), rejected))
    if scope != "always" and not any(belief.rejected for belief in beliefs):
        return []
    return [belief._replace(levels=uncoupled(belief.levels, pull, control)) for belief in beliefs]


def holds_writing(ink: Bits, control: Control) -> bool:
    """Or drawing, and not only objects or dirt."""
    everywhere = np.ones([-(-side // BLOCK) for side in ink.shape], np.bool_)
    return judge(ink, not is_mostly_black(ink), everywhere, control).is_document


def _is_sheet(ink: Bits, colour: bool) -> bool:
    """A blank page is known only by being white, and by the size and shape of paper."""
    short, long = sorted(ink.shape)
    return colour and short >= 800 and 1.25 < long / short < 1.7


def _levels_and_costs(
    ink: Bits, colour: bool, odds: SpeckOdds, strength: float, control: Control
) -> tuple[Bytes, Counts, Bytes]:
    """Also the places where a cost can matter, and its logarithm there in the steps of levels."""
    levels, costly = np.zeros(ink.shape, np.uint8), list[tuple[Counts, Bytes]]()
    # Under doubtful ink, the area of the smallest glyph that would save it.
    glyph_needed = np.zeros(ink.shape, np.uint8)
    shift = np.float32(round(LEANING + 2 * math.log(strength), 4))
    stroke_favour = np.float32(round(math.log(LOST_STROKE_COST), 4))

    def believe(tile: Tile) -> Shapes:
        components = Components((ink[tile] == colour).view(np.uint8))
        inked = Inked.of(tile, components.places, ink.shape[1])
        found = odds.of(inked, math.log(LOST_MARK_COST / LOST_STROKE_COST))
        plain, favoured = found.plain - shift, found.favoured - shift + stroke_favour
        believed = levels_for(np.where(abs(plain) > BEYOND_DOUBT, 4 * plain, plain))
        levels.reshape(-1)[inked.places] = believed
        close = np.flatnonzero((favoured > 0) & (plain < 1))
        costly.append((inked.places[close], levels_for(favoured[close]) - believed[close]))
        doubtful = np.flatnonzero((favoured > -GLYPH_FAVOUR) & (plain < 0))
        area = components.area[components.numbers[doubtful]]
        hiding = GLYPH_FAVOUR * np.minimum(odds.dirt_cover(inked)[doubtful] / HIDING_COVER, 1)
        needed = (area <= LARGEST_HIDING) * np.where(favoured[doubtful] > -hiding, 1, area)
        glyph_needed.reshape(-1)[inked.places[doubtful]] = needed
        return Shapes.of(components, components.mean(found.plain) > 0)

    def keep_glyphs(tile: Tile) -> None:
        needed = glyph_needed[tile]
        if needed.any():
            # A glyph may have its middle in the next tile.
            middles = places_of(with_margin(glyph_needed, tile, 2 * SIDE) > 0, SIDE)
            plane = ink_with_margin(ink, tile, 2 * SIDE, inverted=not colour)
            found = without_margin(covered_by(glyphs, plane, middles), 2 * SIDE)
            is_saved = (needed > 0) & (found >= needed)
            enough = EVEN + int(SPARE * STEPS_A_UNIT) - levels[tile][is_saved]
            y, x = np.nonzero(is_saved)
            costly.append(((y + tile[0].start) * ink.shape[1] + x + tile[1].start, enough))

    if glyphs := repeated(control.map(believe, tiles(ink.shape)), GLYPH_COPIES, GLYPH_SHARE):
        control.map(keep_glyphs, tiles(ink.shape, 1 << 20))
    places, costs = map(np.concatenate, zip(*costly, strict=True))
    # A place that is listed twice takes the higher cost.
    order = np.lexsort((~costs, places))
    places, first = np.unique(places[order], return_index=True)
    return levels, places, costs[order[first]]
