"""Does one file: decides whether it needs doing, runs its pages, and publishes its outputs."""

import time
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass

from ..control import Progress
from ..errors import Argument, FileError
from ..formats.atomic import writing
from ..formats.read import Document, open_document
from ..formats.stamp import Origin, make_stamp, read_origin, recipe_of
from ..statistics import Statistics
from .drafts import Output
from .outputs import Destination
from .plan import RESULT, Task
from .recipes import Recipe, Work
from .records import Record


@dataclass(frozen=True)
class Job:
    recipe: Recipe
    max_pixels: int
    force: bool = False
    # With a drawn seed, any earlier seed's output in a folder counts as done.
    seed_was_drawn: bool = False

    def run(
        self,
        task: Task,
        threads: int,
        progress: Progress | None = None,
        most_pixels: float = float("inf"),
    ) -> Iterator[Record]:
        """Yield a record as each page finishes. Yield nothing, and do nothing, if the file has
        more than `most_pixels` in all."""
        recipe, output, start = self.recipe, task.output_name, time.perf_counter()
        page = 1 if recipe.streams else None
        try:
            if task.problem:
                raise FileError(task.problem)
            with ExitStack() as stack:
                document, outputs = None, {}
                if task.source is not None:
                    document = stack.enter_context(open_document(task.source, self.max_pixels))
                recipe.check(task, document, self.max_pixels)
                if document and not recipe.streams:
                    if self._is_done(task, document):
                        yield Record(task.source, output, "skipped")
                        return
                    if sum(document.page_pixels) > most_pixels:
                        return
                    outputs = {
                        role: _open(to, document, stack) for role, to in task.outputs.items()
                    }
                count, pages = (
                    (len(document.page_pixels), document.pages()) if document else (1, iter(()))
                )
                for page in range(1, count + 1):
                    facts = self._run_page(
                        Work(task, document, next(pages, None), page, threads, progress), outputs
                    )
                    if document and page == count:
                        self._publish(task, document, outputs)
                    seconds = time.perf_counter() - start
                    yield Record(
                        task.source, output, "ok", page, facts, seconds, is_last=page == count
                    )
                    start = time.perf_counter()
        except BrokenPipeError:
            raise
        # Whatever goes wrong with one file, the rest of the batch goes on.
        except Exception as error:
            yield Record.of_failure(error, task.source, output, page, time.perf_counter() - start)

    def _run_page(self, work: Work, outputs: dict[str, Output]) -> Statistics:
        made = self.recipe.apply(work)
        for role, output in outputs.items():
            stamp = make_stamp(work.sha256, self.recipe.settings, made.statistics)
            output.add(made.rasters[role], stamp, work.dpi)
        return made.statistics

    def _publish(self, task: Task, document: Document, outputs: dict[str, Output]) -> None:
        # The result goes last: once it is there, the file is done.
        for role in sorted(outputs, key=lambda role: role == RESULT):
            to, draft = task.outputs[role], outputs[role].draft
            with writing(to.path):
                try:
                    draft.publish(replace=self.force or not to.is_folder)
                except FileExistsError:
                    # Another run may have taken the name since it was checked.
                    self._earlier_origin(to, document)
                    draft.publish()

    def _is_done(self, task: Task, document: Document) -> bool:
        if self.force:
            return False
        origins = [self._earlier_origin(to, document) for to in task.outputs.values()]
        wanted = document.sha256, recipe_of(self.recipe.settings)
        any_seed = self.seed_was_drawn and task.name_in_folder
        return not self.recipe.animation and all(
            origin
            and origin[:2] == wanted
            and (any_seed or origin.seed == self.recipe.options.seed)
            for origin in origins
        )

    def _earlier_origin(self, to: Destination, document: Document) -> Origin | None:
        """Raises if a file in a folder is not this input's to replace."""
        with writing(to.path):
            if to.path is None or not to.path.is_file():
                return None
            origin = read_origin(to.path)
        if to.is_folder and (origin is None or origin.input_sha256 != document.sha256):
            maker = "from other content" if origin else "by something else"
            raise FileError(
                f"{to.path} was made {maker}, and is left alone; ",
                Argument("force"),
                " replaces it",
            )
        return origin


def _open(to: Destination, document: Document, stack: ExitStack) -> Output:
    format, pages = to.format or document.output_format, len(document.page_pixels)
    if format == "png" and pages > 1:
        raise FileError(
            f"its {pages} pages do not fit in one PNG; use .tif or ", Argument("format", "tiff")
        )
    return Output(to.path, format, pages if pages > 1 else None, stack)
