"""A PDF as a sequence of scans."""

import re
from collections.abc import Iterator
from contextlib import ExitStack
from typing import Any, NamedTuple

import numpy as np
import pikepdf
from pikepdf import Name

from ...core.errors import Argument, FileError, Message
from ..page import Document, Entry, Selection, StoredPage, page_of
from ..source import Source, reading
from .drawing import Drawing, Placed, drawing_of
from .images import decode, is_bilevel

# The warnings that mean something may be lost. The others are about slips that qpdf mends.
DAMAGE = re.compile(r"file is damaged|error decoding|as null|as empty|unable to recover|EOF")
# Smaller images are icons, glyphs and bar codes, in which each pixel is meant.
LEAST_LONG_SIDE, LEAST_SHORT_SIDE = 200, 16


class Scan(NamedTuple):
    """One image, or the strips that a scanner cut it into, from the top."""

    page: int
    strips: list[Placed]
    orientation: int = 1

    @property
    def size(self) -> tuple[int, int]:
        return int(self.strips[0].image.Width), sum(int(s.image.Height) for s in self.strips)


class PdfDocument(Document):
    """In place, its pages are the images that are to be cleaned, and `left` tells of the others.
    Otherwise each page of the PDF must be one scan."""

    def __init__(self, source: Source, selection: Selection, stack: ExitStack) -> None:
        super().__init__(selection)
        self.scans: list[Scan] = []
        self._seen: set[tuple[int, int]] = set()
        with reading():
            self.pdf = stack.enter_context(_opened(source))
            forms: dict[tuple[int, int], Drawing] = {}
            for number, page in enumerate(self.pdf.pages, 1):
                if selection.page in (None, number):
                    drawing = drawing_of(page.obj, None, forms)
                    if selection.in_place:
                        self._choose(number, drawing)
                    else:
                        self._take_whole(number, page, drawing)
            selection.check_page(len(self.pdf.pages))
            if selection.in_place and not selection.page:
                self._note_the_rest()
            check_sound(self.pdf)
            for scan in self.scans:
                self.add_entry(scan.page, *scan.size)
        if not self.scans and not self.left:
            self.left.append(Entry(None, reason=("it has no images",)))

    def pages(self) -> Iterator[StoredPage]:
        for scan in self.scans:
            try:
                yield self._cut(scan)
            except FileError as error:
                raise FileError(f"page {scan.page}: ", *error.args) from None

    @reading()
    def _cut(self, scan: Scan) -> StoredPage:
        values = np.concatenate([decode(strip.image) for strip in scan.strips])
        check_sound(self.pdf)
        page = page_of(values, scan.strips[0].dpi, scan.orientation)
        page.strips = [int(strip.image.Height) for strip in scan.strips] * self.selection.in_place
        return page

    def _choose(self, number: int, drawing: Drawing) -> None:
        placed = list(drawing.images.values())
        masks = [Placed(mask, p.matrix) for p in placed if (mask := _stream(p.image, Name.Mask))]
        is_layered = any(
            image.get(Name.ImageMask) or Name.Mask in image or Name.SMask in image
            for image, _ in placed
            if not _is_small(int(image.Width), int(image.Height))
        )
        fresh = {p.image.objgen: p for p in placed + masks if p.image.objgen not in self._seen}
        self._seen |= fresh.keys()
        for scan in (Scan(number, strips) for strips in _joined(list(fresh.values()))):
            if reason := self._reason_to_leave(scan, is_layered):
                self.left.append(Entry(number, reason=reason))
            else:
                self.scans.append(scan)
        if drawing.inline_images:
            inline = f"{drawing.inline_images} inline images are part of the page's own text"
            self.left.append(Entry(number, reason=(inline,)))

    def _reason_to_leave(self, scan: Scan, is_layered: bool) -> Message:
        image, name = scan.strips[0].image, "its {}x{} image".format(*scan.size)
        if _is_small(*scan.size):
            return (f"{name} is too small to be a scan",)
        if is_bilevel(image):
            return ()
        if is_layered or Name.Mask in image or Name.SMask in image:
            return (f"{name} is a colour layer of a page with masks",)
        if not self.selection.greys:
            return f"{name} is grey or colour; ", Argument("model", "grey"), " cleans it"
        return ()

    def _note_the_rest(self) -> None:
        images = [o for o in self.pdf.objects if isinstance(o, pikepdf.Stream)]
        images = [image for image in images if image.get(Name.Subtype) == Name.Image]
        opacities = {mask.objgen for image in images if (mask := _stream(image, Name.SMask))}
        if count := len({image.objgen for image in images} - self._seen - opacities):
            unused = f"{count} images are unused, or belong to patterns or annotations"
            self.left.append(Entry(None, reason=(unused,)))

    def _take_whole(self, number: int, page: pikepdf.Page, drawing: Drawing) -> None:
        scans = _joined(list(drawing.images.values()))
        notes = page.obj.get(Name.Annots) or ()
        has_notes = any(note and note.get(Name.Subtype) != Name.Link for note in notes)
        if len(scans) != 1 or has_notes or _has_more(page, drawing, scans[0]):
            raise FileError(f"page {number} is not just one scan, so its result must be a PDF")
        rotation = int(page.obj.get(Name.Rotate, 0))
        self.scans.append(Scan(number, scans[0], scans[0][0].orientation(rotation)))


