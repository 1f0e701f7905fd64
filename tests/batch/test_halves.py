"""Where the two halves of a spread are written, and the paper that pages are put on."""

from pathlib import Path

import numpy as np
import pikepdf
import pytest
import scenes
from books import LEFT, RIGHT, copied_spread, extent, printed, spread
from helpers import complaint, listing, load, load_pages, records, run, save
from pdfs import HIDDEN_TEXT, build, fax, rendered
from PIL import Image, ImageSequence
from scipy import ndimage

from perfect_denoise import UsageError, denoise, denoise_spread

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")

SPREAD = copied_spread()


def sizes_of(path):
    with pikepdf.open(path) as pdf:
        boxes = [pikepdf.Rectangle(page.mediabox) for page in pdf.pages]
        return [(round(box.width), round(box.height)) for box in boxes]


def in_a_pdf(ink, more="", rotate=0, pages=1):
    height, width = ink.shape
    pdf = pikepdf.new()
    for _ in range(pages):
        content = f"q {width} 0 0 {height} 0 0 cm /I0 Do Q {more}"
        pdf.pages.extend(build(fax(ink), content=content, size=(width, height)).pages)
        pdf.pages[-1].Rotate = rotate
    return pdf


@pytest.mark.parametrize("name", ["out.tif", "out.pbm", "out.pdf"])
def test_one_file_takes_both_halves_and_a_rerun_skips_it(name):
    save(Path("in.png"), SPREAD)
    for _ in range(2):
        run("denoise", "in.png", "-o", name, "--split", "--stats", "log")
    assert [(r["status"], r["part"]) for r in records("log")] == [
        ("ok", 1),
        ("ok", 2),
        ("skipped", None),
    ]
    run("denoise", name, "-o", "again.tif", "--model", "ising", "--beta", 0, "--phi", 9)
    expected = [half.image for half in denoise_spread(SPREAD)]
    assert all(
        np.array_equal(*pair) for pair in zip(load_pages("again.tif"), expected, strict=True)
    )


def test_each_half_gets_a_png_of_its_own():
    save(Path("in/a.png"), SPREAD)
    save(Path("in/b.png"), LEFT)
    words = "denoise", "in", "-o", "out/", "--changes", "changes/", "--split", "--stats", "log"
    run(*words, "--report", "review.html")
    assert listing(Path("out")) == listing(Path("changes")) == ["a-1.png", "a-2.png", "b.png"]
    assert [r["output"] for r in records("log")] == ["out/a-1.png", "out/a-2.png", "out/b.png"]
    run(*words, "--report", "review.html")
    assert len(records("log")) == 3
    assert Path("review.html").read_text().count("cut away in orange") == 2
    Path("out/a-1.png").unlink()
    run(*words)
    assert Path("out/a-1.png").exists() and len(records("log")) == 5


def test_a_half_never_takes_the_place_of_something_else():
    save(Path("in/a.png"), SPREAD)
    save(Path("in/a-2.png"), LEFT)
    assert "same output name" in complaint(
        "denoise", "in", "-o", "out/", "--split", "--force", code=1
    )
    assert listing(Path("out")) == ["a-2.png"]
    words = "denoise", "in/a.png", "in/a-2.png", "--split", "-o"
    save(Path("mine-1.png"), RIGHT)
    assert "left alone" in complaint(*words[:2], *words[3:], "mine.png", code=1)
    assert np.array_equal(load("mine-1.png"), RIGHT)
    assert "do not fit" in complaint(*words[:2], *words[3:], "-", code=1)


def test_a_blank_half_is_dropped():
    save(Path("in.jpg"), spread(np.zeros_like(LEFT), LEFT))
    run("denoise", "in.jpg", "-o", "out.tif", "--split", "--crop", "--drop-blank", "--stats", "log")
    assert [record["dropped"] for record in records("log")] == [True, False]
    assert len(load_pages("out.tif")) == 1


