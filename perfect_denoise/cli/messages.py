"""What the user is told: statistics records, error lines and, on a terminal, progress."""

import os
import signal
import sys
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from ..batch.records import Record
from ..core.errors import FileError, printable, spelled
from ..formats.atomic import Place
from .flags import as_flag
from .log import Log

PROGRAM = "perfect-denoise"
BAR_DELAY_SECONDS = 0.5
BAR = "{desc}{percentage:3.0f}%|{bar}| {n_fmt} of {total_fmt} {unit}, {remaining} left"


def complain(message: str) -> None:
    # With nobody to hear it, the exit code still tells.
    with suppress(OSError):
        os.write(2, f"{PROGRAM}: {printable(message)}\n".encode())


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
    def __init__(self, stats: Place | None, files: int | None) -> None:
        """`files` is given for a batch."""
        self._is_batch = files is not None
        self._log = None if stats is None else Log(stats)
        self._log_has_failed = False
        # The bar counts pages, and takes each file for one until it is opened. With one page in
        # all, it counts the steps of that.
        self._counts_pages, self._pages_left = self._is_batch, 0
        self._reasons: list[str] = []
        self._has_cleaned = False
        self._bar: Any = None
        if sys.stderr.isatty():
            from tqdm import tqdm  # slow to import

            self._bar = tqdm(
                total=files or 1,
                unit="pages",
                bar_format=BAR,
                leave=False,
                delay=BAR_DELAY_SECONDS,
                miniters=0,
                smoothing=0,
            )

    def progress(self, stage: str, done: int, total: int) -> None:
        if self._bar is None:
            return
        if not self._counts_pages:
            if self._bar.desc != f"{stage}: ":
                self._bar.set_description(stage, refresh=False)
                # The time left is this stage's, and the wait before the bar shows is the page's.
                self._bar.delay = max(0, self._bar.start_t + self._bar.delay - time.time())
                self._bar.start_t = self._bar.last_print_t = time.time()
            self._bar.total, self._bar.n, self._bar.unit = total, done, "steps"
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
            elif last and not last.exit_code and not last.reason:
                print(_summary(last), file=sys.stderr)
        if self._log_has_failed:
            return FileError.exit_code
        return min(exit_codes - {0}, default=0)

    def _tell(self, record: Record) -> None:
        if self._log and record.is_logged:
            try:
                self._log.append(record.line(as_flag))
            except FileError as failure:
                # The outputs may be on another disk, so the batch goes on.
                if not self._log_has_failed:
                    complain(str(failure))
                self._log_has_failed = True
        if record.error:
            if self._bar is not None:
                self._bar.clear()
            page = f"page {record.page}: " if record.page and record.page > 1 else ""
            error = spelled(record.error, as_flag)
            complain(f"{record.input}: {page}{error}" if record.input else error)
        if self._bar is not None and record.reason:
            self._reasons.append(spelled(record.reason, as_flag))
            if record.is_last and not self._has_cleaned:
                self._bar.clear()
                # The reason that names an option is the one to act on.
                reason = max(self._reasons, key=lambda reason: "--" in reason)
                complain(f"{record.input}: nothing was cleaned: {reason}")
        self._has_cleaned = not record.is_last and (self._has_cleaned or record.status == "ok")
        if record.is_last:
            self._reasons.clear()
        is_a_step = record.is_last or not record.reason
        if self._bar is not None and is_a_step and (self._counts_pages or record.pages_left):
            self._advance(record)

    def _advance(self, record: Record) -> None:
        bar, is_done = self._bar, record.status == "ok"
        if not self._counts_pages:
            self._counts_pages, bar.desc, bar.unit, bar.n, bar.total = True, "", "pages", 0, 1
        # A file that is skipped or fails leaves the count, so that it does not skew the time left.
        bar.total += is_done + record.pages_left - (self._pages_left or 1)
        self._pages_left = record.pages_left
        bar.update(is_done)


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
