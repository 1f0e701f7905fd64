"""Finds what a scanner adds round a 1-bit page: black borders, the shadow of the sheet's edge, and
punch holes. Sizes are shares of the page's shorter side."""

import numpy as np

from ..core.arrays import Bits, Counts
from ..imageops.blocks import enlarged, grown
from ..imageops.components import Components
from .sheet import Sheet

# A smaller image is a piece of a page, or a picture.
LEAST_SIDE = 600
# A border comes this near the edge, and is this long. A slim one is so many times its breadth.
GAP, LENGTH, SLIM = 0.015, 0.12, 10
# A thin one lies within the first share of the page, where no margin line does, or if it turns a
# corner within the second.
RIM, CORNER_RIM = 0.05, 0.1
# The least share of a component that lies in such bands, and of their outline that is straight.
IN_BANDS, STRAIGHT = 0.8, 0.6
# Inside a broad band, this share of the blocks is solid black. Any less, and it is a halftone.
LEAST_SOLID = 0.6
# Letters are of about these sizes. A border that takes over this share of the image needs so many
# of them beside it, or it could be the ground of a mask.
SMALLEST_LETTER, LARGEST_LETTER, WIDE, FEWEST_LETTERS = 0.006, 0.15, 0.1, 8
# Letters beyond a band, for each block of its length, that make it a rule.
LETTERS_BEYOND = 0.03
# The most of a sheet that is black, and of an image that is border and not a negative's ground.
DARKEST, MOST_COVER = 0.4, 0.85
# Joined handwriting is up to this long, and has other letters this near.
LONGEST_WORD, WORD_SPACE = 0.4, 0.04
# A component stays whole if its white writing needs this share of it.
MOSTLY_WRITTEN = 0.25
# The diameters of punch holes, how far in they lie, and how many diameters apart.
HOLE_SIZES, HOLE_RIM, HOLE_SPACING = (0.018, 0.045), 0.13, (7, 22)


def borders_and_holes(ink: Bits) -> tuple[Bits | None, Sheet | None]:
    """Their pixels, and the sheet that the borders leave."""
    if min(ink.shape) < LEAST_SIDE:
        return None, None
    marks = Components(ink)
    is_hole, (found, sheet) = _holes(marks), _borders(marks) or (None, None)
    if is_hole.any():
        found = marks.only(is_hole) if found is None else found | marks.only(is_hole)
    return found, sheet


def _is_letter(marks: Components) -> Bits:
    longest, short = np.maximum(marks.height, marks.width), min(marks.ink.shape)
    is_sized = (longest >= SMALLEST_LETTER * short) & (longest <= LARGEST_LETTER * short)
    return is_sized & (8 * np.minimum(marks.height, marks.width) > longest)


def _may_be_border(marks: Components) -> Bits:
    """At an edge, and either slim or reaching a corner. Any other is part of a picture."""
    (height, width), short = marks.ink.shape, min(marks.ink.shape)
    gaps = np.minimum([marks.top, marks.left], [height - marks.bottom, width - marks.right]) / short
    is_slim = np.maximum(marks.height, marks.width) > SLIM * np.minimum(marks.height, marks.width)
    return np.asarray((gaps.min(0) <= GAP) & (is_slim | (gaps.max(0) <= RIM)))


