"""Toner specks: making them, finding them, and sparing what only looks like them."""

import drawings
import numpy as np
import pytest
from helpers import flip, wrong
from PIL import Image
from scipy import ndimage

from perfect_denoise import corrupt, denoise

TEXT = drawings.text(1100, 900, margin=90, seed=1)


def label(ink):
    labels, _ = ndimage.label(ink, np.ones((3, 3)))
    return labels, np.bincount(labels.ravel())[1:]


def dirty(ink, cover=0.02):
    return corrupt(ink, noise="specks", cover=cover, seed=1).image


def dots_kept(truth, result, largest=50):
    labels, areas = label(truth)
    kept = np.bincount(labels.ravel(), result.ravel())[1:]
    return np.mean((2 * kept > areas)[areas <= largest])


def best_size_filter(noisy, truth):
    labels, areas = label(noisy)
    return min(wrong(np.r_[0, areas][labels] > most, truth) for most in (4, 8, 20, 40, 80))


def leaders():
    ink = TEXT.copy()
    ink[400:500, 300:1000] = False
    y, x = np.mgrid[:100, :700]
    ink[400:500, 300:1000] = np.hypot(y % 50 - 25, x % 14 - 7) < 2.3
    return ink


def test_made_specks_have_the_sizes_and_patchiness_of_real_ones():
    specks = dirty(np.zeros((2000, 2000), bool))
    _, areas = label(specks)
    assert specks.mean() == pytest.approx(0.02, rel=0.1)
    assert np.mean(areas > 1) == pytest.approx(0.81, abs=0.03)
    assert areas[(areas >= 5) & (areas <= 32)].sum() / areas.sum() == pytest.approx(0.77, abs=0.06)
    cover = specks.reshape(20, 100, 20, 100).mean((1, 3))
    assert 20 < np.quantile(cover, 0.99) / np.quantile(cover, 0.01) < 120
    _, holes = label(~dirty(np.ones((2000, 2000), bool)))
    assert len(areas) / len(holes) == pytest.approx(19, rel=0.25)


@pytest.mark.parametrize("inverted", [False, True])
def test_beats_a_tuned_size_filter_and_keeps_the_dots(inverted):
    noisy = dirty(TEXT)
    result = denoise(noisy ^ inverted)
    image = result.image ^ inverted
    assert result.statistics.model == "specks"
    assert wrong(image, TEXT) < 0.85 * best_size_filter(noisy, TEXT)
    assert dots_kept(TEXT, image) > 0.95


@pytest.mark.parametrize("cover", [0.002, 0.01])
def test_light_dirt_does_not_turn_dots_into_specks(cover):
    result = denoise(dirty(TEXT, cover), model="specks").image
    assert dots_kept(TEXT, result) > 0.9
    assert wrong(result, TEXT) < 0.5 * wrong(dirty(TEXT, cover), TEXT)


def test_what_heavy_flips_leave_behind_is_not_taken_for_specks():
    noisy = flip(TEXT, 0.2)
    result, flips_only = denoise(noisy).image, denoise(noisy, flip_rate=0.2).image
    assert wrong(result, TEXT) <= 1.01 * wrong(flips_only, TEXT)
    assert dots_kept(TEXT, result) >= dots_kept(TEXT, flips_only) - 0.02


def test_dirt_that_touches_letters_is_removed_too():
    noisy = dirty(TEXT)
    labels, _ = label(noisy)
    touching = np.isin(labels, labels[TEXT & noisy]) & noisy & ~TEXT
    assert denoise(noisy).image[touching].mean() < 0.8


