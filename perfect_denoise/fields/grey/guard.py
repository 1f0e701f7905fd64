"""A last check that owes nothing to the network: does the result account for the page's strongest
strokes, dark and light? Where it does not, they are put back as a local threshold finds them.

It works on blocks of 2x2 pixels of a page whose writing has been brought to one size.
"""

import numpy as np

from ...core.arrays import Bits, Bytes, Counts
from ...core.control import Control
from ...imageops.blocks import by_cell, enlarged, grown, sum_nearby
from ...imageops.windows import (
    Tile,
    box_max,
    box_min,
    box_sum,
    line_sum,
    scaled,
    tiles,
    with_margin,
    without_margin,
)
from ...networks.grey_features import SQUARE
from ...networks.weights import CENTRE
from .doubts import Doubt, doubts_at

BLOCKS = SQUARE // 2
# In blocks: wider than a stroke; longer than one, so that such a run is a rule; and the margin of
# a tile.
WIDEST, LONGEST, MARGIN = 9, 21, 32
# Depth is the share of the paper's light that is taken, in 255ths. The page's own is that of its
# strongest squares: this quantile of them, or half of the second on a page with little on it.
FULL_PAGE, SPARSE_PAGE = 0.9, 0.995
# A stroke is strong at the first share of the page's depth, and worth a doubt at the second. Either
# must be at least so deep, and so many times as deep as the paper's grain. Foxing and the
# grain of old paper stay under that floor.
STRONG, FAINT, LEAST_DEPTH, LEAST_TO_GRAIN = 0.7, 0.45, 42, 2
# A light stroke adds at least this much to its ground, in the same units. It is this many times
# further above the mean tone than its ground is below, which paper between pale marks is not.
LEAST_HEIGHT, LEAST_SKEW = 64, 1.5
# A window of this many squares fails if it misses half its strokes, and at least this many blocks.
WINDOW, LEAST_MISSED = 5, 24
# What mended ink is given: log-odds of 1, so that its doubt shows.
MENDED = CENTRE + 8
# The chance that a letter was lost where strong strokes were missed, and where faint ones were.
CHANCE_STRONG, CHANCE_FAINT = 0.5, 0.1


