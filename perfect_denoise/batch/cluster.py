"""Does pages on a Dask cluster. They travel through the scheduler, so workers open no files."""

import os
import time
from collections import deque
from concurrent.futures import CancelledError
from contextlib import suppress
from copy import copy
from dataclasses import replace
from typing import Any

from ..core._machine import reuse_freed_memory
from ..core.errors import Argument, ClusterError, FileError, UsageError, printable
from ..core.version import __version__
from .recipes import Recipe
from .work import Outcome, Step, Work
from .workers import perform

CONNECT_SECONDS, SECONDS_WITHOUT_WORKERS = 10, 30
WAITING_A_THREAD, MOST_BYTES_WAITING = 4, 1 << 29


class ClusterWorkers:
    """Dask gives a lost worker's pages to another."""

    def __init__(self, recipe: Recipe, threads: int, address: str) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise UsageError(
                Argument("scheduler"), " needs Dask: install with the 'cluster' extra"
            ) from None
        try:
            self._client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise ClusterError(f"cannot reach the scheduler at {address}: {error}") from None
        self._recipe, self._threads, self._address = recipe, threads, address
        # The dashboard groups tasks by the part of this name before the dash.
        self._name = f"{recipe.command}-{os.urandom(16).hex()}"
        self._futures: deque[tuple[Any, int]] = deque()
        self._counted, self._cluster_threads = time.monotonic(), self._count_threads()

    def put(self, work: Work) -> None:
        key = self._name, f"{printable(str(work.source))}, page {work.number}", os.urandom(4).hex()
        arguments = self._recipe, work, self._threads, __version__
        try:
            future = self._client.submit(_work, *arguments, key=key)
        except Exception as error:
            raise self._lost() from error
        self._futures.append((future, sum(len(page.data) for page in work.slices)))

    @property
    def is_full(self) -> bool:
        held = sum(size for _, size in self._futures)
        most = WAITING_A_THREAD * max(self._cluster_threads, 1)
        return len(self._futures) >= most or held > MOST_BYTES_WAITING

    def take(self) -> Outcome:
        from distributed import KilledWorker

        future, _ = self._futures.popleft()
        last_seen = time.monotonic()
        while time.monotonic() - last_seen < SECONDS_WITHOUT_WORKERS:
            if time.monotonic() - self._counted > 1:
                self._counted, self._cluster_threads = time.monotonic(), self._count_threads()
            if self._cluster_threads:
                last_seen = time.monotonic()
            try:
                with suppress(TimeoutError):
                    return iter(future.result(timeout=1))
            except KilledWorker:
                raise FileError("its workers died, perhaps for lack of memory") from None
            except (CancelledError, OSError, RuntimeError) as error:
                if future.status == "error":
                    raise
                raise self._lost() from error
        raise ClusterError(
            f"the scheduler at {self._address} has had no workers for {SECONDS_WITHOUT_WORKERS} s"
        )

    def drop(self) -> None:
        self._futures.popleft()[0].release()

    def close(self) -> None:
        with suppress(Exception):
            self._client.close(timeout=2)

    def _count_threads(self) -> int:
        try:
            return sum(self._client.nthreads(callback_timeout=3 * CONNECT_SECONDS).values())
        except Exception as error:
            raise self._lost() from error

    def _lost(self) -> ClusterError:
        return ClusterError(f"lost the scheduler at {self._address}; a rerun does what is left")


def _work(recipe: Recipe, work: Work, threads: int, version: str) -> list[Step]:
    if version != __version__:
        raise FileError(f"a worker has version {__version__}, not {version}")
    reuse_freed_memory()
    # Decoding empties a page, and Dask may run a task again.
    return list(perform(recipe, replace(work, slices=tuple(map(copy, work.slices))), threads))
