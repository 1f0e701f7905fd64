"""Puts results in the places of a PDF's scans, or on the pages of a new PDF."""

import base64
import math
import tempfile
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from typing import IO, Any

import pikepdf
from pikepdf import Name

from ...core.errors import FileError, Message
from ...core.paper import size_named, usual_size
from ..source import reading
from ..write import Encoded
from .archival import DEFAULT_SPACES, pdfa_part
from .arranging import Key, arrange_pages
from .document import PdfDocument, Scan
from .drawing import Placed
from .encoding import Embedded, Jpeg
from .images import is_bilevel, is_direct
from .placing import COLOURS, place, put_on_paper, size_of, twin_of
from .replacement import Look, replacement_for
from .saving import save, verify

# A cleaned PDF may be larger by this share, with its stamp.
GROWTH, STAMP_BYTES = 0.1, 1024
# The share of that which the images may take. Rewriting all else may need the rest.
IMAGES_SHARE = 0.9
# In bytes, for all and for the images, in a file so small that its stamp takes the whole tenth.
LEAST_SPARE, LEAST_ROOM = 1024, 256


class PdfWriter:
    """qpdf would hold every new stream in memory, but reads those in a JSON file as it saves."""

    def __init__(
        self,
        file: IO[bytes],
        original: PdfDocument | None,
        settings: Mapping[str, Any],
        stack: ExitStack,
    ) -> None:
        self._rotate, self._paper = settings.get("rotate", 0), settings.get("paper")
        self._only = original.selection.page if original else None
        self._file, self._scans = file, original and iter(original.scans)
        self._pdf = original.pdf if original else stack.enter_context(pikepdf.new())
        self._json = tempfile.TemporaryFile()  # noqa: SIM115
        stack.callback(_discard, self._json)
        self._json.write(b'{"qpdf": [{"jsonversion": 2}, {')
        self._images: list[Any] = []
        self._dropped: set[Key] = set()
        self._meant: list[tuple[Key, Placed, Look]] = []
        # The pages for the second halves of spreads, and the scan on the latest of them.
        self._seconds: dict[int, pikepdf.Page] = {}
        self._twin: Scan
        # The new pages whose size is only a guess.
        self._guessed: set[Key] = set()
        size = original.file_size if original else 0
        spare = GROWTH * size - STAMP_BYTES
        self._most_bytes = size + max(spare, LEAST_SPARE)
        self._room = max(IMAGES_SHARE * spare, LEAST_ROOM)
        self._is_archival = bool(pdfa_part(self._pdf))
        # PDF/X-1a and PDF/X-3 forbid JBIG2.
        self._allows_jbig2 = "/GTS_PDFXVersion" not in (self._pdf.trailer.get(Name.Info) or {})

    def add(self, page: Encoded) -> Message:
        """Gives the reason, if a scan has to stay as it was."""
        assert isinstance(page, Embedded)
        if not self._scans:
            self._add_page(page)
            return ()
        scan, key = self._next_scan(page.finishing.part)
        if self._rotate == "auto" and page.finishing.rotation:
            self._sheet(key).rotate(page.finishing.rotation, relative=True)
        return self._replace(scan, key, page)

    def drop(self, part: int | None) -> None:
        if self._scans:
            self._dropped.add(self._next_scan(part)[1])

    def finish(self) -> None:
        with reading():
            keys = arrange_pages(self._pdf, self._seconds, self._dropped)
            self._turn_and_size(
                [
                    k
                    for k in zip(keys, self._pdf.pages, strict=True)
                    if self._only in (None, k[0][0])
                ]
            )
        self._json.write(b"}]}")
        self._json.seek(0)
        # JSON would garble any string that looks like Unicode, such as a palette. So the entries
        # go round it.
        entries = [dict(image.stream_dict.items()) for image in self._images]
        self._pdf.update_from_qpdf_json(self._json)
        for image, own in zip(self._images, entries, strict=True):
            for key, value in own.items():
                if value is not None and key != "/Length":
                    image[key] = value
        has_jbig2 = any(image.Filter == Name.JBIG2Decode for image in self._images)
        save(self._pdf, self._file, has_jbig2, self._most_bytes if self._scans else math.inf)
        numbers = {key: number for number, key in enumerate(keys, 1)}
        verify(self._file, len(keys), [(numbers[key], at, look) for key, at, look in self._meant])

    def _next_scan(self, part: int | None) -> tuple[Scan, Key]:
        assert self._scans
        if part == 2:
            return self._twin, (self._twin.page, True)
        scan = next(self._scans)
        if part:
            with reading():
                sheet = self._sheet((scan.page, False))
                self._seconds[scan.page], placed = twin_of(self._pdf, sheet, scan.strips)
            self._twin = scan._replace(strips=[placed])
        return scan, (scan.page, False)

    def _sheet(self, key: Key) -> pikepdf.Page:
        number, is_second = key
        return self._seconds[number] if is_second else self._pdf.pages[number - 1]

    def _turn_and_size(self, sheets: list[tuple[Key, pikepdf.Page]]) -> None:
        """This goes for pages with no scan too."""
        for _, sheet in sheets if self._scans and self._rotate not in (0, "auto") else ():
            sheet.rotate(self._rotate, relative=True)
        if self._paper and sheets:
            paper = size_named(self._paper) or usual_size([size_of(sheet) for _, sheet in sheets])
            for key, sheet in sheets:
                put_on_paper(self._pdf, sheet, paper, is_true_size=key not in self._guessed)
        if self._paper or self._rotate:
            notes = sum(len(sheet.obj.get(Name.Annots) or ()) for _, sheet in sheets)
            self._most_bytes += LEAST_SPARE * (len(sheets) + notes)

    def _replace(self, scan: Scan, key: Key, page: Embedded) -> Message:
        if not page.is_bilevel:
            raise FileError("only a black-and-white image can take the place of a PDF's own")
        if not any(page.strips) and not is_bilevel(scan.strips[0].image):
            return (f"{scan.name} is a photograph",)
        if page.is_layered or page.frame:
            with reading():
                self._rebuild(scan, key, page)
            return ()
        scale = page.width // scan.size[0]
        if (page.width, page.height) != (scale * scan.size[0], scale * scan.size[1]):
            raise FileError("only an image of the same shape can take the place of a PDF's own")
        with reading():
            changed = [
                (
                    placed,
                    replacement_for(placed, strip, page.width, self._allows_jbig2, _size(placed)),
                )
                for placed, strip in zip(scan.strips, page.strips, strict=True)
                if strip
            ]
        growth = sum(replacement.growth for _, replacement in changed)
        if scale > 1 and growth > 0:
            self._most_bytes += growth  # more pixels were asked for
        elif growth > self._room:
            return (f"cleaning {scan.name} would make the PDF over a tenth larger",)
        else:
            self._room -= growth
        for placed, replacement in changed:
            replacement.describe(placed.image, self._is_archival)
            self._put(placed.image, replacement.coded.data)
            self._meant.append((key, placed, replacement.look))
        return ()

    def _put(self, image: Any, data: bytes) -> None:
        comma, name = b"," * bool(self._images), b"obj:%d %d R" % image.objgen
        entry = b'%b"%b": {"stream": {"dict": {}, "data": "%b"}}'
        self._json.write(entry % (comma, name, base64.b64encode(data)))
        self._images.append(image)

    def _rebuild(self, scan: Scan, key: Key, page: Embedded) -> None:
        """A result that is no longer one image of the scan's shape becomes new images."""
        (strip,), first, before = page.strips, scan.strips[0], sum(map(_size, scan.strips))
        assert strip
        image = self._image(page)
        if page.is_layered:
            image.ImageMask = True
        else:
            for name in COLOURS:
                if name in first.image and (is_bilevel(first.image) or name == "/ColorSpace"):
                    image[name] = first.image[name]
        images, content = self._layers(page, image, first.image.get(Name.ColorSpace))
        inner = "/Ink", Name.Mask
        route = (*first.route, Name.Resources, Name.XObject, *(inner if page.ink else ["/Scan"]))
        placed = Placed(image, first.state, route)
        replacement = replacement_for(placed, strip, page.width, self._allows_jbig2, before)
        replacement.describe(image, self._is_archival)
        self._put(image, replacement.coded.data)
        self._meant.append((key, placed, replacement.look))
        sheet, size = self._sheet(key), (page.width, page.height)
        resources = {"/XObject": images, **(DEFAULT_SPACES if self._is_archival else {})}
        place(
            self._pdf,
            sheet,
            scan.strips,
            size,
            page.frame,
            resources,
            content,
            is_level=page.finishing.is_level,
        )
        # More was asked for than cleaning, so the file may grow as it must.
        layers = sum(len(layer.data) for layer in (page.ink, page.ground) if layer)
        self._most_bytes += max(replacement.growth + layers, 0) + LEAST_SPARE * len(scan.strips)
        self._most_bytes += LEAST_SPARE * len(sheet.obj.get(Name.Annots) or ())

    def _image(self, of: Embedded | Jpeg) -> Any:
        entries = {"Width": of.width, "Height": of.height}
        return self._pdf.make_stream(b"", Type=Name.XObject, Subtype=Name.Image, **entries)

    def _layers(self, page: Embedded, scan: Any, space: Any = None) -> tuple[dict[str, Any], bytes]:
        """The images of a page, and the content that draws them in the unit square. They keep the
        colour `space` of what they replace, if it suits them."""

        def coloured(layer: Jpeg) -> Any:
            image, device = (
                self._image(layer),
                (Name.DeviceGray, Name.DeviceRGB)[layer.channels > 1],
            )
            image.ColorSpace = space if is_direct(space, layer.channels) else device
            image.Filter, image.BitsPerComponent = Name.DCTDecode, 8
            self._put(image, layer.data)
            return image

        if not page.is_layered:
            return {"/Scan": scan}, b"/Scan Do"
        grey = b"/DefaultGray cs %d sc" if self._is_archival else b"%d g"
        images, content = {}, grey % 1 + b" 0 0 1 1 re f"
        if page.ground:
            images["/Ground"], content = coloured(page.ground), b"/Ground Do"
        if not page.ink:
            return images | {"/Scan": scan}, b"%b %b /Scan Do" % (content, grey % 0)
        (ink := coloured(page.ink)).Mask = scan
        return images | {"/Ink": ink}, content + b" /Ink Do"

    def _add_page(self, page: Embedded) -> None:
        (strip,), image = page.strips, self._image(page)
        assert strip
        image.Filter = Name.JBIG2Decode if page.is_bilevel else Name.FlateDecode
        image.BitsPerComponent = 1 if page.is_bilevel else 8
        if page.is_layered:
            image.ImageMask = True
        elif page.palette:
            last = len(page.palette) // 3 - 1
            image.ColorSpace = [Name.Indexed, Name.DeviceRGB, last, pikepdf.String(page.palette)]
        else:
            image.ColorSpace = Name.DeviceGray
        self._put(image, strip.data)
        images, content = self._layers(page, image)
        across, down = page.dpi
        width, height = round(72 * page.width / across, 4), round(72 * page.height / down, 4)
        sheet = self._pdf.add_blank_page().obj
        self._guessed |= set() if page.is_true_size else {(len(self._pdf.pages), False)}
        sheet.MediaBox, sheet.Resources = [0, 0, width, height], {"/XObject": images}
        sheet.Contents = self._pdf.make_stream(
            b"%.4f 0 0 %.4f 0 0 cm %b" % (width, height, content)
        )


def _size(placed: Placed) -> int:
    return len(placed.image.get_raw_stream_buffer())


def _discard(file: IO[bytes]) -> None:
    """On a full disk, closing fails too, and would hide the first error."""
    with suppress(OSError):
        file.close()
