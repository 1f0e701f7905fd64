"""Exact draws on a graph, beside plain C."""

import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from measure import table, timed
from scipy import sparse

from perfect_denoise import sample

ROUNDS = 3


def dense(sites: int, low: float, high: float, random: np.random.Generator) -> sparse.csr_array:
    upper = np.triu(random.uniform(low, high, (sites, sites)), 1)
    return sparse.csr_array(upper + upper.T)


def scattered(sites: int, degree: int, random: np.random.Generator) -> sparse.csr_array:
    one, other = random.integers(sites, size=(2, sites * degree // 2))
    values = random.uniform(-0.2, 0.4, len(one)) * (one != other)
    half = sparse.csr_array((values, (one, other)), (sites, sites))
    return half + half.T


def rows() -> Iterator[Sequence[object]]:
    source = Path(__file__).with_name("plain_graph.c")
    subprocess.run(["cc", "-O3", "-march=native", source, "-o", "plain", "-lm"], check=True)
    random = np.random.default_rng(1)
    networks = {
        "30, all joined, positive": (dense(30, 0, 0.1, random), 20_000),
        "30, all joined, either sign": (dense(30, -0.1, 0.1, random), 20_000),
        "a million, 6 neighbours each": (scattered(1_000_000, 6, random), 5),
    }
    for name, (couplings, draws) in networks.items():
        field = random.normal(0.05, 0.3, couplings.shape[0])
        parts = couplings.indptr.astype("i8"), couplings.indices.astype("i8"), couplings.data
        Path("graph").write_bytes(b"".join(part.tobytes() for part in (*parts, 2 * field)))
        words = ["./plain", str(len(field)), str(draws), "graph"]
        options = {"couplings": couplings, "field": field, "beta": 1, "seed": 1, "threads": 1}
        seconds = []
        for _ in range(ROUNDS):
            theirs, plain = timed(subprocess.check_output, words)
            ours, own = timed(sample, n=draws, **options)
            seconds.append((own, plain, plain / own))
        means = f"{ours.spins.mean():.3f}, {float(theirs):.3f}"
        yield name, draws, *np.median(seconds, 0).tolist(), means


def main() -> None:
    header = ["Sites", "Draws", "Seconds", "Plain C's", "Times as fast", "Mean spins"]
    table("Graphs, on one core", header, rows())
