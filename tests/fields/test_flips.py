"""The fitted models on independent flips, and the masks and dial that all models share."""

import drawings
import numpy as np
import pytest
from helpers import flip, wrong
from PIL import Image
from scipy import ndimage

from perfect_denoise import UsageError, corrupt, denoise, fit, sample

TEXT = drawings.text(900, 600, seed=1)
PICTURES = {
    "text": TEXT,
    "line art": drawings.line_art(),
    "mask": drawings.mask(),
    "halftone": drawings.halftone(),
}
NOISY = flip(TEXT, 0.1)


@pytest.fixture(scope="module")
def cleaned():
    return denoise(NOISY)


@pytest.mark.parametrize("name", PICTURES)
@pytest.mark.parametrize("rate", [0.03, 0.15])
def test_beats_every_median_filter_and_leaves_its_input_alone(name, rate):
    truth = PICTURES[name]
    noisy = flip(truth, rate)
    result = denoise(noisy)
    medians = [ndimage.median_filter(noisy, size) for size in (1, 3, 5, 7)]
    assert wrong(result.image, truth) < 0.8 * min(wrong(median, truth) for median in medians)
    assert result.statistics.white_to_black == pytest.approx(rate, rel=0.15)
    assert result.statistics.changed == wrong(result.image, noisy)
    assert (noisy == flip(truth, rate)).all()


def test_the_learned_field_beats_the_fitted_plain_model(cleaned):
    plain = denoise(NOISY, model="ising")
    assert 1 <= plain.statistics.beta <= 1.8
    assert wrong(cleaned.image, TEXT) < 0.8 * wrong(plain.image, TEXT) < 0.2 * wrong(NOISY, TEXT)


def square_code():
    return np.pad((np.random.default_rng(0).random((33, 33)) < 0.5).repeat(4, 0).repeat(4, 1), 10)


def dithered():
    ramp = np.tile(np.linspace(0, 255, 400).astype(np.uint8), (300, 1))
    return ~np.asarray(Image.fromarray(ramp).convert("1"))


@pytest.mark.parametrize("model", ["auto", "ising"])
@pytest.mark.parametrize("truth", [*PICTURES.values(), dithered(), dithered()[:, 150:250]])
def test_a_clean_image_comes_back_unharmed(truth, model):
    assert wrong(denoise(truth, model=model).image, truth) == 0


def test_probabilities_are_calibrated(cleaned):
    chance = cleaned.probability
    for low in (0.1, 0.3, 0.5, 0.7):
        chosen = (chance >= low) & (chance < low + 0.2)
        assert TEXT[chosen].mean() == pytest.approx(chance[chosen].mean(), abs=0.08)
    assert cleaned.statistics.expected_errors == pytest.approx(wrong(cleaned.image, TEXT), rel=0.25)


def test_inverting_the_input_inverts_the_field():
    assert (fit(~NOISY, flip_rate=0.1).field == -fit(NOISY, flip_rate=0.1).field).all()


def test_sample_uses_the_model_that_denoise_fits(cleaned):
    draws = sample(NOISY, n=40, seed=0)
    assert draws.statistics.coalescence_times[:2] == cleaned.statistics.coalescence_times
    assert abs(draws.images.mean(0) - cleaned.probability).mean() < 0.003


@pytest.mark.parametrize("rates", [(0.02, 0.15), (0.15, 0.02), (0.0, 0.1), (0.1, 0.0)])
def test_unequal_rates_are_fitted(rates):
    noisy = corrupt(TEXT, flip_rate=rates, seed=1).image
    result = denoise(noisy)
    fitted = result.statistics.white_to_black, result.statistics.black_to_white
    assert fitted == pytest.approx(rates, abs=0.02)
    assert wrong(result.image, TEXT) < 0.4 * wrong(noisy, TEXT)


@pytest.mark.parametrize(
    ("truth", "is_learned"), [(TEXT, False), (dithered(), True), (square_code(), True)]
)
def test_only_a_dense_pattern_is_learned_from_the_page(truth, is_learned):
    """Learning is all that a seed can change in the field."""
    noisy = flip(truth, 0.05)
    first, second = (fit(noisy, flip_rate=0.05, seed=seed).field for seed in (0, 1))
    assert (first != second).any() == is_learned


def test_a_dither_loses_some_of_its_flips():
    noisy = flip(dithered(), 0.05)
    assert wrong(denoise(noisy, flip_rate=0.05).image, dithered()) < 0.8 * wrong(noisy, dithered())


