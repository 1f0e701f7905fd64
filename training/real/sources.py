"""The sources in sources.toml, and their pages in a folder of clones."""

import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

import cv2
import numpy as np

from ..chance import Plane

IMAGE_SUFFIXES = (".jpg", ".jpeg", ".png", ".tif")
FEWEST_LINES = 4


class Scan(NamedTuple):
    image: Path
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

    @property
    def name(self) -> str:
        return self.address.rpartition("/")[2]

    def scans(self, clones: Path) -> Iterator[Scan]:
        """An image's outlines lie beside it, or in a folder `alto` beside it or its folder."""
        folder = clones / self.name
        if not folder.is_dir():
            raise SystemExit(f"{folder} is missing: clone {self.address} at {self.commit}")
        for image in sorted(p for p in folder.rglob("*") if p.suffix.lower() in IMAGE_SUFFIXES):
            homes = image.parent / "alto", image.parent.with_name("alto"), image.parent
            altos = (home / f"{image.stem}.xml" for home in homes)
            if (alto := next(filter(Path.exists, altos), None)) and (scan := _scan(image, alto)):
                yield scan


def sources() -> list[Source]:
    listed = tomllib.loads(Path(__file__).with_suffix(".toml").read_text())
    return [Source(**entry) for entry in listed["source"]]


def _scan(image: Path, alto: Path) -> Scan | None:
    root = ElementTree.parse(alto).getroot()
    polygons = root.iterfind(".//{*}TextLine/{*}Shape/{*}Polygon")
    numbers = (polygon.get("POINTS", "").replace(",", " ").split() for polygon in polygons)
    lines = [np.array(line, np.float32).reshape(-1, 2) for line in numbers if len(line) >= 8]
    page = root.find(".//{*}Page")
    if page is None or len(lines) < FEWEST_LINES:
        return None
    return Scan(image, float(page.get("WIDTH", 0)), lines)
