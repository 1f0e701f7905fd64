"""Runs a batch on this machine's cores."""

import itertools
import os
import threading
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait

from ..control import Progress
from ..errors import FileError
from .job import Job
from .plan import Task
from .records import Record

# Larger files wait until the rest are done, and then get every core, one file at a time.
MOST_PIXELS_SHARING = 40_000_000

_job: Job | None = None


def run_locally(
    job: Job, plan: Iterable[Task], threads: int, progress: Progress | None
) -> Iterator[Record]:
    """Workers times their threads never exceeds `threads`."""
    tasks = iter(plan)
    alone = list(itertools.islice(tasks, threads))
    workers = len(alone)
    tasks = itertools.chain(alone, tasks)
    if workers > 1:
        alone = []
        for task, records in _run_in_processes(job, tasks, workers, threads // workers):
            yield from records
            if not records:
                alone.append(task)
        tasks = iter(alone)
    for task in tasks:
        yield from job.run(task, threads, progress)


def _run_in_processes(
    job: Job, tasks: Iterator[Task], workers: int, threads: int
) -> Iterator[tuple[Task, list[Record]]]:
    """Processes, since decoders hold the GIL and can crash. After a crash each file that was under
    way is tried again by itself, so that only the one to blame fails."""
    while crashed := (yield from _run_until_crash(job, tasks, workers, threads)):
        for task in crashed:
            if (yield from _run_until_crash(job, iter([task]), 1, workers * threads)):
                error = FileError("its worker process died, perhaps for lack of memory")
                yield task, [Record.of_failure(error, task.source)]


def _run_until_crash(
    job: Job, tasks: Iterator[Task], workers: int, threads: int
) -> Generator[tuple[Task, list[Record]], None, list[Task]]:
    from concurrent.futures import ProcessPoolExecutor  # slow to import, and one file needs none

    running: dict[Future[list[Record]], Task] = {}
    crashed: list[Task] = []
    with ProcessPoolExecutor(workers, initializer=_start_worker, initargs=(job,)) as pool:
        while True:
            for task in itertools.islice(tasks, 0 if crashed else 4 * workers - len(running)):
                try:
                    running[pool.submit(_work, task, threads)] = task
                except BrokenExecutor:
                    crashed.append(task)
            if not running:
                return crashed
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                task = running.pop(future)
                try:
                    yield task, future.result()
                except BrokenExecutor:
                    crashed.append(task)


def _start_worker(job: Job) -> None:
    from multiprocessing import parent_process

    global _job
    _job = job

    def end_with_parent() -> None:
        parent = parent_process()
        assert parent
        parent.join()
        os._exit(1)

    threading.Thread(target=end_with_parent, daemon=True).start()


def _work(task: Task, threads: int) -> list[Record]:
    assert _job
    return list(_job.run(task, threads, most_pixels=MOST_PIXELS_SHARING))
