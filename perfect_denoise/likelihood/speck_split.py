"""One tile of a page with specks, and the present split of its ink into content and dirt."""

import math

import numpy as np

from ..arrays import Bits, Bytes, Floats
from ..imageops.windows import without_margin
from ..networks.perceptron import Perceptron
from .field import levels_for
from .marks import Marks, near
from .speck_planes import COVER_BOX, INK_3, REACH, cover_under, speck_planes
from .survey import Sizes

# Where dirt is dense its specks run together, so a mark must be larger to be trusted: by this many
# pixels for each unit of cover.
RUNNING_TOGETHER = 1000
BROKEN_GAP = 4
SOLID_AREA = 1000
SURE = 8
BETA = 0.7
# Losing a dot or a letter costs a reader more than a speck left behind, so likely content has its
# log-odds raised toward AIM, by at most these amounts. The favour halves at a cover of FADE.
AIM, FAVOUR, BROKEN_FAVOUR, FADE = 2, 3.5, 5, 0.05


def needs_judging(marks: Marks, planes: Bytes) -> Bits:
    """By pixel: everything but the inside of big solid marks."""
    return (marks.under(planes[INK_3]) < 9) | (marks.area < SOLID_AREA)[marks.numbers]


class Split:
    """`content` and `dirt` are planes. Ink that is too doubtful to learn from is in neither."""

    def __init__(self, ink: Bytes, sizes: Sizes) -> None:
        marks = self.marks = Marks(ink)
        self.sizes, largest = sizes, sizes.largest_speck
        is_small = (marks.area <= largest) & ~marks.patterned
        self._specks = marks.paint(is_small)
        self._cover = marks.mean(cover_under(marks, self._specks)) / COVER_BOX
        enough = largest + RUNNING_TOGETHER * self._cover

        sizeable = marks.area >= sizes.smallest_dot
        group = marks.groups(is_small & sizeable, BROKEN_GAP)
        # Pieces that are large together: faint type, or a line that has broken up.
        self._broken = (group > 0) & (np.bincount(group, marks.area)[group] > enough)
        self._trusted = (marks.area > enough) | marks.lettering | marks.patterned | self._broken
        self._sturdy = (marks.area > 2 * enough) | marks.lettering
        self.sturdy_ink = int(marks.area[self._sturdy].sum())
        by_content = marks.at_middle(near(marks.paint(self._trusted), sizes.zoom))
        self._dot_odds = by_content * sizes.dot_odds.take(marks.area, mode="clip")
        self._dots = (sizeable | (self._dot_odds > 0)) & ~self._trusted & by_content
        self._kept = marks.patterned[marks.numbers] | marks.under(marks.halftone | marks.leaders)

        is_content = self._trusted | self._dots & is_small
        self.content = marks.paint_pixels(is_content[marks.numbers] | self._kept)
        self.dirt = marks.paint(is_small) & ~self.content

    def revise(self, network: Perceptron, bar: float) -> None:
        """Split again. A small mark is content if its mean log-odds are over `bar`."""
        marks, log_odds = self.marks, self._log_odds(network)
        bars = np.where(marks.area > self.sizes.largest_speck, 0, bar) - self._dot_odds
        is_content = marks.mean(log_odds) > bars
        is_content |= marks.lettering | self._broken
        self.content = marks.paint_pixels(
            is_content[marks.numbers] & (log_odds > -0.5) | self._kept
        )
        self.dirt = marks.paint(~is_content) & ~self.content

    def levels(self, network: Perceptron, strength: float, caution: float) -> Bytes:
        """The belief that each pixel is content. Specks only add ink, so paper is certain.

        `caution`, up to 1, is for a network that saw too little content to be trusted with letters.
        """
        marks, log_odds = self.marks, self._log_odds(network)
        most = np.select([self._broken, self._trusted | self._dots], [BROKEN_FAVOUR, FAVOUR])
        most = most + self._dot_odds
        most = np.where(marks.lettering, SURE, most / (1 + (self._cover / FADE) ** 2))
        # A mark is raised as a whole, and no further than needed, so that dirt on its edges can
        # still be removed.
        favour = np.clip(AIM - marks.mean(log_odds), 0, most) - 2 * math.log(strength)
        # The coupling pulls a small mark toward the paper round it.
        favour += self._dots * 4 * BETA / np.sqrt(marks.area)
        favour += caution * FAVOUR * self._sturdy
        return marks.paint_pixels(levels_for(log_odds + favour.astype(np.float32)[marks.numbers]))

    def _log_odds(self, network: Perceptron) -> Floats:
        marks = self.marks
        planes = speck_planes(marks, self.sizes.largest_speck, self._specks)
        in_reach = np.zeros(marks.ink.shape, np.bool_)
        without_margin(in_reach, REACH)[:] = True
        judged = marks.under(in_reach) & ~self._kept & needs_judging(marks, planes)
        is_content = self._trusted[marks.numbers] | self._kept
        log_odds = np.where(is_content, np.float32(SURE), np.float32(-SURE))
        log_odds[judged] = network.predict(planes, marks.places[judged])
        return log_odds
