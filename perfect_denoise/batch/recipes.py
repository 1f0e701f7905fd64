"""What `denoise`, `sample` and `corrupt` do to a page of a file."""

import hashlib
import os
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import ClassVar, NamedTuple

import numpy as np

from ..analysis.masks import Masks
from ..api import corrupt
from ..arrays import Bits
from ..control import Progress
from ..errors import Argument, FileError, UsageError
from ..formats.atomic import Draft, writing
from ..formats.detection import Format, renamed
from ..formats.read import Document, Dpi, Page, open_document
from ..formats.stamp import make_stamp
from ..formats.write import Raster
from ..options import NoiseOptions, Options
from ..posterior import Posterior
from ..review.maps import change_map, probability_picture
from ..statistics import Statistics
from ..tones import Picture, as_ink
from .drafts import Output
from .outputs import Destination, InputGuard
from .plan import RESULT, Task

PROBABILITY, CHANGES = "probability", "changes"


@dataclass(frozen=True)
class Work:
    """One page to do, numbered from 1. Draws from the prior have no document and no page."""

    task: Task
    document: Document | None
    page: Page | None
    number: int
    threads: int
    progress: Progress | None

    @property
    def picture(self) -> Picture:
        assert self.page
        return self.page.picture

    @property
    def dpi(self) -> Dpi | None:
        return self.page.dpi if self.page else None

    @property
    def sha256(self) -> str | None:
        return self.document.sha256 if self.document else None


class _Recipe:
    # One that streams takes a single page, writes its own outputs, and is never skipped.
    streams: ClassVar[bool] = False

    def check(self, task: Task, document: Document | None, max_pixels: int) -> None:
        """Raise if the task cannot be done. No pixel has been decoded yet."""


class Made(NamedTuple):
    rasters: Mapping[str, Raster]
    statistics: Statistics


@dataclass(frozen=True)
class DenoiseRecipe(_Recipe):
    options: Options
    masks: Masks
    animation: Destination | None = None

    @property
    def netpbm_suffixes(self) -> dict[str, str]:
        return {RESULT: ".pbm", PROBABILITY: ".pgm", CHANGES: ".ppm"}

    @cached_property
    def settings(self) -> dict[str, object]:
        return {"command": "denoise", **self.options.affecting_pixels(), **mask_digests(self.masks)}

    def apply(self, work: Work) -> Made:
        options = replace(self.options, threads=work.threads)
        posterior = Posterior.of_picture(work.picture, options, self.masks, work.progress)
        result = posterior.denoise()
        if self.animation and work.number == 1:
            write_animation(posterior, self.animation)
        del posterior  # frees the sampler before the pictures are made
        rasters: dict[str, Raster] = {RESULT: result.image}
        if to := work.task.outputs.get(PROBABILITY):
            floats = result.probability
            rasters[PROBABILITY] = floats if to.format == "npy" else probability_picture(floats)
        if CHANGES in work.task.outputs:
            rasters[CHANGES] = change_map(result.observed, result.image)
        return Made(rasters, result.statistics)


@dataclass(frozen=True)
class CorruptRecipe(_Recipe):
    options: NoiseOptions
    animation = None

    @property
    def netpbm_suffixes(self) -> dict[str, str]:
        return {RESULT: ".pgm" if self.options.noise == "gaussian" else ".pbm"}

    @cached_property
    def settings(self) -> dict[str, object]:
        return {"command": "corrupt", **self.options.affecting_pixels()}

    def apply(self, work: Work) -> Made:
        # The name, not the content, sets a file apart, so that copies get noise of their own.
        index = work.number - 1
        if name := work.task.name_in_folder:
            index += int.from_bytes(hashlib.sha256(os.fsencode(name)).digest()[:6])
        result = corrupt(as_ink(work.picture), index=index, **asdict(self.options))
        return Made({RESULT: result.image}, result.statistics)