def check_sound(pdf: pikepdf.Pdf) -> None:
    for warning in pdf.get_warnings():
        if DAMAGE.search(warning):
            raise _damaged(warning)


def _damaged(complaint: str) -> FileError:
    return FileError(f"the PDF is damaged or cut off ({complaint.rpartition(': ')[2]})")


def _opened(source: Source) -> pikepdf.Pdf:
    encrypted = FileError("the PDF is encrypted; decrypt it first, as with qpdf --decrypt")
    source.file.seek(0)
    try:
        pdf = pikepdf.open(source.file, access_mode=pikepdf.AccessMode.stream)  # type: ignore[arg-type]
    except pikepdf.PasswordError:
        raise encrypted from None
    except pikepdf.PdfError as error:
        raise _damaged(str(error)) from None
    if pdf.is_encrypted:
        raise encrypted
    check_sound(pdf)
    if any(_shows_signing(o) for o in [*pdf.objects, pdf.Root.get(Name.AcroForm)]):
        raise FileError("the PDF is signed, and any change would void its signature")
    return pdf


def _shows_signing(entry: Any) -> bool:
    """An empty field for a signature is none. The flag 2 says that a save would break one."""
    return isinstance(entry, pikepdf.Dictionary) and (
        (entry.get(Name.FT) == Name.Sig and Name.V in entry)
        or Name.ByteRange in entry
        or entry.get(Name.SigFlags) in (2, 3)
    )


def _stream(image: Any, key: Name) -> Any:
    return value if isinstance(value := image.get(key), pikepdf.Stream) else None


def _is_small(width: int, height: int) -> bool:
    return max(width, height) < LEAST_LONG_SIDE or min(width, height) < LEAST_SHORT_SIDE


def _joined(images: list[Placed]) -> list[list[Placed]]:
    """Strips that were fitted one by one would get unlike models, and seams."""

    def kind(placed: Placed) -> object:
        return is_bilevel(placed.image) or placed.image.get(Name.ColorSpace)

    scans: list[list[Placed]] = []
    for placed in images:
        strips = scans[-1] if scans and kind(scans[-1][0]) == kind(placed) else []
        if strips and strips[-1].lies_above(placed):
            strips.append(placed)
        elif strips and placed.lies_above(strips[0]):
            strips.insert(0, placed)
        else:
            scans.append([placed])
    return scans


def _has_more(page: pikepdf.Page, drawing: Drawing, strips: list[Placed]) -> bool:
    """Whether anything shows but the scan. One that fills the page hides what is under it."""
    if any(Name.Mask in image or Name.SMask in image for image, _ in strips):
        return True
    box = pikepdf.Rectangle(page.cropbox)
    area = sum(abs(m.a * m.d - m.b * m.c) for _, m in strips)
    hides = area > 0.98 * abs(box.width * box.height) and not strips[0].image.get(Name.ImageMask)
    return drawing.has_marks_on_top if hides else drawing.has_marks
