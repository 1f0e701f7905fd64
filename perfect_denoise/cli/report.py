"""What the user is told: statistics records, error lines and, on a terminal, progress."""

import os
import signal
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from ..batch.records import Record
from ..errors import spelled
from ..formats.atomic import writing
from ..formats.read import STANDARD_STREAM
from .flags import as_flag

PROGRAM = "perfect-denoise"
BAR_DELAY_SECONDS = 0.5


def complain(message: str) -> None:
    print(f"{PROGRAM}: {_printable(message)}", file=sys.stderr)


def _printable(text: str) -> str:
    """A file name may hold line breaks, terminal escapes or bytes that are not text."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


@contextmanager
def _ending_on_a_closed_pipe() -> Iterator[None]:
    """Die as other filters do. The signal stays ignored until now, for the sake of the workers."""
    try:
        yield
    except BrokenPipeError:
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
        signal.raise_signal(signal.SIGPIPE)
        raise


class Report:
    def __init__(self, stats: str | None, count_files: Callable[[], int] | None = None) -> None:
        """`count_files` is given for a batch, and is called only if there is a bar to draw."""
        self._is_batch = count_files is not None
        self._stats_path = None if stats in (None, STANDARD_STREAM) else Path(stats or "")
        self._stats = 1 if stats == STANDARD_STREAM else None
        if self._stats_path:
            with writing(self._stats_path):
                self._stats = os.open(
                    self._stats_path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o666
                )
        self._bar: Any = None
        if sys.stderr and sys.stderr.isatty():
            from tqdm import tqdm  # slow to import

            tqdm.monitor_interval = 0  # its thread must not be alive when workers are forked
            total, unit = (count_files(), "file") if count_files else (None, "step")
            self._bar = tqdm(
                total=total, unit=unit, leave=False, delay=BAR_DELAY_SECONDS, miniters=0
            )

    def progress(self, stage: str, done: int, total: int) -> None:
        if self._bar is None:
            return
        self._bar.set_description_str(stage, refresh=False)
        if not self._is_batch:
            self._bar.total, self._bar.n = total, done
        self._bar.update(0)

    def follow(self, records: Iterable[Record]) -> int:
        """Report each record as it comes, and give the exit code."""
        files: Counter[str] = Counter()
        exit_codes, last, pages = set(), None, 0
        with _ending_on_a_closed_pipe(), ExitStack() as stack:
            if self._bar is not None:
                stack.callback(self._bar.close)
            for last in records:
                self._tell(last)
                files[last.status] += last.is_last
                pages += last.status == "ok"
                exit_codes.add(last.exit_code)
        if self._bar is not None:
            if self._is_batch or pages > 1:
                summary = f"{pages} pages done; files: " + ", ".join(
                    f"{files[status]} {status}" for status in ("ok", "skipped", "failed")
                )
                print(summary, file=sys.stderr)
            elif last and not last.exit_code:
                print(_summary(last), file=sys.stderr)
        return min(exit_codes - {0}, default=0)

    def _tell(self, record: Record) -> None:
        if self._stats is not None:
            self._append(record.line(as_flag))
        if record.error:
            if self._bar is not None:
                self._bar.clear()
            page = f"page {record.page}: " if record.page and record.page > 1 else ""
            error = spelled(record.error, as_flag)
            complain(f"{record.input}: {page}{error}" if record.input else error)
        if self._bar is not None and self._is_batch:
            self._bar.update(record.is_last)

    def _append(self, line: str) -> None:
        """One write a line, so that overlapping runs do not interleave."""
        assert self._stats is not None
        data = f"{line}\n".encode()
        with writing(self._stats_path):
            while data:
                data = data[os.write(self._stats, data) :]


def _summary(record: Record) -> str:
    facts = record.statistics
    if facts is None:
        return "already done with these options; --force does it again"
    parts = [f"{facts.width}x{facts.height} {facts.model}", f"seed {facts.seed}"]
    if facts.beta is not None:
        parts.append(f"beta {facts.beta:g}")
    if facts.coalescence_times:
        times = facts.coalescence_times
        draws = f"{len(times):,} exact draws" if len(times) > 1 else "1 exact draw"
        parts.append(f"{draws} by {facts.method}, T up to {max(times)}")
    elif facts.method:
        parts.append(f"{facts.method}, not exact")
    if facts.changed is not None:
        parts.append(f"{facts.changed:,} pixels changed")
    return f"{', '.join(parts)}, {record.seconds:.2f} s"
