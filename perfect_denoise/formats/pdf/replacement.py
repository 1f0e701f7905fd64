"""The data that takes the place of one image's own, and the check that it does."""

import hashlib
import zlib
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from pikepdf import Dictionary, Name

from ...core.arrays import Bits, Values
from ..group4 import group4
from . import jbig2
from .archival import GREY
from .drawing import Placed
from .encoding import Strip
from .images import coded_data, decode, ink_is_one, is_bilevel, shared_symbols, two_tones
from .streams import coding


class Coded(NamedTuple):
    data: bytes
    filter: Name
    parameters: Any = None


class Look(NamedTuple):
    """What a bilevel image shows."""

    digest: bytes
    tones: tuple[float, float]

    @classmethod
    def of(cls, image: Any, ink: Values) -> "Look":
        digest = hashlib.sha256(b"%dx%d" % ink.shape + np.packbits(ink).tobytes())
        return cls(digest.digest(), two_tones(image) if is_bilevel(image) else (0, 1))


class Replacement(NamedTuple):
    coded: Coded
    size: tuple[int, int]
    look: Look
    # In bytes, over the data that it replaces.
    growth: int

    def describe(self, image: Any, is_archival: bool) -> None:
        """A bilevel image keeps its colours, or stays a stencil: only its coding changes."""
        if not is_bilevel(image):
            is_device = isinstance(image.get(Name.ColorSpace), Name) and not is_archival
            image.ColorSpace = Name.DeviceGray if is_device else GREY
            image.BitsPerComponent, image.Decode = 1, [0, 1]
        for stale in {"/DL", "/SMaskInData", "/DecodeParms"} & set(image.keys()):
            del image[stale]
        (image.Width, image.Height), image.Filter = self.size, self.coded.filter
        if self.coded.parameters:
            image.DecodeParms = self.coded.parameters


def replacement_for(
    placed: Placed, strip: Strip, width: int, allows_jbig2: bool, before: int
) -> Replacement:
    """One JBIG2 region, unless that is more than the bytes `before`. Then the smallest coding."""
    ink = strip.ink(width)
    codings = _codings(placed, strip, ink, allows_jbig2)
    best = next(codings)
    if len(best.data) > before:
        best = min([best, *codings], key=lambda coded: len(coded.data))
    look = Look.of(placed.image, ink)
    return Replacement(best, (width, strip.height), look, len(best.data) - before)


def _codings(placed: Placed, strip: Strip, ink: Bits, allows_jbig2: bool) -> Iterator[Coded]:
    image = placed.image
    is_inverse = is_bilevel(image) and ink_is_one(image, placed.is_soft_mask)
    if allows_jbig2:
        # JBIG2's black is the sample 0.
        yield Coded(jbig2.encode(~ink) if is_inverse else strip.data, Name.JBIG2Decode)
    fax = Dictionary(K=-1, Columns=ink.shape[1], Rows=len(ink), BlackIs1=is_inverse)
    yield Coded(group4(ink), Name.CCITTFaxDecode, fax)
    yield Coded(zlib.compress(np.packbits(ink == is_inverse, 1).tobytes(), 9), Name.FlateDecode)
    name, given = coding(image)
    if name == Name.JBIG2Decode and is_bilevel(image) and placed.size == ink.shape[::-1]:
        # Symbols take far less room than a generic region, so they stay, and the changes follow.
        changes = ink ^ decode(image, placed.is_soft_mask)
        if changes.any():
            data = jbig2.patched(coded_data(image), shared_symbols(image), changes)
            yield Coded(data, name, given)
