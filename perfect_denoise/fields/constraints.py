"""Pixels that must be kept as they are, and pixels that were never seen."""

import hashlib
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from ..core.arguments import naming
from ..core.arrays import Bits, is_mostly_black
from ..core.errors import Argument, UsageError
from ..core.tones import NEUTRAL, Picture, as_ink, as_picture
from ..imageops.blocks import grown
from ..imageops.gaps import gap_log_odds

# The least log-odds that a field rounds to black, less the slack of that rounding.
LEAST_BLACK = 1 / 8 - 2**-50
VOID_REACH = 12


@dataclass(frozen=True)
class Masks:
    """A pixel marked in both is protected."""

    protect: Bits | None = None
    missing: Bits | None = None
    # Those of the missing that have no colour at all, even in the result.
    void: Bits | None = None

    @classmethod
    def of(cls, protect: ArrayLike | None, missing: ArrayLike | None) -> "Masks":
        def read(name: str, image: ArrayLike | None) -> Bits | None:
            with naming(name):
                return None if image is None else as_ink(as_picture(np.asarray(image)))

        return cls(read("protect", protect), read("missing", missing))

    def with_void(self, void: Bits | None) -> "Masks":
        if void is None:
            return self
        self.check_shape(void.shape)
        return Masks(self.protect, void if self.missing is None else void | self.missing, void)

    @property
    def is_any(self) -> bool:
        return self.protect is not None or self.missing is not None

    def digests(self) -> dict[str, str]:
        marked = {"protect": self.protect, "missing": self.missing}
        return {
            name: hashlib.sha256(np.packbits(mask).data).hexdigest()
            for name, mask in marked.items()
            if mask is not None
        }

    @cached_property
    def known(self) -> Bits | None:
        return None if self.missing is None else ~self.missing

    @cached_property
    def gaps(self) -> Bits | None:
        """The missing pixels that are worth filling. Deep in the void, none can sway a result."""
        if self.void is None or self.missing is None:
            return self.missing
        return self.missing & grown(~self.void, VOID_REACH)

    def check_shape(self, shape: tuple[int, ...]) -> None:
        for name, mask in (("protect", self.protect), ("missing", self.missing)):
            if mask is not None and mask.shape != shape:
                raise UsageError(
                    "the ",
                    Argument(name),
                    f" mask is {mask.shape[1]}x{mask.shape[0]}, "
                    f"but the page is {shape[1]}x{shape[0]}",
                )

    def blanked(self, picture: Picture) -> Picture:
        """The picture with a usual tone in its gaps, so that what was there sways nothing."""
        if self.missing is None or picture.dtype == np.bool_:
            return picture
        gaps = self.missing if self.protect is None else self.missing & ~self.protect
        blanked = picture.copy()
        for plane in blanked.reshape(-1, *gaps.shape):
            plane[gaps] = NEUTRAL * (plane.itemsize == 1) if gaps.all() else np.median(plane[~gaps])
        return blanked

    def guessed(self, ink: Bits) -> Bits:
        """The image with its gaps roughly filled, for a network to read."""
        if self.gaps is None:
            return ink
        filled = ink.copy()
        if self.void is not None:
            filled[self.void] = is_mostly_black(ink[~self.void])
        odds = gap_log_odds(filled, self.gaps)
        filled[self.gaps] = np.concatenate([band >= LEAST_BLACK for band in odds])
        return filled
