"""Builds PDFs of scans, and renders them with pdfium. One point is one pixel."""

import io
import shutil
import struct
import subprocess
import tempfile
import zlib
from contextlib import ExitStack, contextmanager
from pathlib import Path

import drawings
import numpy as np
import pikepdf
import pypdfium2
import pytest
from helpers import flip, load
from pikepdf import Dictionary, Name
from PIL import Image

from perfect_denoise.formats.page import Selection
from perfect_denoise.formats.pdf.document import PdfDocument
from perfect_denoise.formats.pdf.encoding import embed
from perfect_denoise.formats.pdf.writer import PdfWriter
from perfect_denoise.formats.result import Raster
from perfect_denoise.formats.source import Source

TRUTH = drawings.text(240, 160, 30)
NOISY = flip(TRUTH, 0.05)
HEIGHT, WIDTH = TRUTH.shape
GREY = np.where(TRUTH, 90, np.linspace(150, 250, WIDTH)).astype(np.uint8)
FILLING = f"q {WIDTH} 0 0 {HEIGHT} 0 0 cm /I0 Do Q "
HIDDEN_TEXT = "BT 3 Tr /F 20 Tf 50 50 Td (hidden words) Tj ET "


def group4(ones):
    file = io.BytesIO()
    Image.fromarray(ones).save(file, "TIFF", compression="group4", tiffinfo={278: len(ones)})
    tags = Image.open(file).tag_v2
    return file.getvalue()[tags[273][0] :][: tags[279][0]]


def jbig2(ink):
    """A page with one generic region, coded as Group 4."""
    size = struct.pack(">4I", *ink.shape[::-1], 0, 0)
    segments = {48: size + bytes(3), 38: size + b"\0\1" + group4(ink)}
    return b"".join(
        struct.pack(">IBBBI", number, kind, 0, 1, len(data)) + data
        for number, (kind, data) in enumerate(segments.items())
    )


def image(data, shape=TRUTH.shape, **entries):
    colours = {} if "ImageMask" in entries else {"ColorSpace": Name.DeviceGray}
    return data, {
        "Width": shape[1],
        "Height": shape[0],
        "BitsPerComponent": 1,
        **colours,
        **entries,
    }


def fax(ones, parameters=(), **entries):
    given = Dictionary({"/K": -1, "/Columns": ones.shape[1], **dict(parameters)})
    return image(group4(ones), ones.shape, Filter=Name.CCITTFaxDecode, DecodeParms=given, **entries)


def flate(ones, **entries):
    data = zlib.compress(np.packbits(ones, 1).tobytes())
    return image(data, ones.shape, Filter=Name.FlateDecode, **entries)


def jpeg(grey, **entries):
    Image.fromarray(grey).save(file := io.BytesIO(), "JPEG", quality=90)
    return image(file.getvalue(), grey.shape, Filter=Name.DCTDecode, BitsPerComponent=8, **entries)


def spot_colour(paper=1, ink=0):
    tint = Dictionary(FunctionType=2, Domain=[0, 1], N=1, C0=[paper], C1=[ink])
    return [Name.Separation, Name.Black, Name.DeviceGray, tint]


def build(*images, content=FILLING + HIDDEN_TEXT, pages=1, size=(WIDTH, HEIGHT)):
    pdf = pikepdf.new()
    streams = [pdf.make_stream(data, Subtype=Name.Image, **entries) for data, entries in images]
    font = Dictionary(Type=Name.Font, Subtype=Name.Type1, BaseFont=Name.Helvetica)
    for _ in range(pages):
        page = pdf.add_blank_page(page_size=size)
        named = Dictionary({f"/I{number}": stream for number, stream in enumerate(streams)})
        page.Resources = Dictionary(XObject=named, Font=Dictionary(F=font))
        page.Contents = pdf.make_stream(content.encode())
    return pdf


def rendered(file, scale=1):
    with pypdfium2.PdfDocument(file) as document:
        return [np.asarray(page.render(scale).to_pil().convert("L")) for page in document]


def streams(path):
    with pikepdf.open(path) as pdf:
        return sorted(o.read_raw_bytes() for o in pdf.objects if isinstance(o, pikepdf.Stream))


def saved(pdf, **options):
    pdf.save(file := io.BytesIO(), **options)
    return file.getvalue()


@contextmanager
def document_of(data, **selection):
    """As the command would open it."""
    with tempfile.NamedTemporaryFile() as file, ExitStack() as stack:
        file.write(data if isinstance(data, bytes) else saved(data))
        file.flush()
        yield PdfDocument(Source(file.name, stack), Selection(**selection), stack)


def rewritten(data, change=lambda values: np.roll(values, 1, 1), **selection):
    """The PDF with each scan changed in its place, and the reasons why any was not."""
    with document_of(data, in_place=True, **selection) as document, ExitStack() as stack:
        writer, reasons = PdfWriter(file := io.BytesIO(), document, {}, stack), []
        for page in document.pages():
            values = page.decode()
            original = values if values.dtype == bool else None
            reasons.append(
                writer.add(embed(Raster(change(values), strips=page.strips, original=original)))
            )
        writer.finish()
    return file.getvalue(), [str(reason[0]) for reason in reasons if reason]


def by_poppler(data):
    """The PDF's images, with True for black."""
    if not shutil.which("pdfimages"):
        pytest.skip("needs poppler")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "a.pdf").write_bytes(data)
        done = subprocess.run(["pdfimages", "a.pdf", "a"], cwd=folder, capture_output=True)
        assert (done.returncode, done.stderr) == (0, b"")
        return [load(path) for path in sorted(Path(folder).glob("a-*"))]