def test_a_pixel_that_cannot_have_flipped_is_kept_even_in_a_flat_area():
    page = np.zeros((90, 90), bool)
    page[40, 40] = True
    assert denoise(page, flip_rate=(0, 0.1)).image[40, 40]
    assert not denoise(page, flip_rate=0.1).image.any()


def test_clean_margins_do_not_hide_the_noise():
    result = denoise(np.pad(NOISY, 300))
    assert wrong(result.image, np.pad(TEXT, 300)) < 0.1 * wrong(NOISY, TEXT)


def test_the_one_line_on_a_large_page_is_learned():
    truth = np.zeros((3300, 2550), bool)
    truth[1700:1780, 1100:1700] = drawings.text(600, 80)
    assert wrong(denoise(flip(truth, 0.1)).image, truth) < 0.2 * truth.sum()


@pytest.mark.parametrize("shape", [(1, 1), (1, 40), (40, 1), (2, 2), (5, 7), (30, 30), (3, 3000)])
@pytest.mark.parametrize("model", ["auto", "ising", "specks", "grey"])
def test_every_model_takes_any_size(shape, model):
    random = np.random.default_rng(0)
    for image in (
        random.random(shape) < 0.2,
        np.ones(shape, bool),
        random.integers(20, 255, shape),
    ):
        result = denoise(image, model=model)
        assert result.image.shape == shape
        assert result.statistics.exact


def test_a_small_image_does_as_well_as_under_the_plain_model():
    truth = drawings.mask()[100:160, 60:120]
    noisy = flip(truth, 0.15)
    result = denoise(noisy)
    assert wrong(result.image, truth) < 1.3 * wrong(denoise(noisy, model="ising").image, truth) + 3


def test_given_values_are_used_as_given():
    facts = denoise(NOISY[:50, :50], beta=1.23456, phi=0.98765).statistics
    assert (facts.model, facts.beta, facts.phi) == ("ising", 1.23456, 0.98765)
    by_rate = denoise(NOISY[:50, :50], beta=0, flip_rate=0.1)
    assert by_rate.statistics.phi == pytest.approx(np.log(9) / 2)
    assert by_rate.probability == pytest.approx(np.where(NOISY[:50, :50], 0.9, 0.1))


@pytest.mark.parametrize("given", [{"phi": 0}, {"phi": 900}, {"flip_rate": 0}, {"beta": 0}])
def test_extreme_values_leave_the_image_as_it_is(given):
    image = NOISY[:60, :60] if given != {"phi": 0} else np.zeros((1, 1), bool)
    assert (denoise(image, **given).image == image).all()


@pytest.mark.parametrize(
    ("model", "noise"), [("auto", "flips"), ("ising", "flips"), ("specks", "specks")]
)
def test_more_strength_changes_more(model, noise):
    noisy = corrupt(TEXT[:300, :600], noise=noise, seed=1).image
    changed = [
        denoise(noisy, model=model, strength=s).statistics.changed for s in (0.25, 0.5, 1, 2, 4)
    ]
    assert changed == sorted(set(changed))


ALL_MODELS = [
    (NOISY, {}),
    (NOISY, {"beta": 1.4, "phi": 1.1}),
    (corrupt(TEXT, noise="specks", seed=1).image, {}),
    (corrupt(TEXT, noise="gaussian", seed=1).image, {}),
    (TEXT, {}),
]


@pytest.mark.parametrize(("image", "options"), ALL_MODELS)
def test_protected_pixels_stay_as_they_are(image, options):
    mask = np.zeros(TEXT.shape, bool)
    mask[100:300, 200:500] = True
    result = denoise(image, protect=mask, **options)
    assert (result.probability[mask] == result.observed[mask]).all()


@pytest.mark.parametrize(("image", "options"), ALL_MODELS)
def test_missing_pixels_are_filled_from_their_surroundings(image, options):
    mask = np.zeros(TEXT.shape, bool)
    mask[7::23] = mask[:, 400:403] = True
    for ruin in (0, 255):
        ruined = np.where(mask, np.array(ruin).astype(image.dtype), image)
        filled = denoise(ruined, missing=mask, **options).image
        assert wrong(filled[mask], TEXT[mask]) < 0.45 * TEXT[mask].sum()


def test_a_wide_gap_is_filled_smoothly():
    truth = np.hypot(*np.mgrid[-300:300, -300:300]) < 250
    gap = np.zeros_like(truth)
    gap[100:500, 230:370] = gap[280:310] = True
    assert wrong(denoise(truth & ~gap, missing=gap).image, truth) < 0.01 * gap.sum()


def test_a_mask_of_another_size_is_an_error():
    with pytest.raises(UsageError, match="3x2, but the page is 900x600"):
        denoise(NOISY, missing=np.zeros((2, 3), bool))
