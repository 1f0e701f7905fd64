"""A PDF as a sequence of scans."""

import io
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import NamedTuple

import numpy as np
import pikepdf
from pikepdf import Name

from ...core.arrays import Values
from ...core.errors import Argument, FileError, Message
from ...core.page import Freedom
from ..page import Document, Entry, Metadata, Selection, StoredPage, page_of
from ..source import Source, reading
from . import bar_codes
from .drawing import Drawing, Interpreter, Placed
from .export import View, view_of
from .images import decode, has_mask, is_bilevel, profile_of
from .objects import is_stream
from .opening import is_signed, opened
from .placing import freedom_of, slant_of

# Smaller images are icons, glyphs and bar codes, in which each pixel is meant.
LEAST_LONG_SIDE, LEAST_SHORT_SIDE = 200, 16
# In degrees.
LEAST_SLANT = 0.02


class Scan(NamedTuple):
    """One image, or the strips that a scanner cut it into, from the top."""

    page: int
    strips: list[Placed]
    # Unless it is cleaned in place.
    view: View | None = None
    freedom: Freedom = "free"
    orientation: int = 1

    @property
    def size(self) -> tuple[int, int]:
        return self.strips[0].size[0], sum(strip.size[1] for strip in self.strips)

    @property
    def name(self) -> str:
        return "its {}x{} image".format(*self.size)

    def decode(self) -> Values:
        parts = [decode(strip.image, strip.is_soft_mask) for strip in self.strips]
        return parts[0] if len(parts) == 1 else np.concatenate(parts)


class PdfDocument(Document):
    """In place, its pages are the images that are to be cleaned, and `left` tells of the others.
    Otherwise each page of the PDF must be one scan."""

    def __init__(self, source: Source, selection: Selection, stack: ExitStack) -> None:
        super().__init__(selection)
        self.scans: list[Scan] = []
        self._seen: set[tuple[int, int]] = set()
        with reading():
            self.pdf, is_repaired = opened(source.file, stack)
            self.file_size = source.file.seek(0, io.SEEK_END)
            if selection.in_place and is_signed(self.pdf):
                raise FileError("the PDF is signed, and any change would void its signature")
            selection.check_page(len(self.pdf.pages))
            interpreter = Interpreter(self.pdf, self.file_size, is_repaired)
            for number, page in enumerate(self.pdf.pages, 1):
                if selection.page in (None, number):
                    with _reading_page(number):
                        drawing = interpreter.drawing_of(page)
                        if selection.in_place:
                            self._choose(number, page, drawing)
                        else:
                            self._take_whole(number, page, drawing)
            if selection.in_place and not selection.page:
                self._note_the_rest()
            for scan in self.scans:
                # A scan is decoded whole, however little of it the page shows.
                sizes = [scan.size, scan.view.size] if scan.view else [scan.size]
                self.add_entry(scan.page, *max(sizes, key=lambda size: size[0] * size[1]))
        if not self.scans and not self.left:
            self.left.append(Entry(None, reason=("it has no images",)))

    def pages(self) -> Iterator[StoredPage]:
        return map(_cut, self.scans)

    def _choose(self, number: int, page: pikepdf.Page, drawing: Drawing) -> None:
        placed = list(drawing.images.values())
        # A soft mask with shades is only opacity, but one of 1 bit is a layered scan's text.
        masks = [mask for p in placed for mask in p.masks() if is_bilevel(mask.image)]
        is_layered = any(
            p.image.get(Name.ImageMask) or has_mask(p.image)
            for p in placed
            if not _is_small(*p.size)
        )
        fresh = {p.image.objgen: p for p in placed + masks if p.image.objgen not in self._seen}
        self._seen |= fresh.keys()
        for scan in (Scan(number, strips) for strips in _joined(list(fresh.values()))):
            if reason := self._reason_to_leave(scan, is_layered):
                self.left.append(Entry(number, reason=reason))
            else:
                shown = scan.strips[0].orientation(page.rotation) if self.selection.as_shown else 1
                freedom = freedom_of(page, drawing, scan.strips)
                self.scans.append(scan._replace(freedom=freedom, orientation=shown))
        if drawing.inline_images:
            inline = f"{drawing.inline_images} inline images are part of the page's own text"
            self.left.append(Entry(number, reason=(inline,)))

    def _reason_to_leave(self, scan: Scan, is_layered: bool) -> Message:
        (width, height), name = scan.size, scan.name
        if _is_small(width, height):
            return (f"{name} is too small to be a scan",)
        if not is_bilevel(scan.strips[0].image):
            if is_layered or any(has_mask(strip.image) for strip in scan.strips):
                return (f"{name} is a colour layer of a page with masks",)
            if not self.selection.greys:
                return (
                    f"{name} is grey or colour; ",
                    Argument("colour", "keep"),
                    " or drop cleans it",
                )
        is_modest = width * height <= min(bar_codes.MOST_PIXELS, self.selection.max_pixels)
        if is_modest and bar_codes.is_bar_code(scan.decode()):
            return (f"{name} is a bar code",)
        return ()

    def _note_the_rest(self) -> None:
        images = [o for o in self.pdf.objects if is_stream(o) and o.get(Name.Subtype) == Name.Image]
        opacities = {i.SMask.objgen for i in images if is_stream(i.get(Name.SMask))}
        if count := len({image.objgen for image in images} - self._seen - opacities):
            unused = f"{count} images are unused, or belong to patterns or annotations"
            self.left.append(Entry(None, reason=(unused,)))

    def _take_whole(self, number: int, page: pikepdf.Page, drawing: Drawing) -> None:
        scans = _joined(list(drawing.images.values()))
        view = view_of(page, drawing, scans)
        self.scans.append(Scan(number, scans[0], view))


@contextmanager
def _reading_page(number: int) -> Iterator[None]:
    try:
        with reading():
            yield
    except FileError as error:
        raise FileError(f"page {number}: ", *error.args) from None


def _cut(scan: Scan) -> StoredPage:
    with _reading_page(scan.page):
        if scan.view:
            page = page_of(scan.view.of(scan.decode()), scan.strips[0].dpi, scan.view.orientation)
            page.metadata = Metadata(profile=profile_of(scan.strips[0].image))
            return page
        page = page_of(scan.decode(), scan.strips[0].dpi, scan.orientation)
        page.strips, page.freedom = [strip.size[1] for strip in scan.strips], scan.freedom
        page.is_slanted = abs(slant_of(scan.strips[0])) > LEAST_SLANT
        return page


def _is_small(width: int, height: int) -> bool:
    return max(width, height) < LEAST_LONG_SIDE or min(width, height) < LEAST_SHORT_SIDE


def _joined(images: list[Placed]) -> list[list[Placed]]:
    """Strips that were fitted one by one would get unlike models, and seams."""

    def kind(placed: Placed) -> object:
        image = placed.image
        return placed.is_soft_mask, is_bilevel(image) or image.get(Name.ColorSpace)

    scans: list[list[Placed]] = []
    for placed in images:
        if min(placed.size) < 1:
            continue
        strips = scans[-1] if scans and kind(scans[-1][0]) == kind(placed) else []
        if strips and strips[-1].lies_above(placed):
            strips.append(placed)
        elif strips and placed.lies_above(strips[0]):
            strips.insert(0, placed)
        else:
            scans.append([placed])
    return scans
