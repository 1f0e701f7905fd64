"""Writing lost and dirt left on real pages, from the sources that training leaves out."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import cv2
import numpy as np
import rivals
from drawings import Bits
from measure import table
from scipy import ndimage

from perfect_denoise import denoise
from training.real.labels import INK, PAPER
from training.real.store import read, stored

PAGES = Path(__file__).parents[1] / "build" / "pages"
# Every so many pages are used, and of each a square of this side from its middle.
EVERY, SIDE = 2, 1200
# A mark has this many pixels or more, and is lost if under half of it is left. Black that is
# further than this from any ink is dirt.
LEAST_MARK, NEAR = 30, 3


def faded(rgb: np.ndarray) -> np.ndarray:
    paper = np.median(rgb, (0, 1))
    return (paper + 0.25 * (rgb - paper)).round().astype(np.uint8)


CONDITIONS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "as scanned": lambda rgb: rgb,
    "a quarter of the contrast": faded,
    "blurred by 2 pixels": lambda rgb: cv2.GaussianBlur(rgb, (0, 0), 2),
    "a third of the size": lambda rgb: cv2.resize(rgb, None, None, 1 / 3, 1 / 3, cv2.INTER_AREA),
}
CLEANERS: dict[str, Callable[[np.ndarray], Bits]] = {
    "perfect-denoise": lambda rgb: denoise(rgb, scale="auto").image,
    "ISauvola": lambda rgb: rivals.doxa(rgb, "ISauvola"),
}


def scored(result: Bits, labels: np.ndarray) -> tuple[int, int, int, int]:
    """Marks lost, marks, pixels of dirt, and pixels of paper."""
    black = cv2.resize(result.astype(np.float32), labels.shape[::-1], None, 0, 0, cv2.INTER_AREA)
    marks, count = ndimage.label(labels == INK, np.ones((3, 3)))
    area = np.bincount(marks.ravel(), minlength=count + 1)[1:]
    kept = np.bincount(marks.ravel(), black.ravel(), count + 1)[1:]
    paper = ndimage.binary_erosion(labels == PAPER, np.ones((3, 3)), NEAR)
    is_mark = area >= LEAST_MARK
    return (2 * kept < area)[is_mark].sum(), is_mark.sum(), (black > 0.5)[paper].sum(), paper.sum()


def rows(paths: Sequence[Path]) -> Iterator[Sequence[object]]:
    pages = []
    for rgb, labels, _ in map(read, paths):
        middle = tuple(slice(max(0, n - SIDE) // 2, (n + SIDE) // 2) for n in labels.shape)
        pages.append((rgb[middle], labels[middle]))
    for name, spoil in CONDITIONS.items():
        cells = []
        for clean in CLEANERS.values():
            scores = [scored(clean(spoil(rgb)), labels) for rgb, labels in pages]
            lost, marks, dirt, paper = np.sum(scores, 0)
            cells += [f"{1000 * lost / marks:.1f}", f"{dirt / paper:.3%}"]
        yield name, *cells


def main() -> None:
    if paths := stored(PAGES, held_out=True)[::EVERY]:
        header = [f"{name}: {what}" for name in CLEANERS for what in ("lost in 1,000", "dirt")]
        table(f"{len(paths)} real pages", ["Condition", *header], rows(paths))
    else:
        print("\nReal pages were skipped: `make pages` has not been run.")
