"""Does one page: decodes it, applies the recipe, and encodes and stamps what comes of it."""

import hashlib
import io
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
from ..core.statistics import Statistics
from ..core.tones import Picture
from ..formats.content import Content
from ..formats.detection import renamed
from ..formats.seal import SEALED_FORMATS
from ..formats.stamp import KEYWORD, Origin, make_stamp, recipe_of
from ..formats.write import Raster, encode
from ..review.entries import Pictures
from ..review.maps import CHANGE_PALETTE, change_map
from ..sampling.driver import Driver
from .destinations import ANIMATION, CHANGES, PROBABILITY, RESULT
from .recipes import CorruptRecipe, DenoiseRecipe, ModelRecipe, Recipe, SampleRecipe
from .work import Finished, Outcome, Piece, Work

Pieces = Generator[Piece, None, Statistics]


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

    def denoise(self, recipe: DenoiseRecipe) -> Pieces:
        (content, page), formats = self._read(recipe), self.work.formats
        prepared = self._prepare(recipe, content, page)
        shown = page if recipe.wants_pictures else None
        del page  # a grey page is not needed while sampling
        result = pipeline.finish(prepared)
        yield from self._animation(prepared.driver)
        del prepared  # frees the sampler before the pictures are made
        content.dpi, content.labels = result.dpi, result._labels
        facts = result.statistics
        if shown is not None:
            from ..review.pictures import pictures_of

            self.pictures = pictures_of(shown, result)
        yield self._result(content, result.image, facts)
        if format := formats.get(PROBABILITY):
            yield self._piece(PROBABILITY, content.probability(result.probability, format), facts)
        if CHANGES in formats:
            changes = content.plain(change_map(result.observed, result.image))
            yield self._piece(CHANGES, changes._replace(palette=CHANGE_PALETTE), facts)
        return facts

    def sample(self, recipe: SampleRecipe) -> Pieces:
        """The draws are handed on as they come, so that their number costs no memory."""
        stored, options = self.work.page, replace(recipe.options, threads=self.threads)
        if stored and recipe.field is not None:
            content, page = self._read(recipe)
            driver = self._prepare(recipe, content, page).driver
            del page
        else:
            content = Content.of(stored, recipe.dpi)
            field = stored.decode() if stored else np.array(recipe.field)
            driver = pipeline.prepare_field(field, recipe.size, options, self.progress).driver
        batches, format = driver.draws(recipe.count), self.work.formats[RESULT]
        is_series, digits = RESULT in self.work.series, max(4, len(str(recipe.count)))
        if format == "npy":
            yield from (Piece(RESULT, batch.view(np.int8) * 2 - 1) for batch in batches)
        else:
            for number, draw in enumerate((draw for batch in batches for draw in batch), 1):
                work = (
                    self.work if is_series else replace(self.work, place=number, pages=recipe.count)
                )
                one = replace(self, work=work, settings={**self.settings, "draw": number})
                piece = one._result(content, draw, driver.facts_of_draw(number - 1))
                name = renamed(f"draw-{number:0{digits}}", format) if is_series else ""
                yield piece._replace(name=name)
        yield from self._animation(driver)
        return driver.statistics

    def corrupt(self, recipe: CorruptRecipe) -> Pieces:
        # The name, not the content, sets a file apart, so that copies get noise of their own.
        index = self.work.number - 1
        if name := self.work.name_in_folder:
            index += int.from_bytes(hashlib.sha256(os.fsencode(name)).digest()[:6])
        content, page = self._read(recipe)
        result = corrupt(page.ink(), index=index, **asdict(recipe.options))
        yield self._result(content, result.image, result.statistics)
        return result.statistics

    def _read(self, recipe: Recipe) -> tuple[Content, Page]:
        assert self.work.page
        is_probability = isinstance(recipe, ModelRecipe) and recipe.options.model == "probability"
        return Content.read(self.work.page, is_probability=is_probability, dpi=recipe.dpi)

    def _prepare(self, recipe: ModelRecipe, content: Content, page: Page) -> pipeline.Prepared:
        options = replace(recipe.options, threads=self.threads)
        # In a PDF that option admits the grey images, and the bilevel ones are cleaned as ever.
        if options.model == "grey" and content.original is not None:
            options = replace(options, model="auto")
        if content.has_fixed_grid and options.scale not in ("auto", 1):
            raise FileError(
                "an array or a georeferenced image keeps its grid; leave out ", Argument("scale")
            )
        if options.scale == "auto" and (
            content.has_fixed_grid or "npy" in self.work.formats.values()
        ):
            options = replace(options, scale=1)
        return pipeline.prepare(page.with_masks(recipe.masks or Masks()), options, self.progress)

    def _result(self, content: Content, image: Picture, facts: Statistics) -> Piece:
        work, alone = self.work, "draw" not in self.settings or self.work.pages == 1
        raster = content.result(image, work.formats[RESULT], bilevel=work.bilevel, alone=alone)
        return self._piece(RESULT, raster, facts)

    def _piece(self, role: str, raster: Raster, facts: Statistics) -> Piece:
        work, format, stamp = self.work, self.work.formats[role], ""
        if format not in SEALED_FORMATS:
            made = work.input_sha256, recipe_of(self.settings), facts.seed
            origin = Origin(*made, role, work.place, work.pages, raster.digest())
            stamp = make_stamp(origin, self.settings, facts)
        return Piece(role, encode(raster, format, stamp))

    def _animation(self, driver: Driver) -> Iterator[Piece]:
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
