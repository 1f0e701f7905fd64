"""Does pages on this machine's cores."""

import itertools
import os
import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Executor, Future
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from ..core.control import Progress, usable_cores
from ..core.errors import FileError
from .recipes import Recipe
from .work import Outcome, Step, Work
from .workers import perform

# A larger page is done alone, with every core.
MOST_PIXELS_SHARING = 40_000_000
# Enough pages wait to keep the other workers busy while one is slow.
WAITING_A_WORKER, MOST_BYTES_WAITING_A_WORKER = 6, 1 << 25


@dataclass
class _Ticket:
    work: Work
    future: "Future[list[Step]] | None" = None


class LocalWorkers:
    """Several pages go to processes, since decoders can crash and numpy holds the GIL. A lone page
    is done here, on threads."""

    def __init__(
        self, recipe: Recipe, threads: int | None, progress: Progress, set_up: Callable[[], None]
    ) -> None:
        """Each new process first calls `set_up`."""
        self._recipe, self._given_threads, self._progress = recipe, threads, progress
        self._set_up = set_up
        self._tickets: deque[_Ticket] = deque()
        self._pool: Executor | None = None

    @cached_property
    def _threads(self) -> int:
        return self._given_threads or usable_cores()

    def put(self, work: Work) -> None:
        self._tickets.append(_Ticket(work))

    @property
    def is_full(self) -> bool:
        held = sum(len(page.data) for ticket in self._tickets for page in ticket.work.slices)
        return (
            self._threads == 1
            or self._tickets[-1].work.pixels > MOST_PIXELS_SHARING
            or len(self._tickets) >= WAITING_A_WORKER * self._threads
            or held > MOST_BYTES_WAITING_A_WORKER * self._threads
        )

    def take(self) -> Outcome:
        sharing = [
            *itertools.takewhile(lambda t: t.work.pixels <= MOST_PIXELS_SHARING, self._tickets)
        ]
        first = self._tickets.popleft()
        if not first.future and (len(sharing) < 2 or not self._has_pool()):
            return perform(self._recipe, first.work, self._threads, self._progress)
        # After a crash the first page is tried by itself, so that only the one to blame fails.
        for tickets in (sharing, [first]):
            try:
                for ticket in tickets:
                    ticket.future = ticket.future or self._submit(ticket.work, len(tickets))
                assert first.future
                return iter(first.future.result())
            except BrokenExecutor:
                self.close()
                for ticket in tickets:
                    ticket.future = None
        raise FileError("its worker process died, perhaps for lack of memory")

    def drop(self) -> None:
        if future := self._tickets.popleft().future:
            future.cancel()

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)
        self._pool = None

    def _has_pool(self) -> bool:
        """There can be none while the shared memory that holds its locks is full."""
        if not self._pool:
            from concurrent.futures import ProcessPoolExecutor  # slow to import
            from multiprocessing import get_context

            # A forked copy of a process that has used libvips can hang.
            settings = self._threads, get_context("spawn"), _start_worker, (self._set_up,)
            with suppress(OSError):
                self._pool = ProcessPoolExecutor(*settings)
        return self._pool is not None

    def _submit(self, work: Work, among: int) -> "Future[list[Step]]":
        if not self._has_pool():
            raise BrokenExecutor
        assert self._pool
        return self._pool.submit(_work, self._recipe, work, max(1, self._threads // among))


def _start_worker(set_up: Callable[[], None]) -> None:
    from multiprocessing import parent_process

    def end_with_parent() -> None:
        parent = parent_process()
        assert parent
        parent.join()
        os._exit(1)

    threading.Thread(target=end_with_parent, daemon=True).start()
    set_up()


def _work(recipe: Recipe, work: Work, threads: int) -> list[Step]:
    return list(perform(recipe, work, threads))