def guard(
    grey: Bytes, odds: Bytes, checked: Bits, is_lettered: Bits, control: Control
) -> list[Doubt]:
    """Mend `odds` within the `checked` squares. `is_lettered` marks those whose light lettering has
    been found. Returns the places that stay in doubt."""
    depth = np.empty(np.multiply(checked.shape, BLOCKS), np.uint8)
    pieces = list(tiles(checked.shape, 1 << 14))
    has_highlight = np.empty_like(checked)

    def measure(tile: Tile) -> None:
        paper, tone = (
            without_margin(p, WIDEST) for p in _paper_and_tone(_blocks(grey, tile, WIDEST))
        )
        depth[scaled(tile, BLOCKS)] = _depth_of(paper, tone)
        mean = by_cell(tone.astype(np.uint16), BLOCKS, np.add) // BLOCKS**2
        has_highlight[tile] = (
            _depth_of(by_cell(tone, BLOCKS, np.maximum), mean.astype(np.uint8)) > LEAST_HEIGHT // 2
        )

    control.map(measure, pieces)
    is_relit = _mend_light_strokes(grey, odds, checked & has_highlight, checked)
    # The gaps between light letters would pass for dark strokes.
    checked = checked & ~grown(is_lettered | is_relit, WINDOW // 2)
    if not (peaks := by_cell(depth, BLOCKS, np.maximum)[checked]).size:
        return doubts_at(is_relit, CHANCE_STRONG)
    grain, full, sparse = np.quantile(peaks, [0.2, FULL_PAGE, SPARSE_PAGE], method="lower").tolist()
    strong, faint = (
        int(
            max(
                share * max(full, sparse / 2), LEAST_DEPTH, min(LEAST_TO_GRAIN * grain, share * 128)
            )
        )
        for share in (STRONG, FAINT)
    )
    counts = np.zeros((5, *checked.shape), np.int32)

    def count(tile: Tile) -> None:
        counts[:, tile[0], tile[1]] = _counts(depth, odds, tile, strong, faint)

    control.map(count, pieces)
    of_strong, lost_strong, of_faint, lost_faint, blotted = (
        sum_nearby(c * checked, WINDOW) for c in counts
    )
    is_erased = (lost_strong >= LEAST_MISSED) & (2 * lost_strong > of_strong) & checked
    mended = grown(is_erased, WINDOW // 2) & checked
    # Once strong strokes are known to be missing, their paler parts count even below the floor.
    least = min(faint, int(strong * FAINT / STRONG))
    control.map(lambda tile: _mend(grey, odds, tile, mended[tile], least), pieces)
    is_left = (lost_faint >= LEAST_MISSED) & (2 * lost_faint > of_faint)
    is_blotted = (blotted >= 2 * LEAST_MISSED) & (2 * blotted > of_strong) & checked
    doubts = doubts_at(is_erased | is_blotted | is_relit, CHANCE_STRONG)
    return doubts + doubts_at(is_left & checked & ~mended, CHANCE_FAINT)


def _blocks(plane: Bytes, squares: Tile, margin: int) -> Bytes:
    return with_margin(plane, scaled(squares, SQUARE), 2 * margin, mirror=True)


def _paper_and_tone(pixels: Bytes) -> tuple[Bytes, Bytes]:
    """Closing a picture wipes out its strokes, and follows its shadows, stains and bands."""
    tone = (by_cell(pixels.astype(np.uint16), 2, np.add) >> 2).astype(np.uint8)
    return box_min(box_max(tone, WIDEST), WIDEST), tone


def _depth_of(paper: Bytes, tone: Bytes) -> Bytes:
    # In the dark, noise is a large share of the light.
    return ((paper - tone) * (np.float32(255) / (paper + np.float32(24)))).astype(np.uint8)


def _rules(marked: Bits) -> Bits:
    found = np.zeros_like(marked)
    for stride in (1, marked.shape[1]):
        runs = line_sum(marked.view(np.uint8), LONGEST, stride) == LONGEST
        found |= line_sum(runs.view(np.uint8), LONGEST, stride) > 0
    return found


def _counts(depth: Bytes, odds: Bytes, squares: Tile, strong: int, faint: int) -> list[Counts]:
    """By square, the blocks of strong strokes and those missed; the same of faint strokes; and the
    strong ones that are buried in black."""
    depth = with_margin(depth, scaled(squares, BLOCKS), MARGIN)
    black = by_cell(_blocks(odds, squares, MARGIN) > CENTRE, 2, np.bitwise_or)
    is_rule = _rules(depth > faint // 2)
    is_strong, is_faint = ((depth > least) & ~is_rule for least in (strong, faint))
    is_bare, is_buried = ~box_max(black, 3), box_min(black, 2 * WIDEST + 1)
    found = is_strong, is_strong & is_bare, is_faint, is_faint & is_bare, is_strong & is_buried
    return [by_cell(without_margin(f, MARGIN).view(np.uint8), BLOCKS, np.add) for f in found]


def _mend(grey: Bytes, odds: Bytes, squares: Tile, wanted: Bits, faint: int) -> None:
    if not wanted.any():
        return
    pixels = _blocks(grey, squares, MARGIN)
    paper, tone = _paper_and_tone(pixels)
    # A stroke ends half way to the darkest tone beside it.
    level = paper - (paper - box_min(tone, 5)) // 2
    level *= box_max(_depth_of(paper, tone), 5) > faint
    ink = without_margin(pixels < enlarged(level, 2), 2 * MARGIN) & enlarged(wanted, SQUARE)
    part = odds[scaled(squares, SQUARE)]
    np.maximum(part, MENDED, out=part, where=ink[: part.shape[0], : part.shape[1]])


def _mend_light_strokes(grey: Bytes, odds: Bytes, has_highlight: Bits, checked: Bits) -> Bits:
    """Gives the squares in which it has put any back. Only those that have a highlight on the page,
    and are of one colour in the result, can have lost one."""
    erased, everything = (
        np.zeros_like(checked),
        (slice(0, len(checked)), slice(0, checked.shape[1])),
    )
    black = with_margin(odds[::2, ::2], scaled(everything, BLOCKS), 0) > CENTRE
    is_flat = by_cell(black, BLOCKS, np.bitwise_or) == by_cell(black, BLOCKS, np.bitwise_and)
    is_suspect = sum_nearby((has_highlight & is_flat).astype(np.int32), WINDOW) > WINDOW
    for tile in (tile for tile in tiles(checked.shape, 1 << 10) if is_suspect[tile].any()):
        pixels, seen = _blocks(grey, tile, MARGIN), _blocks(odds, tile, MARGIN) > CENTRE
        ground, tone = (255 - plane for plane in _paper_and_tone(255 - pixels))
        mean = box_sum(tone.astype(np.uint16), WIDEST) / np.float32(WIDEST**2)
        is_light = (_depth_of(tone, ground) > LEAST_HEIGHT) & (
            tone - mean > LEAST_SKEW * (mean - ground)
        )
        is_light &= ~_rules(is_light)
        on_black = box_min(by_cell(seen, 2, np.bitwise_and), 5)
        is_lost = is_light & (on_black | ~box_max(by_cell(seen, 2, np.bitwise_or), 5))
        light, lost = (
            sum_nearby(by_cell(found.view(np.uint8), BLOCKS, np.add).astype(np.int32), WINDOW)
            for found in (is_light, is_lost)
        )
        fails = (lost >= LEAST_MISSED) & (2 * lost > light)
        erased[tile] = without_margin(fails, MARGIN // BLOCKS) & checked[tile]
        # A stroke ends half way to the lightest tone beside it.
        level = ground + (box_max(tone, 5) - ground) // 2
        near = box_max(is_lost, 5) & enlarged(grown(fails, WINDOW // 2), BLOCKS)
        strokes = without_margin((pixels > enlarged(level, 2)) & enlarged(near, 2), 2 * MARGIN)
        strokes &= enlarged(checked[tile], SQUARE)
        part = odds[scaled(tile, SQUARE)]
        opposite = np.where(part > CENTRE, 2 * CENTRE - MENDED, MENDED).astype(np.uint8)
        np.copyto(part, opposite, where=strokes[: part.shape[0], : part.shape[1]])
    return erased
