"""Every exact method against laws that are computed without a Markov chain."""

import numpy as np
import oracles
import pytest
from helpers import draws_of, flip, sampler_of
from oracles import ALPHA

pytestmark = pytest.mark.slow

MIXED = np.array([[0.9, -0.4, 0.2], [-1.1, 0.0, 0.6], [0.3, -0.7, -0.1]])
HALVES = np.array([[1.0, 1, 1, -1, -1, -1]])
MIXED_CASES = [
    (0.2, np.full((3, 3), 0.0), True),
    (0.2, np.full((3, 3), 0.1), True),
    (0.9, MIXED, False),
    (0.7, MIXED, True),
    (0.6, np.c_[MIXED, MIXED[0]], True),
    (5.0, HALVES, False),
    (5.0, HALVES.T, False),
    (0.0, MIXED, False),
    (1.0, np.array([[0.3]]), False),
]
ONE_SIGN_CASES = [
    (0.2, np.full((3, 3), 0.1), True),
    (0.8814, np.zeros((3, 4)), True),
    (1.0, np.zeros((3, 3)), False),
    (0.7, -abs(MIXED) / 3, False),
    (0.6, abs(MIXED) / 3, True),
    (1.5, np.zeros((1, 5)), False),
    (1.5, np.zeros((5, 1)), False),
    (1.0, np.array([[-0.3]]), False),
]


@pytest.mark.parametrize(
    ("method", "beta", "field", "periodic"),
    [(method, *case) for method in ("heat-bath", "strips", "auto") for case in MIXED_CASES]
    + [("cluster", *case) for case in ONE_SIGN_CASES],
)
def test_counts_of_every_state_match_enumeration(method, beta, field, periodic):
    draws = draws_of(sampler_of(beta, field, periodic, method=method), 20_000)
    assert oracles.law_p_value(draws, beta, field, periodic) > ALPHA


@pytest.mark.parametrize("turn", [np.asarray, np.transpose])
@pytest.mark.parametrize(
    ("method", "beta", "phi", "rows", "length"),
    [("heat-bath", 1.4, 1.1, 5, 600), ("strips", 1.4, 1.1, 5, 600), ("strips", 4, 2.197, 9, 70)],
)
def test_marginals_match_a_transfer_matrix_across_blocks_and_tiles(
    method, beta, phi, rows, length, turn
):
    ink = flip(np.tile(np.arange(length) % 23 < 9, (rows, 1)), 0.1)
    field = phi * (2 * ink - 1)
    draws = draws_of(sampler_of(beta, turn(field), method=method), 1000)
    assert oracles.marginals_p_value(draws, turn(oracles.strip_marginals(beta, field))) > ALPHA


def test_clusters_match_a_transfer_matrix():
    field = np.random.default_rng(0).integers(0, 3, (6, 40)) / 40
    draws = draws_of(sampler_of(1.1, field, method="cluster"), 2000)
    assert oracles.marginals_p_value(draws, oracles.strip_marginals(1.1, field)) > ALPHA


@pytest.mark.parametrize("periodic", [False, True])
@pytest.mark.parametrize(
    ("method", "field"), [("heat-bath", MIXED), ("strips", MIXED), ("cluster", abs(MIXED) / 4)]
)
def test_probabilities_are_unbiased(method, field, periodic):
    estimate = sampler_of(0.9, field, periodic, method=method, threads=1).chances(3000).whole()
    assert abs(estimate - oracles.marginals(0.9, field, periodic)).max() < 0.025


def test_probabilities_are_unbiased_across_tiles():
    field = 1.1 * (2 * flip(np.tile(np.arange(800) % 23 < 9, (4, 1)), 0.1) - 1)
    estimate = sampler_of(1.0, field).chances(400).whole()
    assert abs(estimate - oracles.strip_marginals(1.0, field)).max() < 0.06


def test_a_flip_too_rare_for_sixteen_bits_still_happens():
    chance = 6e-6
    field = np.full((2000, 2000), np.log(chance / (1 - chance)) / 2)
    flips = draws_of(sampler_of(0, field), 8).sum()
    assert abs(flips - 192) < 4 * 192**0.5


@pytest.mark.parametrize("method", ["heat-bath", "strips"])
def test_an_infinite_field_pins_its_pixel(method):
    field = np.array([[np.inf, 0, 0, -np.inf, 0.2]])
    draws = draws_of(sampler_of(1.5, field, method=method), 10_000)
    assert oracles.law_p_value(draws, 1.5, field.clip(-30, 30)) > ALPHA
