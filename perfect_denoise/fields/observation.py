"""A page, in each form that a diagnosis or a model reads."""

from functools import cached_property

import numpy as np

from ..core.arrays import Bits, Bytes, Floats
from ..core.page import Page
from .gaps import blanked, gaps_to_fill, guessed


class Observation:
    def __init__(self, page: Page) -> None:
        self._page, self.masks, self.dpi = blanked(page), page.masks, page.dpi
        self.is_grey, self.is_mask = page.is_grey, page.kind == "mask"
        self.may_have_dirt = page.may_have_dirt

    @cached_property
    def ink(self) -> Bits:
        return self._page.ink()

    @cached_property
    def grey(self) -> Bytes:
        return self._page.lightness()

    @property
    def chances(self) -> Floats:
        """Of a probability map."""
        return self._page.pixels.view(np.float32)

    @property
    def planes(self) -> Bytes:
        """The lightness, and two planes of colour if the page has them."""
        return self._page.pixels.view(np.uint8) if self._page.is_colour else self.grey[None]

    @property
    def seen_ink(self) -> Bits:
        """The ink, with its gaps white."""
        return self.ink if self.masks.known is None else self.ink & self.masks.known

    @cached_property
    def gaps(self) -> Bits | None:
        return gaps_to_fill(self.masks)

    @cached_property
    def guessed_ink(self) -> Bits:
        """The ink, with its gaps roughly filled."""
        return guessed(self.ink, self.gaps, self.masks.void)