@pytest.mark.parametrize(("size", "zoom"), [(20, 1), (80, 2)])
def test_other_resolutions(size, zoom):
    truth = drawings.text(800 * zoom, 600 * zoom, size, margin=70 * zoom, seed=1)
    specks = dirty(np.zeros((600, 800), bool), 0.01).repeat(zoom, 0).repeat(zoom, 1)
    result = denoise(truth | specks).image
    assert wrong(result, truth) < 0.7 * wrong(truth | specks, truth)
    assert dots_kept(truth, result, size**2 // 32) > 0.95


@pytest.mark.parametrize("cover", [0.001, 0.02])
def test_lone_signs_and_marks_in_rows_survive(cover):
    truth = drawings.small_marks()
    noisy = dirty(truth, cover)
    result = denoise(noisy).image
    assert dots_kept(truth, result) > 0.97
    assert wrong(result, truth) < 0.5 * wrong(noisy, truth)


def test_small_marks_survive_where_dirt_runs_into_them():
    truth = drawings.small_marks()
    assert dots_kept(truth, denoise(dirty(truth, 0.06)).image) > 0.97


def test_leaders_dotted_by_hand_survive_among_dirt():
    random, (y, x) = np.random.default_rng(0), np.ogrid[:900, :1100]
    dots = np.zeros_like(TEXT)
    for line in (430, 480, 530):
        for at in 300 + np.cumsum(random.uniform(8, 22, 40)):
            dots |= np.hypot(y - line - random.normal(0, 0.5), (x - at) / 1.3) < random.uniform(
                1.2, 2.6
            )
    truth = (TEXT & ~((y > 400) & (y < 560) & (x > 280))) | dots
    assert dots_kept(dots, denoise(dirty(truth, 0.01)).image) > 0.97


def test_a_blot_is_kept_at_lower_odds_than_a_crumb():
    result = denoise(dirty(TEXT, 0.05))
    is_dirt = result.observed & (result.probability < 0.2)
    crowd = ndimage.uniform_filter(is_dirt.astype(float), 7) * 49
    unlikely = is_dirt & (abs(result.probability - 0.03) < 0.01)
    assert result.image[unlikely & (crowd > 35)].mean() > 0.9
    assert result.image[unlikely & (crowd < 5)].mean() < 0.5


def test_one_dirty_corner_is_cleaned():
    noisy = TEXT.copy()
    noisy[:200, :200] = dirty(TEXT[:200, :200])
    result = denoise(noisy).image
    assert wrong(result, TEXT) < 0.4 * wrong(noisy, TEXT)
    assert (result[300:] == TEXT[300:]).all()


def test_a_dozen_specks_in_a_margin_are_enough_to_be_removed():
    noisy, random = TEXT.copy(), np.random.default_rng(0)
    for y, x, height, width in random.integers([20, 5, 1, 1], [880, 50, 4, 4], (12, 4)):
        noisy[y : y + height, x : x + width] = True
    assert wrong(denoise(noisy).image, TEXT) < 0.2 * wrong(noisy, TEXT)


def test_flips_on_half_a_page_are_cleaned_and_the_rest_is_kept():
    noisy = TEXT.copy()
    noisy[:450] = flip(TEXT[:450], 0.05)
    result = denoise(noisy).image
    assert wrong(result, TEXT) < 0.15 * wrong(noisy, TEXT)
    assert (result[550:] == TEXT[550:]).all()


def test_a_page_in_a_wide_black_surround_is_cleaned():
    noisy = np.pad(dirty(TEXT), 320, constant_values=True)
    result = denoise(noisy).image[320:-320, 320:-320]
    assert wrong(result, TEXT) < 0.3 * wrong(dirty(TEXT), TEXT)


@pytest.mark.parametrize("inverted", [False, True])
@pytest.mark.parametrize("radius", [1, 1.5, 3, 7])
def test_a_mask_of_tiny_objects_keeps_them(radius, inverted):
    mask = drawings.cells(radius=radius) ^ inverted
    assert (denoise(mask).image == mask).all()


@pytest.mark.parametrize("shape", [(1300, 1000), (500, 500)])
@pytest.mark.parametrize("as_bytes", [False, True])
def test_an_image_with_no_writing_is_a_mask_and_is_cleaned_only_when_asked(shape, as_bytes):
    dust = dirty(np.zeros(shape, bool), 0.005)
    image = np.uint8(255) * ~dust if as_bytes else dust
    assert (denoise(image).image == dust).all()
    assert denoise(image, model="specks").image.sum() < 0.05 * dust.sum()


def test_strength_trades_specks_for_marks():
    noisy = dirty(TEXT, 0.04)
    gentle, usual, hard = (denoise(noisy, strength=s).image for s in (0.25, 1, 4))
    assert gentle.sum() > usual.sum() > hard.sum()
    assert dots_kept(TEXT, gentle) > dots_kept(TEXT, hard)


@pytest.mark.parametrize("cover", [0.002, 0.02, 0.04])
def test_the_sampler_beats_its_field_and_knows_its_errors(cover):
    noisy = dirty(TEXT, cover)
    result, cut = denoise(noisy), denoise(noisy, model="specks", beta=0)
    errors = wrong(result.image, TEXT)
    assert errors <= wrong(cut.image, TEXT)
    assert errors / 1.5 < result.statistics.expected_errors < errors * 1.5


def test_doubtful_marks_are_kept_and_their_probability_says_that_they_are_doubtful():
    noisy = dirty(TEXT, 0.03)
    result = denoise(noisy)
    is_doubtful = result.image & (result.probability < 0.5)
    assert is_doubtful.sum() > 300 and noisy[is_doubtful].all()
    assert result.image[result.probability > 0.5].all()
    assert TEXT[is_doubtful].mean() == pytest.approx(
        result.probability[is_doubtful].mean(), abs=0.1
    )


def test_the_record_names_the_weights_only_if_they_did_something():
    assert denoise(dirty(TEXT)).statistics.weights.startswith("specks-")
    clean = denoise(TEXT).statistics
    assert (clean.model, clean.weights, clean.changed) == ("clean", None, 0)


def test_flips_and_specks_together():
    noisy = flip(dirty(TEXT), 0.03)
    result = denoise(noisy)
    assert result.statistics.model == "flips+specks"
    assert wrong(result.image, TEXT) < 0.5 * wrong(dirty(TEXT), TEXT)


def test_leaders_and_halftones_survive_on_a_dirty_page():
    truth = leaders()
    truth[520:840, 500:980] = drawings.halftone()
    result = denoise(dirty(truth))
    assert result.statistics.model == "specks"
    assert dots_kept(truth[400:500, 300:1000], result.image[400:500, 300:1000]) > 0.95
    picture = np.s_[520:840, 500:980]
    assert result.image[picture][truth[picture]].mean() > 0.98


def test_the_dark_tones_of_a_dither_survive_on_a_dirty_page():
    truth, picture = TEXT.copy(), np.s_[520:840, 500:980]
    ramp = np.tile(np.linspace(20, 90, 480).astype(np.uint8), (320, 1))
    truth[picture] = ~np.asarray(Image.fromarray(ramp).convert("1"))
    assert denoise(dirty(truth)).image[picture][truth[picture]].mean() > 0.995


def one_line():
    ink = np.zeros((1600, 1300), bool)
    ink[700:780, 200:1000] = drawings.text(800, 80)
    return ink


def test_one_line_survives_on_a_dirty_page():
    result = denoise(dirty(one_line())).image
    assert result[one_line()].mean() > 0.95
    assert result[~one_line()].mean() < 0.001


def blobs():
    return ndimage.gaussian_filter(np.random.default_rng(0).normal(size=(700, 700)), 4) > 0.12


def faint_type():
    return TEXT & (
        ndimage.gaussian_filter(np.random.default_rng(0).normal(size=TEXT.shape), 1.5) > 0
    )


@pytest.mark.parametrize(
    "make",
    [
        leaders,
        one_line,
        blobs,
        faint_type,
        drawings.small_marks,
        lambda: drawings.halftone(900, 700, 11),
    ],
)
def test_what_only_looks_like_dirt_is_left_alone(make):
    assert wrong(denoise(make()).image, make()) <= 0.002 * make().sum()


def stippled_page():
    """A caption, and a disc that is shaded with the very marks that dirt is made of."""
    page = np.zeros((1500, 1300), bool)
    page[1150:1300, 200:1100] = drawings.text(900, 150)
    radius = np.hypot(*(np.indices(page.shape) - 650))
    stipple = dirty(np.zeros_like(page), 0.01) & (radius < 400)
    return page | stipple | (abs(radius - 400) < 2), stipple


def test_stipple_stays_where_the_margins_are_spotless():
    page, stipple = stippled_page()
    assert denoise(page).image[stipple].mean() > 0.98


def test_the_same_marks_go_where_they_also_fall_in_the_margins():
    page, stipple = stippled_page()
    assert denoise(dirty(page, 0.01)).image[stipple].mean() < 0.3


def test_leaders_of_single_pixels_survive():
    page = TEXT.copy()
    page[400:560, 300:] = False
    page[430:560:40, 300:1000:6] = True
    assert denoise(page).image[430:560:40, 300:1000:6].all()


def test_the_white_grain_of_a_dark_picture_stays():
    page, picture = TEXT.copy(), np.s_[300:860, 150:1000]
    page[picture] = ~dirty(np.zeros_like(page), 0.02)[picture]
    result = denoise(page | dirty(np.zeros_like(page), 0.001)[::-1]).image
    assert result[picture][~page[picture]].mean() < 0.01


def test_a_patch_of_grain_within_a_page_is_not_taken_for_flips():
    page, picture = np.pad(TEXT, 100), np.s_[400:860, 300:1000]
    page[picture] = flip(np.ones_like(page[picture]), 0.05)
    assert wrong(denoise(page).image[picture], page[picture]) < 0.001 * page[picture].size
