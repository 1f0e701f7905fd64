"""One draw beside plain C, and the whole command beside unpaper, on a 300 dpi page."""

import os
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path

import drawings
import scenes
from drawings import Bits
from measure import COMMAND, save, side_by_side, table, timed

from perfect_denoise import corrupt, sample
from perfect_denoise.control import KERNEL_VARIABLE, usable_kernels

ALL_BUT_NOISE = "blackfilter blurfilter grayfilter mask-scan mask-center deskew wipe border"
UNPAPER = ["unpaper", "--overwrite", "--layout", "none", "--no-border-scan", "--no-border-align"]
UNPAPER += [f"--no-{step}" for step in ALL_BUT_NOISE.split()]
DRAWS = 8


def one_draw(page: Bits) -> Iterator[Sequence[object]]:
    seen = corrupt(page, seed=1).image
    seen.tofile("page.raw")
    source = Path(__file__).with_name("plain.c")
    subprocess.run(["cc", "-O3", "-march=native", source, "-o", "plain", "-lm"], check=True)
    words = ["./plain", *map(str, (*seen.shape[::-1], 2, 2)), "page.raw"]
    sweeps, plain = timed(subprocess.check_output, words)
    yield f"plain C, to T = {int(sweeps)}", 1, plain, 1
    for kernel, threads in [
        *((kernel, 1) for kernel in usable_kernels()),
        (usable_kernels()[-1], 2),
    ]:
        os.environ[KERNEL_VARIABLE] = kernel
        options = {"beta": 2, "phi": 2, "method": "heat-bath", "seed": 1, "threads": threads}
        seconds = timed(sample, seen, n=DRAWS, **options)[1] / DRAWS
        yield kernel, threads, f"{seconds:.3f}", round(plain / seconds)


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
    commands = {
        name: [COMMAND, "denoise", file, "-o", "out.pbm", "--force", "--threads", 1]
        for name, file in files.items()
    }
    if shutil.which("unpaper"):
        commands["unpaper on 5% flips"] = [*UNPAPER, "flips.pbm", "out.pbm"]
    costs = side_by_side(list(commands.values()), 7)
    for name, cost in zip(commands, costs, strict=True):
        yield name, cost.seconds, cost.seconds / costs[0].seconds, round(cost.megabytes)


def main() -> None:
    page = drawings.page()
    header = ["Kernel", "Threads", "Seconds", "Times as fast"]
    table("One draw at beta 2, phi 2, with 10% flips", header, one_draw(page))
    header = ["Page", "Seconds", "Over the flipped page", "Peak MB"]
    table("The whole command, on one core", header, whole_command(page))
