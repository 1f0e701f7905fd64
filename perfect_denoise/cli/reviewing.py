"""`--report`: adds a run's records to the review page."""

import fcntl
import hashlib
import os
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path

from ..batch.destinations import Destination, place_named
from ..batch.earlier import origin_at
from ..batch.records import Record
from ..core.errors import FileError, spelled
from ..formats.atomic import Draft, Place, is_file_place, writing
from ..formats.permissions import EVERYONE, readers_of, restrict
from ..review.entries import Cleaned, Note, Review
from ..review.report import MOST_BYTES, html_of, review_in
from .flags import as_flag
from .redo import Redo

# A rerun skips what a killed run has done, so a long run saves its entries as it goes.
SECONDS_BETWEEN_SAVES = 60


def reviewed(records: Iterable[Record], place: Place, redo: Redo) -> Iterator[Record]:
    """Pass the records on, and write the page."""
    page, saved = _ReviewPage(place, redo), time.monotonic()
    try:
        for record in records:
            page.add(record)
            yield record
            if is_file_place(place) and time.monotonic() - saved > SECONDS_BETWEEN_SAVES:
                # The batch goes on, and the last save tries again.
                with suppress(FileError):
                    page.save()
                saved = time.monotonic()
    finally:
        page.save()


class _ReviewPage:
    def __init__(self, place: Place, redo: Redo) -> None:
        self._place, self._redo, self._readers = place, redo, EVERYONE
        self._file = place if is_file_place(place) else None
        # The entries that are not saved yet, and those of a file whose output is still to come.
        self._new, self._pending = Review(), Review()
        # The paths of the inputs and outputs that were tried, and of the outputs that were made.
        self._tried: set[str] = set()
        self._made: set[str] = set()

    def add(self, record: Record) -> None:
        name = record.input or ""
        input, output = _absolute(name), _absolute(record.output)
        self._tried |= {input, output} - {""}
        if record.error:
            self._pending = Review()
            text = spelled(record.error, as_flag)
            self._new.failures.append(Note(name, record.page, text, input, output))
        elif record.reason:
            text = spelled(record.reason, as_flag)
            self._pending.left.append(Note(name, record.page, text, output=output))
        elif record.dropped and record.pictures:
            note = Note(name, record.page, "blank", output=output, picture=record.pictures.before)
            self._pending.dropped.append(note)
        elif record.statistics:
            self._pending.extend(Review([self._cleaned(record, output)]))
        else:
            return
        self._readers &= readers_of([_nearest(name) if record.error else name], self._place)
        if record.is_last and not record.error:
            self._finish_file(output)

    def save(self) -> None:
        with writing(self._place), self._locked():
            old = self._read()
            review = Review()
            for part in (self._new, self._still_true(old or Review())):
                review.extend(part)
            review.failures.sort(key=lambda note: note.name)
            review.rank()
            # An input that was shown before may have been made more private since.
            shown = {page.name for page in review.pages}
            shown |= {note.name for note in review.left + review.dropped}
            self._readers &= readers_of(filter(os.path.exists, shown), self._place)
            # Under cron, most runs find nothing new.
            if review != old:
                with Draft(self._place) as draft:
                    draft.file.write(html_of(review))
                    draft.publish(self._readers)
            elif self._file:
                restrict(self._file, self._readers & readers_of([str(self._file)], self._file))
        self._new, self._tried, self._made = Review(), set(), set()

    def _cleaned(self, record: Record, output: str) -> Cleaned:
        facts = record.statistics
        assert facts
        return Cleaned(
            record.input or "",
            record.page,
            facts.doubtful or 0,
            facts.changed,
            facts.model,
            time.strftime("%Y-%m-%d %H:%M"),
            record.pictures,
            self._redo.command(record, "gentle"),
            self._redo.command(record, "hard"),
            output,
        )

    def _finish_file(self, output: str) -> None:
        """The halves of a spread may be in files of their own."""
        mark, pending = cache(_fingerprint), self._pending
        pages = [page._replace(fingerprint=mark(page.output)) for page in pending.pages]
        # A half that was dropped has no file, and is listed as long as the other one stands.
        output = pages[-1].output if pages else output
        left, dropped = (
            [note._replace(output=output, fingerprint=mark(output)) for note in notes]
            for notes in (pending.left, pending.dropped)
        )
        self._new.extend(Review(pages, left=left, dropped=dropped))
        self._made |= {output, *(page.output for page in pages)}
        self._pending = Review()

    def _still_true(self, old: Review) -> Review:
        """A page lasts while its output does, and a failure until its file is retried or gone."""
        fingerprint = cache(_fingerprint)

        def stands(entry: Cleaned | Note) -> bool:
            is_earlier = entry.fingerprint != "" and entry.output not in self._made
            return is_earlier and fingerprint(entry.output) == entry.fingerprint

        failures = [
            note
            for note in old.failures
            if self._tried.isdisjoint([note.input, note.output]) and os.path.lexists(note.input)
        ]
        left, dropped = ([*filter(stands, notes)] for notes in (old.left, old.dropped))
        return Review([*filter(stands, old.pages)], failures, left, dropped)

    def _read(self) -> Review | None:
        if not self._file:
            return None
        with suppress(FileNotFoundError), self._file.open("rb") as file:
            return review_in(file.read(MOST_BYTES))
        return None

    @contextmanager
    def _locked(self) -> Iterator[None]:
        """Overlapping runs take turns. The folder is locked, since the file is replaced."""
        with ExitStack() as stack:
            if self._file:
                # Some network file systems cannot lock a folder.
                with suppress(OSError):
                    folder = os.open(self._file.resolve().parent, os.O_RDONLY)
                    stack.callback(os.close, folder)
                    fcntl.flock(folder, fcntl.LOCK_EX)
            yield


def _absolute(name: str | None) -> str:
    """Empty for a stream."""
    with suppress(FileError, OSError):
        if name and isinstance(place := place_named(name), Path):
            return os.path.abspath(place)  # noqa: PTH100
    return ""


def _nearest(name: str) -> str:
    """Of a file that is not there, only the name is shown, and its folder guards that."""
    path = Path(name).absolute()
    return str(next(filter(os.path.exists, (path, *path.parents))))


def _fingerprint(output: str) -> str:
    """It changes when the file is replaced, and not when it is copied back. Empty if it is gone."""
    with suppress(FileError, OSError):
        if (path := Path(output)).is_file():
            status, origin = path.stat(), origin_at(Destination(path))
            facts = status.st_size, origin[:3] if origin else status.st_mtime_ns
            return hashlib.sha256(repr(facts).encode()).hexdigest()[:16]
    return ""
