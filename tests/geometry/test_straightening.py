"""Cropping and deskewing."""

import drawings
import numpy as np
import pytest
import scenes
from books import empty_rows, slanted
from helpers import complaint, flip, load, records, run, save
from PIL import Image
from scipy import ndimage

from perfect_denoise import denoise

LETTERS = drawings.text(700, 900, 28, margin=70, seed=1)
CORNERS = np.array([(210, 130), (880, 190), (950, 1130), (110, 1090)])


def turned(ink, degrees):
    grey = Image.fromarray(~ink).convert("L")
    return np.asarray(grey.rotate(degrees, Image.Resampling.BILINEAR, True, fillcolor=255))


def pieces(ink):
    return ndimage.label(ink, np.ones((3, 3)))[1]


@pytest.fixture(scope="module")
def photograph():
    return scenes.on_a_desk(
        scenes.PAPER * scenes.dye(scenes.softened(LETTERS), scenes.INK), CORNERS, (1060, 1260)
    )


@pytest.mark.parametrize("degrees", [-14, -2.5, 0.4, 7])
@pytest.mark.parametrize("is_grey", [False, True])
def test_the_lines_are_turned_level(degrees, is_grey):
    page = turned(LETTERS, degrees)
    result = denoise(page if is_grey else page < 128, deskew=True)
    assert result.statistics.skew == pytest.approx(degrees, abs=0.06)
    assert empty_rows(result.image) > 0.8 * empty_rows(LETTERS)
    assert result.image.shape == result.probability.shape == result.observed.shape


def test_nothing_moves_unless_it_is_asked_for(photograph):
    result = denoise(photograph)
    assert result.image.shape == photograph.shape[:2]
    assert (result.statistics.sheet, result.statistics.skew) == (None, None)


@pytest.mark.parametrize("page", [drawings.mask(), np.zeros((300, 200), bool)])
def test_a_page_with_no_lines_and_no_sheet_is_left_alone(page):
    result = denoise(page, crop=True, deskew=True)
    assert np.array_equal(result.image, page)
    assert (result.statistics.sheet, result.statistics.skew) == (None, None)


def test_hairlines_stay_whole():
    page = np.pad(turned(LETTERS, 5) < 128, [(0, 200), (0, 0)])
    page[-150, 50:600] = page[-130:-10, 300] = True
    page[np.arange(-130, -10), np.arange(400, 520)] = True
    result = denoise(page, deskew=True).image
    assert pieces(result) <= pieces(page)
    assert result.sum() == pytest.approx(page.sum(), rel=0.03)


def test_writing_in_the_corners_is_not_cut_off():
    page = turned(drawings.text(900, 900, 28, margin=0, seed=1), 6)[140:-140, 140:-140] < 128
    assert denoise(page, deskew=True).image.sum() == pytest.approx(
        denoise(page).image.sum(), rel=0.02
    )


def test_a_photograph_is_cut_to_its_sheet(photograph):
    result = denoise(photograph, crop=True)
    assert abs(result.statistics.sheet - CORNERS).max() < 12
    assert empty_rows(result.image) > 0.6 * empty_rows(LETTERS)
    assert pieces(result.image) == pytest.approx(pieces(LETTERS), rel=0.15)
    assert np.array_equal(denoise(photograph, crop=True, threads=1).image, result.image)


def test_a_page_that_fills_its_image_stays_whole():
    result = denoise(drawings.grey_scan(LETTERS), crop=True)
    assert (result.image.shape, result.statistics.sheet) == (LETTERS.shape, None)


def test_a_mask_follows_the_page():
    page, marked = turned(LETTERS, 8).copy(), np.zeros(turned(LETTERS, 8).shape, bool)
    marked[10:50, 10:50] = True
    page[marked] = 0
    blot = (
        denoise(page, deskew=True).image.sum()
        - denoise(
            page, deskew=True, missing=ndimage.binary_dilation(marked, iterations=5)
        ).image.sum()
    )
    assert blot == pytest.approx(marked.sum(), rel=0.15)


def test_the_maps_follow_the_page_and_a_rerun_skips_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save(tmp_path / "in.png", turned(LETTERS, 3) < 128)
    words = ["denoise", "in.png", "-o", "out.png", "--stats", "log"]
    words += ["--changes", "c.png", "--probability", "p.png"]
    for more in (["--deskew", "--report", "r.html"], ["--deskew"], []):
        run(*words, *more)
        assert {Image.open(f"{name}.png").size[::-1] for name in "cp"} == {load("out.png").shape}
    assert [record["status"] for record in records("log")] == ["ok", "skipped", "ok"]
    np.save("a.npy", LETTERS)
    assert "keeps its grid" in complaint("denoise", "a.npy", "-o", "b.npy", "--crop", code=1)


@pytest.mark.parametrize(
    ("rate", "options"),
    [(0, {}), (0.1, {}), (0, {"model": "specks"}), (0.05, {"beta": 1.4, "flip_rate": 0.05})],
)
def test_a_two_tone_page_is_cut_to_its_borders_whatever_the_model(rate, options):
    page = np.pad(LETTERS, [(60, 40), (50, 90)], constant_values=True)
    result = denoise(flip(page, rate), crop=True, **options)
    assert result.image.shape == pytest.approx(LETTERS.shape, abs=12)
    assert result.image[15:-15, 15:-15].sum() == pytest.approx(LETTERS.sum(), rel=0.06)


def test_a_scanners_edge_does_not_outvote_a_few_lines_of_writing():
    page = Image.new("L", (1300, 1700), 255)
    page.paste(Image.fromarray(~drawings.text(700, 200, 30)), (300, 300))
    ink = np.asarray(page.rotate(1.5, Image.BILINEAR, fillcolor=255)) < 128
    ink[20:26, 20:-20] = ink[-26:-20, 20:-20] = True
    assert denoise(ink, deskew=True).statistics.skew == pytest.approx(1.5, abs=0.1)


@pytest.mark.parametrize("kind", ["note", "graph"])
def test_a_few_lines_of_print_outvote_one_slanted_thing(kind):
    page = np.zeros((1500, 1200), bool)
    for y, x in ((120, 120), (170, 800), (300, 120), (1200, 120), (1380, 520)):
        page[y : y + 40, x : x + 280] = drawings.text(280, 40, 24, margin=4, seed=y)
    other = drawings.text(700, 300, 40, margin=60, seed=2)
    if kind == "graph":
        other = np.pad(np.indices((180, 680))[0] % 80 < 4, [(60, 60), (10, 10)])
    page[600:900, 250:950] = slanted(other, 8)
    assert denoise(page, deskew=True).statistics.skew == pytest.approx(0, abs=0.2)


def test_corners_that_would_bend_the_writing_are_not_trusted():
    """The sheet has been cut to a trapezium, and lies flat."""
    y, x = np.indices((1260, 1060))
    letters = np.pad(LETTERS, 180)
    on_sheet = (y > 60 + 0.15 * x) & (y < 1200 - 0.15 * x) & (abs(x - 530) < 440)
    paper = scenes.PAPER * scenes.dye(scenes.softened(letters), scenes.INK)
    result = denoise(scenes.photographed(np.where(on_sheet[..., None], paper, 25)), crop=True)
    assert result.statistics.sheet
    assert empty_rows(result.image[200:-200, 100:-100]) > 0.7 * empty_rows(letters[260:-260])
