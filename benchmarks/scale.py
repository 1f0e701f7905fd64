"""Large pages and large folders."""

import os
import struct
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path

import drawings
import numpy as np
from drawings import Bits
from measure import COMMAND, cost_of, save, side_by_side, table

from perfect_denoise import corrupt

A0_AT_600_DPI = 28087, 19866
PAGES, FINISHED_FILES = 20, 10_000


def large_pages(page: Bits) -> Iterator[Sequence[object]]:
    for name, (height, width) in {
        "one page": page.shape,
        "ten pages' worth": (2 * page.shape[0], 5 * page.shape[1]),
        "A0 at 600 dpi": A0_AT_600_DPI,
    }.items():
        ink = np.pad(page, [(0, height - page.shape[0]), (0, width - page.shape[1])], "wrap")
        save("large.pbm", corrupt(ink, flip_rate=0.05, seed=1).image)
        cost = cost_of(COMMAND, "denoise", "large.pbm", "-o", "large.tif", "--force")
        yield (
            name,
            round(ink.size / 1e6),
            cost.seconds,
            round(cost.megabytes),
            round(100 + 12 * ink.size / 1e6),
        )

    data = bytearray(Path(save("claim.png", page[:50, :50])).read_bytes())
    data[16:24] = struct.pack(">II", 100_000, 100_000)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    Path("claim.png").write_bytes(data)
    cost = cost_of(COMMAND, "denoise", "claim.png", "-o", "claim.tif", code=1)
    yield "a false header, refused", 10_000, cost.seconds, round(cost.megabytes), 200


def folders(page: Bits) -> Iterator[Sequence[object]]:
    def fill(folder: str, count: int, ink: Bits) -> list[str]:
        Path(folder).mkdir()
        first = save(f"{folder}/0.png", ink)
        for number in range(1, count):
            os.link(first, f"{folder}/{number}.png")
        return [COMMAND, "denoise", folder, "-o", f"{folder}-cleaned"]

    words = [*fill("pages", PAGES, corrupt(page, flip_rate=0.05, seed=1).image), "--force"]
    one, two = side_by_side([[*words, "--threads", threads] for threads in (1, 2)], 2)
    yield f"{PAGES} pages on one core", one.seconds, round(one.megabytes)
    yield (
        f"on two: {one.seconds / two.seconds:.2f} times as fast",
        two.seconds,
        round(two.megabytes),
    )

    words = fill("small", FINISHED_FILES, page[300:400, 300:400])
    cost_of(*words)
    skipping = cost_of(*words)
    yield (
        f"skipping {FINISHED_FILES:,} small finished files",
        skipping.seconds,
        round(skipping.megabytes),
    )


def main() -> None:
    page = drawings.page()
    header = ["Image, with 5% flips", "Mpx", "Seconds", "Peak MB", "Limit"]
    table("Large pages", header, large_pages(page))
    table("Folders", ["Job", "Seconds", "Peak MB of a process"], folders(page))
