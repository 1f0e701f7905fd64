"""Does one page: decodes it, applies the recipe, and hands on what comes of it."""

import hashlib
import os
import time
from collections.abc import Generator, Iterator, Mapping
from dataclasses import asdict, dataclass, field, replace

import numpy as np

from .. import pipeline
from ..api import corrupt
from ..core.control import Progress
from ..core.errors import Argument, FileError
from ..core.masks import Masks
from ..core.options import MOVING_OPTIONS
from ..core.page import Page
from ..core.result import Result
from ..core.statistics import Statistics
from ..fields.given import driver_for
from ..formats.content import Content
from ..formats.detection import ARRAY_FORMATS, renamed
from ..intake import ALONE
from ..review.entries import Pictures
from .destinations import ANIMATION, CHANGES, PROBABILITY, RESULT
from .pieces import PieceMaker
from .recipes import CorruptRecipe, DenoiseRecipe, ModelRecipe, Recipe, SampleRecipe
from .work import Blank, Finished, Outcome, Piece, Work

Pieces = Generator[Piece, None, Statistics]


def do_page(recipe: Recipe, work: Work, threads: int, progress: Progress | None) -> Outcome:
    job = _PageJob(work, recipe.settings, threads, progress)
    match recipe:
        case DenoiseRecipe():
            yield from job.denoise(recipe)
        case SampleRecipe():
            yield job.finished((yield from job.sample(recipe)))
        case CorruptRecipe():
            yield job.finished((yield from job.corrupt(recipe)))


@dataclass
class _PageJob:
    work: Work
    settings: Mapping[str, object]
    threads: int
    progress: Progress | None
    start: float = field(default_factory=time.perf_counter)

    def finished(self, facts: Statistics, pictures: Pictures | None = None) -> Finished:
        start, self.start = self.start, time.perf_counter()
        return Finished(facts, self.start - start, pictures)

    @property
    def _make(self) -> PieceMaker:
        return PieceMaker(self.work, self.settings)

    def denoise(self, recipe: DenoiseRecipe) -> Outcome:
        (content, page), formats = self._read(recipe), self.work.formats
        waiting = self._prepare(recipe, content, page)
        shown = page if recipe.wants_pictures and not page.is_stack else None
        may_drop = recipe.drop_blank and page.freedom == "free" and not content.has_fixed_grid
        del page  # a grey page is not needed while sampling
        while waiting:
            result = pipeline.finish(waiting[0], wants_probability=PROBABILITY in formats)
            # This frees the sampler before the pictures are made.
            yield from self._make.animation(waiting.pop(0).driver)
            facts, pictures = result.statistics, None
            if shown is not None:
                from ..review.pictures import pictures_of

                pictures = pictures_of(shown, result)
            if may_drop and facts.blank:
                yield Blank(facts.part)
            yield from self._pieces(content, result, recipe)
            del result
            yield self.finished(facts, pictures)

    def _pieces(self, content: Content, whole: Result, recipe: DenoiseRecipe) -> Iterator[Piece]:
        work, facts = self.work, whole.statistics
        for number, (stored, result) in enumerate(zip(work.slices, whole._slices(), strict=True)):
            make = PieceMaker(replace(work, place=work.place + number), self.settings)
            # A turn or a margin makes the file's own tags of resolution false.
            is_changed = facts.rotation or recipe.options.paper
            metadata = Content.of(stored, result.dpi if is_changed else recipe.dpi).metadata
            metadata = metadata.excerpted() if recipe.options.split else metadata
            own = replace(content, metadata=metadata, dpi=result.dpi, labels=result._labels)
            yield make.cleaned(own, result)
            if format := work.formats.get(PROBABILITY):
                chances = own.probability(result.probability, format)
                yield make.piece(PROBABILITY, chances, facts, 255 * (own.kind != "map"))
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
            pull = stored.decode() if stored else np.array(recipe.field)
            prepared = pipeline.Prepared(
                driver_for(
                    pull, recipe.size, recipe.couplings, recipe.states, options, self.progress
                )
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
                elif is_labelled:
                    batch = content.labelled(batch, format).values
                yield Piece(RESULT, batch if batch.ndim > 2 else batch[:, None])
        else:
            for number, draw in enumerate((draw for batch in batches for draw in batch), 1):
                work = (
                    self.work if is_series else replace(self.work, place=number, pages=recipe.count)
                )
                one = PieceMaker(work, {**self.settings, "draw": number})
                facts = driver.facts_of_draw(number - 1)
                write = one.states if recipe.states else one.labels if is_labelled else one.result
                piece = write(content, draw, facts)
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
        moves = ["scale"] * (options.scale not in ("auto", 1))
        moves += [name for name in MOVING_OPTIONS if getattr(options, name)]
        for name in moves if content.has_fixed_grid and not page.is_stack else ():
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
