"""Puts results in the places of a PDF's scans, or on the pages of a new PDF."""

import base64
import tempfile
from contextlib import ExitStack
from typing import IO, Any

import pikepdf
from pikepdf import Dictionary, Name

from ...core.errors import FileError
from ..write import Encoded
from .document import PdfDocument, check_sound
from .encoding import Embedded
from .images import ink_is_one, is_bilevel

# For an image that states no resolution.
USUAL_DPI = 300, 300
D65 = [0.9505, 1, 1.089]


class PdfWriter:
    """qpdf would hold every new stream in memory, but reads those in a JSON file as it saves."""

    def __init__(self, file: IO[bytes], original: PdfDocument | None, stack: ExitStack) -> None:
        self._file, self._scans = file, original and iter(original.scans)
        self._pdf = original.pdf if original else stack.enter_context(pikepdf.new())
        self._json = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        self._json.write(b'{"qpdf": [{"jsonversion": 2}, {')
        self._comma = b""

    def add(self, page: Encoded) -> None:
        assert isinstance(page, Embedded)
        if self._scans and not page.is_bilevel:
            raise FileError("only a black-and-white image can take the place of a PDF's own")
        images = [s.image for s in next(self._scans).strips] if self._scans else [self._new(page)]
        for image, data in zip(images, page.strips, strict=True):
            if data is not None:
                if page.is_bilevel:
                    _describe_as_group_4(image)
                name, entries = b"%d %d R" % image.objgen, image.stream_dict.to_json()
                self._json.write(
                    b'%b"obj:%b": {"stream": {"dict": %b' % (self._comma, name, entries)
                )
                self._json.write(b', "data": "%b"}}' % base64.b64encode(data))
                self._comma = b","

    def finish(self) -> None:
        self._json.write(b"}]}")
        self._json.seek(0)
        self._pdf.update_from_qpdf_json(self._json)
        self._pdf.save(
            self._file,  # type: ignore[arg-type]
            compress_streams=False,
            stream_decode_level=pikepdf.StreamDecodeLevel.none,
            fix_metadata_version=False,
            deterministic_id=True,
        )
        check_sound(self._pdf)

    def _new(self, page: Embedded) -> Any:
        image = self._pdf.make_stream(b"", Type=Name.XObject, Subtype=Name.Image)
        image.Width, image.Height, image.Filter = page.width, page.height, Name.FlateDecode
        image.BitsPerComponent = 1 if page.is_bilevel else 8
        image.ColorSpace = Name.DeviceGray
        if page.palette:
            last = len(page.palette) // 3 - 1
            image.ColorSpace = [Name.Indexed, Name.DeviceRGB, last, pikepdf.String(page.palette)]
        across, down = page.dpi or USUAL_DPI
        width, height = round(72 * page.width / across, 4), round(72 * page.height / down, 4)
        sheet = self._pdf.add_blank_page().obj
        sheet.MediaBox, sheet.Resources = [0, 0, width, height], {"/XObject": {"/Scan": image}}
        sheet.Contents = self._pdf.make_stream(b"%.4f 0 0 %.4f 0 0 cm /Scan Do" % (width, height))
        return image


def _describe_as_group_4(image: Any) -> None:
    """A bilevel image keeps its colours, or stays a stencil: only its coding changes."""
    if not is_bilevel(image):
        # PDF/A allows a device's grey only where it allows the device's other colours.
        is_device = isinstance(image.get(Name.ColorSpace), Name)
        image.ColorSpace = Name.DeviceGray if is_device else [Name.CalGray, {"/WhitePoint": D65}]
        image.BitsPerComponent, image.Decode = 1, [0, 1]
    parameters = Dictionary(K=-1, Columns=image.Width, Rows=image.Height)
    image.Filter, image.DecodeParms = Name.CCITTFaxDecode, parameters
    if ink_is_one(image):
        image.DecodeParms.BlackIs1 = True
    for stale in {"/DL", "/SMaskInData"} & set(image.keys()):
        del image[stale]
