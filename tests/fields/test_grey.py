"""Grey and colour pages."""

import drawings
import numpy as np
import pytest
import scenes
from helpers import known_fault, legible, load, run, save, wrong
from PIL import Image
from scipy import ndimage

from perfect_denoise import corrupt, denoise

TEXT = drawings.text(900, 600, seed=1)


def test_shadows_stains_faint_strokes_and_solid_areas():
    truth = TEXT.copy()
    truth[40:300, 600:850] = True
    grey = drawings.grey_scan(truth)
    result = denoise(grey)
    assert result.statistics.model.startswith("grey")
    assert result.statistics.halftoned == 0
    assert result.image[45:295, 605:845].all()
    assert wrong(result.image, truth) < 0.04 * truth.sum()


def test_faint_strokes_beside_strong_ones_are_kept():
    grey = np.where(TEXT, 20, 240).astype(np.uint8)
    grey[530:][TEXT[530:]] = 180
    assert denoise(grey).image[535:][TEXT[535:]].mean() > 0.9


@pytest.mark.parametrize("depth", [0.3, 0.5])
@known_fault("with no print over it, it passes for pale writing")
def test_print_that_shows_through_is_left_out(depth):
    front = TEXT & (np.arange(600)[:, None] < 300)
    behind = ndimage.gaussian_filter((TEXT & ~front)[:, ::-1] * 1.0, 2)
    grey = (drawings.grey_scan(front, noise=2) * (1 - depth * behind)).astype(np.uint8)
    assert denoise(grey).image[320:].mean() < 0.005


@pytest.mark.parametrize("shadow", [0, 150])
def test_a_blank_noisy_page_stays_blank(shadow):
    paper = np.random.default_rng(0).normal(235, 3, (500, 700)) - np.linspace(0, shadow, 700)
    assert not denoise(paper.round().astype(np.uint8)).image.any()


def test_one_word_on_a_large_noisy_page_is_found():
    truth = np.zeros((3300, 2550), bool)
    truth[1700:1780, 1100:1250] = drawings.text(150, 80)
    grey = np.random.default_rng(0).normal(230 - 60.0 * truth, 5).round().astype(np.uint8)
    assert wrong(denoise(grey).image, truth) < 0.1 * truth.sum()


def test_more_strength_leaves_less_ink():
    grey = drawings.grey_scan(TEXT, noise=8)
    ink = [denoise(grey, strength=s).image.sum() for s in (0.25, 0.5, 1, 2, 4)]
    assert ink == sorted(set(ink), reverse=True)


def specked_page():
    truth = drawings.text(1100, 900, margin=90, seed=1)
    specked = corrupt(truth, noise="specks", cover=0.02, seed=1).image
    return truth, specked, denoise(drawings.grey_scan(specked, noise=3))


def test_specks_on_a_grey_page_are_removed_too():
    truth, specked, result = specked_page()
    assert result.statistics.model == "grey+specks"
    assert result.image[specked & ~ndimage.binary_dilation(truth, iterations=3)].mean() < 0.2


@known_fault("its strokes come out bolder than the truth")
def test_a_specked_grey_page_loses_much_of_its_errors():
    truth, specked, result = specked_page()
    assert wrong(result.image, truth) < 0.6 * wrong(specked, truth)


WHITE, BLACK = (250, 250, 250), scenes.INK
BAND = np.s_[160:270, 24:776]


@pytest.mark.parametrize(
    "ground",
    [(250, 235, 70), (70, 160, 235), (240, 70, 70), (150, 150, 150), (100, 100, 100)],
    ids=str,
)
def test_a_highlighter_or_a_shaded_row_is_paper(ground):
    rgb, letters = scenes.banded(ground, BLACK)
    result = denoise(rgb).image
    assert legible(result, letters) > 0.98
    assert result[BAND][~ndimage.binary_dilation(letters, iterations=2)[BAND]].mean() < 0.01


@pytest.mark.parametrize(
    "ground", [(20, 20, 20), (30, 60, 130), (235, 125, 50), (160, 160, 160)], ids=str
)
def test_light_letters_stay_light_on_a_solid_band(ground):
    rgb, letters = scenes.banded(ground, WHITE)
    result = denoise(rgb).image
    assert legible(result, letters) > 0.98
    assert result[BAND][~ndimage.binary_dilation(letters, iterations=2)[BAND]].mean() > 0.99


@pytest.mark.parametrize(
    ("paper", "ink"),
    [
        ((40, 190, 60), (250, 80, 80)),
        pytest.param((235, 190, 200), (120, 240, 240), marks=known_fault("some letters clog")),
    ],
)
def test_letters_that_differ_from_their_paper_only_in_colour(paper, ink):
    tones = paper + scenes.softened(TEXT) * np.subtract(ink, paper)
    rgb = np.random.default_rng(0).normal(tones, 2).clip(0, 255).astype(np.uint8)
    grey = np.asarray(Image.fromarray(rgb).convert("L"))
    assert abs(grey[TEXT].mean() - grey[~TEXT].mean()) < 3
    assert legible(denoise(rgb).image, TEXT) > 0.95


