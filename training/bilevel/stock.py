"""A stock of pages and of dirt, made beforehand because drawing is far slower than training.

It is a ZIP file. Each member is one plane of packed bits, in a folder that is named for its kind.
"""

from collections.abc import Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from zipfile import ZIP_LZMA, ZipFile

import cv2
import numpy as np

from ..canvas import SIDE
from ..chance import Chance, Plane
from .dirt import draw_dirt
from .pages import draw_page
from .scans import real_dirt, real_ink

SOURCES = "drawn_pages", "real_pages", "drawn_dirt", "real_dirt"


def _plane(scans: Sequence[Path], seed: int, source: str, number: int) -> tuple[str, bytes]:
    cv2.setNumThreads(0)
    chance = Chance(seed, SOURCES.index(source), number)
    if source == "drawn_pages":
        ink, kind = draw_page(chance)
    elif source == "real_pages":
        ink, kind = real_ink(scans, chance), "document"
    else:
        ink, kind = real_dirt(scans, chance) if source == "real_dirt" else draw_dirt(chance), source
    return f"{kind}/{source}-{number}", np.packbits(ink).tobytes()


def make_stock(
    path: Path, counts: Mapping[str, int], scans: Sequence[Path], seed: int, processes: int
) -> None:
    """`counts` gives the number of planes from each of the SOURCES."""
    with ProcessPoolExecutor(processes) as workers, ZipFile(path, "w", ZIP_LZMA) as stock:
        for source, count in counts.items():
            for name, bits in workers.map(partial(_plane, scans, seed, source), range(count)):
                stock.writestr(name, bits)


def read_stock(paths: Sequence[Path]) -> tuple[Plane, Plane]:
    """The planes, still packed, and the kind of each."""
    planes, kinds = bytearray(), []
    for path in paths:
        with ZipFile(path) as stock:
            for name in stock.namelist():
                planes += stock.read(name)
                kinds.append(name.partition("/")[0])
    return np.frombuffer(planes, np.uint8).reshape(-1, SIDE, SIDE // 8), np.array(kinds)
