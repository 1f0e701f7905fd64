"""One draw beside plain C, and the whole command beside unpaper, on a 300 dpi page."""

import os
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path

import drawings
import numpy as np
import scenes
from drawings import Bits
from measure import COMMAND, save, side_by_side, table, timed

from perfect_denoise import corrupt, sample
from perfect_denoise.core.control import KERNEL_VARIABLE, usable_kernels

ALL_BUT_NOISE = "blackfilter blurfilter grayfilter mask-scan mask-center deskew wipe border"
UNPAPER = ["unpaper", "--overwrite", "--layout", "none", "--no-border-scan", "--no-border-align"]
UNPAPER += [f"--no-{step}" for step in ALL_BUT_NOISE.split()]
DRAWS, ROUNDS = 8, 3


def one_draw(page: Bits) -> Iterator[Sequence[object]]:
    seen = corrupt(page, seed=1).image
    seen.tofile("page.raw")
    source = Path(__file__).with_name("plain.c")
    subprocess.run(["cc", "-O3", "-march=native", source, "-o", "plain", "-lm"], check=True)
    words = ["./plain", *map(str, (*seen.shape[::-1], 2, 2)), "page.raw"]
    ways = [(kernel, threads) for kernel in usable_kernels() for threads in (1, 2)]

    def ours(kernel: str, threads: int) -> float:
        os.environ[KERNEL_VARIABLE] = kernel
        options = {"beta": 2, "phi": 2, "method": "heat-bath", "seed": 1, "threads": threads}
        return timed(sample, seen, n=DRAWS, **options)[1] / DRAWS

    # The machine's speed drifts, so each ratio is taken within a round.
    rounds = []
    for _ in range(ROUNDS):
        sweeps, plain = timed(subprocess.check_output, words)
        rounds.append([plain, *(ours(*way) for way in ways)])
    del os.environ[KERNEL_VARIABLE]
    seconds = np.array(rounds)
    for (name, threads), own in zip(
        [(f"plain C, to T = {int(sweeps)}", 1), *ways], seconds.T, strict=True
    ):
        yield name, threads, f"{np.median(own):.3f}", round(np.median(seconds[:, 0] / own))


def whole_command(page: Bits) -> Iterator[Sequence[object]]:
    files = {
        "5% flips": save("flips.pbm", corrupt(page, flip_rate=0.05, seed=1).image),
        "a few specks": save("few.pbm", corrupt(page, noise="specks", cover=2e-4, seed=1).image),
        "3% specks": save("specks.pbm", corrupt(page, noise="specks", seed=1).image),
        "grey scan": save("grey.pgm", drawings.grey_scan(page)),
        "colour JPEG": save("colour.jpg", scenes.faded(page).rgb),
        "Gaussian noise": save("gaussian.pgm", corrupt(page, noise="gaussian", seed=1).image),
        "clean": save("clean.pbm", page),
    }
    # AVX2 is what most machines have.
    kernels = [kernel for kernel in usable_kernels() if kernel != "portable"] or ["portable"]
    has_unpaper = shutil.which("unpaper")
    for name, file in files.items():
        words = [COMMAND, "denoise", file, "-o", "out.pbm", "--force", "--threads", 1]
        commands = [["env", f"{KERNEL_VARIABLE}={kernel}", *words] for kernel in kernels]
        if is_compared := has_unpaper and file.endswith(".pbm"):
            commands.append([*UNPAPER, file, "out.pbm"])
        costs = side_by_side(commands, 5)
        for kernel, cost in zip(kernels, costs, strict=False):
            ratio = cost.seconds / costs[-1].seconds if is_compared else ""
            yield name, kernel, cost.seconds, ratio, round(cost.megabytes)


def main() -> None:
    page = drawings.page()
    header = ["Kernel", "Threads", "Seconds", "Times as fast"]
    table("One draw at beta 2, phi 2, with 10% flips", header, one_draw(page))
    header = ["Page", "Kernel", "Seconds", "Over unpaper's time", "Peak MB"]
    table("The whole command, on one core", header, whole_command(page))
