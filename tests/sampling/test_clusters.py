"""The random-cluster chain on graphs, volumes and Potts models, against enumerated laws."""

import numpy as np
import pytest
from helpers import complaint, records, run
from oracles import ALPHA, counts_p_value, philox
from PIL import Image
from scipy import sparse, special
from scipy.sparse.csgraph import connected_components

from perfect_denoise import UsageError, sample
from perfect_denoise.core.seeds import Stream, derive_seed
from perfect_denoise.sampling import bonds, clusters

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")


def lattice(shape, periodic=False):
    places = np.argwhere(np.ones(shape))
    steps = abs(places[:, None] - places)
    return (np.minimum(steps, np.array(shape) - steps) if periodic else steps).sum(2) == 1


def loose(sites, share, seed=0):
    random = np.random.default_rng(seed)
    weights = random.uniform(0, 1.2, (sites, sites)) * (random.random((sites, sites)) < share)
    return np.triu(weights, 1) + np.triu(weights, 1).T


def cliques():
    upper = np.triu(np.kron(np.eye(2), np.full((5, 5), 4.0)), 1)
    upper[0, 5] = 0.7
    return upper + upper.T


def p_value(draws, couplings, states=2, field=0):
    """The couplings include beta, and the field pulls toward state 1."""
    powers = states ** np.arange(len(couplings))
    every = np.arange(states ** len(couplings))[:, None] // powers % states
    agreement = ((every[:, :, None] == every[:, None]) * couplings).sum((1, 2)) / 2
    law = special.softmax(agreement + ((every == 1) * 2 * np.ravel(field)).sum(1))
    return counts_p_value(draws.images.reshape(len(draws.images), -1) @ powers, law)


ONE_SIGN = np.random.default_rng(0).choice([0, -0.1, -0.3], (2, 2, 2))
LAWS = {
    "two cliques": ({"couplings": cliques(), "beta": 1}, cliques()),
    "a sparse graph": (
        {"couplings": loose(8, 0.2, 3), "beta": 1.5, "field": -ONE_SIGN, "method": "cluster"},
        1.5 * loose(8, 0.2, 3),
    ),
    "a volume": ({"size": (2, 2, 2), "beta": 0.8}, 0.8 * lattice((2, 2, 2))),
    "a volume in a field": (
        {"field": ONE_SIGN, "beta": 0.8, "method": "cluster"},
        0.8 * lattice((2, 2, 2)),
    ),
    "four states on a graph": ({"couplings": loose(5, 0.8), "beta": 1, "states": 4}, loose(5, 0.8)),
    "three states on a torus": (
        {"size": (3, 3), "boundary": "periodic", "beta": 1.0, "states": 3},
        1.0 * lattice((3, 3), True),
    ),
    "three states in a volume": (
        {"size": (2, 1, 3), "beta": 1.2, "states": 3},
        1.2 * lattice((3, 1, 2)),
    ),
}


@pytest.mark.parametrize(("asked", "couplings"), LAWS.values(), ids=list(LAWS))
def test_draws_follow_the_law_and_a_broken_sampler_does_not(monkeypatch, asked, couplings):
    def judged():
        draws = sample(n=6000, seed=1, **asked)
        assert (draws.statistics.method, draws.statistics.exact) == ("cluster", True)
        return p_value(draws, couplings, asked.get("states", 2), asked.get("field", 0))

    assert judged() > ALPHA
    # Physicists' J is half of beta, and a sampler might take one for the other.
    right = bonds._chances
    monkeypatch.setattr(bonds, "_chances", lambda odds: right(value / 2 for value in odds))
    assert judged() < ALPHA


