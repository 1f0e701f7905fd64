"""Pixels that must be kept as they are, and pixels that were never seen."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Bits
from ..errors import UsageError
from ..model import Model
from ..tones import Picture, as_ink, as_picture
from .field import EVEN, with_levels
from .gaps import gap_levels


@dataclass(frozen=True)
class Masks:
    """A pixel marked in both is protected."""

    protect: Bits | None = None
    missing: Bits | None = None

    @classmethod
    def of(cls, protect: ArrayLike | None, missing: ArrayLike | None) -> "Masks":
        return cls(*(m if m is None else as_ink(as_picture(m)) for m in (protect, missing)))

    @cached_property
    def known(self) -> Bits | None:
        return None if self.missing is None else ~self.missing

    def check_shape(self, shape: tuple[int, ...]) -> None:
        for name, mask in (("protect", self.protect), ("missing", self.missing)):
            if mask is not None and mask.shape != shape:
                raise UsageError(
                    f"the {name} mask is {mask.shape[1]}x{mask.shape[0]}, "
                    f"but the page is {shape[1]}x{shape[0]}"
                )

    def protected(self, model: Model, observed: Bits) -> Model:
        if self.protect is None:
            return model
        model = model.with_field(self.protect & observed, math.inf)
        return model.with_field(self.protect & ~observed, -math.inf)

    def blanked(self, picture: Picture) -> Picture:
        """A grey picture with a usual value in its gaps, so that what was there sways nothing."""
        if self.missing is None or picture.dtype == np.bool_:
            return picture
        grey = picture.view(np.uint8)
        gaps = self.missing if self.protect is None else self.missing & ~self.protect
        seen = grey[~gaps]
        return np.where(gaps, np.uint8(np.median(seen) if seen.size else 255), grey)

    def without_evidence(self, model: Model) -> Model:
        return model if self.missing is None else model.with_field(self.missing, 0.0)

    def guessed(self, ink: Bits) -> Bits:
        """The image with its gaps roughly filled, for a network to read."""
        if self.missing is None:
            return ink
        filled = ink.copy()
        filled[self.missing] = gap_levels(ink, self.missing) > EVEN
        return filled

    def filled(self, model: Model) -> Model:
        """A learned model, with the field in its gaps taken from what it makes of their edges."""
        if self.missing is None:
            return model
        model = with_levels(model)
        model.levels[self.missing] = gap_levels(model.levels > EVEN, self.missing)
        return model