@pytest.mark.parametrize("depth", [0.8, 0.15])
@pytest.mark.parametrize(("size", "softness"), [(30, 1.5), (60, 3), (140, 7)])
def test_softness_is_no_reason_to_erase(size, softness, depth):
    letters = drawings.text(16 * size, 9 * size, size, margin=size, seed=1)
    tones = scenes.PAPER * (1 - depth * scenes.softened(letters, softness))
    # `legible` looks a few pixels round each letter, which suits type of about 30.
    step = np.s_[:: size // 30, :: size // 30]
    result = denoise(scenes.photographed(tones, noise=1.5)).image
    assert legible(result[step], letters[step]) > 0.97


@pytest.mark.parametrize(
    "ink", [(250, 170, 190), (150, 200, 250), (160, 220, 150), (245, 205, 90)], ids=str
)
def test_pale_ink_of_any_colour_is_kept_beside_black(ink):
    tones = scenes.PAPER * scenes.dye(scenes.softened(TEXT), BLACK)
    tones[270:] = (scenes.PAPER * scenes.dye(scenes.softened(TEXT), ink))[270:]
    assert legible(denoise(scenes.photographed(tones)).image, TEXT) > 0.98


@pytest.mark.parametrize("depth", [0.35, 0.6, 0.85])
def test_a_bubble_that_is_filled_in_with_pencil_is_black(depth):
    y, x = np.mgrid[:480, :720]
    radius, is_filled = np.hypot(y % 60 - 30, x % 60 - 30), (y // 60 * 2 + x // 60) % 5 == 0
    streaks = ndimage.gaussian_filter(np.random.default_rng(0).normal(0, 0.4, y.shape), (3, 0.7))
    graphite = scenes.softened(is_filled & (radius < 18)) * depth * (1 + streaks[..., None])
    rings = scenes.dye(scenes.softened(abs(radius - 18) < 1), BLACK)
    result = denoise(scenes.photographed(scenes.PAPER * rings * (1 - graphite))).image
    assert result[is_filled & (radius < 15)].mean() > 0.9
    assert not result[~is_filled & (radius < 14)].any()


@pytest.mark.parametrize("is_squared", [False, True])
def test_the_pale_lines_of_a_writing_pad_are_paper(is_squared):
    y, x = np.mgrid[:600, :900]
    rules = (y % 52 < 2) | (is_squared & (x % 52 < 2))
    tones = scenes.PAPER * scenes.dye(scenes.softened(rules), (175, 205, 240))
    result = denoise(scenes.photographed(tones * scenes.dye(scenes.softened(TEXT), (90, 90, 95))))
    assert legible(result.image, TEXT) > 0.98
    assert result.image[rules & ~ndimage.binary_dilation(TEXT, iterations=3)].mean() < 0.1


@pytest.mark.parametrize("ink", [(150, 150, 150), (120, 170, 230)], ids=str)
def test_a_large_pale_heading_over_small_print_is_kept(ink):
    letters, heading = drawings.text(900, 700, 22, seed=1), np.zeros((700, 900), bool)
    letters[:300] = False
    heading[:290] = scenes.stamp(900, 290, "NOTICE", 170)
    tones = scenes.dye(scenes.softened(letters), BLACK) * scenes.dye(scenes.softened(heading), ink)
    assert denoise(scenes.photographed(scenes.PAPER * tones)).image[heading].mean() > 0.9


def test_a_watermark_leaves_the_print_clear():
    letters, mark = drawings.text(1000, 700, 28, seed=1), scenes.stamp(1000, 700, "DRAFT", 290)
    tones = scenes.PAPER * scenes.dye(scenes.softened(mark), (240, 170, 180))
    result = denoise(scenes.photographed(tones * scenes.dye(scenes.softened(letters), BLACK)))
    assert legible(result.image, letters) > 0.99
    assert result.image[mark & ~ndimage.binary_dilation(letters, iterations=3)].mean() < 0.05


def stamped():
    letters, stamp = drawings.text(800, 480, 30, margin=40), scenes.stamp(800, 480, "RECEIVED", 130)
    tones = scenes.PAPER * scenes.dye(scenes.softened(letters), BLACK)
    result = denoise(
        scenes.photographed(tones * scenes.dye(scenes.softened(stamp), (240, 110, 110)))
    )
    return result.image, letters, stamp


def test_a_stamp_does_not_swallow_the_print_under_it():
    result, letters, _ = stamped()
    assert legible(result, letters) > 0.95


def test_a_large_stamp_is_kept():
    result, letters, stamp = stamped()
    assert result[stamp & ~ndimage.binary_dilation(letters, iterations=7)].mean() > 0.8


def test_a_phone_photograph():
    rgb, letters = scenes.phone_photograph()
    result = denoise(rgb)
    assert legible(result.image, letters) > 0.99
    assert result.statistics.exact
    assert result.statistics.halftoned == pytest.approx(360 * 297 / letters.size, rel=0.15)


@pytest.mark.parametrize("noise", [0, 0.7, 3])
def test_a_blank_page_deskewed_onto_white_stays_blank(noise):
    paper = np.random.default_rng(0).normal(225, noise, (900, 700)).astype(np.uint8)
    turned = Image.fromarray(paper).rotate(3, fillcolor=255)
    assert denoise(np.asarray(turned)).image.mean() < 1e-4


def test_a_pale_grid_among_black_print_is_not_taken_for_compression_noise():
    grey = np.where(TEXT, 0, 255).astype(np.uint8)
    grey[60:560:52, 20:800] = 215
    assert denoise(grey).image[60:560:52, 20:800].mean() > 0.98


@known_fault("it passes for pale writing")
def test_the_back_of_a_printed_sheet_stays_blank():
    behind = scenes.dye(0.15 * scenes.softened(TEXT[:, ::-1], 2), BLACK)
    assert denoise(scenes.photographed(scenes.PAPER * behind)).image.mean() < 0.001


def thin(width):
    return pytest.param(width, marks=known_fault("the stroke comes out too thin"))


@pytest.mark.parametrize("width", [1, 2, 5, 12, thin(30)])
def test_strokes_of_any_width(width):
    y, x = np.mgrid[:500, :700]
    truth = abs(np.hypot(y - 250, x - 350) - 170) < width / 2
    result = denoise(scenes.photographed(scenes.PAPER * scenes.dye(scenes.softened(truth), BLACK)))
    assert result.image[truth].mean() > 0.95
    assert not result.image[~ndimage.binary_dilation(truth, iterations=2)].any()


@pytest.mark.parametrize("is_smoothed", [False, True])
@pytest.mark.parametrize("tone", [0, 170, 220])
def test_a_rendering_keeps_its_hairlines(tone, is_smoothed):
    grey = np.where(TEXT, 0, 255).astype(np.uint8)
    grey = ndimage.uniform_filter(grey, 2) if is_smoothed else grey
    grey[480:] = 255
    grey[540, 100:400] = grey[500:580, 600] = tone
    assert np.array_equal(denoise(grey).image[490:], grey[490:] < 255)


@pytest.mark.parametrize("value", [0, 255])
@known_fault("rounding in the layout moves some edge pixels, about one for 700 of ink")
def test_a_hot_pixel_does_not_change_the_page(value):
    grey = drawings.grey_scan(TEXT, noise=3) // 2
    usual = denoise(grey).image
    grey[40, 880] = value
    assert wrong(denoise(grey).image, usual) < 0.001 * TEXT.sum()


@pytest.mark.parametrize("noise", [2, 8])
def test_the_coupling_never_overrules_the_field(noise):
    grey = drawings.grey_scan(TEXT, noise=noise)
    assert np.array_equal(*(denoise(grey, model="grey", beta=b).image for b in (0, None)))


def test_protected_print_in_a_shadow_is_kept_as_it_reads():
    grey = drawings.grey_scan(TEXT, noise=2)
    grey[:, 500:] //= 2
    protect = np.zeros_like(TEXT)
    protect[50:300, 550:850] = True
    result = denoise(grey, protect=protect)
    assert np.array_equal(result.image[protect], result.observed[protect])
    assert wrong(result.image[protect], TEXT[protect]) < 0.2 * TEXT[protect].sum()
    assert result.statistics.changed == wrong(result.image, result.observed) < 0.25 * TEXT.sum()


@pytest.mark.parametrize("shape", [(1, 1), (1, 70), (70, 1), (2, 3), (9, 17), (129, 257)])
def test_any_size(shape):
    rgb = np.random.default_rng(0).integers(200, 230, (*shape, 3), np.uint8)
    assert denoise(rgb).image.shape == shape


def test_a_colour_file_gives_what_its_array_does(tmp_path):
    rgb = scenes.banded((235, 125, 50), WHITE).rgb
    run("denoise", save(tmp_path / "in.png", rgb), "-o", tmp_path / "out.png")
    assert np.array_equal(load(tmp_path / "out.png"), denoise(rgb).image)


def test_what_lies_in_a_gap_sways_nothing():
    rgb, missing = scenes.banded((70, 160, 235), BLACK).rgb, np.zeros((480, 800), bool)
    missing[300:340, 200:260] = True
    other = np.where(missing[..., None], np.uint8([255, 0, 0]), rgb)
    assert np.array_equal(*(denoise(page, missing=missing).image for page in (rgb, other)))
