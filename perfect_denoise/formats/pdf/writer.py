"""Puts results in the places of a PDF's scans, or on the pages of a new PDF."""

import base64
import math
import tempfile
from contextlib import ExitStack, suppress
from typing import IO, Any

import pikepdf
from pikepdf import Name

from ...core.errors import FileError, Message
from ..source import reading
from ..write import Encoded
from .archival import DEFAULT_SPACES, pdfa_part
from .document import PdfDocument, Scan
from .drawing import Placed
from .dropping import drop_pages
from .encoding import Embedded, Jpeg
from .images import is_bilevel, is_direct
from .placing import place
from .replacement import Look, replacement_for
from .saving import save, verify

# For an image that states no resolution.
USUAL_DPI = 300, 300
# A cleaned PDF may be larger by this share, with its stamp.
GROWTH, STAMP_BYTES = 0.1, 1024
# The share of that which the images may take. Rewriting all else may need the rest.
IMAGES_SHARE = 0.9
# In bytes, for all and for the images, in a file so small that its stamp takes the whole tenth.
LEAST_SPARE, LEAST_ROOM = 1024, 256


class PdfWriter:
    """qpdf would hold every new stream in memory, but reads those in a JSON file as it saves."""

    def __init__(self, file: IO[bytes], original: PdfDocument | None, stack: ExitStack) -> None:
        self._file, self._scans = file, original and iter(original.scans)
        self._pdf = original.pdf if original else stack.enter_context(pikepdf.new())
        self._json = tempfile.TemporaryFile()  # noqa: SIM115
        stack.callback(_discard, self._json)
        self._json.write(b'{"qpdf": [{"jsonversion": 2}, {')
        self._images: list[Any] = []
        self._dropped: list[int] = []
        self._meant: list[tuple[int, Placed, Look]] = []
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
        if self._scans:
            return self._replace(next(self._scans), page)
        self._add_page(page)
        return ()

    def drop(self) -> None:
        if self._scans:
            self._dropped.append(next(self._scans).page)

    def finish(self) -> None:
        with reading():
            drop_pages(self._pdf, set(self._dropped))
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
        verify(self._file, len(self._pdf.pages), self._meant)

    def _replace(self, scan: Scan, page: Embedded) -> Message:
        if not page.is_bilevel:
            raise FileError("only a black-and-white image can take the place of a PDF's own")
        if not any(page.strips) and not is_bilevel(scan.strips[0].image):
            return (f"{scan.name} is a photograph",)
        if page.is_layered or page.frame:
            with reading():
                self._rebuild(scan, page)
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
            self._meant.append((scan.page - len(self._dropped), placed, replacement.look))
        return ()

    def _put(self, image: Any, data: bytes) -> None:
        comma, name = b"," * bool(self._images), b"obj:%d %d R" % image.objgen
        entry = b'%b"%b": {"stream": {"dict": {}, "data": "%b"}}'
        self._json.write(entry % (comma, name, base64.b64encode(data)))
        self._images.append(image)

    def _rebuild(self, scan: Scan, page: Embedded) -> None:
        """A result that is no longer one image of the scan's shape becomes new images."""
        (strip,), first, before = page.strips, scan.strips[0], sum(map(_size, scan.strips))
        assert strip
        image = self._image(page)
        if page.is_layered:
            image.ImageMask = True
        else:
            for key in {"/ColorSpace", "/BitsPerComponent", "/ImageMask", "/Decode"}:
                if key in first.image and (is_bilevel(first.image) or key == "/ColorSpace"):
                    image[key] = first.image[key]
        images, content = self._layers(page, image, first.image.get(Name.ColorSpace))
        inner = "/Ink", Name.Mask
        route = (*first.route, Name.Resources, Name.XObject, *(inner if page.ink else ["/Scan"]))
        placed = Placed(image, first.state, route)
        replacement = replacement_for(placed, strip, page.width, self._allows_jbig2, before)
        replacement.describe(image, self._is_archival)
        self._put(image, replacement.coded.data)
        self._meant.append((scan.page - len(self._dropped), placed, replacement.look))
        sheet, size = self._pdf.pages[scan.page - 1], (page.width, page.height)
        resources = {"/XObject": images, **(DEFAULT_SPACES if self._is_archival else {})}
        place(self._pdf, sheet, scan.strips, size, page.frame, resources, content)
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
        across, down = page.dpi or USUAL_DPI
        width, height = round(72 * page.width / across, 4), round(72 * page.height / down, 4)
        sheet = self._pdf.add_blank_page().obj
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
