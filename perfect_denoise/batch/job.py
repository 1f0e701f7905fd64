"""One input file: whether it needs doing, the work that it holds, and collecting what returns."""

import math
import time
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from itertools import islice
from typing import TYPE_CHECKING

from ..core.errors import Argument, ClusterError, FileError, Message, UsageError
from ..formats.atomic import is_file_place
from ..formats.axes import Axes
from ..formats.detection import ARRAY_FORMATS, Format, format_like
from ..formats.stamp import Origin, recipe_of
from .destinations import ANIMATION, RESULT, SINGLE_FORMATS, InputGuard
from .earlier import check_replaceable, origin_at
from .inputs import Book, PartError, SingleFile
from .plan import Task
from .recipes import ModelRecipe, Recipe, SampleRecipe
from .records import Record
from .work import Blank, Finished, Work
from .workers import Workers

if TYPE_CHECKING:
    from ..formats.page import Document, Selection
    from ..intake import Stacking
    from .outputs import Outputs


@dataclass(frozen=True)
class Job:
    """What holds for every file of a run."""

    recipe: Recipe
    guard: InputGuard
    max_pixels: int
    force: bool = False
    # With a drawn seed, any earlier seed's output in a folder counts as done.
    seed_was_drawn: bool = False
    # Masks, fields and couplings, which show in the outputs as the inputs do.
    also_read: tuple[str, ...] = ()


