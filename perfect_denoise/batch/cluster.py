"""Runs a batch on a Dask cluster whose workers see the same files."""

import itertools
import logging
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from ..errors import Argument, FileError, UsageError
from ..version import __version__
from .job import Job
from .plan import Task
from .records import Record

CONNECT_SECONDS = 10
MOST_IN_FLIGHT = 1024


def run_on_cluster(job: Job, plan: Iterable[Task], address: str, threads: int) -> Iterator[Record]:
    """Dask gives a lost worker's files to another. Doing a file twice harms nothing."""
    try:
        from distributed import Client, as_completed
    except ImportError:
        raise UsageError(
            Argument("scheduler"), " needs Dask: install with the 'cluster' extra"
        ) from None
    # Failures are reported here, one line each.
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise FileError(f"cannot reach the scheduler at {address}: {error}") from None

    with client:
        running: dict[object, Task] = {}
        tasks, finished = iter(plan), as_completed(loop=client.loop)
        shared_job = client.submit(lambda job: job, job, pure=False)
        while True:
            for task in itertools.islice(tasks, MOST_IN_FLIGHT - len(running)):
                arguments = shared_job, task, Path.cwd(), threads, __version__
                future = client.submit(_work, *arguments, pure=False)
                running[future] = task
                finished.add(future)
            if not running:
                return
            future = next(finished)
            task = running.pop(future)
            try:
                yield from future.result()
            except Exception as error:
                yield Record.of_failure(error, task.source)


def _work(job: Job, task: Task, folder: Path, threads: int, version: str) -> list[Record]:
    """A worker has its own working folder, so paths are made absolute for it."""
    if version != __version__:
        raise FileError(f"a worker has version {__version__}, not {version}")
    outputs = {
        role: replace(to, path=to.path and folder / to.path) for role, to in task.outputs.items()
    }
    assert task.source
    absolute = replace(task, source=str(folder / task.source), outputs=outputs)
    return [
        replace(record, input=task.source, output=task.output_name)
        for record in job.run(absolute, threads)
    ]
