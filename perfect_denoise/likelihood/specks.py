"""A field for a page with specks: the odds that each inked pixel is content, tilted toward keeping
small marks."""

import math
from typing import NamedTuple

import numpy as np

from ..arrays import Bits, Bytes, count_true
from ..control import Control
from ..imageops.blocks import BLOCK, count_by_block, share_nearby
from ..imageops.components import Components
from ..imageops.repeats import SIDE, Shapes, covered_by, repeated
from ..imageops.windows import Tile, ink_with_margin, places_of, tiles, with_margin, without_margin
from ..networks.speck_network import judge
from .field import EVEN, LOG_ODDS, TOP_LEVEL, levels_for, without_pull
from .speck_odds import SpeckOdds

BETA = 0.3
# The share of the neighbours' pull that is taken out of the field.
ALREADY_HEARD = 0.9
# Losing a pixel of a small mark, such as a dot or an accent, costs this many pixels of dirt left.
LOST_MARK_COST = 3
# A shape is one of the page's glyphs if it is content this often, and in this share of its copies.
# Where a glyph fits on a component no larger than this, its pixels gain these log-odds.
GLYPH_COPIES, GLYPH_SHARE, LARGEST_HIDING, GLYPH_FAVOUR = 4, 0.25, 300, 3
# Ink that is kept only by favour gets this level and no more, so that its doubt still shows.
BARELY = EVEN + 2

# The commoner colour can have specks only if the other fills this much of the page, and only where
# it fills less than this much itself.
LEAST_GROUND, MOST_LOCAL_SHARE = 0.2, 0.25


class Belief(NamedTuple):
    """For each pixel of one colour, True for black, the level of belief that it is that colour."""

    colour: bool
    levels: Bytes
    # How many are likelier to be dirt.
    rejected: int


def speck_beliefs(
    ink: Bits, beta: float, strength: float, *, forced: bool, seed: int, control: Control
) -> list[Belief]:
    """Specks only add ink, so each colour is judged against the other as its paper. Unless
    `forced`, tiny objects with no page round them are not judged."""
    black = count_true(ink) / ink.size
    scarcer, beliefs = black <= 0.5, []
    for colour in (scarcer, not scarcer) if min(black, 1 - black) > LEAST_GROUND else (scarcer,):
        counts = count_by_block(ink, colour)
        wanted = (share_nearby(counts, ink.shape) < MOST_LOCAL_SHARE) | (colour == scarcer)
        judgement = judge(ink, colour, wanted, control)
        is_page = judgement.is_document or _is_sheet(ink, colour)
        has_large_shapes = 4 * counts[counts == BLOCK**2].sum() > counts.sum()
        if forced or is_page or (has_large_shapes and colour == scarcer):
            odds = SpeckOdds(ink, colour, judgement)
            odds.learn_from_page(seed, control)
            levels = _favoured_levels(ink, colour, odds, strength, control)
            del odds, judgement
            beliefs.append(_without_pull(ink, colour, levels, beta, control))
    return beliefs


def _is_sheet(ink: Bits, colour: bool) -> bool:
    """A blank page is known only by being white, and by the size and shape of paper."""
    short, long = sorted(ink.shape)
    return colour and short >= 800 and 1.25 < long / short < 1.7


def _favoured_levels(
    ink: Bits, colour: bool, odds: SpeckOdds, strength: float, control: Control
) -> Bytes:
    levels, might_be_glyph = np.zeros(ink.shape, np.uint8), np.zeros_like(ink)
    shift = np.float32(round(2 * math.log(strength), 4))

    def believe(tile: Tile) -> Shapes:
        is_ink = ink[tile] == colour
        plain, favoured = (part - shift for part in odds.of(tile, is_ink, math.log(LOST_MARK_COST)))
        levels[tile][is_ink] = np.maximum(levels_for(plain), np.uint8(BARELY) * (favoured > 0))
        components = Components(is_ink.view(np.uint8))
        could_hide = (components.area <= LARGEST_HIDING)[components.numbers]
        might_be_glyph[tile][is_ink] = could_hide & (favoured > -GLYPH_FAVOUR) & (plain < 1)
        return Shapes.of(components, components.mean(plain) > 0)

    def keep_glyphs(tile: Tile) -> None:
        if might_be_glyph[tile].any():
            # A glyph may have its middle in the next tile.
            middles = places_of(with_margin(might_be_glyph, tile, 2 * SIDE), SIDE)
            plane = ink_with_margin(ink, tile, 2 * SIDE, inverted=not colour)
            kept = without_margin(covered_by(glyphs, plane, middles), 2 * SIDE)
            np.maximum(levels[tile], BARELY, out=levels[tile], where=kept & might_be_glyph[tile])

    if glyphs := repeated(control.map(believe, tiles(ink.shape)), GLYPH_COPIES, GLYPH_SHARE):
        control.map(keep_glyphs, tiles(ink.shape, 1 << 20))
    return levels


def _without_pull(
    ink: Bits, colour: bool, believed: Bytes, beta: float, control: Control
) -> Belief:
    result = np.empty_like(believed)

    def uncouple(tile: Tile) -> int:
        levels = with_margin(believed, tile, 1)
        places = places_of((levels > 0) & (levels < TOP_LEVEL), 1)
        log_odds = LOG_ODDS.take(levels.reshape(-1)[places])
        log_odds = without_pull(log_odds, levels, places, ALREADY_HEARD * beta)
        levels.reshape(-1)[places] = levels_for(log_odds)
        result[tile] = without_margin(levels, 1)
        return count_true((believed[tile] < EVEN) & (ink[tile] == colour))

    return Belief(colour, result, sum(control.map(uncouple, tiles(ink.shape))))
