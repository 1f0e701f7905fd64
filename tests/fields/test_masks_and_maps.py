"""Masks, probability maps, rough pictures, and fields that the caller gives."""

from dataclasses import replace

import drawings
import numpy as np
import oracles
import pytest
from helpers import flip, wrong
from maps import probability_maps
from scipy import ndimage

from perfect_denoise import UsageError, corrupt, denoise, fit, sample
from perfect_denoise.core.model import model_of_field

BLOBS = drawings.mask(200, 150)
TEXT = drawings.text(400, 260, 30)


def prior(beta, count=1, side=128):
    return sample(size=(side, side), beta=beta, n=count, seed=2).images


def test_a_mask_keeps_its_small_objects_unless_told():
    truth = drawings.mask(480, 320)
    dots = ~drawings.cells(480, 320, 1.6) & ~ndimage.binary_dilation(truth, iterations=4)
    mask = (truth | dots).astype(np.uint8)
    assert np.array_equal(denoise(mask).mask, mask)
    assert denoise(flip(mask > 0, 0.01).astype(np.uint8)).mask[dots].mean() > 0.9
    assert denoise(mask, model="specks").mask[dots].mean() < 0.9


def test_text_stored_as_0_and_255_is_cleaned_as_a_page():
    dirty = corrupt(TEXT, noise="specks", cover=0.01, seed=1).image
    result = denoise(np.where(dirty, 0, 255).astype(np.uint8))
    assert result.statistics.model == "specks"
    assert np.array_equal(result.image, denoise(dirty).image)


@pytest.mark.parametrize("kind", ["grainy", "patchy", "clipped"])
def test_a_probability_map_beats_tuned_smoothing(kind):
    chances = probability_maps(BLOBS)[kind]
    smoothed = (ndimage.gaussian_filter(chances, sigma) > 0.5 for sigma in (0.7, 1, 1.5, 2, 3))
    result = denoise(chances, model="probability")
    assert wrong(result.image, BLOBS) < min(wrong(rival, BLOBS) for rival in smoothed)
    assert np.mean((result.probability - BLOBS) ** 2) < 0.5 * np.mean((chances - BLOBS) ** 2)


@pytest.mark.parametrize("others", [np.zeros_like(BLOBS), BLOBS])
def test_a_small_sure_object_stays_in_a_map(others):
    chances = probability_maps(others)["good"]
    row, column = np.unravel_index(
        ndimage.distance_transform_cdt(~np.pad(others, 1, constant_values=1)).argmax(), (152, 202)
    )
    chances[row : row + 2, column : column + 2] = 0.99
    result = denoise(chances, model="probability").image
    assert result[row : row + 2, column : column + 2].all()
    assert wrong(result, others) < 100


def test_with_a_beta_a_map_is_the_field_and_integers_are_scaled():
    levels = np.arange(0, 256, 5, np.uint8)[None].repeat(3, 0)
    for chances in (levels, levels * np.uint16(257), levels / 255):
        result = denoise(chances, model="probability", beta=0)
        assert result.probability == pytest.approx(levels / 255, abs=1e-3)
        assert result.mask.dtype == chances.dtype


@pytest.mark.parametrize("beta", [0.5, 0.6, 0.75, 0.9])
def test_a_draw_from_the_prior_is_never_made_worse(beta):
    (truth,) = prior(beta, side=160)
    seen = flip(truth, 0.1)
    result = denoise(seen)
    assert wrong(result.image, truth) <= wrong(seen, truth)
    assert result.statistics.white_to_black == pytest.approx(0.1, abs=0.03)
    if beta < 0.88:  # an ordered picture may go to the learned model, which has a beta of its own
        assert result.statistics.beta == pytest.approx(beta, abs=0.06)


def test_print_under_heavy_flips_is_not_taken_for_the_prior():
    assert fit(flip(drawings.text(600, 500, 16), 0.2)).diagnosis.kind == "flips"


@pytest.mark.slow
def test_intervals_from_fitted_draws_cover_the_truth():
    def measures(images):
        edges = (images[..., 1:] != images[..., :-1]).sum((-2, -1))
        return np.array([images.sum((-2, -1)), edges])

    covered = np.zeros(2)
    for trial, truth in enumerate(prior(0.7, 20, side=96)):
        draws = measures(sample(flip(truth, 0.1, trial), n=39, seed=trial).images)
        low, high = np.sort(draws)[:, [1, -2]].T
        covered += (low <= measures(truth)) & (measures(truth) <= high)
    assert covered.min() >= 16


def test_draws_from_a_given_field_follow_the_enumerated_law():
    field = np.random.default_rng(1).normal(0, 0.5, (3, 3))
    draws = sample(field=field, beta=0.7, n=40_000, seed=1)
    states = draws.images.reshape(-1, 9) @ (1 << np.arange(9))
    assert draws.statistics.field_rounding == 0
    assert oracles.counts_p_value(states, oracles.law(0.7, field)) > oracles.ALPHA
    assert oracles.counts_p_value(states, oracles.law(0.7, field.T)) < oracles.ALPHA


@pytest.mark.parametrize("scale", [1e-3, 1, 5])
def test_a_field_of_many_values_is_rounded_by_no_more_than_is_said(scale):
    field = np.random.default_rng(1).uniform(-scale, scale, (50, 50))
    field[0, :2] = np.inf, -np.inf
    model = model_of_field(field, 1)
    held = np.array(model.field)[model.levels]
    assert np.array_equal(held[0, :2], field[0, :2])
    assert abs(held[1:] - field[1:]).max() <= model.rounding <= 2 * scale / 120


def test_a_fit_gives_the_same_result_and_can_be_changed():
    seen = flip(BLOBS, 0.1)
    fitted = fit(seen)
    assert (fitted.diagnosis.kind, fitted.field.shape) == ("flips", seen.shape)
    assert np.array_equal(denoise(fitted).probability, denoise(seen).probability)
    assert sample(replace(fitted, beta=0.1)).statistics.beta == 0.1
    fitted.field[:20] = np.inf
    assert sample(fitted, n=2).images[:, :20].all()
    assert denoise(fitted).statistics.model == "field"
    with pytest.raises(UsageError, match="strength"):
        denoise(fitted, strength=2)


def test_a_small_rough_picture_never_draws_a_coupling_that_stalls():
    for seed, truth in enumerate(prior(0.5, 6, side=32)):
        assert sample(flip(truth, 0.03, seed), n=60, seed=1, max_sweeps=4096).statistics.exact


@pytest.mark.parametrize("rate", [0.05, 0.1, 0.2, 0.3])
@pytest.mark.parametrize(
    "truth", [drawings.text(96, 48, 20), drawings.mask(128, 128), np.zeros((64, 64), bool)]
)
def test_a_small_picture_with_flat_areas_is_not_taken_for_the_prior(truth, rate):
    assert fit(flip(truth, rate)).diagnosis.kind == "flips"
