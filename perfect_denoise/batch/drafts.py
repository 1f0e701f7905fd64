"""One output file, written a page at a time."""

from contextlib import ExitStack
from pathlib import Path

from ..formats.atomic import Draft, writing
from ..formats.detection import Format
from ..formats.read import Dpi
from ..formats.write import PageWriter, Raster


class Output:
    """It is dropped when `stack` closes, unless it has been published."""

    def __init__(
        self, path: Path | None, format: Format, pages: int | None, stack: ExitStack
    ) -> None:
        with writing(path):
            self.draft = stack.enter_context(Draft(path))
        self._writer = PageWriter(self.draft.file, format, pages)

    def add(self, raster: Raster, stamp: str = "", dpi: Dpi | None = None) -> None:
        with writing(self.draft.path):
            self._writer.add(raster, stamp, dpi)

    def publish(self) -> None:
        with writing(self.draft.path):
            self.draft.publish()
