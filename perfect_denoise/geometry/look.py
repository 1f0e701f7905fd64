"""A first look at a page as it lies. Each thing is measured once, when it is first asked for."""

from fractions import Fraction
from functools import cached_property, partial

import numpy as np

from ..core.arrays import Bits, Bytes, is_mostly_black
from ..core.control import Control
from ..imageops.blocks import fill_blocks, grown
from ..imageops.threshold import local_cut
from ..networks.flip_network import roughly_unflipped
from ..networks.grey_features import SQUARE
from ..networks.grey_network import Layout, read_layout
from .borders import Borders, find_borders, has_dark_edge
from .gutter import Fold
from .letters import Letters
from .sheet import Scene, Sheet, read_scene

# Writing counts if this many squares of it lie together.
LEAST_WRITING = 10


class _Look:
    def forget(self) -> None:
        """Frees what is as large as the page."""
        for name in ("layout", "letters", "_ink"):
            self.__dict__.pop(name, None)


class GreyLook(_Look):
    def __init__(self, planes: Bytes, noise: float, aspect: float, control: Control) -> None:
        self.planes, self.noise, self._aspect, self._control = planes, noise, aspect, control

    @cached_property
    def scene(self) -> Scene:
        return read_scene(self.planes, self._control)

    @cached_property
    def layout(self) -> Layout:
        return read_layout(self.planes, self._control)

    @cached_property
    def letters(self) -> Letters:
        return self._letters_on(self.scene.sheet)

    def letters_within(self, fold: Fold | None) -> Letters:
        return self._letters_on(self.scene.sheet_within(fold)) if fold else self.letters

    def _letters_on(self, sheet: Sheet | None) -> Letters:
        """Only where there is writing, since the edge of a shadow would pass for a line."""
        ink = self._control.call(partial(local_cut, self.planes[0], self.noise))
        is_bare = ~grown(self.layout.writing(0, LEAST_WRITING), 2)
        if sheet:
            is_bare |= sheet.outside(is_bare.shape, Fraction(SQUARE), None)
        fill_blocks(ink.view(np.uint8), is_bare, SQUARE, 0)
        return Letters(ink, self._aspect, self.planes[0])


class TwoToneLook(_Look):
    def __init__(self, ink: Bits, is_page: bool, aspect: float, control: Control) -> None:
        """Only a page has borders: the edge of a mask is meant."""
        self._seen, self._is_page, self._aspect, self._control = ink, is_page, aspect, control

    @cached_property
    def _ink(self) -> Bits:
        return roughly_unflipped(self._seen, self._control)

    @cached_property
    def scene(self) -> Scene:
        return read_scene((~self._ink).view(np.uint8)[None] * np.uint8(255), self._control)

    @cached_property
    def borders(self) -> Borders | None:
        if not (self._is_page and has_dark_edge(self._seen)):
            return None
        return self._control.call(partial(find_borders, self._ink))

    @cached_property
    def letters(self) -> Letters:
        ink = self._ink if self.borders is None else self._ink > self.borders.area
        ink = ~ink if is_mostly_black(ink) else ink
        return self._control.call(partial(Letters, ink, self._aspect))


Look = GreyLook | TwoToneLook
