"""Choosing a method, budgets, forward chains, and coupling for any chain."""

import _thread
import operator
import threading

import drawings
import numpy as np
import oracles
import pytest
from helpers import flip, wrong

from perfect_denoise import BudgetError, UsageError, couple_from_the_past, denoise, sample

PRINT = drawings.text(200, 150, 28)
NOISY = flip(PRINT, 0.1)


@pytest.mark.parametrize(
    ("image", "options", "method"),
    [
        (NOISY, {"beta": 2, "phi": 2}, "heat-bath"),
        (NOISY, {"beta": 4, "phi": 2.197, "boundary": "periodic"}, "strips"),
        (NOISY, {"beta": 4, "phi": 0, "boundary": "periodic"}, "cluster"),
        (None, {"beta": 0.5, "size": (64, 64)}, "heat-bath"),
        (None, {"beta": 0.8814, "size": (64, 64)}, "cluster"),
        (None, {"beta": 2, "size": (64, 64), "field": -0.01}, "cluster"),
    ],
)
def test_auto_names_a_method_and_draws_as_that_method_does(image, options, method):
    chosen = sample(image, seed=3, **options)
    assert (chosen.statistics.method, chosen.statistics.exact) == (method, True)
    assert (chosen.images == sample(image, seed=3, method=method, **options).images).all()


def test_clusters_refuse_a_mixed_field():
    with pytest.raises(UsageError, match="one sign"):
        sample(NOISY, beta=1, phi=1, method="cluster")


def test_each_epoch_doubles_and_the_last_decides_everything():
    epochs = sample(NOISY, beta=2, phi=2, seed=1).statistics.epochs
    assert [epoch.T for epoch in epochs] == [16 << k for k in range(len(epochs))]
    assert [epoch.undecided > 0 for epoch in epochs] == [True] * (len(epochs) - 1) + [False]


@pytest.mark.parametrize("method", ["heat-bath", "strips", "cluster"])
@pytest.mark.parametrize("budget", [1, 3, 5])
def test_a_spent_budget_fails_with_the_seed_and_the_epochs_so_far(method, budget):
    with pytest.raises(BudgetError, match=r"seed=9 .*max_sweeps") as failure:
        sample(size=(90, 90), beta=0.88, seed=9, method=method, max_sweeps=budget)
    facts = failure.value.statistics
    assert (facts.exact, facts.epochs[-1].T, facts.coalescence_times) == (False, budget, ())


def test_a_hopeless_request_ends_by_itself(monkeypatch):
    monkeypatch.setattr("perfect_denoise.sampling.draws.DEFAULT_WORK_A_PIXEL", 100)
    with pytest.raises(BudgetError, match="no coalescence"):
        sample(size=(40, 40), beta=3, method="heat-bath")


@pytest.mark.parametrize(
    "options",
    [
        {"method": "heat-bath", "beta": 3},
        {"method": "strips", "beta": 3},
        {"method": "cluster", "beta": 0.8814},
        {"method": "gibbs", "beta": 3, "sweeps": 10**9},
    ],
)
@pytest.mark.usefixtures("with_ctrl_c")
def test_the_timeout_and_ctrl_c_stop_every_method(options):
    endless = {"size": (1500, 1500), "max_sweeps": 10**30, **options}
    with pytest.raises(BudgetError, match="a larger timeout"):
        sample(timeout=0.1, **endless)
    threading.Timer(0.1, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        sample(**endless)


@pytest.mark.parametrize("method", ["gibbs", "metropolis"])
@pytest.mark.parametrize(("beta", "field"), [(0.4, 0.1), (0, 0)])
@pytest.mark.slow
def test_forward_chains_converge_to_the_law(method, beta, field):
    result = sample(
        size=(3, 3), boundary="periodic", beta=beta, field=field, n=8000, method=method,
        burn_in=0, sweeps=40, seed=1,
    )  # fmt: skip
    assert (result.statistics.exact, result.statistics.coalescence_times) == (False, None)
    assert oracles.law_p_value(result.images, beta, np.full((3, 3), field), True) > oracles.ALPHA


@pytest.mark.parametrize("method", ["gibbs", "metropolis"])
@pytest.mark.slow
def test_forward_chains_average_to_the_posterior_mean(method):
    ink = np.array([[1, 0, 1], [1, 1, 0]], bool)
    result = denoise(ink, beta=0.8, phi=0.5, method=method, sweeps=40_000)
    assert abs(result.probability - oracles.marginals(0.8, ink - 0.5)).max() < 0.02


def test_a_forward_chain_starts_from_the_observed_image():
    unconverged = denoise(NOISY, beta=4, phi=0, method="gibbs", burn_in=1, sweeps=1)
    assert wrong(unconverged.image, PRINT) < 0.1 * PRINT.size


@pytest.mark.slow
def test_any_chain_with_two_states():
    def update(state, u):  # not monotone: from 1 it always moves
        return 0 if state == 1 or u < 0.5 else 1

    draws = [couple_from_the_past(update, states=[0, 1], seed=n).state for n in range(4000)]
    assert oracles.counts_p_value(draws, [2 / 3, 1 / 3]) > oracles.ALPHA


def walk(state, u):
    return min(state + 1, 5) if u < 0.4 else max(state - 1, 0)


@pytest.mark.slow
def test_any_chain_on_a_reflecting_walk():
    draws = [couple_from_the_past(walk, top=5, bottom=0, seed=n).state for n in range(4000)]
    weights = (0.4 / 0.6) ** np.arange(6)
    assert oracles.counts_p_value(draws, weights / weights.sum()) > oracles.ALPHA
    by_extremes = couple_from_the_past(walk, top=5, bottom=0, seed=1)
    by_all = couple_from_the_past(walk, states=range(6), seed=1)
    assert (by_all.state, by_all.coalescence_time) == (
        by_extremes.state,
        by_extremes.coalescence_time,
    )


def test_any_chain_says_what_is_wrong():
    with pytest.raises(BudgetError, match="seed 4"):
        couple_from_the_past(lambda state, u: 1 - state, states=[0, 1], seed=4, max_steps=50)
    with pytest.raises(UsageError, match="either"):
        couple_from_the_past(walk, top=5)


def test_any_chain_takes_arrays_that_the_update_changes_in_place():
    def update(heights, u):
        column, rest = divmod(2 * u, 1)
        heights[int(column)] = walk(heights[int(column)], rest)
        return heights

    ends = {"top": np.full(2, 5), "bottom": np.zeros(2, int), "order": operator.le}
    draws = [couple_from_the_past(update, seed=n, **ends).state[1] for n in range(250)]
    weights = (0.4 / 0.6) ** np.arange(6)
    assert oracles.counts_p_value(draws, weights / weights.sum()) > oracles.ALPHA
    assert ends["top"].tolist() == [5, 5]


def test_an_update_that_breaks_the_order_is_an_error():
    def mirroring(state, u):
        return walk(5 - state, u)

    with pytest.raises(UsageError, match="broke the order"):
        couple_from_the_past(mirroring, top=5, bottom=0, order=operator.le)
