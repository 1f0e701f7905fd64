"""Turns a page by quarters, and cuts a spread in two. Neither resamples anything."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..core.arrays import Values
from ..core.frame import Frame, Matrix, product, shift
from ..core.masks import Masks
from ..core.page import Page
from ..core.turning import QUARTER_TURNS, oriented, to_stored
from .gutter import Fold, Gutter


class Leaf(NamedTuple):
    """What is cleaned as one page, and where it lies in its input."""

    page: Page
    # Takes its points to the input's. None if it is the input.
    to_input: Matrix | None = None
    # Of half a spread: its side of the gutter, and its first column in the upright input.
    fold: Fold | None = None
    left: int = 0

    def placed(self, frame: Frame | None) -> Frame | None:
        """A view of the leaf, as a view of the input."""
        if self.to_input is None:
            return frame
        frame = frame or Frame(np.eye(3), self.page.shape)
        return frame._replace(matrix=product(self.to_input, frame.matrix))


def turned(page: Page, turns: int) -> Leaf:
    """Clockwise."""
    code = QUARTER_TURNS[turns]
    upright = _changed(page, lambda plane: oriented(plane, code, plane.ndim - 2))
    upright = replace(upright, dpi=page.dpi[::-1]) if page.dpi and turns % 2 else upright
    return Leaf(upright, to_stored(code, upright.shape))


def halves(whole: Leaf, gutter: Gutter) -> list[Leaf]:
    """From the left. Each takes in all of the gutter, and so a wedge of the other."""
    height, width = whole.page.shape
    first, last = np.sort(gutter.at(np.array([0, height]))).clip(1, width - 1).tolist()
    spans = {-1: slice(0, math.ceil(last)), 1: slice(math.floor(first), width)}
    return [_half(whole, Fold(gutter, side), span) for side, span in spans.items()]


def _half(whole: Leaf, fold: Fold, span: slice) -> Leaf:
    page = _changed(whole.page, lambda plane: plane[..., span])
    fold = fold._replace(gutter=fold.gutter._replace(start=fold.gutter.start - span.start))
    if not page.is_grey:
        # A grey page's wedge is left to its survey, since a painted one would pass for a mark.
        for y, x in enumerate(fold.gutter.at(np.arange(page.shape[0]) + 0.5).round().clip(0)):
            page.pixels[y, slice(int(x), None) if fold.side < 0 else slice(int(x))] = False
    to_whole = shift(span.start, 0)
    to_input = to_whole if whole.to_input is None else product(whole.to_input, to_whole)
    return Leaf(page, to_input, fold, span.start)


def _changed(page: Page, change: Callable[[Values], Values]) -> Page:
    def copied(plane: Values | None) -> Values | None:
        return None if plane is None else change(plane).copy()

    masks, labels = page.masks, page.labels
    return replace(
        page,
        pixels=change(page.pixels).copy(),
        masks=Masks(*map(copied, (masks.protect, masks.missing, masks.void))),
        labels=labels and replace(labels, void=copied(labels.void)),
    )
