"""Encodes and stamps what comes of one page."""

import io
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from ..core.arrays import Bits, Values
from ..core.errors import Argument, FileError
from ..core.result import Result
from ..core.statistics import Statistics
from ..core.tones import Picture
from ..formats.content import Content
from ..formats.result import Raster
from ..formats.stamp import KEYWORD, Origin, make_stamp, recipe_of
from ..formats.trailer import TRAILER_FORMATS
from ..formats.write import encode
from ..review.maps import CHANGE_PALETTE, change_map
from ..sampling.driver import Driver
from .destinations import ANIMATION, CHANGES, RESULT
from .work import Piece, Work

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

    @property
    def _is_alone(self) -> bool:
        return "draw" not in self.settings or self.work.pages == 1

    def cleaned(self, content: Content, result: Result) -> Piece:
        facts, format = result.statistics, self.work.formats[RESULT]
        if result._values is not None:
            return self.labels(content, result._values, facts)
        if result._toned is None:
            raster = content.result(
                result.image, format, bilevel=self.work.bilevel or format == "jpeg"
            )
        elif content.strips and (facts.halftoned or 0) > ALL_PHOTOGRAPH:
            raster = content.result(result.image, format, bilevel=True)._replace(
                original=result.image
            )
            return self.piece(RESULT, raster, facts)
        else:
            raster = content.toned(result._toned, format)
        frame = result._frame and result._frame.scaled(facts.scale or 1)
        return self.piece(RESULT, raster._replace(frame=frame), facts)

    def result(self, content: Content, image: Picture, facts: Statistics) -> Piece:
        work, alone = self.work, self._is_alone
        raster = content.result(image, work.formats[RESULT], bilevel=work.bilevel, alone=alone)
        return self.piece(RESULT, raster, facts)

    def piece(self, role: str, raster: Raster, facts: Statistics) -> Piece:
        work, format, stamp = self.work, self.work.formats[role], ""
        if format not in TRAILER_FORMATS:
            made = work.input_sha256, recipe_of(self.settings), facts.seed
            origin = Origin(*made, role, work.place, work.pages, raster.digest())
            if "drop_blank" in self.settings:  # which pages stay is not yet known
                origin = origin._replace(page=None, pages=None)
            stamp = make_stamp(origin, self.settings, facts)
        return Piece(role, encode(raster, format, stamp))

    def animation(self, driver: Driver) -> Iterator[Piece]:
        """One GIF, or in a folder one for each cycle."""
        if ANIMATION not in self.work.formats or self.work.place > 1:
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
