"""Pixels that must be kept as they are, and pixels that were never seen."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Bits, Bytes
from ..control import Control
from ..errors import UsageError
from ..model import Model
from ..sampling.exact import ExactSampler
from ..seeds import Stream, derive_seed
from ..tones import Picture, as_ink, as_picture
from .field import levels_for_chance, with_levels
from .plain import plain_model

FILL_BETA, FILL_PHI, FILL_DRAWS = 1.2, 1.5, 8


@dataclass(frozen=True)
class Filled:
    """An image with its gaps filled, and the levels of belief in the filling."""

    ink: Bits
    gaps: Bits | None = None
    levels: Bytes | None = None

    def grey(self, picture: Picture) -> Bytes:
        """The picture in grey, with its gaps painted in its two mean tones."""
        if picture.dtype == np.bool_:
            return ~self.ink * np.uint8(255)
        grey = picture.view(np.uint8)
        if self.gaps is not None:
            grey = grey.copy()
            for colour in (self.ink, ~self.ink):
                seen = grey[colour & ~self.gaps]
                grey[colour & self.gaps] = seen.mean() if seen.size else 255
        return grey

    def into(self, model: Model) -> Model:
        if self.gaps is None or self.levels is None:
            return model
        model = with_levels(model)
        model.levels[self.gaps] = self.levels
        return model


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

    def without_evidence(self, model: Model) -> Model:
        return model if self.missing is None else model.with_field(self.missing, 0.0)

    def fill(self, ink: Bits, seed: int, control: Control) -> Filled:
        """Learned fields read a pixel's surroundings, and their coupling is too weak to carry a
        colour across a gap. So gaps are filled first, by exact draws from the plain model."""
        if self.missing is None:
            return Filled(ink)
        model = self.without_evidence(plain_model(ink, FILL_BETA, (-FILL_PHI, FILL_PHI)))
        seed = derive_seed(seed, Stream.FITTING, epoch=2)
        chance = ExactSampler(model, control, seed=seed).probability(FILL_DRAWS)[self.missing]
        filled = ink.copy()
        filled[self.missing] = chance > 0.5
        return Filled(filled, self.missing, levels_for_chance(chance))
