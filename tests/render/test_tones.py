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
from perfect_denoise.core.control import Control
from perfect_denoise.core.tones import colour_planes
from perfect_denoise.render.colour import Tones, with_tones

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


def kept(tones, as_pdf):
    """The page as --colour keep shows it."""
    if not as_pdf:
        return denoise(scenes.photographed(tones), colour="keep").picture.astype(float)
    save(Path("in.png"), scenes.photographed(tones))
    run("denoise", "in.png", "-o", "out.pdf", "--colour", "keep", "--scale", 1)
    return in_pdfium("out.pdf").astype(float)


def on_paper(ink):
    return scenes.PAPER * scenes.dye(scenes.softened(ink), scenes.INK)


@pytest.mark.parametrize("as_pdf", [False, True])
@pytest.mark.parametrize("is_whole_page", [False, True])
@pytest.mark.parametrize("ground", [(70, 120, 95), (150, 135, 160), (20, 40, 110)])
def test_light_and_dark_lettering_keep_their_ground(ground, is_whole_page, as_pdf):
    panel = (Y < 500) | is_whole_page
    tones = np.where(panel[..., None], ground, scenes.PAPER) * scenes.dye(
        scenes.softened(LETTERS & ~IS_RED), (40, 40, 40)
    )
    tones += (240 - tones) * scenes.softened(LETTERS & IS_RED)
    rgb = kept(tones, as_pdf)
    assert np.quantile(rgb[CORE & IS_RED].mean(1), 0.05) > 200
    assert abs(rgb[PAPER & panel & (abs(Y - 500) > 15)] - ground).mean() < 15
    assert np.quantile(rgb[CORE & ~IS_RED].max(1), 0.95) < 0.7 * max(ground)
    assert (rgb[PAPER & ~panel & (Y > 530)] > 244).all()


@pytest.mark.parametrize("as_pdf", [False, True])
def test_a_blurred_mark_stays_visible(as_pdf):
    stroke = (abs(Y - 650 - 15 * np.sin(X / 9)) < 9) & (abs(X - 300) < 120)
    blurred = scenes.dye(scenes.softened(stroke, 9), scenes.INK)
    assert np.quantile(kept(on_paper(LETTERS & (Y < 500)) * blurred, as_pdf)[stroke], 0.95) < 215


def test_a_sharp_mark_stays_visible_whatever_the_network_says():
    nothing = np.zeros_like(LETTERS)
    planes = colour_planes(scenes.photographed(on_paper(LETTERS)))
    tones = Tones(planes, np.packbits(nothing, 1), np.packbits(nothing, 1), None, 2)
    toned = with_tones(tones, nothing, Control(1))
    picture, mask = toned.picture, toned.mask()
    assert np.quantile(picture[CORE], 0.99) < 128 and mask[CORE].mean() > 0.95
    assert np.mean(picture[PAPER] > 244) > 0.99


def test_a_photograph_keeps_its_pale_sky():
    tones = on_paper(LETTERS & IS_RED)
    tones[420:740, 100:600] = scenes.still_life(500, 320)
    tones[280:420, 100:600] = 222, 230, 238
    sky = kept(tones, False)[290:410, 110:590]
    assert abs(sky - 255 * np.divide((222, 230, 238), scenes.PAPER).clip(0, 1)).mean() < 6


def test_in_a_pdf_a_stamp_stays_blue_and_the_print_under_it_black():
    ring = abs(np.hypot(Y - 600, X - 450) - 80) < 2.5
    rgb = kept(on_paper(LETTERS) * scenes.dye(scenes.softened(ring), (55, 75, 180)), True)
    is_blue = rgb[..., 2] > rgb[..., 0] + 30
    gap = ndimage.distance_transform_edt(~ring)
    assert (
        is_blue[
            ndimage.binary_erosion(ring) & ~ndimage.binary_dilation(LETTERS, iterations=3)
        ].mean()
        > 0.9
    )
    assert is_blue[CORE & (gap > 3) & (gap < 20)].mean() < 0.1
