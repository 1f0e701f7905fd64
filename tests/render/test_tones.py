"""Pages that keep their colour."""

import shutil
import subprocess
from pathlib import Path

import drawings
import numpy as np
import pikepdf
import pypdfium2
import pytest
import scenes
from helpers import records, run, save
from pdfs import HIDDEN_TEXT, build, jpeg, streams
from PIL import Image
from scipy import ndimage

from perfect_denoise import denoise

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")

LETTERS = drawings.text(700, 800, 34, margin=60, seed=1)
Y, X = np.indices(LETTERS.shape)
CORE, PAPER = ndimage.binary_erosion(LETTERS), ~ndimage.binary_dilation(LETTERS, iterations=7)
IS_RED, MARKED = Y < 200, (abs(Y - 450) < 45) & (abs(X - 350) < 200)
SHADOW = (1 - 0.4 / (1 + np.exp((500 - X) / 40)))[..., None]


def leaflet():
    tones = scenes.PAPER * scenes.dye(scenes.softened(LETTERS & IS_RED), (200, 30, 30))
    tones *= scenes.dye(scenes.softened(LETTERS & ~IS_RED), scenes.INK)
    return scenes.photographed(tones * scenes.dye(scenes.softened(MARKED), (255, 245, 90)) * SHADOW)


def assert_looks_right(rgb):
    rgb = np.asarray(rgb, float)
    assert np.mean(rgb[PAPER & ~ndimage.binary_dilation(MARKED, iterations=20)].min(1) > 244) > 0.99
    red, green, _ = np.median(rgb[CORE & IS_RED], 0)
    assert red > green + 90
    assert np.median(rgb[CORE & ~IS_RED & ~MARKED]) < 90
    red, _, blue = np.median(rgb[PAPER & MARKED], 0)
    assert red > 230 and blue < 150


def in_pdfium(path):
    with pypdfium2.PdfDocument(path) as pdf:
        return np.asarray(pdf[0].render(700 / pdf[0].get_width()).to_pil().convert("RGB"))[
            :800, :700
        ]


def in_poppler(path):
    done = subprocess.run(
        ["pdftoppm", "-scale-to", "800", "-singlefile", path, "seen"], capture_output=True
    )
    assert (done.returncode, done.stderr) == (0, b"")
    return Image.open("seen.ppm")


RENDERERS = [
    in_pdfium,
    pytest.param(
        in_poppler, marks=pytest.mark.skipif(not shutil.which("pdftoppm"), reason="needs poppler")
    ),
]


def test_paper_becomes_white_and_ink_keeps_its_colour_and_soft_edges():
    picture = denoise(leaflet(), colour="keep").picture
    assert_looks_right(picture)
    assert np.mean(abs(picture[~PAPER & ~IS_RED & ~MARKED, 1] - 150.0) < 70) > 0.05


def test_pale_writing_beside_dark_print_stays_plain_to_see():
    tones = scenes.PAPER * scenes.dye(scenes.softened(LETTERS & IS_RED), (225, 225, 225))
    tones *= scenes.dye(scenes.softened(LETTERS & (Y > 400)), scenes.INK)
    picture = denoise(scenes.photographed(tones), colour="keep").picture
    assert np.median(picture[CORE & IS_RED]) < 215


def test_a_photograph_stays_continuous():
    tones = scenes.PAPER * scenes.dye(scenes.softened(LETTERS & IS_RED), scenes.INK)
    tones[300:700, 100:600] = scenes.still_life(500, 400)
    picture = denoise(scenes.photographed(tones), colour="keep").picture
    inner = np.s_[320:680, 120:580]
    assert np.corrcoef(picture[inner].ravel(), tones[inner].ravel())[0, 1] > 0.93


@pytest.mark.parametrize("name", ["out.png", "out.tif", "out.jpg"])
@pytest.mark.parametrize("is_grey", [False, True])
def test_the_command_writes_what_the_api_gives(name, is_grey):
    page = leaflet()[..., 1] if is_grey else leaflet()
    save(Path("in.png"), page)
    for _ in range(2):
        run("denoise", "in.png", "-o", name, "--colour", "keep", "--scale", 1, "--stats", "log")
    assert [record["status"] for record in records("log")] == ["ok", "skipped"]
    written, picture = np.asarray(Image.open(name), float), denoise(page, colour="keep").picture
    assert written.shape == page.shape
    assert abs(written - picture).mean() <= (2 if name == "out.jpg" else 0)


@pytest.mark.parametrize("render", RENDERERS)
def test_a_pdf_has_small_layers_that_look_right(render):
    save(Path("in.jpg"), leaflet(), quality=85)
    run("denoise", "in.jpg", "-o", "out.pdf", "--colour", "keep", "--scale", 1)
    assert_looks_right(render("out.pdf"))
    assert Path("out.pdf").stat().st_size < 0.4 * Path("in.jpg").stat().st_size


def test_a_page_with_no_colour_is_just_the_mask():
    save(
        Path("in.png"),
        scenes.photographed(scenes.PAPER * scenes.dye(scenes.softened(LETTERS), scenes.INK)),
    )
    run("denoise", "in.png", "-o", "out.pdf", "--colour", "keep")
    with pikepdf.open("out.pdf") as pdf:
        assert [image.Filter for image in pdf.pages[0].Resources.XObject.as_dict().values()] == [
            "/JBIG2Decode"
        ]


def scan_in_a_pdf(rgb):
    content = "q 700 0 0 800 0 0 cm /I0 Do Q " + HIDDEN_TEXT
    build(jpeg(rgb, ColorSpace=pikepdf.Name.DeviceRGB), content=content, size=(700, 800)).save(
        "in.pdf"
    )
    run("denoise", "in.pdf", "-o", "out.pdf", "--colour", "keep", "--stats", "log")


@pytest.mark.parametrize("render", RENDERERS)
def test_a_scan_is_cleaned_in_its_pdf_and_the_text_stays(render):
    scan_in_a_pdf(leaflet())
    assert_looks_right(render("out.pdf"))
    with pypdfium2.PdfDocument("out.pdf") as pdf:
        assert pdf[0].get_textpage().get_text_range() == "hidden words"


def test_an_image_that_is_all_photograph_keeps_its_bytes():
    scan_in_a_pdf(scenes.photographed(scenes.still_life(700, 800)))
    assert streams("out.pdf") == streams("in.pdf")
