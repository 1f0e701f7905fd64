"""Writing lost and dirt left on real pages, from the sources that training leaves out."""

import shutil
import subprocess
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import rivals
from drawings import Bits
from measure import save, table
from PIL import Image
from scipy import ndimage
from speed import UNPAPER

from perfect_denoise import denoise
from training.real.labels import INK, PAPER
from training.real.store import read, stored

Cleaners = dict[str, Callable[[np.ndarray], Bits]]
Pages = Sequence[tuple[np.ndarray, np.ndarray]]

PAGES = Path(__file__).parents[1] / "build" / "pages"
# Every so many pages are used, and of each a part of this shape from its middle.
EVERY, SHAPE = 2, (1400, 1000)
# Marks have at least this many pixels, and dots at least this many. Either is lost if under half of
# it is left. Black that is further than NEAR from any ink is dirt.
LEAST_MARK, LEAST_DOT, NEAR = 30, 8, 3
EIGHT = np.ones((3, 3))


def by_program(words: str, image: np.ndarray) -> Bits:
    name = save("in.pbm" if image.dtype == np.bool_ else "in.ppm", image)
    subprocess.run([*words.format(name).split(), "out.pbm"], check=True, capture_output=True)
    return np.asarray(Image.open("out.pbm").convert("L")) < 128


def installed(programs: dict[str, str]) -> Cleaners:
    found = {name: words for name, words in programs.items() if shutil.which(words.split()[0])}
    for name in sorted(programs.keys() - found.keys()):
        print(f"\n{name} was skipped: it is not installed.")
    return {name: partial(by_program, words) for name, words in found.items()}


def faded(rgb: np.ndarray) -> np.ndarray:
    paper = np.median(rgb, (0, 1))
    return (paper + 0.25 * (rgb - paper)).round().astype(np.uint8)


CONDITIONS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "as scanned": lambda rgb: rgb,
    "a quarter of the contrast": faded,
    "blurred by 2 pixels": lambda rgb: cv2.GaussianBlur(rgb, (0, 0), 2),
    "a third of the size": lambda rgb: cv2.resize(rgb, None, None, 1 / 3, 1 / 3, cv2.INTER_AREA),
}


def scored(result: Bits, ink: Bits, labels: np.ndarray) -> list[int]:
    """Marks lost, marks, dots lost, dots, pixels of dirt, and pixels of paper."""
    black = cv2.resize(result.astype(np.float32), labels.shape[::-1], None, 0, 0, cv2.INTER_AREA)
    marks, count = ndimage.label(ink, EIGHT)
    area = np.bincount(marks.ravel(), minlength=count + 1)[1:]
    is_lost = 2 * np.bincount(marks.ravel(), black.ravel(), count + 1)[1:] < area
    is_mark, paper = area >= LEAST_MARK, ndimage.binary_erosion(labels == PAPER, EIGHT, NEAR)
    is_dot = (area >= LEAST_DOT) & ~is_mark
    counted = is_lost & is_mark, is_mark, is_lost & is_dot, is_dot, paper & (black > 0.5), paper
    return [np.count_nonzero(which) for which in counted]


def in_colour(pages: Pages, cleaners: Cleaners) -> Iterator[Sequence[object]]:
    for name, spoil in CONDITIONS.items():
        cells = []
        for clean in cleaners.values():
            scores = [scored(clean(spoil(rgb)), labels == INK, labels) for rgb, labels in pages]
            lost, marks, _, _, dirt, paper = np.sum(scores, 0)
            cells.append(f"{1000 * lost / marks:.1f} lost, {dirt / paper:.3%} dirt")
        yield name, *cells


def in_one_bit(pages: Pages, cleaners: Cleaners) -> Iterator[Sequence[object]]:
    """A sensitive threshold turns the paper's own grain and stains into specks."""
    cut = [(rivals.doxa(rgb, "Sauvola", window=41, k=0.05), labels) for rgb, labels in pages]

    def totals(clean: Callable[[Bits], Bits]) -> np.ndarray:
        return np.sum([scored(clean(ink), ink & (of == INK), of) for ink, of in cut], 0)

    before = totals(lambda ink: ink)[4]
    for name, clean in cleaners.items():
        lost, marks, lost_dots, dots, dirt, _ = totals(clean)
        shares = f"{1000 * lost / marks:.1f}", f"{1000 * lost_dots / dots:.0f}"
        yield name, *shares, f"{1 - dirt / before:.0%}"


def main() -> None:
    pages = []
    for rgb, labels, _ in map(read, stored(PAGES, held_out=True)[::EVERY]):
        spans = zip(labels.shape, SHAPE, strict=True)
        middle = tuple(slice(max(0, n - side) // 2, (n + side) // 2) for n, side in spans)
        pages.append((rgb[middle], labels[middle]))
    if not pages:
        print("\nReal pages were skipped: `make pages` has not been run.")
        return
    ours: Cleaners = {"perfect-denoise": lambda image: denoise(image, scale="auto").image}
    unpaper = " ".join([*UNPAPER, "-t pbm {}"])
    cleaners = ours | {"ISauvola": partial(rivals.doxa, algorithm="ISauvola")}
    threshold = "convert {} -colorspace Gray -lat 25x25-10%"
    cleaners |= installed({"ImageMagick": threshold, "unpaper": unpaper})
    title = f"{len(pages)} real pages"
    table(f"{title} in colour", ["Condition", *cleaners], in_colour(pages, cleaners))
    despeckle = "convert {} -despeckle -threshold 50%"
    cleaners = ours | installed({"ImageMagick": despeckle, "unpaper": unpaper})
    for area in (10, 20):
        size_filter = partial(rivals.without_small_marks, area=area, connectivity=2)
        cleaners[f"size filter, {area} pixels"] = size_filter
    header = ["Cleaner", "Marks lost in 1,000", "Dots lost in 1,000", "Dirt removed"]
    table(f"{title} in one bit", header, in_one_bit(pages, cleaners))
