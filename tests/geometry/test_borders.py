"""What a scanner adds to a 1-bit page goes, and what looks like it stays."""

import drawings
import numpy as np
import pytest
from helpers import flip, wrong
from PIL import Image
from scipy import ndimage

from perfect_denoise import denoise

PAGE = drawings.text(900, 1200, 26, margin=150, seed=1)
Y, X = np.indices(PAGE.shape)


def discs(*centres, radius=14):
    return np.any([(Y - y) ** 2 + (X - x) ** 2 < radius**2 for y, x in centres], 0)


ADDED = {
    "a frame": (X < 40 + Y // 100) | (X > 870) | (Y < 25) | (Y > 1170 - X // 90),
    "one side": X > 830,
}
MEANT = {
    "a margin line": (X > 110) & (X < 114),
    "a redaction bar": (Y > 500) & (Y < 540) & (X > 150) & (X < 750),
    "a ruled frame": ((abs(X - 450) < 350) & (abs(Y - 600) < 500))
    & ~((abs(X - 450) < 346) & (abs(Y - 600) < 496)),
    "answers that lie like punch holes": discs((420, 50), (780, 51)),
    "a rule through the words": (X > 400) & (X < 403),
    "a frame near the edge": ((abs(X - 450) < 440) & (abs(Y - 600) < 590))
    & ~((abs(X - 450) < 436) & (abs(Y - 600) < 586)),
    "a bar code at the edge": (Y > 1060) & (X % 23 < 15),
    "a picture that runs off the page": 90 + 50 * np.sin(Y / 70) > X,
    "bullets": discs(*((y, 90) for y in range(200, 1000, 90))),
}


@pytest.mark.parametrize("name", ADDED)
def test_what_the_scanner_added_goes(name):
    result = denoise(PAGE | ADDED[name])
    assert result.image[ADDED[name]].mean() < 0.02
    assert result.image[PAGE].all()
    assert result.statistics.border_cover == pytest.approx(ADDED[name].mean(), rel=0.03)


@pytest.mark.parametrize("name", MEANT)
def test_what_was_printed_stays(name):
    assert denoise(PAGE | MEANT[name]).image[MEANT[name]].all()


def test_a_border_is_counted_and_listed_by_its_size():
    thin, wide = (denoise(PAGE | (edge < X)) for edge in (879, 799))
    assert wide.statistics.doubtful == pytest.approx(5 * thin.statistics.doubtful, rel=0.01)
    assert wide.statistics.doubtful > 5
    assert wide.removals[0].column > 799


def test_a_picture_that_touches_a_border_stays():
    border, picture = ADDED["a frame"], discs((1080, 110), radius=130)
    result = denoise(PAGE | border | picture).image
    assert result[picture & ~ndimage.binary_dilation(border, iterations=2)].all()
    assert result[border].mean() < 0.02


@pytest.mark.parametrize("width", [60, 400, 860])
def test_a_band_with_white_writing_stays_whole(width):
    words = np.zeros_like(PAGE)
    words[1120:1180, 20 : 20 + width] = drawings.text(900, 60, 34, margin=8)[:, :width]
    band = (Y > 1100) & ~words
    result = denoise(PAGE | band | (X > 885)).image
    assert np.array_equal(result[1101:, :886], band[1101:, :886])
    assert not result[:1090, 886:].any()


def test_white_on_black_stays():
    assert wrong(denoise(~PAGE).image, ~PAGE) == 0


@pytest.mark.parametrize("darkest", [0, 90])
@pytest.mark.parametrize("turns", [0, 1])
def test_a_halftone_that_darkens_toward_the_edge_stays(darkest, turns):
    tones = np.rot90(np.tile(np.linspace(darkest, 250, 1200).astype(np.uint8), (900, 1)), turns)
    picture = ~np.asarray(Image.fromarray(tones).convert("1"))
    assert wrong(denoise(picture).image, picture) < 0.002 * picture.sum()


def test_a_white_drawing_on_black_stays():
    lines = (Y % 40 < 3) & (X < 700) & (abs(Y - 600) < 200)
    centres = [(620, x) for x in range(100, 700, 50)]
    lines |= discs(*centres, radius=12) & ~discs(*centres, radius=5)
    assert wrong(denoise(~lines).image, ~lines) == 0


def test_joined_writing_at_the_edge_stays():
    page = PAGE[: np.flatnonzero(PAGE.any(1))[-1] + 3].copy()
    row = np.flatnonzero(page[-40:].sum(1) == page[-40:].sum(1).max())[0] - 40
    page[row : row + 2, 200:480] = True
    assert denoise(page).image[page].all()


@pytest.mark.parametrize("kind", [bool, np.uint8])
def test_a_mask_keeps_the_objects_at_its_edge(kind):
    mask = ADDED["one side"] | discs((400, 400), radius=90)
    assert np.array_equal(denoise(mask if kind is bool else kind(~mask)).image, mask)


def test_the_speck_model_alone_leaves_borders():
    assert denoise(PAGE | ADDED["a frame"], model="specks").image[ADDED["a frame"]].all()


def test_a_border_goes_under_flips_too():
    result = denoise(flip(PAGE | ADDED["a frame"], 0.05))
    assert result.image[ADDED["a frame"]].mean() < 0.02
    assert result.image[PAGE].mean() > 0.95
