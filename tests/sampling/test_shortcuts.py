"""The test of the law has teeth: it fails each of four tempting shortcuts."""

import numpy as np
import oracles
import pytest

pytestmark = pytest.mark.slow

BETA, FIELD = 5.0, np.array([[1.0, 1, 1, -1, -1, -1]])
DRAWS = 30_000


def sweep(chains, uniform):
    """One sweep of every pair of chains. The draws lie along the axis of the rows, uncoupled."""
    for pixel in (0, 2, 4, 1, 3, 5):
        total = sum(chains[:, :, other] for other in (pixel - 1, pixel + 1) if 0 <= other < 6)
        chance = 1 / (1 + np.exp(-BETA * total - 2 * FIELD[0, pixel]))
        chains[:, :, pixel] = np.where(uniform[:, pixel] < chance, 1, -1)


def coupled_draws(shortcut):
    random = np.random.default_rng(1)
    finished, count, epochs = [], DRAWS, []
    while count:
        lengths = [16 << max(0, k - 1) for k in range(len(epochs) + 1)]
        if shortcut == "redraw old epochs":
            epochs = [random.random((n, count, 6), np.float32) for n in lengths]
        elif shortcut == "retry with a new seed":
            epochs = [random.random((16, count, 6), np.float32)]
        else:
            epochs.append(random.random((lengths[-1], count, 6), np.float32))
        chains = np.stack([np.ones((count, 6), np.int8), -np.ones((count, 6), np.int8)])
        result, met = chains[0].copy(), np.zeros(count, bool)
        for epoch in epochs if shortcut == "replay newest first" else reversed(epochs):
            for uniform in epoch:
                sweep(chains, uniform)
                keep = met if shortcut == "stop when the chains meet" else np.zeros(count, bool)
                result[~keep] = chains[0, ~keep]
                met = (chains[0] == chains[1]).all(1)
        finished.append(result[met] > 0)
        epochs, count = [epoch[:, ~met] for epoch in epochs], np.count_nonzero(~met)
    return np.concatenate(finished)


def test_the_right_way_passes():
    assert oracles.law_p_value(coupled_draws(None), BETA, FIELD) > oracles.ALPHA


@pytest.mark.parametrize(
    "shortcut",
    [
        "redraw old epochs",
        "replay newest first",
        "stop when the chains meet",
        "retry with a new seed",
    ],
)
def test_each_shortcut_fails(shortcut):
    assert oracles.law_p_value(coupled_draws(shortcut), BETA, FIELD) < oracles.ALPHA
