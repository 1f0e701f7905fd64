"""Grey values as evidence."""

import drawings
import numpy as np
import pytest
from helpers import wrong
from scipy import ndimage

from perfect_denoise import corrupt, denoise

TEXT = drawings.text(900, 600, seed=1)


def tuned_blur(grey, truth):
    blurs = [ndimage.gaussian_filter(grey.astype(float), s) for s in (0, 0.7, 1, 1.5, 2, 2.5, 3, 4)]
    cuts = np.linspace(grey[truth].mean(), grey[~truth].mean(), 21)
    return min(wrong(blurred < cut, truth) for blurred in blurs for cut in cuts)


@pytest.mark.parametrize(
    ("truth", "sigma"), [(drawings.mask(), 1), (~drawings.mask(), 1), (TEXT, 0.5)]
)
def test_gaussian_noise_beats_a_tuned_blur(truth, sigma):
    grey = corrupt(truth, noise="gaussian", sigma=sigma, seed=1).image
    result = denoise(grey)
    assert result.statistics.grey_noise == pytest.approx(sigma, rel=0.15)
    assert wrong(result.image, truth) < tuned_blur(grey, truth)


def test_shadows_stains_faint_strokes_and_solid_areas():
    truth = TEXT.copy()
    truth[40:300, 600:850] = True
    grey = drawings.grey_scan(truth)
    result = denoise(grey)
    assert result.statistics.model == "grey"
    assert result.image[45:295, 605:845].all()
    assert wrong(result.image, truth) < 0.04 * truth.sum()


def test_faint_strokes_beside_strong_ones_are_kept():
    grey = np.where(TEXT, 20, 240).astype(np.uint8)
    grey[530:][TEXT[530:]] = 180
    assert denoise(grey).image[535:][TEXT[535:]].mean() > 0.9


def test_print_that_shows_through_is_left_out():
    front = TEXT & (np.arange(600)[:, None] < 300)
    behind = ndimage.gaussian_filter((TEXT & ~front)[:, ::-1] * 1.0, 2)
    grey = (drawings.grey_scan(front, noise=2) * (1 - 0.5 * behind)).astype(np.uint8)
    assert denoise(grey).image[320:].mean() < 0.03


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


def test_specks_on_a_grey_page_are_removed_too():
    truth = drawings.text(1100, 900, margin=90, seed=1)
    specked = corrupt(truth, noise="specks", cover=0.02, seed=1).image
    result = denoise(drawings.grey_scan(specked, noise=3))
    assert result.statistics.model == "grey+specks"
    assert wrong(result.image, truth) < 0.6 * wrong(specked, truth)
