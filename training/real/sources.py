"""The sources in sources.toml, and their pages in a folder of clones."""

import tomllib
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

import cv2
import numpy as np
import pikepdf

from ..chance import Plane

IMAGE_SUFFIXES = (".jpg", ".jpeg", ".png", ".tif")
FEWEST_LINES = 4


class Scan(NamedTuple):
    # Gives the bytes of its image file.
    read: Callable[[], bytes]
    # The width that the outlines were drawn at, and a polygon of (x, y) round each line.
    width: float
    lines: list[Plane]

    @property
    def line_height(self) -> float:
        heights = (cv2.contourArea(line) / (np.ptp(line, axis=0).max() + 1) for line in self.lines)
        return float(np.median(list(heights)))


class Source(NamedTuple):
    address: str
    commit: str
    licence: str
    kind: str
    held_out: bool = False
    # PDFs that hold the scans, one JPEG a page.
    books: Sequence[str] = ()

    @property
    def name(self) -> str:
        return self.address.rpartition("/")[2]

    def scans(self, clones: Path) -> Iterator[Scan]:
        """An image's outlines lie beside it, or in a folder `alto` beside it or its folder.
        A book's lie in the folder `alto` below it, in the order of its pages."""
        folder = clones / self.name
        if not folder.is_dir():
            raise SystemExit(f"{folder} is missing: clone {self.address} at {self.commit}")
        for image in sorted(p for p in folder.rglob("*") if p.suffix.lower() in IMAGE_SUFFIXES):
            homes = image.parent / "alto", image.parent.with_name("alto"), image.parent
            altos = (home / f"{image.stem}.xml" for home in homes)
            alto = next(filter(Path.exists, altos), None)
            if alto and (scan := _scan(image.read_bytes, alto)):
                yield scan
        for book in (folder / name for name in self.books):
            for number, alto in enumerate(sorted(book.parent.glob("*/alto/*.xml"))):
                if scan := _scan(partial(_jpeg_in, book, number), alto):
                    yield scan


def sources() -> list[Source]:
    listed = tomllib.loads(Path(__file__).with_suffix(".toml").read_text())
    return [Source(**entry) for entry in listed["source"]]


def _jpeg_in(book: Path, number: int) -> bytes:
    with pikepdf.open(book) as pdf:
        (image,) = pdf.pages[number].get_images().values()
        return image.read_raw_bytes()


def _scan(read: Callable[[], bytes], alto: Path) -> Scan | None:
    root = ElementTree.parse(alto).getroot()
    polygons = root.iterfind(".//{*}TextLine/{*}Shape/{*}Polygon")
    numbers = (polygon.get("POINTS", "").replace(",", " ").split() for polygon in polygons)
    lines = [np.array(line, np.float32).reshape(-1, 2) for line in numbers if len(line) >= 8]
    lines = lines or [_box(line) for line in root.iterfind(".//{*}TextLine[@HPOS]")]
    page = root.find(".//{*}Page")
    if page is None or len(lines) < FEWEST_LINES:
        return None
    return Scan(read, float(page.get("WIDTH", 0)), lines)


def _box(line: ElementTree.Element) -> Plane:
    x, y, wide, high = (float(line.attrib[key]) for key in ("HPOS", "VPOS", "WIDTH", "HEIGHT"))
    return np.array([(x, y), (x + wide, y), (x + wide, y + high), (x, y + high)], np.float32)
