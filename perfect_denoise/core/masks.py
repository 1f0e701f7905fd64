"""Pixels that must be kept as they are, and pixels that were never seen."""

import hashlib
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from .arguments import naming
from .arrays import Bits
from .errors import Argument, UsageError
from .tones import as_ink, as_picture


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

    def check_shape(self, shape: tuple[int, ...]) -> None:
        for name, mask in (("protect", self.protect), ("missing", self.missing)):
            if mask is not None and mask.shape != shape:
                raise UsageError(
                    "the ",
                    Argument(name),
                    f" mask is {mask.shape[1]}x{mask.shape[0]}, "
                    f"but the page is {shape[1]}x{shape[0]}",
                )
