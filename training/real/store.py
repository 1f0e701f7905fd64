"""Labelled scans on disk: a folder for each source, and a JPEG and a PNG for each page.
Their name is the page's number and the height of its lines."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import cv2

from .labels import Labelled, labelled
from .sources import Scan, sources

# A long source's pages are much alike.
MOST_PAGES, MOST_HELD_OUT = 50, 25
JPEG = (
    *(cv2.IMWRITE_JPEG_QUALITY, 97),
    *(cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444),
)


def prepare(clones: Path, store: Path, threads: int) -> None:
    """Label the pages that are not yet in the store."""

    def label(folder: Path, number: int, scan: Scan) -> None:
        if not any(folder.glob(f"{number}-*.png")) and (page := labelled(scan)):
            path = folder / f"{number}-{page.line_height}.png"
            cv2.imwrite(path.with_suffix(".jpg"), page.rgb[..., ::-1], JPEG)
            cv2.imwrite(path, page.labels)

    for source in sources():
        (folder := store / source.name).mkdir(parents=True, exist_ok=True)
        scans = list(source.scans(clones))
        count = min(len(scans), MOST_HELD_OUT if source.held_out else MOST_PAGES)
        scans = [scans[number * len(scans) // count] for number in range(count)]
        with ThreadPoolExecutor(threads) as workers:
            list(workers.map(partial(label, folder), range(count), scans))
        print(f"{source.name}: {len(list(folder.glob('*.png')))} pages", flush=True)


def stored(store: Path, *, held_out: bool = False) -> list[Path]:
    folders = (store / source.name for source in sources() if source.held_out == held_out)
    return [path for folder in folders for path in sorted(folder.glob("*.png"))]


def read(path: Path) -> Labelled:
    rgb = cv2.imread(path.with_suffix(".jpg"), cv2.IMREAD_COLOR_RGB)
    labels = cv2.imread(path, cv2.IMREAD_GRAYSCALE)
    assert rgb is not None and labels is not None
    return Labelled(rgb, labels, int(path.stem.partition("-")[2]))
