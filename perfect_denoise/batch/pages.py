"""Does one page: decodes it, applies the recipe, and hands on what comes of it."""

import hashlib
import os
import time
from collections.abc import Generator, Iterator, Mapping
from dataclasses import asdict, dataclass, replace

import numpy as np

from .. import pipeline
from ..api import corrupt
from ..core.control import Progress
from ..core.errors import Argument, FileError
from ..core.masks import Masks
from ..core.page import Page
from ..core.result import Result
from ..core.statistics import Statistics
from ..formats.content import Content
from ..formats.detection import ARRAY_FORMATS, renamed
from ..intake import ALONE
from ..review.entries import Pictures
from .destinations import ANIMATION, CHANGES, PROBABILITY, RESULT
from .pieces import PieceMaker
from .recipes import CorruptRecipe, DenoiseRecipe, ModelRecipe, Recipe, SampleRecipe
from .work import Blank, Finished, Outcome, Piece, Work

Pieces = Generator[Piece | Blank, None, Statistics]


def do_page(recipe: Recipe, work: Work, threads: int, progress: Progress | None) -> Outcome:
    start, job = time.perf_counter(), _PageJob(work, recipe.settings, threads, progress)
    match recipe:
        case DenoiseRecipe():
            statistics = yield from job.denoise(recipe)
        case SampleRecipe():
            statistics = yield from job.sample(recipe)
        case CorruptRecipe():
            statistics = yield from job.corrupt(recipe)
    yield Finished(statistics, time.perf_counter() - start, job.pictures)


@dataclass
class _PageJob:
    work: Work
    settings: Mapping[str, object]
    threads: int
    progress: Progress | None
    pictures: Pictures | None = None

    @property
    def _make(self) -> PieceMaker:
        return PieceMaker(self.work, self.settings)

    def denoise(self, recipe: DenoiseRecipe) -> Pieces:
        (content, page), formats = self._read(recipe), self.work.formats
        waiting = self._prepare(recipe, content, page)
        shown = page if recipe.wants_pictures and not page.is_stack else None
        may_drop = recipe.drop_blank and page.freedom == "free" and not content.has_fixed_grid
        del page  # a grey page is not needed while sampling
        while waiting:
            result = pipeline.finish(waiting[0], wants_probability=PROBABILITY in formats)
            # This frees the sampler before the pictures are made.
            yield from self._make.animation(waiting.pop(0).driver)
            if shown is not None:
                from ..review.pictures import pictures_of

                self.pictures = pictures_of(shown, result)
            if may_drop and result.statistics.blank:
                yield Blank()
            yield from self._pieces(content, result, recipe)
        return result.statistics

    def _pieces(self, content: Content, whole: Result, recipe: DenoiseRecipe) -> Iterator[Piece]:
        work, facts = self.work, whole.statistics
        for number, (stored, result) in enumerate(zip(work.slices, whole._slices(), strict=True)):
            make = PieceMaker(replace(work, place=work.place + number), self.settings)
            metadata = Content.of(stored, recipe.dpi).metadata
            own = replace(content, metadata=metadata, dpi=result.dpi, labels=result._labels)
            yield make.cleaned(own, result)
            if format := work.formats.get(PROBABILITY):
                yield make.piece(PROBABILITY, own.probability(result.probability, format), facts)
            if CHANGES in work.formats:
                yield make.changes(own, result.observed, result.image, facts)

    def sample(self, recipe: SampleRecipe) -> Pieces:
        """The draws are handed on as they come, so that their number costs no memory."""
        stored = self.work.slices[0] if self.work.slices else None
        format, is_series = self.work.formats[RESULT], RESULT in self.work.series
        if stored and recipe.field is not None:
            content, page = self._read(recipe)
            (prepared,) = self._prepare(recipe, content, page)
            del page
        else:
            content, options = (
                Content.of(stored, recipe.dpi),
                replace(recipe.options, threads=self.threads),
            )
            field = stored.decode() if stored else np.array(recipe.field)
            prepared = pipeline.prepare_field(
                field, recipe.size, options, self.progress, recipe.couplings
            )
        driver, labels, digits = prepared.driver, prepared.labels, max(4, len(str(recipe.count)))
        batches = pipeline.draws(prepared, recipe.count)
        if is_labelled := labels is not None and len(labels.values) > 2:
            batches = map(labels.written, batches)
        if format in ARRAY_FORMATS:
            for batch in batches:
                if batch.dtype == np.bool_:
                    # In place, since fresh memory for a page costs a fifth of its draw.
                    batch = batch.view(np.int8)
                    batch += batch
                    batch -= 1
                else:
                    batch = content.labelled(batch, format).values
                yield Piece(RESULT, batch if batch.ndim > 2 else batch[:, None])
        else:
            for number, draw in enumerate((draw for batch in batches for draw in batch), 1):
                work = (
                    self.work if is_series else replace(self.work, place=number, pages=recipe.count)
                )
                one = PieceMaker(work, {**self.settings, "draw": number})
                facts = driver.facts_of_draw(number - 1)
                piece = (one.labels if is_labelled else one.result)(content, draw, facts)
                name = renamed(f"draw-{number:0{digits}}", format) if is_series else ""
                yield piece._replace(name=name)
        yield from self._make.animation(driver)
        return driver.statistics

    def corrupt(self, recipe: CorruptRecipe) -> Pieces:
        # The name, not the content, sets a file apart, so that copies get noise of their own.
        index = self.work.number - 1
        if name := self.work.name_in_folder:
            index += int.from_bytes(hashlib.sha256(os.fsencode(name)).digest()[:6])
        content = Content.of(stored := self.work.slices[0], recipe.dpi)
        result = corrupt(content.ink(stored), index=index, **asdict(recipe.options))
        yield self._make.result(content, result.image, result.statistics)
        return result.statistics

    def _read(self, recipe: ModelRecipe) -> tuple[Content, Page]:
        (first, *_), stacking = self.work.slices, self.work.stacking or ALONE
        if not (reason := stacking.volume_reason):
            content = Content.of(first, recipe.dpi)
            return content, content.page(first, recipe.options, stacking)
        for stored in self.work.slices:
            stored.metadata = replace(stored.metadata, is_slice=True)
        content = Content.of(first, recipe.dpi)
        return content, content.volume(
            self.work.slices, recipe.options.model, self.work.axes, reason
        )

    def _prepare(
        self, recipe: ModelRecipe, content: Content, page: Page
    ) -> list[pipeline.Prepared]:
        if page.is_stack and ANIMATION in self.work.formats:
            raise FileError("an image of many labels has no animation")
        options = replace(recipe.options, threads=self.threads)
        # In a PDF that option admits the grey images, and the bilevel ones are cleaned as ever.
        if options.model == "grey" and content.original is not None:
            options = replace(options, model="auto")
        moves = {
            "scale": options.scale not in ("auto", 1),
            "crop": options.crop,
            "deskew": options.deskew,
        }
        for name in filter(
            moves.get, moves if content.has_fixed_grid and not page.is_stack else ()
        ):
            raise FileError(
                "an array or a georeferenced image keeps its grid; leave out ", Argument(name)
            )
        if options.colour == "keep" and self.work.formats[RESULT] in ARRAY_FORMATS:
            raise FileError("an array cannot keep its tones; give ", Argument("format", "tiff"))
        if options.scale == "auto" and (
            content.has_fixed_grid or not set(ARRAY_FORMATS).isdisjoint(self.work.formats.values())
        ):
            options = replace(options, scale=1)
        return pipeline.prepare(page.with_masks(recipe.masks or Masks()), options, self.progress)