@pytest.mark.parametrize("rotate", [0, 90, 180])
def test_a_pdfs_page_becomes_two_and_keeps_its_label(rotate):
    pdf = in_a_pdf(np.rot90(SPREAD, rotate // 90), rotate=rotate, pages=2)
    pdf.Root.PageLabels = {"/Nums": [0, {"/S": pikepdf.Name.r}]}
    pdf.save("in.pdf")
    run("denoise", "in.pdf", "-o", "out.pdf", "--split")
    halves = [half.image for half in denoise_spread(SPREAD)]
    for page, half in zip(rendered("out.pdf"), halves * 2, strict=True):
        # The renderer may move an image by part of a pixel.
        assert page.shape == half.shape
        assert abs(ndimage.gaussian_filter(1 - page / 255 - half, 4))[:, 9:-9].max() < 0.1
    with pikepdf.open("out.pdf") as result:
        assert [page.label for page in result.pages] == ["i", "i", "ii", "ii"]


def test_a_page_with_a_text_layer_is_not_split_and_says_so():
    in_a_pdf(SPREAD, HIDDEN_TEXT).save("in.pdf")
    run("denoise", "in.pdf", "-o", "out.pdf", "--split", "--finish", "--stats", "log")
    (record,) = records("log")
    assert record["unfinished"] == "no split, flatten: the page has text or annotations"
    assert len(sizes_of("out.pdf")) == 1


@pytest.mark.parametrize(("turns", "rotate"), [(1, 0), (0, 90), (3, 270), (2, 90)])
@pytest.mark.parametrize("more", [[], ["--deskew"]], ids=["turned", "deskewed"])
def test_a_pdfs_page_is_put_upright_by_its_rotate(turns, rotate, more):
    page = np.asarray(Image.fromarray(LEFT).rotate(2)) if more else LEFT
    in_a_pdf(np.rot90(page, turns), HIDDEN_TEXT, rotate).save("in.pdf")
    run("denoise", "in.pdf", "-o", "out.pdf", "--rotate", "auto", "--stats", "log", *more)
    assert records("log")[0]["rotation"] == (90 * turns - rotate) % 360
    with pikepdf.open("out.pdf") as result:
        assert result.pages[0].rotation == 90 * turns
    shown = extent(rendered("out.pdf")[0] < 128)
    assert shown.shape == pytest.approx(extent(LEFT).shape, abs=3)
    assert np.corrcoef(shown.sum(1)[:700], extent(LEFT).sum(1)[:700])[0, 1] > 0.85


def test_a_given_turn_goes_for_pages_with_no_scan_too():
    pdf = in_a_pdf(LEFT)
    pdf.add_blank_page()
    pdf.save("in.pdf")
    run("denoise", "in.pdf", "-o", "out.pdf", "--rotate", 270)
    with pikepdf.open("out.pdf") as result:
        assert [page.rotation for page in result.pages] == [270, 270]
    assert np.mean((rendered("out.pdf")[0] < 128) != np.rot90(LEFT)) < 0.001


@pytest.mark.parametrize("own", [0, -3])
def test_a_scan_that_is_placed_at_a_slant_is_set_square(own):
    scan = np.asarray(Image.fromarray(LEFT).rotate(own))
    placing = pikepdf.Matrix().scaled(640, 900) @ pikepdf.Matrix().rotated(3)
    content = f"q 1 0 0 1 90 30 cm {placing.encode().decode()} cm /I0 Do Q"
    build(fax(scan), content=content, size=(800, 1000)).save("in.pdf")
    run("denoise", "in.pdf", "-o", "out.pdf", "--deskew")
    assert extent(rendered("out.pdf")[0] < 128).shape == pytest.approx(extent(LEFT).shape, abs=4)


def unlike_pages():
    save(Path("in/1.png"), LEFT, dpi=(100, 100))
    save(Path("in/2.png"), LEFT[:500], dpi=(100, 100))
    save(Path("in/3.png"), LEFT, dpi=(50, 50))
    save(Path("in/4.png"), LEFT[:, :600], dpi=(100, 100))


@pytest.mark.parametrize(
    ("paper", "size"), [("a4", (595, 842)), ("200x300mm", (567, 850)), ("same", (461, 648))]
)
def test_every_page_gets_one_size(paper, size):
    unlike_pages()
    for name in ("out.pdf", "out.tif"):
        run("denoise", "in", "-o", name, "--paper", paper)
    assert sizes_of("out.pdf") == [size] * 4
    for page in ImageSequence.Iterator(Image.open("out.tif")):
        assert np.multiply(page.size, 72) / np.array(page.info["dpi"], float) == pytest.approx(
            size, abs=1
        )
    small = load_pages("out.tif")[1]
    top, left = (np.subtract(small.shape, (500, 640)) // 2).tolist()
    assert np.array_equal(small[top : top + 500, left : left + 640], LEFT[:500])
    assert small.sum() == LEFT[:500].sum()
    shown = rendered("out.pdf", 100 / 72)[1] < 128
    assert np.argwhere(shown).mean(0) == pytest.approx(np.argwhere(small).mean(0), abs=3)


def test_a_pdfs_own_pages_are_put_on_paper_with_their_links():
    pdf = in_a_pdf(np.rot90(LEFT), HIDDEN_TEXT, rotate=90)
    link = pikepdf.Dictionary(Subtype=pikepdf.Name.Link, Rect=[440, 310, 460, 330])
    pdf.pages[0].Annots = [pdf.make_indirect(link)]
    pdf.save("in.pdf")
    run("denoise", "in.pdf", "-o", "out.pdf", "--paper", "letter")
    assert rendered("out.pdf")[0].shape == (792, 612)
    with pikepdf.open("out.pdf") as result:
        corners = np.reshape([float(value) for value in result.pages[0].Annots[0].Rect], (2, 2))
    assert corners.mean(0) == pytest.approx((396, 306), abs=0.1)


def test_an_array_gets_white_margins():
    result = denoise(scenes.photographed(printed(LEFT[:400])), paper="a4", colour="keep")
    assert result.picture.shape[:2] == result.image.shape == result.probability.shape == (905, 640)
    assert (result.picture[:250] == 255).all()
    assert result.dpi == pytest.approx((640 / 210 * 25.4,) * 2)
    with pytest.raises(UsageError, match="170x240mm"):
        denoise(LEFT, paper="0x5mm")


def test_scale_keeps_the_size_of_a_page_with_no_resolution():
    save(Path("in.png"), LEFT)
    for scale in (1, 2):
        run("denoise", "in.png", "-o", f"{scale}.pdf", "--scale", scale)
    assert sizes_of("1.pdf") == sizes_of("2.pdf")
