"""Draws on any graph and in volumes, against laws that are enumerated here."""

from pathlib import Path

import numpy as np
import pytest
from helpers import complaint, records, run
from oracles import ALPHA, all_states, counts_p_value
from scipy import io, sparse, special

from perfect_denoise import BudgetError, UsageError, sample
from perfect_denoise.core.control import Control, usable_kernels
from perfect_denoise.core.volume import VolumeModel
from perfect_denoise.sampling import draws as draws_module
from perfect_denoise.sampling import graphs
from perfect_denoise.sampling.graphs import VolumeSampler

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")


def network(sites, low, share, seed=0):
    random = np.random.default_rng(seed)
    upper = np.triu(
        random.uniform(low, 0.6, (sites, sites)) * (random.random((sites, sites)) < share), 1
    )
    return upper + upper.T, random.normal(0, 0.4, sites)


def p_value(draws, couplings, field):
    """The couplings include beta."""
    x = all_states(field.size)
    law = special.softmax(((x @ couplings) * x).sum(1) / 4 + x @ field.ravel())
    return counts_p_value(draws.reshape(len(draws), -1) @ (1 << np.arange(field.size)), law)


def neighbours(shape, axes=(0, 1, 2)):
    places = np.argwhere(np.ones(shape))
    steps = abs(places[:, None] - places)
    return (steps.sum(2) == 1) & (steps[..., list(axes)].sum(2) == 1)


@pytest.mark.parametrize(
    ("low", "share"), [(0, 1), (-0.6, 1), (-0.6, 0.2)], ids=["attractive", "frustrated", "sparse"]
)
def test_draws_follow_the_law(low, share):
    couplings, field = network(8, low, share)
    draws = sample(couplings=couplings, field=field, beta=1.5, n=30_000, seed=1)
    assert draws.statistics.exact and draws.spins.shape == (30_000, 8)
    assert p_value(draws.images, 1.5 * couplings, field) > ALPHA
    assert p_value(draws.images, 1.2 * couplings, field) < ALPHA


def test_a_volume_follows_the_law():
    field = np.random.default_rng(0).choice([-0.5, 0, 0.25], (2, 2, 2))
    draws = sample(field=field, beta=0.7, n=20_000, seed=1).images
    assert p_value(draws, 0.7 * neighbours(field.shape), field) > ALPHA


def test_the_coupling_between_slices_is_its_own():
    levels, values = np.arange(8, dtype=np.uint8).reshape(2, 2, 2) % 3, (-0.5, 0.0, 0.25)
    sampler = VolumeSampler(VolumeModel(0.9, 0.3, levels, values), Control(1), 1, None)
    couplings = 0.9 * neighbours(levels.shape, (1, 2)) + 0.3 * neighbours(levels.shape, (0,))
    assert (
        p_value(np.concatenate(list(sampler.draws(20_000))), couplings, np.array(values)[levels])
        > ALPHA
    )


def test_a_draw_depends_only_on_the_model_and_the_seed(monkeypatch):
    couplings, field = network(300, -0.6, 0.01)
    first = sample(couplings=couplings, field=field, beta=1, n=6, seed=3, threads=1).images
    for kernel in usable_kernels():
        monkeypatch.setenv("PERFECT_DENOISE_KERNEL", kernel)
        again = sample(
            couplings=sparse.csr_array(couplings),
            field=field,
            beta=1,
            n=9,
            seed=3,
            max_sweeps=10**6,
        )
        assert np.array_equal(again.images[:6], first)


@pytest.mark.parametrize("kernel", usable_kernels())
@pytest.mark.parametrize(
    ("sites", "share", "beta", "most"), [(13, 1, 0.7, None), (70, 0.05, 1, 100), (1, 1, 1, 3)]
)
def test_draws_side_by_side_are_those_made_alone(monkeypatch, kernel, sites, share, beta, most):
    couplings, field = network(sites, -0.6, share)
    field[3:5] = np.inf
    asked = {"couplings": couplings, "field": field, "beta": beta, "max_sweeps": most, "seed": 2}
    monkeypatch.setenv("PERFECT_DENOISE_KERNEL", kernel)
    monkeypatch.setattr(draws_module, "BATCH_PIXELS", 700 * sites)
    together = sample(n=2000, **asked)
    monkeypatch.setattr(graphs, "FEWEST_TOGETHER", 10**6)
    alone = sample(n=2000, **asked)
    assert np.array_equal(together.images, alone.images)
    assert together.statistics == alone.statistics


def test_an_infinite_field_fixes_a_site():
    couplings, field = network(5, -0.6, 1)
    field[:2] = np.inf, -np.inf
    assert (
        sample(couplings=couplings, field=field, beta=2, n=50, seed=1).spins[:, :2] == (1, -1)
    ).all()


def test_it_fails_rather_than_retry():
    with pytest.raises(BudgetError) as failure:
        sample(couplings=np.ones((40, 40)), beta=2, seed=1, max_sweeps=256, method="heat-bath")
    assert not failure.value.statistics.exact


@pytest.mark.parametrize(
    ("couplings", "field", "cause"),
    [
        (np.triu(np.ones((3, 3))), 0, "symmetric"),
        (np.ones((3, 4)), 0, "square"),
        (np.full((3, 3), np.nan), 0, "finite"),
        (np.ones((3, 3)), np.zeros(4), "3 sites"),
    ],
)
def test_a_bad_graph_is_named(couplings, field, cause):
    with pytest.raises(UsageError, match=cause):
        sample(couplings=couplings, field=field, beta=1)


def test_every_form_of_file_gives_the_same_draws():
    couplings, field = network(7, -0.6, 0.5)
    np.save("j.npy", couplings), np.save("h.npy", field)
    for symmetry in ("general", "symmetric"):
        io.mmwrite(f"dense-{symmetry}.mtx", couplings, symmetry=symmetry, precision=17)
        io.mmwrite(f"{symmetry}.mtx", sparse.coo_array(couplings), symmetry=symmetry, precision=17)
    text = Path("general.mtx").read_text()
    Path("windows.mtx").write_bytes((text + "\n").replace("\n", "\r\n").encode("utf-8-sig"))
    wanted = sample(couplings=couplings, field=field, beta=2, n=20, seed=5).spins
    for name in ["j.npy", *Path().glob("*.mtx")]:
        run(
            "sample",
            "--couplings",
            name,
            "--field",
            "h.npy",
            "--beta",
            2,
            "-n",
            20,
            "--seed",
            5,
            "-o",
            "d.npy",
            "--stats",
            "log",
        )
        assert np.array_equal(np.load("d.npy"), wanted)
    assert {record["model"] for record in records("log")} == {"graph"}
    Path("cut.mtx").write_text(text[: text.rindex("\n", 0, -1)])
    assert "cut.mtx" in complaint(
        "sample", "--couplings", "cut.mtx", "--beta", 1, "-o", "d.npy", code=1
    )
