"""Timing, and printing tables."""

import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np
from PIL import Image

Result = TypeVar("Result")
COMMAND = str(Path(sys.executable).with_name("perfect-denoise"))
# A child starts with its parent's peak memory, so a small process stands between and reports.
LAUNCHER = """import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)
print(time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e6, os.waitstatus_to_exitcode(status))
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def cost_of(*words: object, code: int = 0) -> Cost:
    launch = [sys.executable, "-S", "-c", LAUNCHER, *map(str, words)]
    done = subprocess.run(launch, capture_output=True, text=True, check=True)
    seconds, megabytes, status = map(float, done.stdout.split()[-3:])
    if status != code:
        raise RuntimeError(f"{words} exited with {status:g}: {done.stderr}")
    return Cost(seconds, megabytes)


def side_by_side(commands: Sequence[Sequence[object]], repeats: int = 5) -> list[Cost]:
    """Median costs. The commands take turns, so that a busy moment falls on all of them."""
    rounds = [[cost_of(*words) for words in commands] for _ in range(repeats)]
    return [
        Cost(*map(statistics.median, zip(*costs, strict=True)))
        for costs in zip(*rounds, strict=True)
    ]


def timed(job: Callable[..., Result], *args: object, **options: object) -> tuple[Result, float]:
    start = time.perf_counter()
    return job(*args, **options), time.perf_counter() - start


def save(name: str, picture: np.ndarray) -> str:
    Image.fromarray(~picture if picture.dtype == bool else picture).save(name)
    return name


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"\n### {title}\n\n| {' | '.join(header)} |\n|{' --- |' * len(header)}")
    for row in rows:
        cells = (
            f"{c:.2f}" if isinstance(c, float) else f"{c:,}" if isinstance(c, int) else c
            for c in row
        )
        print(f"| {' | '.join(map(str, cells))} |", flush=True)
