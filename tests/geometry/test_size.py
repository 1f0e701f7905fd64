"""Writing is brought to one size, and small type is written larger."""

import drawings
import numpy as np
import pikepdf
import pytest
import scenes
import tifffile
from helpers import complaint, known_fault, legible, load, records, run, save
from PIL import Image

from perfect_denoise import UsageError, denoise, fit, sample
from perfect_denoise.core.control import Control
from perfect_denoise.geometry import survey as surveying
from perfect_denoise.geometry.framing import Request
from perfect_denoise.geometry.look import GreyLook

TEXT = drawings.text(1080, 720, 36, margin=40, seed=1)


def scanned(ink, factor=1):
    """With this many times fewer pixels each way."""
    cover = np.asarray(Image.fromarray(ink * np.uint8(255)).reduce(factor)) / 255
    return scenes.photographed(scenes.PAPER * scenes.dye(scenes.softened(cover, 0.4), scenes.INK))


SMALL = scanned(TEXT, 3)


def zoom_of(rgb):
    planes = np.asarray(Image.fromarray(rgb).convert("L"))[None]
    return surveying.survey(GreyLook(planes, 0, 1, Control()), "auto", Request(), Control()).zoom


@pytest.mark.parametrize(
    "size", [8, 13, 30, 50, 110, pytest.param(200, marks=known_fault("its size is underrated"))]
)
def test_type_of_any_size_is_judged_at_about_one(size):
    large = max(size, 36)
    ink = drawings.text(14 * large, 9 * large, large, seed=1)
    cover = Image.fromarray(ink * np.uint8(255)).resize((14 * size, 9 * size), Image.Resampling.BOX)
    rgb = scenes.photographed(
        scenes.PAPER * scenes.dye(scenes.softened(np.asarray(cover) / 255, 0.4), scenes.INK)
    )
    assert 18 <= size * zoom_of(rgb) <= 80


def test_a_page_is_not_shrunk_for_its_headline():
    ink = drawings.text(1500, 1400, 150, seed=1)
    ink[1150:] = drawings.text(1500, 250, 26, seed=2)
    assert zoom_of(scanned(ink)) == 1


def test_small_type_is_legible_at_its_larger_size():
    result = denoise(SMALL, scale=3)
    assert result.image.shape == result.probability.shape == result.observed.shape == TEXT.shape
    assert legible(result.image, TEXT) > 0.97
    assert (result.statistics.scale, result.statistics.width) == (3, TEXT.shape[1])


def test_the_api_keeps_the_shape_unless_asked():
    assert denoise(SMALL).image.shape == SMALL.shape[:2]
    assert denoise(SMALL).statistics.scale == 1
    assert denoise(SMALL, scale="auto").statistics.scale in (2, 3)
    assert denoise(scanned(TEXT), scale="auto").statistics.scale == 1


def test_small_type_keeps_its_strokes_at_its_own_size():
    share = np.asarray(Image.fromarray(TEXT * np.uint8(255)).reduce(3)) / 255
    result = denoise(SMALL).image
    assert result[share > 0.6].mean() > 0.97
    assert result[share < 0.1].mean() < 0.005


def test_a_fit_keeps_its_scale():
    fitted = fit(SMALL, scale=2)
    assert np.array_equal(denoise(fitted).image, denoise(SMALL, scale=2).image)
    assert sample(fitted, n=2).images.shape == (2, 480, 720)


def test_masks_follow_the_scale():
    protect, missing = np.zeros((2, *SMALL.shape[:2]), bool)
    protect[20:90, 30:200] = missing[120:126, 100:106] = True
    result = denoise(SMALL, scale=2, protect=protect, missing=missing)
    assert np.array_equal(result.image[40:180, 60:400], result.observed[40:180, 60:400])


@pytest.mark.parametrize("kind", [bool, np.uint8])
def test_two_tones_are_enlarged_only_when_asked(kind):
    tiny = drawings.text(300, 200, 9).astype(kind)
    plain, doubled = denoise(tiny, scale="auto"), denoise(tiny, scale=2)
    assert plain.mask.shape == tiny.shape
    assert np.array_equal(doubled.mask, np.kron(plain.mask, np.ones((2, 2), kind)))
    with pytest.raises(UsageError, match="scale"):
        sample(tiny, scale=2)


@pytest.mark.parametrize("scale", [0, 5, 1.5, "big", True])
def test_a_bad_scale_is_refused(scale):
    with pytest.raises(UsageError, match="scale"):
        denoise(SMALL, scale=scale)


def test_a_large_page_is_not_enlarged_past_the_limit(monkeypatch):
    monkeypatch.setattr(surveying, "MOST_ENLARGED_PIXELS", SMALL[..., 0].size * 3)
    assert denoise(SMALL, scale="auto").statistics.scale == 1


def test_the_command_enlarges_small_type_and_its_resolution(tmp_path):
    page, log = save(tmp_path / "in.png", SMALL, dpi=(100, 100)), tmp_path / "log"
    run("denoise", page, "-o", tmp_path / "a.png", "--changes", tmp_path / "c.png", "--stats", log)
    run("denoise", page, "-o", tmp_path / "b.png", "--scale", 1, "--stats", log)
    scale, fixed = (record["scale"] for record in records(log))
    assert (scale > 1, fixed) == (True, 1)
    for name, times in {"a": scale, "c": scale, "b": 1}.items():
        with Image.open(tmp_path / f"{name}.png") as image:
            assert image.size == (360 * times, 240 * times)
            assert image.info["dpi"] == pytest.approx([100 * times] * 2, abs=0.1)
    assert np.array_equal(load(tmp_path / "b.png"), denoise(SMALL).image)


def test_an_enlarged_scan_keeps_its_place_in_a_pdf(tmp_path):
    page = save(tmp_path / "in.pdf", SMALL, resolution=100)
    run("denoise", page, "-o", tmp_path / "out.pdf", "--colour", "drop")
    with pikepdf.open(page) as before, pikepdf.open(tmp_path / "out.pdf") as after:
        (image,) = after.pages[0].Resources.XObject.values()
        assert image.Width in (720, 1080)
        assert after.pages[0].mediabox == before.pages[0].mediabox


def test_arrays_and_maps_of_the_earth_keep_their_grid(tmp_path):
    np.save(tmp_path / "in.npy", SMALL[..., 1])
    tifffile.imwrite(tmp_path / "map.tif", SMALL[..., 1], extratags=[(33550, "d", 3, (1, 1, 0))])
    for name, out in (("in.npy", "a.png"), ("map.tif", "b.tif")):
        run("denoise", tmp_path / name, "-o", tmp_path / out)
        assert load(tmp_path / out).shape == SMALL.shape[:2]
        assert "--scale" in complaint(
            "denoise", tmp_path / name, "-o", tmp_path / "c.png", "--scale", 2, code=1
        )
    run("denoise", save(tmp_path / "in.png", SMALL), "-o", tmp_path / "out.npy")
    assert np.load(tmp_path / "out.npy").shape == SMALL.shape[:2]


@pytest.mark.parametrize(("given", "repeated"), [((), False), (("--scale", 1), True)])
def test_a_redo_has_the_same_scale(tmp_path, given, repeated):
    page, report = save(tmp_path / "in.png", SMALL), tmp_path / "review.html"
    run("denoise", page, "-o", tmp_path / "out.png", "--report", report, *given)
    assert ("--scale" in report.read_text()) == repeated
