"""A page with its masks, in each form that a diagnosis or a model reads."""

from functools import cached_property

import numpy as np

from ..core.arrays import Bits, Bytes, Floats
from ..core.tones import Picture, as_ink, lightness
from .constraints import Masks


class Observation:
    def __init__(self, picture: Picture, masks: Masks, is_mask: bool = False) -> None:
        self.masks, self._picture, self.is_mask = masks, masks.blanked(picture), is_mask
        self.is_grey = picture.dtype == np.uint8

    @cached_property
    def ink(self) -> Bits:
        """A grey page is cut at one threshold."""
        return as_ink(self._picture)

    @cached_property
    def grey(self) -> Bytes:
        return lightness(self._picture)

    @property
    def chances(self) -> Floats:
        """Of a probability map."""
        return self._picture.view(np.float32)

    @property
    def planes(self) -> Bytes:
        """The lightness, and two planes of colour if the page has them."""
        return self._picture.view(np.uint8) if self._picture.ndim == 3 else self.grey[None]

    @property
    def seen_ink(self) -> Bits:
        """The ink, with its gaps white."""
        return self.ink if self.masks.known is None else self.ink & self.masks.known

    @cached_property
    def guessed_ink(self) -> Bits:
        """The ink, with its gaps roughly filled."""
        return self.masks.guessed(self.ink)
