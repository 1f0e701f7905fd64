"""What one output is made from: a file, or the many files of a book."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, NamedTuple

from ..core.errors import FileError
from ..formats.detection import CONVERT_VOLUME, UNREAD_VOLUMES
from ..formats.source import CHANGED, Source

if TYPE_CHECKING:
    from ..formats.page import Document, Entry, Selection, StoredPage


class Leaf(NamedTuple):
    """A page, with the name of its file."""

    source: str
    entry: "Entry"
    page: "StoredPage"


class SingleFile:
    """It stays open until `stack` closes."""

    def __init__(self, name: str, stack: ExitStack) -> None:
        self._name, self._stack, self._source = name, stack, Source(name, stack)
        self.kind, self.sha256 = self._source.kind, self._source.sha256
        self.document: Document | None = None

    def open(self, selection: "Selection") -> int:
        """Check every header, and give the number of pages."""
        from ..formats.read import open_document

        if not self.kind and UNREAD_VOLUMES.search(self._name):
            raise FileError(CONVERT_VOLUME)
        self.document = open_document(self._source, selection, self._stack)
        return len(self.document.entries)

    def leaves(self) -> Iterator[Leaf]:
        assert self.document
        for page, entry in zip(self.document.pages(), self.document.entries, strict=True):
            yield Leaf(self._name, entry, page)

    def check_unchanged(self) -> None:
        self._source.check_unchanged()

    @property
    def is_copy(self) -> bool:
        return self._source.is_copy


class PartError(FileError):
    """One file of a book is to blame."""

    source: str


class Book:
    """Its files may be more than can be open at once, so each is opened anew for each pass."""

    kind = document = None

    def __init__(self, names: Sequence[str], stack: ExitStack) -> None:
        self._names, self._stack = names, stack
        self._pipes: dict[str, SingleFile] = {}
        self._digests: dict[str, str | None] = {}
        for name in names:
            with self._part(name) as file:
                self._digests[name] = file.sha256
        listed = "".join(f"{self._digests[name]}\n" for name in names)
        self.sha256: str | None = hashlib.sha256(listed.encode()).hexdigest()

    def open(self, selection: "Selection") -> int:
        self._selection, pages = selection, 0
        for name in self._names:
            with self._part(name) as file:
                if not (count := file.open(selection)):
                    raise FileError("it has no page to bind")
                pages += count
        return pages

    def leaves(self) -> Iterator[Leaf]:
        for name in self._names:
            with self._part(name) as file:
                file.open(self._selection)
                for leaf in file.leaves():
                    # The book may be published as soon as its last page is handed out.
                    file.check_unchanged()
                    leaf.page.metadata = leaf.page.metadata.excerpted()
                    yield leaf

    def check_unchanged(self) -> None:
        """Each file was checked as it was read."""

    @contextmanager
    def _part(self, name: str) -> Iterator[SingleFile]:
        try:
            with ExitStack() as stack:
                if not (file := self._pipes.get(name)):
                    file = SingleFile(name, stack.enter_context(ExitStack()))
                    if file.is_copy:
                        self._pipes[name] = file
                        self._stack.push(stack.pop_all())
                if self._digests.get(name, file.sha256) != file.sha256:
                    raise FileError(CHANGED)
                yield file
        except FileError as cause:
            error = PartError(*cause.args)
            error.source = name
            raise error from None
