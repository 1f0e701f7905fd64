"""Finds the black bands that a scanner adds along the edges of a two-tone page.

A border lies on the image's edge, and ends at a straight line with paper beyond it. Nothing past
that line belongs to it, so a picture or a word that touches a border stays.
"""

from typing import NamedTuple

import numpy as np

from ..core.arrays import Bits, Counts, Values, bands, count_true
from ..imageops.components import Components
from .sheet import Sheet

# A smaller image is a piece of a page, or a picture.
LEAST_SIDE = 600
# As shares of the shorter side: the white line that some scanners leave outside a border; how
# ragged its inner edge may be; the strip beyond it that must be paper; and the least white mark.
GAP, RAGGED, BEYOND, LEAST_MARK = 0.002, 0.004, 0.015, 0.005
# The share of an edge along which the depth must follow the line, and the line's steepest slope.
MOST_OF_EDGE, STEEPEST = 0.6, 0.1
# The least share of black within a border, and the most in the strip beyond it.
SOLID, DARKEST_PAPER = 0.97, 0.2
# The line is fitted to about this many rows.
SAMPLES = 64
# The side, in pixels, of the blocks in which the sheet is outlined.
SHEET_BLOCK = 4


class Borders(NamedTuple):
    area: Bits
    sheet: Sheet


def find_borders(ink: Bits) -> Borders | None:
    """A band that holds white marks stays whole, even where it meets another."""
    if min(ink.shape) < LEAST_SIDE:
        return None
    plain, marked = {}, {}
    for turns in range(4):
        view = np.rot90(ink, turns)
        if (depths := _band(view)) is not None:
            inside = np.arange(min(depths.max() + 1, view.shape[1])) < depths[:, None]
            past_gap = np.s_[:, _gap(ink) : inside.shape[1]]
            if _has_white_marks(view[past_gap], inside[past_gap], min(ink.shape)):
                marked[turns] = inside
            elif count_true(inside[past_gap] & view[past_gap]) > SOLID * inside[past_gap].sum():
                plain[turns] = inside
    if not plain:
        return None
    area = np.zeros_like(ink)
    for turns, inside in [*plain.items(), *marked.items()]:
        np.copyto(np.rot90(area, turns)[:, : inside.shape[1]], turns in plain, where=inside)
    return Borders(area, Sheet(area[::SHEET_BLOCK, ::SHEET_BLOCK].copy(), SHEET_BLOCK))


def has_dark_edge(ink: Bits) -> bool:
    """A quick test, which a page with a border passes even under flips."""
    edges = (np.rot90(ink, turns)[:, : _gap(ink) + 1] for turns in range(4))
    return min(ink.shape) >= LEAST_SIDE and any(
        2 * edge.mean(0).max() > MOST_OF_EDGE for edge in edges
    )


def _gap(ink: Bits) -> int:
    return round(GAP * min(ink.shape))


def _band(view: Bits) -> Counts | None:
    """How many pixels of each row belong to a band along the left edge, if there is one."""
    (height, width), short = view.shape, min(view.shape)
    rows = np.arange(height // SAMPLES // 2, height, height // SAMPLES)
    if view[rows, : _gap(view) + 1].any(1).mean() < MOST_OF_EDGE:
        return None
    runs = _runs(view[rows], _gap(view))
    # A row that is black from side to side lies in the band of another edge.
    rows, runs = rows[runs < width], runs[runs < width]
    if len(rows) < SAMPLES / 4:
        return None
    line = _line_through(rows, runs, height, RAGGED * short)
    misses = abs(runs - line[rows])
    is_on_line = (misses <= RAGGED * short) & (runs > 0)
    if is_on_line.mean() < MOST_OF_EDGE:
        return None
    if line.max() <= _gap(view):
        return None
    beyond = runs[is_on_line, None] + np.arange(round(BEYOND * short))
    if view[rows[is_on_line, None], beyond.clip(0, width - 1)].mean() > DARKEST_PAPER:
        return None
    slack = min(RAGGED * short, 1 + 4 * float(np.median(misses[is_on_line])))
    near = view[:, : int(line.max() + slack) + 2]
    runs = np.concatenate([_runs(near[part], _gap(view)) for part in bands(near.shape)])
    return np.where(abs(runs - line) <= slack, runs, line.clip(0, width)).astype(np.int64)


def _runs(rows: Bits, gap: int) -> Counts:
    """Where the black that starts within `gap` of each row's beginning ends, or 0."""
    is_white = np.pad(~rows, [(0, 0), (0, 1)], constant_values=True)
    before = np.logical_and.accumulate(is_white[:, : gap + 1], 1)
    is_white[:, : gap + 1] &= ~before
    return np.where(before[:, -1], 0, is_white.argmax(1))


def _line_through(rows: Counts, runs: Counts, height: int, tolerance: float) -> Values:
    """For every row, the depth on the straight line that the most runs end near."""
    first, second = np.triu_indices(len(rows), len(rows) // 4)
    slopes = (runs[second] - runs[first]) / (rows[second] - rows[first])
    slopes = slopes.clip(-STEEPEST, STEEPEST)
    lines = runs[first, None] + slopes[:, None] * (rows - rows[first, None])
    best = np.minimum(abs(lines - runs), tolerance).sum(1).argmin()
    return runs[first[best]] + slopes[best] * (np.arange(height) - rows[first[best]])


def _has_white_marks(band: Bits, inside: Bits, short: int) -> bool:
    """Paper that reaches in from the sheet is no mark."""
    white = Components(~band)
    is_enclosed = white.mean(white.under(inside)) == 1
    return bool((np.maximum(white.height, white.width)[is_enclosed] >= LEAST_MARK * short).any())