def obvious_draw(shape, beta, states, periodic, seed, sweeps):
    """The top chain alone, with every bond's ends looked up in all the other bonds' components."""
    sites, places = np.prod(shape), np.arange(np.prod(shape)).reshape(shape)
    pairs = [
        (places[at], np.roll(places, -1, axis)[at], way)
        for at in np.ndindex(shape)
        for way, axis in enumerate(reversed(range(len(shape))))
        if periodic or at[axis] + 1 < shape[axis]
    ]
    ends, is_open, chance = np.array(pairs)[:, :2], np.ones(len(pairs), bool), -np.expm1(-beta)

    def components():
        joined = sparse.coo_array((np.ones(is_open.sum()), ends[is_open].T), (sites, sites))
        return connected_components(joined, directed=False)[1]

    def bits(epoch, site, time, purpose, half):
        key = derive_seed(seed, Stream.DRAWS, 0, epoch)
        words = [int(word) for word in philox((int(site), time, 0, purpose), key)]
        return words[2 * half] | words[2 * half + 1] << 32

    for time in reversed(range(sweeps)):
        for number, (site, other, way) in enumerate(pairs):
            uniform = (
                bits((time // 8).bit_length(), site, time, way // 2, min(way, 1)) >> 11
            ) / 2**53
            is_open[number] = uniform < chance / (chance + states * (1 - chance))
            if not is_open[number] and uniform < chance:
                is_open[number] = np.ptp(components()[[site, other]]) == 0
    _, firsts, which = np.unique(components(), return_index=True, return_inverse=True)
    return np.array([bits(0, site, 0, 2, 0) % states for site in firsts])[which].reshape(shape)


@pytest.mark.slow
@pytest.mark.parametrize("periodic", [False, True])
@pytest.mark.parametrize(("shape", "beta"), [((5, 7), 1.0), ((3, 4, 5), 0.55)])
def test_a_draw_is_that_of_a_slow_and_obvious_sampler(shape, beta, periodic):
    boundary = "periodic" if periodic else "free"
    draws = sample(size=shape[::-1], beta=beta, states=3, boundary=boundary, seed=5)
    (sweeps,) = draws.statistics.coalescence_times
    assert np.array_equal(draws.images[0], obvious_draw(shape, beta, 3, periodic, 5, sweeps))


def test_both_methods_agree_on_a_periodic_volume():
    def agreement(method):
        asked = {"size": (3, 4, 5), "boundary": "periodic", "beta": 0.3, "field": 0.02}
        draws = sample(n=1500, seed=1, method=method, **asked).images
        return np.array(
            [(draws.take(0, axis) == draws.take(-1, axis)).mean() for axis in (1, 2, 3)]
        )

    across_seams = agreement("heat-bath")
    assert across_seams.min() > 0.58
    assert abs(across_seams - agreement("cluster")).max() < 0.02


def test_an_ordered_volume_has_the_known_magnetisation():
    """Talapov and Blöte (1996) give 0.751."""
    spins = sample(size=(12, 12, 12), boundary="periodic", beta=0.5, n=30, seed=1).spins
    assert abs(abs(spins.mean((1, 2, 3))).mean() - 0.751) < 0.025


def test_a_draw_does_not_depend_on_threads_or_on_the_runs_that_are_skipped():
    asked = {"size": (256, 200), "beta": 0.8814, "boundary": "periodic", "seed": 1}
    alone = sample(threads=1, **asked)
    assert [epoch.T for epoch in alone.statistics.epochs] == [8, 32]
    assert np.array_equal(alone.images, sample(threads=2, max_sweeps=31, **asked).images)


def test_two_states_are_the_ising_model():
    asked = {"size": (20, 10), "beta": 0.9, "n": 3, "seed": 1}
    assert np.array_equal(sample(states=2, **asked).spins, sample(**asked).images)


def test_auto_keeps_the_heat_bath_where_clusters_cannot_serve(monkeypatch):
    monkeypatch.setattr(clusters.GraphSampler, "heat_bath_is_quick", lambda _: False)
    for asked in ({"couplings": -loose(5, 1)}, {"couplings": loose(2, 1), "field": [1, -1]}):
        assert sample(beta=0.5, **asked).statistics.method == "heat-bath"


@pytest.mark.parametrize(
    ("asked", "cause"),
    [
        ({"couplings": -loose(4, 1), "states": 3}, "couplings of 0 or more"),
        ({"field": np.reshape([1, -1], (2, 1, 1)), "method": "cluster"}, "one sign"),
        ({"size": (4, 4), "states": 3, "field": 0.1}, "no field"),
        ({"size": (4, 4), "states": 0}, "states"),
        ({"size": (4, 4), "states": 3, "method": "gibbs"}, "does not go with"),
        ({"size": (4, 4, 2), "boundary": "periodic"}, "not 4x4x2"),
    ],
)
def test_what_cannot_be_drawn_is_named(asked, cause):
    with pytest.raises(UsageError, match=cause):
        sample(beta=1, **asked)


def test_the_command_writes_states_as_numbers_or_with_a_palette():
    asked = "sample", "--size", "30x20", "--beta", 0.7, "--states", 5, "--seed", 1
    run(*asked, "-o", "d.npy", "--stats", "log")
    assert set(np.unique(states := np.load("d.npy"))) == set(range(5))
    assert records("log")[0]["states"] == 5
    for name in ("d.png", "d.tif"):
        run(*asked, "-o", name)
        with Image.open(name) as picture:
            assert picture.mode == "P" and np.array_equal(picture, states[0])
            assert len(picture.convert("RGB").getcolors()) == 5


def test_the_command_writes_a_volume_as_one_array():
    run("sample", "--size", "5x4x3", "--beta", 0.5, "-n", 2, "-o", "d.npy")
    assert np.load("d.npy").shape == (2, 3, 4, 5)
    assert "one array" in complaint("sample", "--size", "5x4x3", "--beta", 1, "-o", "d/", code=2)