@dataclass(frozen=True)
class SampleRecipe(_Recipe):
    """Draws from a page's posterior, or from the prior of this size and field. They are streamed,
    so that their number costs no memory."""

    options: Options
    masks: Masks
    count: int
    size: tuple[int, int] | None
    field: float
    guard: InputGuard
    animation: Destination | None = None
    streams: ClassVar[bool] = True

    @cached_property
    def settings(self) -> dict[str, object]:
        return {"command": "sample", **self.options.affecting_pixels(), **mask_digests(self.masks)}

    def check(self, task: Task, document: Document | None, max_pixels: int) -> None:
        to = task.outputs[RESULT]
        if self._format(to, document) == "png" and self.count > 1 and not to.is_folder:
            raise UsageError(
                f"{self.count} draws do not fit in one PNG; use a folder, .npy or .tif"
            )
        if self.size and self.size[0] * self.size[1] > max_pixels:
            raise FileError(
                f"the size is over the limit of {max_pixels:,} (", Argument("max_pixels"), ")"
            )
        if document and (pages := len(document.page_pixels)) > 1:
            raise FileError(f"sample takes one page, not {pages}; split the file first")

    def apply(self, work: Work) -> Made:
        options = replace(self.options, threads=work.threads)
        if self.size:
            posterior = Posterior.of_nothing(self.size, self.field, options, work.progress)
        else:
            posterior = Posterior.of_picture(work.picture, options, self.masks, work.progress)
        self._write(posterior, work)
        if self.animation:
            write_animation(posterior, self.animation)
        return Made({}, posterior.statistics)

    def _format(self, to: Destination, document: Document | None) -> Format:
        return to.format or (document.output_format if document and not to.is_folder else "png")

    def _write(self, posterior: Posterior, work: Work) -> None:
        to, sha256 = work.task.outputs[RESULT], work.sha256
        format = self._format(to, work.document)

        def stamp(number: int) -> str:
            settings = self.settings | {"draw": number + 1}
            return make_stamp(sha256, settings, posterior.facts_of_draw(number))

        batches = posterior.draws(self.count)
        numbered = enumerate(draw for batch in batches for draw in batch)
        if to.path and to.is_folder:
            digits = max(4, len(str(self.count)))
            for number, draw in numbered:
                path = to.path / renamed(f"draw-{number + 1:0{digits}}", format)
                self.guard.check(path)
                with ExitStack() as stack:
                    output = Output(path, format, None, stack)
                    output.add(draw, stamp(number), work.dpi)
                    output.publish()
            return
        with ExitStack() as stack:
            output = Output(to.path, format, self.count, stack)
            if format == "npy":
                for batch in batches:
                    output.add(batch)
            else:
                for number, draw in numbered:
                    output.add(draw, stamp(number), work.dpi)
            output.publish()


Recipe = DenoiseRecipe | SampleRecipe | CorruptRecipe


def read_masks(protect: str | None, missing: str | None, max_pixels: int) -> Masks:
    def read(name: str) -> Bits:
        try:
            with open_document(name, max_pixels) as document:
                if len(document.page_pixels) > 1:
                    raise FileError("a mask must have one page")
                return as_ink(next(document.pages()).picture)
        except FileError as error:
            raise FileError(f"{name}: ", *error.args) from None

    return Masks(*(None if name is None else read(name) for name in (protect, missing)))


def mask_digests(masks: Masks) -> dict[str, str]:
    marked = {"protect": masks.protect, "missing": masks.missing}
    return {
        name: hashlib.sha256(np.packbits(mask).data).hexdigest()
        for name, mask in marked.items()
        if mask is not None
    }


def write_animation(posterior: Posterior, to: Destination) -> None:
    """One GIF, or in a folder one for each cycle."""
    from ..review.animation import Animation  # slow to import

    animation = Animation(posterior.record(), posterior.observed)
    gifs = {to.path: animation.cycles}
    if to.path and to.is_folder:
        digits = len(str(animation.cycles[-1].times[0]))
        gifs = {to.path / f"from-{c.times[0]:0{digits}}.gif": [c] for c in animation.cycles}
    for path, cycles in gifs.items():
        with writing(path), Draft(path) as draft:
            animation.write(draft.file, cycles)
            draft.publish()
