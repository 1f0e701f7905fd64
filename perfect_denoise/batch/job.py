"""Does one file: decides whether it needs doing, runs its pages, and publishes its outputs."""

import time
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace

from ..control import Progress
from ..errors import FileError
from ..formats.atomic import Draft, writing
from ..formats.read import Document, Page, open_document
from ..formats.stamp import Origin, make_stamp, read_origin, recipe_of
from ..formats.write import PageWriter
from .outputs import Destination
from .plan import RESULT, Task
from .recipes import Recipe
from .records import Record


@dataclass(frozen=True)
class Job:
    recipe: Recipe
    max_pixels: int
    force: bool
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
        output, page, start = task.output_name, None, time.perf_counter()
        try:
            if task.problem:
                raise FileError(task.problem)
            with open_document(task.source, self.max_pixels) as document, ExitStack() as stack:
                if self._is_done(task, document):
                    yield Record(task.source, output, "skipped")
                    return
                if sum(document.page_pixels) > most_pixels:
                    return
                drafts = {role: _Output(to, document, stack) for role, to in task.outputs.items()}
                pages = document.pages()
                for page in range(1, len(document.page_pixels) + 1):
                    record = self._run_page(
                        task, document, next(pages), page, drafts, threads, progress
                    )
                    if record.is_last:
                        self._publish(task, document, drafts)
                    yield replace(record, seconds=time.perf_counter() - start)
                    start = time.perf_counter()
        except BrokenPipeError:
            raise
        # Whatever goes wrong with one file, the rest of the batch goes on.
        except Exception as error:
            yield Record.of_failure(error, task.source, output, page, time.perf_counter() - start)

    def _run_page(
        self,
        task: Task,
        document: Document,
        page: Page,
        number: int,
        drafts: dict[str, "_Output"],
        threads: int,
        progress: Progress | None,
    ) -> Record:
        made = self.recipe.apply(page.picture, task, number, threads, progress)
        stamp = make_stamp(document.sha256, self.recipe.settings, made.statistics)
        for role, output in drafts.items():
            with writing(output.draft.path):
                output.writer.add(made.rasters[role], stamp, page.dpi)
        is_last = number == len(document.page_pixels)
        return Record(task.source, task.output_name, "ok", number, made.statistics, is_last=is_last)

    def _publish(self, task: Task, document: Document, drafts: dict[str, "_Output"]) -> None:
        # The result goes last: once it is there, the file is done.
        for role in sorted(drafts, key=lambda role: role == RESULT):
            to, draft = task.outputs[role], drafts[role].draft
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
            origin and origin[:2] == wanted and (any_seed or origin.seed == self.recipe.seed)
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
            raise FileError(f"{to.path} was made {maker}, and is left alone; --force replaces it")
        return origin


class _Output:
    def __init__(self, to: Destination, document: Document, stack: ExitStack) -> None:
        format, pages = to.format or document.output_format, len(document.page_pixels)
        if format == "png" and pages > 1:
            raise FileError(f"its {pages} pages do not fit in one PNG; use .tif or --format tiff")
        with writing(to.path):
            self.draft = stack.enter_context(Draft(to.path))
        self.writer = PageWriter(self.draft.file, format, pages if pages > 1 else None)
