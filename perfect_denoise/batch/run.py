"""The one pipeline: files are cut into pages for the workers, and what returns is joined."""

import resource
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import closing

from .job import FileJob, Job
from .plan import Task
from .records import Record
from .work import Work
from .workers import Workers

MOST_OPEN_FILES = 10_000


def run_pipeline(job: Job, tasks: Iterable[Task], workers: Workers) -> Iterator[Record]:
    """Yield a record for each page, in order. One file's failure never stops the rest."""
    waiting: deque[tuple[FileJob, Work | Record]] = deque()
    # Each input stays open until it is published. No limit reads as -1.
    most_waiting = min(resource.getrlimit(resource.RLIMIT_NOFILE)[0] % 2**32, MOST_OPEN_FILES) // 3

    def is_due() -> bool:
        return isinstance(waiting[0][1], Record) or workers.is_full or len(waiting) > most_waiting

    with closing(workers):
        try:
            for file in (FileJob(job, task) for task in tasks):
                for step in file.steps():
                    waiting.append((file, step))
                    if isinstance(step, Work):
                        workers.put(step)
                    while waiting and is_due():
                        yield from _finish_first(waiting, workers)
            while waiting:
                yield from _finish_first(waiting, workers)
        finally:
            for file, _ in waiting:
                file.end()


def _finish_first(waiting: deque[tuple[FileJob, Work | Record]], workers: Workers) -> list[Record]:
    file, step = waiting[0]
    records = []
    if not file.has_ended:
        records = [step] if isinstance(step, Record) else file.collect(step, workers)
        if records[-1].is_last:
            file.end()
    elif isinstance(step, Work):
        workers.drop()
    waiting.popleft()
    return records