class FileJob:
    def __init__(self, job: Job, task: Task) -> None:
        self._job, self._task, self._stack = job, task, ExitStack()
        self._names = task.source, task.output_name
        self._source: SingleFile | Book | None = None
        self._outputs: Outputs
        self.has_ended = self._has_kept_a_page = False

    def end(self) -> None:
        self.has_ended = True
        # On a full disk a temporary file fails again as it closes, and that has been reported.
        with suppress(OSError):
            self._stack.close()

    def steps(self) -> Iterator[Work | Record]:
        """Each is to be done, or only to be reported."""
        task = self._task
        try:
            if task.problem:
                raise FileError(task.problem)
            for to in task.outputs.values():
                self._job.guard.check(to.path)
            if task.parts:
                self._source = Book(task.parts, self._stack)
            elif task.source is not None:
                self._source = SingleFile(task.source, self._stack)
            if self._is_done():
                self._stack.close()
                yield Record(*self._names, "skipped", is_logged=not task.was_found)
                return
            for step in self._cut():
                yield step
                if self.has_ended:
                    return
        except PartError as error:
            yield Record.of_failure(error, error.source, task.output_name)
        except Exception as error:
            yield Record.of_failure(error, *self._names)

    def collect(self, work: Work, workers: Workers) -> list[Record]:
        """A record for the page, or for each half of a spread."""
        start, records = time.perf_counter(), list[Record]()
        left, is_dropped = None, False
        try:
            for made in workers.take():
                if isinstance(made, Finished):
                    records.append(self._record_of(work, made, is_dropped, left))
                    self._has_kept_a_page |= not is_dropped
                    self._outputs.note(made.statistics)
                    left, is_dropped = None, False
                elif isinstance(made, Blank):
                    is_dropped = self._has_kept_a_page or work.pages_left > 0 or made.part == 1
                elif is_dropped and made.role != ANIMATION:
                    self._outputs.drop(made.role, made.part)
                else:
                    left = self._outputs.add(made) or left
            if not work.pages_left:
                self._publish()
        except (BrokenPipeError, ClusterError):
            raise
        except Exception as error:
            failure = Record.of_failure(error, work.source, self._task.output_name, work.number)
            return [replace(failure, seconds=time.perf_counter() - start)]
        return records

    def _record_of(
        self, work: Work, made: Finished, is_dropped: bool, left: Message | None
    ) -> Record:
        part = made.statistics.part
        names, to_come = (work.source, self._outputs.name_of(part)), work.pages_left + (part == 1)
        record = Record(*names, "ok", work.number, dropped=is_dropped, **made._asdict())
        record = Record(*names, "skipped", work.number, reason=left) if left else record
        return replace(record, pages_left=to_come, is_last=not to_come)

    def _publish(self) -> None:
        if self._source:
            self._source.check_unchanged()
        self._outputs.publish()

    def _is_done(self) -> bool:
        job, task, recipe = self._job, self._task, self._job.recipe
        if job.force or not self._source or isinstance(recipe, SampleRecipe):
            return False
        wanted = recipe_of(recipe.settings)
        # Every result of 0.1.0 was bilevel, without the option.
        formerly = recipe_of(replace(recipe, bilevel=False).settings) if recipe.bilevel else wanted
        any_seed = job.seed_was_drawn and task.name_in_folder
        for role, origin in self._earlier():
            if not origin or (origin.input_sha256, origin.kind) != (self._source.sha256, role):
                return False
            if origin.recipe != (wanted if origin.pixels_sha256 else formerly):
                return False
            if not any_seed and origin.seed != recipe.options.seed:
                return False
            if origin.pages == 0:
                break  # a PDF with nothing to clean has no pictures of the cleaning
        return True

    def _earlier(self) -> Iterator[tuple[str, Origin | None]]:
        """What is at each output's name, or else at those of its halves."""
        settings = self._job.recipe.settings
        for role, to in self._task.outputs.items():
            found = [origin_at(to)]
            if "split" in settings and is_file_place(to.path):
                halves = [origin_at(to.half(part)) for part in (1, 2)]
                halves = [h for h in halves if h] if "drop_blank" in settings else halves
                recipe = recipe_of(settings)
                if not (found[0] and found[0].recipe == recipe) and halves:
                    found = halves
            yield from ((role, origin) for origin in found)

    def _cut(self) -> Iterator[Work | Record]:
        work = self._template()
        source = self._source
        if source:
            work = replace(work, pages=source.open(self._selection(work.formats[RESULT])))
        document = source.document if source else None
        series = self._series_in(document) or [(Axes((work.pages,)), None)]
        is_volume = any(stacking and stacking.volume_reason for _, stacking in series)
        self._prepare_outputs(work, document, series[0][0] if is_volume else None)
        if not source:
            yield work
            return
        if not work.pages:
            self._publish()
        left = document.left if document else []
        for place, (number, _, reason) in enumerate(left, 1):
            is_last = not work.pages and place == len(left)
            yield Record(*self._names, "skipped", number, reason=reason, is_last=is_last)
        leaves, place = source.leaves(), 1
        for axes, stacking in series:
            together = axes.pages if stacking and stacking.volume_reason else 1
            for _ in range(axes.pages // together):
                names, entries, pages = zip(*islice(leaves, together), strict=True)
                yield replace(
                    work,
                    source=names[0],
                    slices=pages,
                    pixels=sum(entry.pixels for entry in entries),
                    place=place,
                    number=entries[0].page or 1,
                    # In a book, a page's place sets it apart as its file's name does in a folder.
                    name_in_folder=str(place) if self._task.parts else work.name_in_folder,
                    stacking=stacking,
                    axes=axes,
                )
                place += together

    def _series_in(self, document: "Document | None") -> list[tuple[Axes, "Stacking | None"]]:
        """The selected pages in series, each judged as a whole."""
        recipe, most = self._job.recipe, self._job.max_pixels
        if not (
            document
            and isinstance(recipe, ModelRecipe)
            and any(a.pages > 1 for a in document.series)
        ):
            return []
        from ..formats.content import stacking_of

        options, slices, found, first = recipe.options, document.slices(), [], 0
        is_by_slice = options.is_for_slices or recipe.masks or ANIMATION in self._task.outputs
        for axes in document.series:
            stacking, first = stacking_of(slices, axes, options.model), first + axes.pages
            if is_by_slice or recipe.page:
                stacking = stacking._replace(volume_reason="")
            if recipe.page and recipe.page <= first:
                return [(Axes(), stacking)]
            if (
                stacking.volume_reason
                and (voxels := axes.pages * document.entries[first - 1].pixels) > most
            ):
                over = f"the volume is too large: {voxels:,} voxels is over the limit ("
                raise FileError(over, Argument("max_pixels"), ")")
            found.append((axes, stacking))
        return [*found]

    def _template(self) -> Work:
        """What the work of all the pages has in common."""
        task, source, recipe = self._task, self._source, self._job.recipe
        series = frozenset(
            role
            for role, to in task.outputs.items()
            if to.is_folder and role not in recipe.netpbm_suffixes
        )
        formats: dict[str, Format] = {
            role: to.format
            or format_like(source.kind if source and role not in (*series, ANIMATION) else None)
            for role, to in task.outputs.items()
        }
        # Of the netpbm formats, only those that may be grey can hold a mask's values.
        result = task.outputs[RESULT]
        is_pbm = result.format == "pbm" and not result.name.lower().endswith((".pgm", ".pnm"))
        sha256 = source.sha256 if source else None
        return Work(
            task.source, sha256, task.name_in_folder, formats, series, recipe.bilevel or is_pbm
        )

    def _prepare_outputs(
        self, work: Work, document: "Document | None", volume: Axes | None
    ) -> None:
        from .outputs import Outputs  # a run that skips every file needs none of what this imports

        job, recipe = self._job, self._job.recipe
        formats = {role: work.formats[role] for role in work.formats.keys() - work.series}
        self._check_room(work.pages, formats, document, volume)
        whole = document.array_shape if document else None
        axes = (document and document.axes) or (
            Axes((work.pages,), "I") if work.pages > 1 else Axes()
        )
        if isinstance(recipe, SampleRecipe):
            whole = recipe.shape and (recipe.count, *recipe.shape)
            axes = axes.repeated(recipe.count)._replace(is_declared=False)
        seed = recipe.options.seed or 0
        self._outputs = Outputs(
            (*self._task.sources, *job.also_read),
            self._task.outputs,
            work.formats,
            document,
            axes,
            whole,
            Origin(work.input_sha256, recipe_of(recipe.settings), seed, pages=work.pages),
            recipe.settings,
            job.force,
            self._stack,
            job.guard,
            self._task.rival,
        )
        for role, to in self._task.outputs.items():
            if role in work.series:
                self._outputs.prepare_series(role)
            elif not job.force:
                check_replaceable(to, role, work.input_sha256, is_book=bool(self._task.parts))

    def _selection(self, format: Format) -> "Selection":
        from ..formats.page import Selection

        assert self._source
        recipe = self._job.recipe
        in_place = self._source.kind == "PDF" and format == "pdf"
        return Selection(
            self._job.max_pixels,
            recipe.page,
            in_place=in_place and not isinstance(recipe, SampleRecipe),
            greys=recipe.takes_greys,
            as_shown=bool(recipe.settings.keys() & {"rotate", "split"}),
        )

    def _check_room(
        self,
        pages: int,
        formats: dict[str, Format],
        document: "Document | None",
        volume: Axes | None,
    ) -> None:
        """Raises if one of these files cannot take all that is to go into it."""
        recipe, most = self._job.recipe, self._job.max_pixels
        single = {formats[role] for role in formats.keys() - {ANIMATION}} & {*SINGLE_FORMATS}
        if not isinstance(recipe, SampleRecipe):
            if single and pages > 1:
                too_many = (
                    f"its {pages} pages do not fit in one {min(single).upper()}; use .tif or "
                )
                raise FileError(too_many, Argument("format", "tiff"))
            is_array = not set(formats.values()).isdisjoint(ARRAY_FORMATS)
            if is_array and document and len(document.series) > 1 and not document.axes:
                raise FileError("its series differ, and do not fit in one array; write a TIFF")
            return
        if single and recipe.count > 1:
            raise UsageError(
                f"{recipe.count} draws do not fit in one PNG; use a folder, .npy or .tif"
            )
        if recipe.size and math.prod(recipe.size) > most:
            raise FileError(
                f"the size is over the limit of {most:,} (", Argument("max_pixels"), ")"
            )
        if volume and formats.get(RESULT) not in ARRAY_FORMATS:
            raise FileError(
                "the draws of a volume go into one array: give ", Argument("output", "FILE.npy")
            )
        if pages > (volume.pages if volume else 1):
            raise FileError(
                f"sample takes one page, not {pages}; choose it with ", Argument("page")
            )
