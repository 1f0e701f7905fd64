"""A field for a 1-bit page with specks or flips, from the shipped network.

A first pass settles most squares of the page, and the pixels are read only in the rest.
"""

import math

import numpy as np

from ...core.arrays import Bits, Bytes, count_true, is_mostly_black
from ...core.control import Control
from ...imageops.blocks import count_by_block, enlarged, fill_blocks, share_nearby, sum_nearby
from ...networks._marks import SQUARE
from ...networks.bilevel_network import Layout, Reading
from ...networks.bilevel_unet import HAS_ERRORS, HAS_INK, HAS_PAPER, IS_DOCUMENT
from ...networks.weights import STEP
from ..levels import BEYOND_DOUBT, TOP_LEVEL, levels_for
from .flip_rates import NO_FLIPS, FlipRates

# A square is settled if the layout gives these log-odds that it is right, or all of one colour.
SETTLED = 4
# The commoner colour can have specks only if the other fills this much of the page, and only near
# where it fills less than this much itself.
LEAST_GROUND, MOST_LOCAL_SHARE = 0.2, 0.25
# A document has this many squares with these log-odds of holding writing or drawing, and they are
# this share of those with ink.
DOCUMENT_SQUARES, SURELY_DOCUMENT, DOCUMENT_SHARE = 10, 3, 0.2


def holds_writing(page: Bits, rates: FlipRates, control: Control) -> bool:
    """Or drawing, and not only objects or dirt."""
    colour = not is_mostly_black(page)
    reading = Reading(page, colour, control)
    flipped = np.ones(reading.shape, np.bool_)
    layout = reading.layout(rates if colour else rates.inverted(), flipped, may_have_dirt=True)
    writing = count_true(layout.verdicts[..., IS_DOCUMENT] > SURELY_DOCUMENT)
    inked = count_true(layout.verdicts[..., HAS_INK] > 0)
    return writing >= max(DOCUMENT_SQUARES, DOCUMENT_SHARE * inked)


def read_bilevel(
    page: Bits,
    strength: float,
    control: Control,
    rates: FlipRates = NO_FLIPS,
    area: Bits | None = None,
    *,
    may_have_dirt: bool = True,
) -> Bytes:
    """The levels of the field. `area` marks the blocks that have flips, if not all do."""
    black = count_true(page) / page.size
    colour, levels = black <= 0.5, page.view(np.uint8) * np.uint8(TOP_LEVEL)
    reading = Reading(page, colour, control)
    flipped = np.full(reading.shape, any(rates)) if area is None else _by_square(area, reading)
    rates = rates if colour else rates.inverted()
    layout = reading.layout(rates, flipped, may_have_dirt=may_have_dirt)
    asked = flipped | (reading.has_ink & may_have_dirt)
    _write(levels, reading, layout, asked, colour, rates, strength)

    # Specks only add ink, so those of the other colour need a reading of their own.
    if may_have_dirt and not any(rates) and min(black, 1 - black) > LEAST_GROUND:
        is_scarce = share_nearby(count_by_block(page, not colour), page.shape) < MOST_LOCAL_SHARE
        near = _by_square(sum_nearby(is_scarce.astype(np.int32), 5) > 0, reading)
        reading, others = Reading(page, not colour, control), levels.copy()
        layout = reading.layout(rates, flipped, may_have_dirt=True)
        _write(others, reading, layout, near & reading.has_ink, not colour, rates, strength)
        np.copyto(levels, others, where=page != colour)
    return levels


def _by_square(by_block: Bits, reading: Reading) -> Bits:
    return enlarged(by_block, 2)[: reading.shape[0], : reading.shape[1]]


def _write(
    levels: Bytes,
    reading: Reading,
    layout: Layout,
    asked: Bits,
    colour: bool,
    rates: FlipRates,
    strength: float,
) -> None:
    shift, verdicts = round(2 * math.log(strength), 4), layout.verdicts
    asked = asked & (verdicts[..., HAS_ERRORS] + shift > -SETTLED)
    is_paper, is_ink = (verdicts[..., other] - shift < -SETTLED for other in (HAS_INK, HAS_PAPER))
    is_ink &= bool(rates[1])
    fill_blocks(levels, asked & is_paper, SQUARE, TOP_LEVEL * (not colour))
    fill_blocks(levels, asked & is_ink, SQUARE, TOP_LEVEL * colour)

    against = np.arange(256, dtype=np.uint8).view(np.int8) * np.float32(STEP) + np.float32(shift)
    against[abs(against) > BEYOND_DOUBT] *= np.inf
    # Paper can be wrong only if ink has turned to paper.
    for_ink = np.stack([against if rates[1] else np.full_like(against, -np.inf), -against])
    tables = levels_for(for_ink) if colour else TOP_LEVEL - levels_for(for_ink)
    reading.write(levels, layout, asked & ~is_paper & ~is_ink, tables)
