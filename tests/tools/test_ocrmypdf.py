"""The plug-in and the recipes, with the real OCRmyPDF, Tesseract and qpdf."""

import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import drawings
import numpy as np
import pikepdf
import pypdfium2
import pytest
from books import spread
from helpers import flip, run, save
from pdfs import build, fax, rendered
from PIL import Image, ImageDraw, ImageFont

from perfect_denoise import BudgetError
from perfect_denoise import ocrmypdf as plug_in

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")
WORDS = ["Every", "letter", "should", "survive", "cleaning", "without", "further", "help"]
TURNING = """
from ocrmypdf import OrientationConfidence
from ocrmypdf.builtin_plugins.tesseract_ocr import TesseractOcrEngine

TesseractOcrEngine.get_orientation = staticmethod(lambda *_: OrientationConfidence(270, 99))
"""


def noisy_pdf(rows_an_inch=200):
    page = Image.new("L", (1000, 400), 255)
    lines = f"{' '.join(WORDS[:4])}\n{' '.join(WORDS[4:])}"
    ImageDraw.Draw(page).text((60, 100), lines, 0, ImageFont.load_default(56), spacing=40)
    ink = np.asarray(page.resize((1000, 2 * rows_an_inch))) < 128
    build(fax(flip(ink, 0.15)), content="360 0 0 144 0 0 cm /I0 Do", size=(360, 144)).save("in.pdf")


def words_read(source, *options):
    words = [sys.executable, "-m", "ocrmypdf", "--quiet", *options, source, "read.pdf"]
    subprocess.run(words, check=True)
    with pypdfium2.PdfDocument("read.pdf") as pdf:
        return len(set(pdf[0].get_textpage().get_text_range().split()) & set(WORDS))


@pytest.mark.parametrize("rows_an_inch", [200, 100])
def test_the_plug_in_cleans_what_is_read_and_not_what_is_seen(rows_an_inch):
    noisy_pdf(rows_an_inch)
    assert words_read("in.pdf") <= 2
    assert words_read("in.pdf", "--plugin", "perfect_denoise.ocrmypdf", "--output-type", "pdf") >= 7
    assert np.array_equal(rendered("read.pdf"), rendered("in.pdf"))


def test_cleaning_first_gives_a_sound_pdf_that_can_be_read():
    noisy_pdf()
    run("denoise", "in.pdf", "-o", "clean.pdf")
    subprocess.run(["qpdf", "--check", "clean.pdf"], check=True, capture_output=True)
    assert words_read("clean.pdf") >= 7


def test_a_photographed_book_can_be_piped_in():
    page = Image.new("L", (640, 900), 255)
    lines = "\n".join(" ".join(np.roll(WORDS, n)[:4]) for n in range(17))
    ImageDraw.Draw(page).text((70, 80), lines, 0, ImageFont.load_default(28), spacing=14)
    save(Path("photos/1.jpg"), np.rot90(spread(*[np.asarray(page) < 128] * 2, degrees=3)))
    options = "--finish", "--split", "--colour", "keep", "--paper", "same", "--format", "pdf"
    book = run("denoise", "photos/", *options).stdout
    subprocess.run(
        [sys.executable, "-m", "ocrmypdf", "--quiet", "-", "book.pdf"], input=book, check=True
    )
    with pypdfium2.PdfDocument("book.pdf") as pdf:
        read = [set(sheet.get_textpage().get_text_range().split()) for sheet in pdf]
    assert [words >= set(WORDS) for words in read] == [True, True]


def test_an_archive_keeps_its_claim_to_be_one():
    noisy_pdf()
    words_read("in.pdf", "--output-type", "pdfa-1")
    run("denoise", "read.pdf", "-o", "clean.pdf")
    subprocess.run(["qpdf", "--check", "clean.pdf"], check=True, capture_output=True)
    with pikepdf.open("read.pdf") as before, pikepdf.open("clean.pdf") as after:
        assert after.open_metadata().pdfa_status == "1B"
        assert after.pdf_version == before.pdf_version
        assert after.Root.Metadata.read_raw_bytes() == before.Root.Metadata.read_raw_bytes()
        assert after.trailer.ID[0] == before.trailer.ID[0]


def page_of(size, dpi):
    scan = SimpleNamespace(width=size[0], height=size[1], dpi=SimpleNamespace(x=dpi[0], y=dpi[1]))
    return SimpleNamespace(images=[scan])


def filtered(image):
    about, image.info["dpi"] = page_of(image.size, (200, 200)), (200, 200)
    hook = plug_in.filter_ocr_image(SimpleNamespace(pageinfo=about), image)
    next(hook)
    with pytest.raises(StopIteration) as ended:
        hook.send(None)
    return ended.value.value


@pytest.mark.parametrize("turns", [0, 1])
@pytest.mark.parametrize("dpi", [(204, 98), (98, 204)])
@pytest.mark.parametrize("size", [(400, 400), (400, 520), (520, 400)])
def test_a_fax_is_shrunk_the_way_that_it_was_stretched(turns, dpi, size):
    own = tuple(round(side * dots / max(dpi)) for side, dots in zip(size, dpi, strict=True))
    scan = Image.fromarray(~flip(drawings.text(*own, 30), 0.05)).convert("L")
    # As pdfium does it: smoothly, and then dithered.
    rendering = (
        scan.resize(size, Image.Resampling.BILINEAR).convert("1").rotate(90 * turns, expand=True)
    )
    assert plug_in._unstretched(rendering, page_of(own, dpi)).size == own[:: -1 if turns else 1]


def test_a_sideways_fax_is_read_once_ocrmypdf_has_turned_it():
    page = Image.new("L", (1100, 1000), 255)
    lines = f"{' '.join(WORDS[:4])}\n{' '.join(WORDS[4:])}\n" * 5
    ImageDraw.Draw(page).text((60, 60), lines, 0, ImageFont.load_default(56), spacing=30)
    ink = np.asarray(page.rotate(90, expand=True).resize((1000, 550))) < 128
    build(fax(flip(ink, 0.1)), content="360 0 0 396 0 0 cm /I0 Do", size=(360, 396)).save("in.pdf")
    # Tesseract cannot tell which way up such a noisy page is.
    Path("turning.py").write_text(TURNING)
    plug_ins = "--plugin", "perfect_denoise.ocrmypdf", "--plugin", "turning.py"
    assert words_read("in.pdf", *plug_ins, "--rotate-pages", "--output-type", "pdf") == 8


def test_a_nearly_black_page_is_cleaned():
    ink = drawings.text(400, 200, 30)
    cleaned = filtered(Image.fromarray(np.where(ink, 1, 9 + flip(ink, 0.5)).astype(np.uint8)))
    assert cleaned.mode == "1" and np.mean(~np.asarray(cleaned) != ink) < 0.02


def test_a_page_that_cannot_be_cleaned_is_passed_on_with_the_reason(monkeypatch, caplog):
    def give_up(*arguments):
        raise BudgetError("no coalescence")

    monkeypatch.setattr(plug_in, "denoise", give_up)
    assert filtered(image := Image.new("L", (40, 40))) is image
    assert "no coalescence" in caplog.text