def _borders(marks: Components) -> tuple[Bits, Sheet] | None:
    (height, width), short = marks.ink.shape, min(marks.ink.shape)
    is_long = np.maximum(marks.height, marks.width) > LENGTH * short
    side = 1 << (short // 300).bit_length() - (short >= 1200)
    is_letter = _is_letter(marks)
    has_letters = np.count_nonzero(is_letter) >= FEWEST_LETTERS
    is_border = np.zeros_like(is_long)
    bands = np.zeros((-(-height // side), -(-width // side)), np.bool_)
    letters = np.zeros_like(bands)
    letters[marks.row[is_letter] // side, marks.column[is_letter] // side] = True
    for number in np.flatnonzero(is_long & _may_be_border(marks)).tolist():
        if has_letters or marks.area[number] < WIDE * marks.ink.size:
            if _is_word(marks, number, is_letter):
                continue
            own = marks.count_by_block(number, side)
            is_bent = min(marks.height[number], marks.width[number]) > LENGTH * short
            # A line with writing beyond it is a rule, unless it turns a corner.
            found = _bands_of(own, letters & (not is_bent), side, CORNER_RIM if is_bent else RIM)
            if found is not None:
                is_border[number] = True
                bands |= found
    if not is_border.any() or bands.mean() > MOST_COVER:
        return None
    border = marks.only(is_border)
    # What is left would be a picture, or white on black.
    if marks.area[~is_border].sum() > DARKEST * (border.size - marks.area[is_border].sum()):
        return None
    written = _written(border, bands, side)
    if np.count_nonzero(written & bands) > MOSTLY_WRITTEN * np.count_nonzero(bands):
        return None
    border &= enlarged(bands & ~written, side)[:height, :width]
    return border, Sheet(bands, side)


def _is_word(marks: Components, number: int, is_letter: Bits) -> bool:
    (rows, columns), short = marks.box(number), min(marks.ink.shape)
    if max(marks.height[number], marks.width[number]) > LONGEST_WORD * short:
        return False
    apart = np.max(
        [
            rows.start - marks.bottom,
            marks.top - rows.stop,
            columns.start - marks.right,
            marks.left - columns.stop,
        ],
        0,
    )
    return int(np.count_nonzero(is_letter & (apart < WORD_SPACE * short))) > 2


def _bands_of(counts: Counts, letters: Bits, side: int, rim: float) -> Bits | None:
    """The blocks of a component that lie in straight bands along the edges, if nearly all do."""
    short, blocks = min(counts.shape), counts > 0
    length, near = int(LENGTH * short), grown(blocks, 1)
    bands = np.zeros_like(blocks)
    for turns in range(4):
        view, reach = np.rot90(near, turns), np.arange(np.rot90(near, turns).shape[1])
        is_joined = np.logical_and.accumulate(view | (reach < 2 * GAP * short), 1)
        band = _long_down(view & (is_joined | (reach < rim * len(reach))), length)
        beyond = np.logical_or.accumulate(band[:, ::-1], 1)[:, ::-1] & ~view
        if np.count_nonzero(beyond & np.rot90(letters, turns)) < LETTERS_BEYOND * band.any(1).sum():
            np.rot90(bands, turns)[:] |= band
    if counts[bands].sum() < IN_BANDS * counts.sum():
        return None
    inner = bands & ~grown(~bands, 3)
    if 4 * inner.sum() > bands.sum() and np.mean(counts[inner] == side**2) < LEAST_SOLID:
        return None
    outline = bands & grown(~bands, 1)
    thick = grown(outline, 2)
    straight = _long_down(thick, length) | _long_down(thick.T, length).T
    if not outline.any() or straight[outline].mean() < STRAIGHT:
        return None
    # A copy of a border may stop short of the edge.
    return bands | grown(~grown(counts < side**2, 1), 3)


def _long_down(marked: Bits, length: int) -> Bits:
    """What lies in an unbroken column of at least this length."""
    found, steps = marked.copy(), [1 << n for n in range(length.bit_length() - 1)]
    steps.append(length - 1 - sum(steps))
    for step in filter(None, steps):
        found[:-step] &= found[step:]
        found[-step:] = False
    for step in filter(None, steps):
        found[step:] |= found[:-step]
    return found


def _written(border: Bits, bands: Bits, side: int) -> Bits:
    """The blocks round any white letters in a border."""
    written = np.zeros_like(bands)
    if grown(~bands, 3).all():
        return written
    holes = Components(~border)
    is_inside = (holes.top > 0) & (holes.left > 0) & (holes.bottom < len(border))
    is_inside &= (holes.right < border.shape[1]) & bands[holes.row // side, holes.column // side]
    letters = np.flatnonzero(_is_letter(holes) & is_inside)
    for number in letters.tolist():
        reach = int(max(holes.height[number], holes.width[number])) // 2
        rows, columns = (
            slice(max(0, part.start - reach) // side, (part.stop + reach) // side + 1)
            for part in holes.box(number)
        )
        written[rows, columns] = True
    # One small gap by itself is a flaw in the black.
    groups, weights = Components(written), np.zeros(bands.shape)
    is_large = np.maximum(holes.height, holes.width)[letters] > 1.5 * SMALLEST_LETTER * min(
        border.shape
    )
    np.add.at(weights, (holes.row[letters] // side, holes.column[letters] // side), 1 + is_large)
    return groups.only(groups.mean(groups.under(weights)) * groups.area > 1.5)


def _holes(marks: Components) -> Bits:
    """Solid discs in a margin, with no print beside them, that have a twin in line."""
    short, size = min(marks.ink.shape), (marks.height + marks.width) / 2
    is_disc = (size > HOLE_SIZES[0] * short) & (size < HOLE_SIZES[1] * short)
    is_disc &= abs(marks.height - marks.width) < 0.25 * size
    is_disc &= abs(marks.area / (np.pi / 4 * size**2) - 1) < 0.12
    discs = np.array([n for n in np.flatnonzero(is_disc).tolist() if _is_alone(marks, n)], np.intp)
    is_hole, size = np.zeros(len(size), np.bool_), size[discs]
    places = marks.row[discs], marks.column[discs]
    for axis, extent in enumerate(marks.ink.shape):
        inward, along = places[axis], places[1 - axis]
        in_line = abs(inward[:, None] - inward) < size / 2
        apart = np.where(in_line, abs(along[:, None] - along) / size, 0)
        # Discs that are closer together are bullets, or answers.
        nearest = np.where(apart > 0, apart, np.inf).min(1, initial=np.inf)
        in_margin = np.minimum(inward, extent - inward) < HOLE_RIM * short
        is_hole[discs] |= in_margin & (nearest > HOLE_SPACING[0]) & (nearest < HOLE_SPACING[1])
    # Among many other discs they are cells, or answers.
    return is_hole & (2 * np.count_nonzero(is_hole) >= np.count_nonzero(is_disc))


def _is_alone(marks: Components, number: int) -> bool:
    reach, area = int(marks.width[number]), marks.area[number]
    is_near = (abs(marks.row - marks.row[number]) < reach) & (marks.area < 2 * area)
    is_near &= (abs(marks.column - marks.column[number]) < 2 * reach) & _is_letter(marks)
    return bool(marks.area[is_near].sum() < 1.15 * area)
