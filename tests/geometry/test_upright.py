"""Turning a page by quarters."""

import drawings
import numpy as np
import pytest
import scenes
from books import printed
from helpers import complaint, flip, load, records, run, save
from PIL import Image

from perfect_denoise import UsageError, denoise
from perfect_denoise.core.frame import applied
from perfect_denoise.core.turning import oriented, to_stored, undone

PAGE = drawings.text(600, 800, 24, margin=50, seed=1)
KINDS = {
    "two tones": PAGE,
    "flipped": flip(PAGE, 0.05),
    "white on black": ~PAGE,
    "colour": scenes.photographed(printed(PAGE)),
}


@pytest.mark.parametrize("code", range(1, 9))
def test_each_orientation_is_pillows_and_can_be_undone(code):
    from PIL import ImageOps

    stored = np.arange(12, dtype=np.uint8).reshape(3, 4)
    (image := Image.fromarray(stored)).getexif()[274] = code
    shown = oriented(stored, code)
    assert np.array_equal(shown, ImageOps.exif_transpose(image))
    assert np.array_equal(undone(shown, code), stored)
    x, y = applied(to_stored(code, shown.shape), np.array([[1.5, 0.5]]))[0].astype(int)
    assert stored[y, x] == shown[0, 1]


@pytest.mark.parametrize("turns", range(4))
@pytest.mark.parametrize("kind", KINDS)
def test_a_page_is_put_upright(kind, turns):
    result = denoise(np.rot90(KINDS[kind], turns), rotate="auto")
    assert result.statistics.rotation == 90 * turns
    assert np.array_equal(result.image, denoise(KINDS[kind]).image)


@pytest.mark.parametrize(
    "page",
    [
        np.zeros((300, 200), bool),
        drawings.mask(),
        drawings.cells(),
        drawings.halftone(),
        drawings.line_art(),
    ],
    ids=["blank", "mask", "cells", "halftone", "drawing"],
)
def test_a_page_with_nothing_to_read_is_left(page):
    assert denoise(page, rotate="auto").statistics.rotation == 0


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_a_given_turn_is_clockwise_and_takes_the_masks_along(degrees):
    protect = np.zeros_like(PAGE)
    protect[:100, :200] = True
    noisy = flip(PAGE, 0.05)
    result = denoise(noisy, rotate=degrees, protect=protect)
    back = np.rot90(result.image, degrees // 90)
    assert np.array_equal(back[protect], noisy[protect])
    assert np.mean(back[~protect] != PAGE[~protect]) < 0.01


def test_a_fax_keeps_its_shape_on_paper(tmp_path):
    save(tmp_path / "in.tif", np.rot90(PAGE)[::2], dpi=(204, 98))
    run(
        "denoise",
        tmp_path / "in.tif",
        "-o",
        tmp_path / "out.tif",
        "--rotate",
        "auto",
        "--stats",
        tmp_path / "log",
    )
    assert records(tmp_path / "log")[0]["rotation"] == 90
    assert Image.open(tmp_path / "out.tif").info["dpi"] == (98, 204)
    assert load(tmp_path / "out.tif").shape == (800, 300)


def test_other_angles_are_refused():
    with pytest.raises(UsageError, match="auto, 90, 180, 270"):
        denoise(PAGE, rotate=45)
    assert "--rotate" in complaint("denoise", "a.png", "--rotate", "45", code=2)


def test_finish_stands_for_four_options_and_a_given_turn_overrules_it():
    page = np.rot90(KINDS["colour"], 2)
    spelled = denoise(page, rotate="auto", crop=True, deskew=True, flatten=True)
    assert denoise(page, finish=True).statistics == spelled.statistics
    assert denoise(page, finish=True, rotate=90).statistics.rotation == 90
