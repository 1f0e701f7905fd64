"""Each feature through the command and the API, on a small input and on ten pages' worth."""

import math
import shutil
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import drawings
import numpy as np
import scenes
from maps import probability_maps
from measure import COMMAND, cost_of, save, table, timed
from PIL import Image
from scipy import ndimage

from perfect_denoise import corrupt, denoise

SMALL, LARGE = (800, 1000), (6600, 12750)
# The floor only decodes the input, and writes it again.
FLOOR = """import sys, numpy
if sys.argv[1].endswith(".npy"):
    numpy.save("floor.npy", numpy.load(sys.argv[1]))
else:
    from PIL import Image
    Image.MAX_IMAGE_PIXELS = None
    Image.open(sys.argv[1]).save("floor.png", compress_level=4)
"""
Shape = tuple[int, int]


class Feature(NamedTuple):
    make: Callable[[Shape], np.ndarray]
    # The formats in and out.
    suffixes: tuple[str, str] = ("png", "png")
    words: str = "denoise"
    call: Callable[[np.ndarray], Any] | None = denoise


def tiled(tile: np.ndarray, shape: Sequence[int]) -> np.ndarray:
    spare = [(0, max(0, wanted - side)) for wanted, side in zip(shape, tile.shape, strict=False)]
    whole = np.pad(tile, spare + [(0, 0)] * (tile.ndim - len(shape)), "wrap")
    return np.ascontiguousarray(whole[tuple(map(slice, shape))])


@cache
def text() -> np.ndarray:
    return drawings.text(1700, 2200, 33, 120, seed=5)


def flips(shape: Shape) -> np.ndarray:
    return corrupt(tiled(text(), shape), flip_rate=0.04, seed=1).image


def specks(shape: Shape) -> np.ndarray:
    return corrupt(tiled(text(), shape), noise="specks", cover=0.002, seed=1).image


def slanted(shape: Shape) -> np.ndarray:
    return np.asarray(Image.fromarray(specks(shape)).rotate(2)) > 0


def grey(shape: Shape) -> np.ndarray:
    return tiled(drawings.grey_scan(text()), shape)


def colour(shape: Shape) -> np.ndarray:
    return tiled(scenes.faded(text()).rgb, shape)


def photograph(shape: Shape) -> np.ndarray:
    image = Image.fromarray(scenes.phone_photograph().rgb)
    factor = math.sqrt(math.prod(shape) / math.prod(image.size))
    return np.asarray(image.resize([round(factor * side) for side in image.size]))


def with_flipped_labels(labels: np.ndarray, count: int) -> np.ndarray:
    chance = np.random.default_rng(1).integers(256, size=labels.shape, dtype=np.uint8)
    return np.where(chance < 12, chance % count, labels)


def classes(count: int, shape: Sequence[int]) -> np.ndarray:
    side = 96 if len(shape) == 3 else 700
    noise = np.random.default_rng(1).normal(size=(count, *[side] * len(shape)))
    smooth = ndimage.gaussian_filter(noise, (0, *[6] * len(shape)), mode="wrap")
    return with_flipped_labels(tiled(smooth.argmax(0).astype(np.uint8), shape), count)


def volume(shape: Shape) -> np.ndarray:
    return classes(2, [96 if shape == SMALL else 512] * 3)


def chances(shape: Shape) -> np.ndarray:
    tile = probability_maps(drawings.mask(900, 700), seed=5)["both"]
    return tiled(tile.astype(np.float32), shape)


ARRAYS, JPEGS = ("npy", "npy"), ("jpg", "png")
FEATURES = {
    "flips": Feature(flips),
    "specks": Feature(specks),
    "`--probability`": Feature(
        specks, words="denoise --probability p.png", call=lambda image: denoise(image).probability
    ),
    "`--report`": Feature(specks, words="denoise --report r.html", call=None),
    "`--animate`": Feature(specks, words="denoise --animate a.gif", call=None),
    "`--deskew`, 1-bit": Feature(
        slanted, words="denoise --deskew", call=partial(denoise, deskew=True)
    ),
    "PDF to PDF, 1-bit": Feature(specks, ("pdf", "pdf"), call=None),
    "grey": Feature(grey, JPEGS),
    "colour": Feature(colour, JPEGS),
    "`--colour keep`, to PDF": Feature(
        colour, ("jpg", "pdf"), "denoise --colour keep", partial(denoise, colour="keep")
    ),
    "`--crop --deskew`, a photograph": Feature(
        photograph, JPEGS, "denoise --crop --deskew", partial(denoise, crop=True, deskew=True)
    ),
    "a mask": Feature(partial(classes, 2), ARRAYS),
    "six labels": Feature(partial(classes, 6), ARRAYS),
    "a volume": Feature(volume, ARRAYS),
    "a probability map": Feature(
        chances, ARRAYS, "denoise --model probability", partial(denoise, model="probability")
    ),
    "`corrupt`": Feature(specks, words="corrupt", call=corrupt),
}


def measured(feature: Feature, shape: Shape) -> Sequence[object]:
    image, (given, wanted) = feature.make(shape), feature.suffixes
    name = plain = f"in.{'png' if given == 'pdf' else given}"
    np.save(name, image) if given == "npy" else save(name, image)
    if given == "pdf":
        cost_of(COMMAND, "corrupt", plain, "--flip-rate", 0, "-o", name := "in.pdf")
    cost = cost_of(COMMAND, *feature.words.split(), name, "--force", "-o", f"out.{wanted}")
    floor = cost_of(sys.executable, "-c", FLOOR, plain).seconds
    own = timed(feature.call, image)[1] if feature.call else ""
    if shape == SMALL:
        return cost.seconds, own, floor
    pixels = image.size if given == "npy" else math.prod(image.shape[:2])
    return cost.seconds, own, floor, round((cost.megabytes - 100) * 1e6 / pixels, 1)


def rows() -> Iterator[Sequence[object]]:
    for name, feature in FEATURES.items():
        yield name, *measured(feature, SMALL), *measured(feature, LARGE)


def cluster() -> Iterator[Sequence[object]]:
    from distributed import LocalCluster

    page = save("page.png", specks((2200, 1700)))
    with LocalCluster(n_workers=2, threads_per_worker=1, dashboard_address=None) as workers:
        for count in (4, 40):
            (folder := Path(f"{count}")).mkdir()
            for number in range(count):
                shutil.copy(page, f"{folder}/{number}.png")
            words = [COMMAND, "denoise", folder, "-o", f"{folder}-cleaned/"]
            here = cost_of(*words, "--force", "--threads", 2).seconds
            there = cost_of(*words, "--force", "--scheduler", workers.scheduler_address).seconds
            yield count, there, here


def main() -> None:
    header = ["Path", "Small: command", "API", "Floor", "Large: command", "API", "Floor"]
    table("Every path, in seconds", [*header, "Bytes a pixel"], rows())
    table("Dask", ["Pages", "Seconds with two workers", "Without Dask"], cluster())
