"""From the options about files to a running job."""

import os
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..batch.destinations import (
    ANIMATION,
    RESULT,
    Destination,
    check_distinct,
    check_has_folder,
    names_folder,
    place_named,
)
from ..batch.job import Job
from ..batch.local import LocalWorkers
from ..batch.plan import Plan, Task
from ..batch.recipes import DenoiseRecipe, Recipe, SampleRecipe
from ..batch.run import run_pipeline
from ..batch.workers import Workers
from ..core.arguments import check_whole
from ..core.control import chosen_kernel
from ..core.errors import Argument, FileError, UsageError
from ..core.options import Options
from ..formats.atomic import Place, is_file_place
from ..formats.detection import ARRAY_FORMATS, Format, has_image_suffix
from ..formats.source import DEFAULT_MAX_PIXELS, Source
from .messages import Report
from .process import set_up
from .redo import Redo

if TYPE_CHECKING:
    from ..core.arrays import Bits
    from ..core.masks import Masks


class Batch:
    """The part of a command that is about files. Takes its options out of `given`."""

    def __init__(self, inputs: Sequence[str], given: dict[str, Any]) -> None:
        self.inputs = inputs
        self.output: str = given.pop("output")
        self.format: Format | None = given.pop("format")
        self.stats: str | None = given.pop("stats")
        self.force: bool = given.pop("force")
        self.scheduler: str | None = given.pop("scheduler", None)
        self.animate: str | None = given.pop("animate", None)
        self.report: str | None = given.pop("report", None)
        self.bilevel: bool = given.pop("bilevel")
        self.dpi: tuple[float, float] | None = given.pop("dpi")
        self.page: int | None = given.pop("page")
        self.max_pixels: int = given.pop("max_pixels")
        self.threads: int | None = given.pop("threads")
        self._mask_names: list[str | None] = [given.pop(n, None) for n in ("protect", "missing")]
        self._also_read: list[str | None] = []
        self.has_many_inputs = len(inputs) > 1 or any(map(names_folder, inputs))
        for name in ("max_pixels", "threads", "page"):
            if (value := getattr(self, name)) is not None:
                check_whole(name, value, 1)
        chosen_kernel()

    def masks(self) -> "Masks | None":
        if self._mask_names == [None, None]:
            return None
        from ..core.masks import Masks

        return Masks(
            *(None if name is None else self._read_mask(name) for name in self._mask_names)
        )

    def field_and_couplings(self, uniform: float | None, couplings: str | None) -> tuple[Any, Any]:
        """The field of a graph or a volume is read whole. That of an image stays an input."""
        may_be_volume = uniform is None and Path(self.inputs[0]).is_file()
        if not (couplings or may_be_volume):
            return uniform, None
        from ..formats.matrices import dimensions_of, read_array

        if not couplings and dimensions_of(self.inputs[0]) != 3:
            return uniform, None
        read = partial(read_array, most_sites=self.max_pixels)
        field = read(self.inputs[0], is_matrix=False) if uniform is None else uniform
        self._also_read, self.inputs = [*self.inputs, couplings], []
        return field, read(couplings, is_matrix=True) if couplings else None

    def _read_mask(self, name: str) -> "Bits":
        from ..formats.content import Content
        from ..formats.page import Selection
        from ..formats.read import open_document

        try:
            with ExitStack() as stack:
                document = open_document(Source(name, stack), Selection(self.max_pixels), stack)
                if len(document.entries) > 1:
                    raise FileError("a mask must have one page")
                return Content.of(stored := next(document.pages())).ink(stored)
        except FileError as error:
            raise FileError(f"{name}: ", *error.args) from None

    def run(self, recipe: Recipe, seed_was_drawn: bool = False, **pictures: str | None) -> int:
        recipe = replace(recipe, page=self.page, bilevel=self.bilevel, dpi=self.dpi)
        destinations = self._destinations(recipe, pictures)
        also_read = [name for name in (*self._mask_names, *self._also_read) if name]
        plan = Plan(self.inputs, destinations, recipe.netpbm_suffixes, also_read)
        places = [to.path for to in destinations.values() if not to.is_folder]
        stats, review = (
            self._text_output("stats", self.stats),
            self._text_output("report", self.report),
        )
        places += [place for place in (stats, review) if place is not None]
        folders = [
            to.path for role, to in destinations.items() if to.is_folder and role != ANIMATION
        ]
        check_distinct(places + folders)
        for place in places:
            plan.guard.check(place)

        # The page is written last, when a rerun could no longer fill it.
        if (
            review is not None
            and is_file_place(review)
            and not os.access(review.resolve().parent, os.W_OK)
        ):
            raise FileError(f"cannot write {review}: its folder is read-only")

        report = Report(stats, len(plan) if self.has_many_inputs else None)
        workers: Workers = LocalWorkers(recipe, self.threads, report.progress, set_up)
        if self.scheduler:
            from ..batch.cluster import ClusterWorkers

            workers = ClusterWorkers(recipe, self.threads or 1, self.scheduler)
        job = Job(recipe, plan.guard, self.max_pixels, self.force, seed_was_drawn, tuple(also_read))
        records = run_pipeline(job, plan if self.inputs else [Task(None, destinations)], workers)
        if review is not None:
            from .reviewing import reviewed  # most runs can start without it

            is_book = self.has_many_inputs and not destinations[RESULT].is_folder
            records = reviewed(records, review, self._redo(recipe, is_book))
        return report.follow(records)

    def _redo(self, recipe: Recipe, is_book: bool) -> Redo:
        assert isinstance(recipe, DenoiseRecipe)
        protect, missing = (name and Path(name).absolute() for name in self._mask_names)
        others = {
            "protect": protect,
            "missing": missing,
            "max_pixels": None if self.max_pixels == DEFAULT_MAX_PIXELS else self.max_pixels,
            "bilevel": self.bilevel,
            "dpi": self.dpi and "{:g}x{:g}".format(*self.dpi),
        }
        return Redo(recipe.options, others, is_book)

    def _text_output(self, name: str, text: str | None) -> Place | None:
        place = None if text is None else place_named(text)
        if isinstance(place, Path):
            if has_image_suffix(place.name) or names_folder(text or ""):
                raise UsageError(
                    Argument(name), f" takes a text file, and {text} is not named as one"
                )
            check_has_folder(place)
        return place

    def _check_formats(self, recipe: Recipe, formats: set[Format | None]) -> None:
        keep, is_array = Argument("colour", "keep"), not formats.isdisjoint(ARRAY_FORMATS)
        if (
            isinstance(recipe, SampleRecipe)
            and recipe.shape
            and (formats != {"npy"} or self.animate)
        ):
            one_array = (
                "draws on a graph or in a volume go into one array, with no animation: give "
            )
            raise UsageError(one_array, Argument("output", "FILE.npy"))
        if isinstance(recipe, SampleRecipe) and recipe.states and self.bilevel:
            raise UsageError(Argument("states"), " does not go with ", Argument("bilevel"))
        keeps_colour = isinstance(recipe, DenoiseRecipe) and recipe.options.colour == "keep"
        if "jpeg" in formats and not keeps_colour:
            raise UsageError("a JPEG would blur black and white: use .png, .tif or .pdf, or ", keep)
        if keeps_colour and (is_array or self.bilevel):
            raise UsageError(keep, " does not go with ", Argument("bilevel"), " or an array file")
        for name in ("drop_blank", "split", "paper"):
            if is_array and name in recipe.settings:
                raise UsageError(Argument(name), " does not go with an array file")

    def _destinations(
        self, recipe: Recipe, pictures: dict[str, str | None]
    ) -> dict[str, Destination]:
        is_sample = isinstance(recipe, SampleRecipe)
        if is_sample and self.has_many_inputs:
            raise FileError(f"{self.inputs[0]}: sample takes a file, not a folder")
        destinations = {
            role: Destination.parse(text, self.format, many=self.has_many_inputs)
            for role, text in {RESULT: self.output, **pictures}.items()
            if text is not None
        }
        if self.has_many_inputs and len({to.is_folder for to in destinations.values()}) > 1:
            either = "all folders, or all books named .pdf or .tif"
            raise UsageError(f"with several inputs, the outputs must be {either}")
        if is_sample and destinations[RESULT].is_folder and self.format in ARRAY_FORMATS:
            raise UsageError("draws go into one array: give ", Argument("output", "FILE.npy"))
        self._check_formats(recipe, {to.format for to in destinations.values()})
        if (text := self.animate) is not None:
            assert isinstance(recipe.options, Options)
            if self.has_many_inputs:
                raise UsageError("--animate needs a single input")
            if recipe.options.is_forward:
                method = recipe.options.method
                raise UsageError(f"--animate shows coupled chains, and {method} has none")
            if not names_folder(text) and not text.lower().endswith(".gif"):
                raise UsageError("--animate needs a .gif file, or a folder")
            destinations[ANIMATION] = Destination(place_named(text), None, names_folder(text))
        return destinations
