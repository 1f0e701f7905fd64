"""Encodes and stamps what comes of one page."""

import io
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ..core.arrays import Bits, Values
from ..core.errors import Argument, FileError
from ..core.frame import Frame
from ..core.paper import Size, size_named
from ..core.result import Result
from ..core.statistics import Statistics
from ..core.tones import Picture
from ..formats.content import Content
from ..formats.result import Finishing, Raster, as_stored
from ..formats.stamp import KEYWORD, Origin, make_stamp, recipe_of
from ..formats.trailer import TRAILER_FORMATS
from ..formats.write import Encoded, encode
from ..review.maps import CHANGE_PALETTE, change_map, state_palette
from ..sampling.driver import Driver
from .destinations import ANIMATION, CHANGES, RESULT
from .work import Piece, Unsized, Work

# An image in a PDF keeps its bytes if photographs are this much of it.
ALL_PHOTOGRAPH = 0.8


@dataclass(frozen=True)
class PieceMaker:
    work: Work
    settings: Mapping[str, object]

    def changes(self, content: Content, before: Bits, after: Bits, facts: Statistics) -> Piece:
        changes = content.plain(change_map(before, after))
        return self.piece(CHANGES, changes._replace(palette=CHANGE_PALETTE), facts)

    def labels(self, content: Content, values: Values, facts: Statistics) -> Piece:
        if self.work.bilevel:
            raise FileError("its labels do not fit in one bit; give ", Argument("format", "tiff"))
        return self.piece(
            RESULT, content.labelled(values, self.work.formats[RESULT], alone=self._is_alone), facts
        )

    def states(self, content: Content, draw: Values, facts: Statistics) -> Piece:
        """A draw of a Potts model, in a colour for each state."""
        raster = content.plain(draw.view(np.uint8))
        return self.piece(RESULT, raster._replace(palette=state_palette(facts.states or 2)), facts)

    @property
    def _is_alone(self) -> bool:
        return "draw" not in self.settings or self.work.pages == 1

    def cleaned(self, content: Content, result: Result) -> Piece:
        facts, format = result.statistics, self.work.formats[RESULT]
        if result._values is not None:
            return self.labels(content, result._values, facts)
        blank: float = 255
        if result._toned is None:
            bilevel = self.work.bilevel or format == "jpeg"
            raster = content.result(result.image, format, bilevel=bilevel)
            first_white = np.unravel_index(result.image.argmin(), result.image.shape)
            blank = raster.values[first_white].item()
        elif content.strips and not facts.part and (facts.halftoned or 0) > ALL_PHOTOGRAPH:
            raster = content.result(result.image, format, bilevel=True)
            return self.piece(RESULT, raster._replace(original=result.image), facts)
        else:
            raster = content.toned(result._toned, format)
        raster = raster._replace(frame=result._frame and result._frame.scaled(facts.scale or 1))
        if content.strips:
            raster = as_stored(
                raster, (facts.rotation or 0) // 90, content.orientation, content.shape
            )
            if self.work.slices[0].is_slanted and facts.skew is not None and not raster.frame:
                # Its lines were level already, but its page must be turned.
                whole = Frame(np.eye(3), raster.values.shape[:2])
                raster = raster._replace(
                    frame=whole._replace(matrix=whole.scaled(facts.scale or 1).matrix)
                )
        return self.piece(RESULT, raster, facts, blank)

    def result(self, content: Content, image: Picture, facts: Statistics) -> Piece:
        work, alone = self.work, self._is_alone
        raster = content.result(image, work.formats[RESULT], bilevel=work.bilevel, alone=alone)
        return self.piece(RESULT, raster, facts)

    def piece(self, role: str, raster: Raster, facts: Statistics, blank: float = 0) -> Piece:
        """`blank` is the value of bare paper, for any margins."""
        is_level = facts.skew is not None or bool(facts.flattened)
        done = Finishing(facts.scale or 1, facts.rotation or 0, facts.part, is_level)
        raster, name = raster._replace(finishing=done), self.settings.get("paper")
        # A PDF's writer puts its pages on the paper, and needs no more pixels for that.
        if name is None or self.work.formats[role] == "pdf":
            return Piece(role, self._encoded(role, raster, facts), part=facts.part)
        light = replace(self, work=replace(self.work, slices=()))
        encoded_on = partial(light._encoded_on, role, raster, facts, blank)
        if paper := size_named(name):
            return Piece(role, encoded_on(paper), part=facts.part)
        (height, width), (across, down) = raster.values.shape[:2], raster.nominal_dpi
        return Piece(role, Unsized((width / across, height / down), encoded_on), part=facts.part)

    def _encoded_on(
        self, role: str, raster: Raster, facts: Statistics, blank: float, paper: Size
    ) -> Encoded:
        return self._encoded(role, raster.on_paper(paper, blank), facts)

    def _encoded(self, role: str, raster: Raster, facts: Statistics) -> Encoded:
        work, format, stamp = self.work, self.work.formats[role], ""
        if format not in TRAILER_FORMATS:
            made = work.input_sha256, recipe_of(self.settings), facts.seed
            origin = Origin(*made, role, work.place, work.pages, raster.digest())
            if self.settings.keys() & {"drop_blank", "split"}:  # the pages are not yet counted
                origin = origin._replace(page=None, pages=None)
            stamp = make_stamp(origin, self.settings, facts)
        return encode(raster, format, stamp)

    def animation(self, driver: Driver) -> Iterator[Piece]:
        """One GIF, or in a folder one for each cycle."""
        if ANIMATION not in self.work.formats or self.work.place > 1 or driver.statistics.part == 2:
            return
        from ..review.animation import Animation  # slow to import

        animation = Animation(driver.record(), driver.observed)
        gifs = {"": animation.cycles}
        if ANIMATION in self.work.series:
            digits = len(str(animation.cycles[-1].times[0]))
            gifs = {f"from-{cycle.times[0]:0{digits}}.gif": [cycle] for cycle in animation.cycles}
        for name, cycles in gifs.items():
            animation.write(file := io.BytesIO(), cycles, KEYWORD)
            yield Piece(ANIMATION, file.getvalue(), name)
