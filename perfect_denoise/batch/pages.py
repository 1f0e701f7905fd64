"""Does one page: decodes it, applies the recipe, and hands on what comes of it."""

import hashlib
import os
import time
from collections.abc import Generator, Iterator, Mapping
from dataclasses import asdict, dataclass, replace

import numpy as np

from .. import pipeline, stacks
from ..api import corrupt
from ..core.arrays import Values
from ..core.control import Progress
from ..core.errors import Argument, FileError
from ..core.masks import Masks
from ..core.page import Page
from ..core.stack import Stack
from ..core.statistics import Statistics
from ..formats.content import Content
from ..formats.detection import ARRAY_FORMATS, renamed
from ..formats.stacks import read_stack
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
        if isinstance(page, Stack):
            labelled = self._prepare_stack(recipe, page)
            del page
            return (yield from self._denoise_stack(recipe, labelled))
        prepared = self._prepare(recipe, content, page)
        shown = page if recipe.wants_pictures else None
        may_drop = recipe.drop_blank and page.freedom == "free" and not content.has_fixed_grid
        del page  # a grey page is not needed while sampling
        result = pipeline.finish(prepared, wants_probability=PROBABILITY in formats)
        yield from self._make.animation(prepared.driver)
        del prepared  # frees the sampler before the pictures are made
        content.dpi, content.labels = result.dpi, result._labels
        facts = result.statistics
        if shown is not None:
            from ..review.pictures import pictures_of

            self.pictures = pictures_of(shown, result)
        if may_drop and facts.blank:
            yield Blank()
        yield self._make.cleaned(content, result)
        if format := formats.get(PROBABILITY):
            yield self._make.piece(
                PROBABILITY, content.probability(result.probability, format), facts
            )
        if CHANGES in formats:
            yield self._make.changes(content, result.observed, result.image, facts)
        return facts

    def sample(self, recipe: SampleRecipe) -> Pieces:
        """The draws are handed on as they come, so that their number costs no memory."""
        stored, options = self.work.page, replace(recipe.options, threads=self.threads)
        format, is_series = self.work.formats[RESULT], RESULT in self.work.series
        batches: Iterator[Values] | None = None
        if stored and recipe.field is not None:
            content, page = self._read(recipe)
            if isinstance(page, Stack):
                labelled = self._prepare_stack(recipe, page)
                driver, batches = labelled.driver, stacks.draws(labelled, recipe.count)
                is_spins = labelled.is_binary and format in ARRAY_FORMATS
                batches = map(labelled.is_black if is_spins else labelled.written, batches)
            else:
                driver = self._prepare(recipe, content, page).driver
            del page
        else:
            content = Content.of(stored, recipe.dpi)
            field = stored.decode() if stored else np.array(recipe.field)
            driver = pipeline.prepare_field(
                field, recipe.size, options, self.progress, recipe.couplings
            ).driver
        is_labelled, digits = batches is not None, max(4, len(str(recipe.count)))
        batches = batches or driver.draws(recipe.count)
        if format in ARRAY_FORMATS:
            for batch in batches:
                if batch.dtype == np.bool_:
                    # In place, since fresh memory for a page costs a fifth of its draw.
                    batch = batch.view(np.int8)
                    batch += batch
                    batch -= 1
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
        assert self.work.page
        content, page = Content.read(self.work.page, dpi=recipe.dpi)
        result = corrupt(page.ink(), index=index, **asdict(recipe.options))
        yield self._make.result(content, result.image, result.statistics)
        return result.statistics

    def _read(self, recipe: ModelRecipe) -> tuple[Content, Page | Stack]:
        work, model = self.work, recipe.options.model
        assert work.page
        if work.axes is None:
            return Content.read_for(model, work.page, recipe.dpi)
        return Content.of(work.page, recipe.dpi), read_stack(
            work.slices, work.axes, model == "probability"
        )

    def _prepare(self, recipe: ModelRecipe, content: Content, page: Page) -> pipeline.Prepared:
        options = replace(recipe.options, threads=self.threads)
        # In a PDF that option admits the grey images, and the bilevel ones are cleaned as ever.
        if options.model == "grey" and content.original is not None:
            options = replace(options, model="auto")
        moves = {
            "scale": options.scale not in ("auto", 1),
            "crop": options.crop,
            "deskew": options.deskew,
        }
        for name in filter(moves.get, moves if content.has_fixed_grid else ()):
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

    def _prepare_stack(self, recipe: ModelRecipe, stack: Stack) -> stacks.Labelled:
        if ANIMATION in self.work.formats:
            raise FileError("an image of many labels has no animation")
        options = replace(recipe.options, threads=self.threads)
        return stacks.prepare(stack, recipe.masks or Masks(), options, self.progress)

    def _denoise_stack(self, recipe: DenoiseRecipe, labelled: stacks.Labelled) -> Pieces:
        if self.work.bilevel and not labelled.is_binary:
            raise FileError("its labels do not fit in one bit; give ", Argument("format", "tiff"))
        result, work = stacks.finish(labelled), self.work
        facts, is_map, slices = (
            result.statistics,
            labelled.stack.is_probability,
            work.slices or [work.page],
        )
        for number, (stored, at) in enumerate(
            zip(slices, np.ndindex(result.image.shape[:-2]), strict=True)
        ):
            own = replace(work, place=number + 1, pages=len(slices)) if work.slices else work
            make, content = PieceMaker(own, self.settings), Content.of(stored, recipe.dpi)
            if work.bilevel:
                yield make.result(content, result.image[at] ^ is_map, facts)
            else:
                yield make.labels(content, result.mask[at], facts)
            if format := work.formats.get(PROBABILITY):
                chances = result.probability[at]
                chances = 1 - chances if is_map and format not in ARRAY_FORMATS else chances
                yield make.piece(PROBABILITY, content.probability(chances, format), facts)
            if CHANGES in work.formats:
                yield make.changes(content, result.observed[at], result.image[at], facts)
        return facts
