"""How long work is run: on which threads and kernel, until when, and who is told of progress."""

import copy
import math
import os
import time
from collections.abc import Callable, Iterable
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from functools import cache
from typing import TypeVar

from ._machine import fastest_kernel
from .errors import BudgetError, UsageError

Item = TypeVar("Item")
Result = TypeVar("Result")
# Called with the stage's name, the steps done and the steps in all.
Progress = Callable[[str, int, int], None]

KERNELS = ("portable", "avx2", "avx512")
KERNEL_VARIABLE = "PERFECT_DENOISE_KERNEL"
MAX_THREADS = 256


@cache
def usable_cores() -> int:
    """No more than the process's affinity and a container's CPU quota allow."""
    from loky import cpu_count  # slow to import

    return int(cpu_count())


def usable_kernels() -> tuple[str, ...]:
    return KERNELS[: fastest_kernel() + 1]


def chosen_kernel() -> int:
    name = os.environ.get(KERNEL_VARIABLE) or usable_kernels()[-1]
    if name not in usable_kernels():
        raise UsageError(f"{KERNEL_VARIABLE} must be one of {', '.join(usable_kernels())} here")
    return KERNELS.index(name)


class Control:
    """The resources of one page. Nothing here affects the result, only whether there is one."""

    def __init__(
        self,
        threads: int | None = None,
        timeout: float | None = None,
        progress: Progress | None = None,
    ) -> None:
        self.threads = min(threads or usable_cores(), MAX_THREADS)
        self.kernel = chosen_kernel()
        self.timeout = timeout
        self.progress: Progress = progress or (lambda stage, done, total: None)
        # Compiled loops poll this byte.
        self.stop = bytearray(1)
        self._deadline = time.monotonic() + (timeout or math.inf)

    def at_most(self, threads: int) -> "Control":
        """The same, for work whose memory grows with its threads."""
        fewer = copy.copy(self)
        fewer.threads = min(self.threads, threads)
        return fewer

    def without_progress(self) -> "Control":
        quiet = copy.copy(self)
        quiet.progress = lambda stage, done, total: None
        return quiet

    @property
    def is_overdue(self) -> bool:
        return time.monotonic() > self._deadline

    def check(self) -> None:
        if self.is_overdue:
            raise BudgetError(f"not finished within {self.timeout:g} s")

    def map(self, job: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
        """Run jobs on the threads. The caller only waits, so it notices Ctrl-C and the deadline."""
        self.check()
        with ThreadPoolExecutor(self.threads) as pool:
            try:
                futures = [pool.submit(job, item) for item in items]
                pending = set(futures)
                while pending:
                    done, pending = wait(pending, 0.05, FIRST_EXCEPTION)
                    for future in done:
                        future.result()
                    self.check()
            except BaseException:
                self.stop[0] = 1
                pool.shutdown(cancel_futures=True)
                raise
        return [future.result() for future in futures]

    def call(self, job: Callable[[], Result]) -> Result:
        return self.map(lambda _: job(), [None])[0]
