"""An input file as a sequence of pages."""

from collections.abc import Iterator
from contextlib import ExitStack
from importlib import import_module

from ..core.errors import FileError
from .detection import SIGNATURES
from .page import Document, Header, Selection, StoredPage
from .source import Source, reading

READERS = {
    "TIFF": ".tiff",
    "netpbm": ".netpbm",
    "NPY": ".npy",
    "NIfTI": ".nifti",
    "gzipped NIfTI": ".nifti",
}


def open_document(source: Source, selection: Selection, stack: ExitStack) -> Document:
    """Each kind of file has a library of its own, which the others need not wait for."""
    if not source.kind:
        known = f"not a kind of image that can be read: {', '.join(SIGNATURES)}"
        raise FileError(known if source.head else "the file is empty")
    if source.kind == "PDF":
        from .pdf.document import PdfDocument

        return PdfDocument(source, selection, stack)
    return _ImageFile(source, selection)


class _ImageFile(Document):
    def __init__(self, source: Source, selection: Selection) -> None:
        super().__init__(selection)
        self._source, self._count, self._largest = source, 0, 0
        with reading():
            for width, height, _, shape, series, nifti in self._headers():
                self.series, self.nifti = series, nifti
                self.array_shape = None if selection.page else shape
                self._largest = max(self._largest, width * height)
                self._count += 1
                if selection.page in (None, self._count):
                    self.add_entry(self._count, width, height)
        if not self._count:
            raise FileError("the file is damaged or cut off (it has no page)")
        selection.check_page(self._count)
        # One page of a stack is judged with the others, but not one page of a document.
        is_apart = selection.page and not all(axes.is_declared for axes in self.series)
        is_whole = sum(axes.pages for axes in self.series) == self._count
        if is_apart or not is_whole or self._largest > selection.max_pixels:
            self.series = ()

    def slices(self) -> Iterator[StoredPage]:
        with reading():
            yield from (header.cut() for header in self._headers())

    def pages(self) -> Iterator[StoredPage]:
        with reading():
            for number, header in zip(range(1, self._count + 1), self._headers(), strict=True):
                if self.selection.page in (None, number):
                    page = header.cut()
                    if len(self.entries) < self._count:
                        page.metadata = page.metadata.excerpted()
                    yield page

    def _headers(self) -> Iterator[Header]:
        self._source.file.seek(0)
        reader = import_module(READERS.get(self._source.kind or "", ".raster"), __package__)
        return reader.headers(self._source)
