"""The marks of a page that may be letters, and their usual size."""

from functools import cached_property

import numpy as np

from ..core.arrays import Bits, Bytes, Values
from ..imageops.components import Components
from ..imageops.resampling import resized
from ..imageops.windows import with_margin

# A letter or a joined word is at least this many pixels each way. Its shorter side is at most this
# share of the page's, and its longer at most so many times that.
LEAST_SIDE, MOST_SHARE, MOST_LENGTH = 3, 0.15, 8
# With no letters, a page is measured as if they were this share of its shorter side.
USUAL_SHARE = 0.01
# In letters, the largest mark that may be a joined word.
LONGEST_WORD, TALLEST_WORD = 20, 6
# A page is written on if it has this many letters, or its words have this share of its ink.
MANY_LETTERS, WORDS_SHARE = 400, 0.3
# In grey levels: a patch with less range than this is not stretched further.
LEAST_CONTRAST = 12


class Letters:
    def __init__(self, ink: Bits, aspect: float = 1, grey: Bytes | None = None) -> None:
        """`aspect` is how many times as tall as it is wide a pixel is. `grey` is the page that the
        ink was cut from, which shows faint strokes better."""
        self._grey = grey
        self.ink, self.aspect, self.marks = ink, aspect, Components(ink)
        sides = self.marks.width, self.marks.height * aspect
        self._short, self._long = np.minimum(*sides), np.maximum(*sides)

    @cached_property
    def size(self) -> float:
        """The shorter side of the usual letter, in widths of a pixel. It is the same whichever way
        up the page is, and for joined writing. Larger marks count for more, so specks do not."""
        short, page = self._short, min(self.ink.shape)
        is_letter = (short >= LEAST_SIDE) & (short < MOST_SHARE * page)
        sizes = np.sort(short[is_letter & (self._long < MOST_LENGTH * short)])
        if not len(sizes):
            return max(LEAST_SIDE, USUAL_SHARE * page)
        totals = sizes.cumsum()
        return float(sizes[totals.searchsorted(totals[-1] / 2)])

    @cached_property
    def usual(self) -> Values:
        """The numbers of the marks of about that size."""
        is_usual = (self._short > 0.6 * self.size) & (self._short < 2.5 * self.size)
        return np.flatnonzero(is_usual & (self._long < MOST_LENGTH * self._short))

    def words(self) -> Bits | None:
        """The ink without its rules, curves and pictures. None if it is mostly those."""
        is_word = (self._long < LONGEST_WORD * self.size) & (self._short < TALLEST_WORD * self.size)
        area = self.marks.area
        is_written = (
            len(self.usual) >= MANY_LETTERS or area[is_word].sum() > WORDS_SHARE * area.sum()
        )
        return self.marks.only(is_word) if is_written else None

    def patch(self, number: int, side: int, letter: float) -> Bytes:
        """The ink round one mark, in 255ths, at a scale at which the usual letter has this size."""
        y, x = int(self.marks.row[number]), int(self.marks.column[number])
        across = max(1, round(side * self.size / letter / 2))
        down = max(1, round(across / self.aspect))
        reach = max(across, down)
        plane, middle = self.ink if self._grey is None else self._grey, np.s_[y : y + 1, x : x + 1]
        near = with_margin(plane, middle, reach, mirror=self._grey is not None)
        near = near[reach - down : reach + down, reach - across : reach + across]
        if self._grey is None:
            return resized(near * np.uint8(255), (side, side))
        tones = resized(near.view(np.uint8), (side, side)).astype(np.int32)
        ink, paper = np.sort(tones[::2, ::2], None)[[side**2 // 400, side**2 * 9 // 40]]
        return (
            (255 * (paper - tones) // max(paper - ink, LEAST_CONTRAST))
            .clip(0, 255)
            .astype(np.uint8)
        )
