"""A stock of pages and of dirt, made beforehand because drawing is far slower than training.

It is a ZIP file. Each member is one plane of packed bits, in a folder that is named for its kind.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import chain
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import cv2
import numpy as np

from ..canvas import SIDE
from ..chance import Chance, Plane
from ..real.illustrations import collections
from .dirt import draw_dirt
from .illustrations import illustrations
from .pages import Page, draw_page
from .scans import real_dirt, real_ink

SOURCES = "drawn_pages", "real_pages", "drawn_dirt", "real_dirt", "illustrations"

Maker = Callable[[Chance], Iterable[Page]]


def _made(source: str, scans: Sequence[Path], chance: Chance) -> list[Page]:
    if source == "drawn_pages":
        return [draw_page(chance)]
    if source == "real_pages":
        return [Page(real_ink(scans, chance), "text")]
    return [Page(real_dirt(scans, chance) if source == "real_dirt" else draw_dirt(chance), source)]


def _makers(
    source: str, count: int, scans: Sequence[Path], clones: Path
) -> Iterator[tuple[Maker, int]]:
    """What makes this source's planes, and how often to call each."""
    if source != "illustrations":
        yield partial(_made, source, scans), count
    elif count:
        total = sum(collection.share for collection in collections())
        for collection in collections():
            maker = partial(illustrations, collection, collection.paths(clones))
            yield maker, round(count * collection.share / total)


def _packed(maker: Maker, chance: Chance) -> list[tuple[str, bytes]]:
    cv2.setNumThreads(0)
    return [(page.kind, np.packbits(page.ink).tobytes()) for page in maker(chance)]


def make_stock(
    path: Path,
    counts: Mapping[str, int],
    scans: Sequence[Path],
    seed: int,
    processes: int,
    clones: Path = Path(),
) -> None:
    """`counts` gives the number of planes from each of the SOURCES. For illustrations it is the
    number of files to open in `clones`, each of which gives a few."""
    with ProcessPoolExecutor(processes) as workers, ZipFile(path, "w", ZIP_DEFLATED) as stock:
        for source, count in counts.items():
            for part, (maker, calls) in enumerate(_makers(source, count, scans, clones)):
                chances = (Chance(seed, SOURCES.index(source), part, n) for n in range(calls))
                made = workers.map(partial(_packed, maker), chances, chunksize=8)
                for number, (kind, bits) in enumerate(chain.from_iterable(made)):
                    stock.writestr(f"{kind}/{source}-{part}-{number}", bits)


def read_stock(paths: Sequence[Path]) -> tuple[Plane, Plane]:
    """The planes, still packed, and the kind of each."""
    planes, kinds = bytearray(), []
    for path in paths:
        with ZipFile(path) as stock:
            for name in stock.namelist():
                planes += stock.read(name)
                kinds.append(name.partition("/")[0])
    return np.frombuffer(planes, np.uint8).reshape(-1, SIDE, SIDE // 8), np.array(kinds)
