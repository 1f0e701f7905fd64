"""Runs `sample`, writing the draws as they come so that their number costs no memory."""

import time
from collections.abc import Iterator
from dataclasses import dataclass

from ..analysis.masks import Masks
from ..control import Progress
from ..errors import FileError, PerfectDenoiseError, UsageError
from ..formats.atomic import Draft, writing
from ..formats.detection import Format, renamed
from ..formats.read import Dpi, open_document
from ..formats.stamp import make_stamp
from ..formats.write import PageWriter
from ..options import Options
from ..posterior import Posterior
from .outputs import Destination, InputGuard
from .recipes import mask_digests, write_animation
from .records import Record


@dataclass(frozen=True)
class SampleRun:
    options: Options
    masks: Masks
    count: int
    to: Destination
    animation: Destination | None
    guard: InputGuard
    max_pixels: int

    def records(
        self, source: str | None, size: tuple[int, int] | None, field: float, progress: Progress
    ) -> Iterator[Record]:
        """Draw from the posterior of `source`, or from the prior of this size and field."""
        start = time.perf_counter()
        try:
            if source is None:
                assert size
                posterior = self._run_prior(size, field, progress)
            else:
                posterior = self._run_posterior(source, progress)
            if self.animation:
                write_animation(posterior, self.animation)
        except PerfectDenoiseError as error:
            yield Record.of_failure(error, source, self.to.name, 1, time.perf_counter() - start)
        else:
            seconds = time.perf_counter() - start
            yield Record(source, self.to.name, "ok", 1, posterior.statistics, seconds)

    def _run_prior(self, size: tuple[int, int], field: float, progress: Progress) -> Posterior:
        format = self._format("png")
        if size[0] * size[1] > self.max_pixels:
            raise FileError(f"the size is over the limit of {self.max_pixels:,} (--max-pixels)")
        posterior = Posterior.of_nothing(size, field, self.options, progress)
        self._write(posterior, format, None, None)
        return posterior

    def _run_posterior(self, source: str, progress: Progress) -> Posterior:
        with open_document(source, self.max_pixels) as document:
            format = self._format(document.output_format)
            if (pages := len(document.page_pixels)) > 1:
                raise FileError(f"sample takes one page, not {pages}; split the file first")
            sha256, page = document.sha256, next(document.pages())
        posterior = Posterior.of_picture(page.picture, self.options, self.masks, progress)
        self._write(posterior, format, sha256, page.dpi)
        return posterior

    def _format(self, like_input: Format) -> Format:
        format = self.to.format or ("png" if self.to.is_folder else like_input)
        if format == "png" and self.count > 1 and not self.to.is_folder:
            raise UsageError(
                f"{self.count} draws do not fit in one PNG; use a folder, .npy or .tif"
            )
        return format

    def _write(
        self, posterior: Posterior, format: Format, sha256: str | None, dpi: Dpi | None
    ) -> None:
        settings = {
            "command": "sample",
            **self.options.affecting_pixels(),
            **mask_digests(self.masks),
        }

        def stamp(number: int) -> str:
            return make_stamp(
                sha256, settings | {"draw": number + 1}, posterior.facts_of_draw(number)
            )

        batches = posterior.draws(self.count)
        numbered = enumerate(draw for batch in batches for draw in batch)
        if self.to.path and self.to.is_folder:
            digits = max(4, len(str(self.count)))
            for number, draw in numbered:
                path = self.to.path / renamed(f"draw-{number + 1:0{digits}}", format)
                self.guard.check(path)
                with writing(path), Draft(path) as draft:
                    PageWriter(draft.file, format).add(draw, stamp(number), dpi)
                    draft.publish()
            return
        with writing(self.to.path), Draft(self.to.path) as draft:
            writer = PageWriter(draft.file, format, self.count)
            if format == "npy":
                for batch in batches:
                    writer.add(batch)
            else:
                for number, draw in numbered:
                    writer.add(draw, stamp(number), dpi)
            draft.publish()
