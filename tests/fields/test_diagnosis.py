"""What is found wrong with a page, before anything is done about it."""

import drawings
import numpy as np
import pytest
from helpers import flip

from perfect_denoise import corrupt
from perfect_denoise.core.control import Control
from perfect_denoise.core.options import Options
from perfect_denoise.core.page import Page
from perfect_denoise.fields.diagnosis import Diagnosis, diagnose
from perfect_denoise.fields.observation import Observation

TEXT = drawings.text(600, 400, seed=1)


def diagnosis_of(picture, **options):
    page = Page(picture, "page", "")
    return diagnose(Observation(page), Options(**options), 0, Control())


@pytest.mark.parametrize(("rate", "kind"), [(0, "clean"), (0.002, "flips"), (0.1, "flips")])
def test_flips_are_measured(rate, kind):
    diagnosis = diagnosis_of(flip(TEXT, rate))
    assert diagnosis.kind == kind
    assert diagnosis.rates == pytest.approx((rate, rate), rel=0.3)


@pytest.mark.parametrize("rate", [0.01, 0.05, 0.2])
def test_flips_on_half_a_page_are_found_and_measured_there(rate):
    diagnosis = diagnosis_of(np.hstack([flip(TEXT, rate), TEXT]))
    assert diagnosis.kind == "flips"
    assert diagnosis.rates == pytest.approx((rate, rate), rel=0.2)
    assert diagnosis.area[:, : 600 // 32 + 1].all()
    assert not diagnosis.area[:, 700 // 32 :].any()


@pytest.mark.parametrize("pitch", [3, 5, 6, 9])
def test_the_highlights_of_a_halftone_are_not_taken_for_flips(pitch):
    assert diagnosis_of(drawings.halftone(900, 600, pitch)).kind == "clean"


def test_fine_dust_is_not_taken_for_flips():
    dust = flip(np.zeros_like(TEXT), 0.004)
    dust[:, 1:] |= dust[:, :-1] & flip(np.zeros_like(TEXT), 0.5, seed=1)[:, 1:]
    assert diagnosis_of(TEXT | dust).kind == "clean"


@pytest.mark.parametrize(("sigma", "kind"), [(0.03, "grey"), (0.4, "gaussian")])
def test_a_grey_diagnosis_can_be_compared_and_printed(sigma, kind):
    grey = corrupt(TEXT, noise="gaussian", sigma=sigma, seed=1).image
    diagnosis = diagnosis_of(grey)
    assert (diagnosis.kind, diagnosis.rates) == (kind, None)
    assert diagnosis == diagnosis_of(grey)
    assert "\n" not in repr(diagnosis)


def test_a_printers_screen_is_not_taken_for_gaussian_noise():
    grey = np.pad(np.where(drawings.halftone(600, 400, 3), 60, 200), 30, constant_values=240)
    assert diagnosis_of(grey.astype(np.uint8)).kind == "grey"


def test_what_the_options_state_is_not_measured():
    assert diagnosis_of(TEXT, model="specks") == Diagnosis("clean")
    given = diagnosis_of(TEXT, beta=1, flip_rate=(0.1, 0.2))
    assert (given.kind, given.rates) == ("plain", (0.1, 0.2))
