"""The files of couplings and fields. SciPy writes them."""

import gzip
from pathlib import Path

import numpy as np
import pytest
from helpers import complaint, run
from scipy import io, sparse

from perfect_denoise import sample

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")
COUPLINGS = np.array([[0, 1, 0], [1, 0, 0.5], [0, 0.5, 0]])
DRAW = "sample", "--beta", 1, "-n", 50, "--seed", 1, "-o", "x.npy"
BANNER = "%%MatrixMarket matrix coordinate real symmetric\n"


@pytest.mark.parametrize("symmetry", ["general", "symmetric", "hermitian"])
@pytest.mark.parametrize("form", [np.asarray, sparse.coo_array])
def test_a_compressed_file_gives_the_same_draws(symmetry, form):
    io.mmwrite("j.mtx", form(COUPLINGS), symmetry=symmetry)
    Path("j.mtx.gz").write_bytes(gzip.compress(Path("j.mtx").read_bytes()))
    run(*DRAW, "--couplings", "j.mtx.gz")
    assert np.array_equal(np.load("x.npy"), sample(couplings=COUPLINGS, beta=1, n=50, seed=1).spins)


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("3 3 1\n2.7 1 1\n", "whole number"),
        ("3 3 1\n2 1 1\n3 1 1\n", "damaged"),
        ("500000000 500000000 0\n", "--max-pixels"),
    ],
)
def test_a_bad_file_is_refused(body, cause):
    Path("j.mtx").write_text(BANNER + body)
    assert cause in complaint(*DRAW, "--couplings", "j.mtx", "--max-pixels", 1000, code=1)


@pytest.mark.parametrize(("option", "shape"), [("--couplings", (9, 9)), ("--field", (3, 3, 1))])
def test_an_array_over_the_limit_is_refused(option, shape):
    np.save("a.npy", np.zeros(shape))
    assert "9 sites" in complaint(*DRAW, option, "a.npy", "--max-pixels", 8, code=1)
