"""The collections in illustrations.toml, and their files as grey images."""

import subprocess
import tomllib
from io import BytesIO
from pathlib import Path
from typing import NamedTuple, cast
from xml.etree import ElementTree

import numpy as np
import pikepdf
import verovio
from PIL import Image

from ..chance import Chance, Plane

# A design patent's drawings follow its front page, which names people, and its references.
FIRST_DRAWING = 2
DASHES = {"dashed": "4 2", "dotted": "1 2", "dashdotted": "4 2 1 2"}


class Collection(NamedTuple):
    files: str
    # Its share of the illustrations, and the share of its own that are printed as tones.
    share: float
    tones: float = 0
    kind: str = "illustration"
    address: str = ""
    commit: str = ""
    package: str = ""

    def paths(self, clones: Path) -> list[Path]:
        folder = Path("/") if self.package else clones / self.address.rpartition("/")[2]
        if found := sorted(folder.glob(self.files.lstrip("/"))):
            return found
        remedy = f"install {self.package}" if self.package else f"clone {self.address}"
        raise SystemExit(f"{folder / self.files} is missing: {remedy}")


def collections() -> list[Collection]:
    listed = tomllib.loads(Path(__file__).with_suffix(".toml").read_text())
    return [Collection(**entry) for entry in listed["collection"]]


def picture(path: Path, chance: Chance) -> Plane | None:
    """Grey levels, with vector art at a random size. None if the file has nothing to show."""
    if path.suffix == ".pdf":
        with pikepdf.open(path) as patent:
            scans = [scan for page in patent.pages[FIRST_DRAWING:] for scan in page.images.values()]
            scan = cast(pikepdf.Stream, chance.pick(scans)) if scans else None
            image = None if scan is None else pikepdf.PdfImage(scan).as_pil_image()
    elif path.suffix == ".svg":
        image = _rendered(path.read_bytes(), chance.scale(250, 1800))
    elif path.suffix == ".mxl":
        image = _rendered(_engraved(path, chance), chance.scale(1200, 3200))
    elif path.suffix == ".elmt":
        image = _rendered(_circuit(path.parent, chance), chance.scale(700, 2400))
    else:
        image = Image.open(path)
    return None if image is None else np.asarray(image.convert("L"))


def _rendered(svg: bytes, side: float) -> Image.Image | None:
    command = ["rsvg-convert", "-a", "-b", "white", "-w", f"{side:.0f}", "-h", f"{side:.0f}"]
    done = subprocess.run(command, input=svg, capture_output=True)
    return None if done.returncode else Image.open(BytesIO(done.stdout))


def _engraved(score: Path, chance: Chance) -> bytes:
    verovio.enableLog(verovio.LOG_OFF)
    engraver = verovio.toolkit()
    engraver.setOptions({"font": chance.pick(["Leipzig", "Bravura", "Leland"]), "header": "none"})
    engraver.loadFile(str(score))
    return engraver.renderToSVG(chance.whole(1, max(1, engraver.getPageCount()))).encode()


def _circuit(folder: Path, chance: Chance) -> bytes:
    """A folder's electrical symbols, in rows and joined by wires, as SVG."""
    symbols, shapes = sorted(folder.glob("*.elmt")), []
    for row, column in np.ndindex(6, 6):
        parts = ElementTree.parse(chance.pick(symbols)).iterfind("description/*")
        place = f"translate({100 * column + 50} {100 * row + 50})"
        wire = chance.pick(["", "M0 20V80", "M20 0H80"])
        shapes.append(f'<g transform="{place}"><path d="{wire}"/>{"".join(map(_svg, parts))}</g>')
    start = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 600 600" stroke="black"'
    return f'{start} fill="none">{"".join(shapes)}</svg>'.encode()


def _svg(part: ElementTree.Element) -> str:
    given = part.attrib
    style = dict(rule.split(":", 1) for rule in given.get("style", "").split(";") if ":" in rule)
    look = {
        "stroke-width": "0.4" if style.get("line-weight") == "thin" else "1",
        "stroke-dasharray": DASHES.get(style.get("line-style", ""), "none"),
        "fill": "black" if style.get("filling") == "black" else "none",
    }
    if part.tag in ("line", "polygon"):
        corners = (n for n in range(1, len(given)) if f"x{n}" in given)
        points = " ".join(f"{given[f'x{n}']},{given[f'y{n}']}" for n in corners)
        tag = "polyline" if given.get("closed") == "false" else "polygon"
        shape = ElementTree.Element(tag, look, points=points)
    elif part.tag in ("rect", "ellipse", "circle"):
        sides = {side: given.get(side, given.get("diameter", "0")) for side in ("width", "height")}
        rounded = {} if part.tag == "rect" else {"rx": "999", "ry": "999"}
        shape = ElementTree.Element("rect", look | sides | rounded, x=given["x"], y=given["y"])
    elif part.tag == "text":
        look = {"stroke": "none", "fill": "black", "font-size": given.get("size", "6")}
        shape = ElementTree.Element("text", look, x=given["x"], y=given["y"])
        shape.text = given.get("text")
    else:
        return ""
    return ElementTree.tostring(shape, "unicode")
