"""A draw is a function of the model and the seed, whatever computes it."""

import hashlib
import shutil
import subprocess
from pathlib import Path

import drawings
import numpy as np
import oracles
import pytest
from helpers import draws_of, flip, sampler_of

import perfect_denoise
from perfect_denoise.core.control import KERNEL_VARIABLE, usable_kernels
from perfect_denoise.core.seeds import derive_seed
from perfect_denoise.sampling.recorder import TOP_BLACK

# From Random123's kat_vectors: counter, key and output.
PHILOX_VECTORS = [
    ((0, 0, 0, 0), 0, (0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8)),
    ((2**32 - 1,) * 4, 2**64 - 1, (0x408F276D, 0x41C83B0E, 0xA20BC7C6, 0x6D5451FD)),
    (
        (0x243F6A88, 0x85A308D3, 0x13198A2E, 0x03707344),
        0x299F31D0_A4093822,
        (0xD16CFE09, 0x94FDCCEB, 0x5001E420, 0x24126EA1),
    ),
]
# Around a vector (4, 8 and 16 pixels of a row), a block (16) and a tile (512).
SIDES = [1, 2, 3, 4, 7, 8, 9, 15, 16, 17, 31, 32, 33, 49]
SHAPES = [*zip(SIDES, SIDES[::-1], strict=True), (1, 1), (17, 17), (5, 511), (513, 6), (19, 530)]


def on_every_kernel(monkeypatch, compute):
    results = []
    for kernel in usable_kernels():
        monkeypatch.setenv(KERNEL_VARIABLE, kernel)
        results += [compute(threads) for threads in (1, 3)]
    return results


@pytest.mark.parametrize(("counter", "key", "output"), PHILOX_VECTORS)
def test_the_generator_matches_its_published_vectors(counter, key, output):
    assert oracles.philox(counter, key) == output
    seed = derive_seed(key, counter[3], counter[2] << 32 | counter[1], counter[0])
    assert seed == (output[1] << 32 | output[0]) >> 11


@pytest.mark.parametrize(
    ("shape", "periodic"),
    [(shape, False) for shape in SHAPES] + [(shape, True) for shape in SHAPES if min(shape) >= 3],
)
def test_every_kernel_equals_the_obvious_sampler(monkeypatch, shape, periodic):
    random = np.random.default_rng(shape)
    field = random.choice(random.normal(0, 1.2, 128), shape)
    expected, seeds = oracles.whole_image_draw(1.0, field, periodic, seed=7)

    def draw(threads):
        sampler = sampler_of(1.0, field, periodic, seed=7, threads=threads, method="heat-bath")
        assert (draws_of(sampler, 1)[0] == expected).all()
        return sampler.epochs

    first, *others = on_every_kernel(monkeypatch, draw)
    assert [epoch.seed for epoch in first][: len(seeds)] == seeds
    assert all(epochs == first for epochs in others)


def test_ties_in_the_first_sixteen_bits_are_settled_by_the_rest(monkeypatch):
    shape, seed = (9, 14), 3
    key = derive_seed(seed, 0)
    uniform = oracles.uniforms(shape, key, 0) / 2**64
    chance = uniform + np.random.default_rng(0).choice([-1e-9, 1e-9], shape)
    field = np.log(chance / (1 - chance)) / 2
    for draws in on_every_kernel(
        monkeypatch, lambda _: draws_of(sampler_of(0, field, seed=seed), 1)
    ):
        assert (draws[0] == (uniform < chance)).all()


@pytest.mark.parametrize("periodic", [False, True])
def test_local_doubling_gives_the_whole_image_draw(periodic):
    field = 1.3 * (2 * flip(drawings.text(541, 75, 24), 0.1) - 1)
    sampler = sampler_of(1.6, field, periodic, seed=5, method="heat-bath")
    draw = draws_of(sampler, 1)[0]
    assert len(sampler.epochs) > 2
    assert (draw == oracles.whole_image_draw(1.6, field, periodic, seed=5)[0]).all()


@pytest.mark.parametrize("periodic", [False, True])
def test_local_strips_give_the_whole_image_draw_on_every_kernel(monkeypatch, periodic):
    field = 1.8 * (2 * flip(drawings.text(301, 163, 24), 0.1) - 1)

    def draw(threads):
        sampler = sampler_of(3, field, periodic, threads=threads, method="strips")
        return draws_of(sampler, 1).tobytes(), sampler.epochs

    assert len(set(results := on_every_kernel(monkeypatch, draw))) == 1
    # The recorder reruns every pixel of a small image in every cycle.
    whole = sampler_of(3, field, periodic, method="strips").record().cycles[-1].frames[-1]
    assert (whole & TOP_BLACK > 0).tobytes() == results[0][0]


def test_a_draw_does_not_depend_on_the_budget_or_on_the_other_draws():
    field = np.full((20, 20), 0.1)
    few, many = (draws_of(sampler_of(0.7, field), count) for count in (2, 9))
    assert (few == many[:2]).all()
    assert (few == draws_of(sampler_of(0.7, field, max_sweeps=777), 2)).all()


@pytest.mark.parametrize("noise", ["flips", "specks", "gaussian"])
def test_fitting_is_the_same_on_every_kernel_and_thread_count(monkeypatch, noise):
    noisy = perfect_denoise.corrupt(drawings.text(700, 400, margin=130), noise=noise, seed=1).image

    def probability(threads):
        result = perfect_denoise.denoise(noisy, threads=threads)
        assert result.statistics.model.startswith(noise.replace("gaussian", "grey"))
        return result.probability.tobytes()

    assert len(set(on_every_kernel(monkeypatch, probability))) == 1


@pytest.mark.parametrize(
    ("method", "digest"),
    [("heat-bath", "e4bdc420f20f"), ("strips", "cb3d36afdcfb"), ("cluster", "dbfbc17962fc")],
)
def test_seeds_keep_their_draws(method, digest):
    """A change here changes users' results, and belongs in CHANGELOG.md."""
    draws = perfect_denoise.sample(size=(40, 30), beta=0.6, field=0.1, n=3, seed=1, method=method)
    assert hashlib.sha256(draws.images.tobytes()).hexdigest()[:12] == digest


def build_and_run_harness(folder, compiler, flags, runner=()):
    package = Path(__file__).parents[2] / "perfect_denoise"
    includes = [f"-I{path}" for path in package.rglob("csrc")]
    sources = [Path(__file__).parents[1] / "c" / "harness.c", *package.glob("*/csrc/*.c")]
    program = folder / compiler
    command = [compiler, *flags, "-ffp-contract=off", *includes, *sources, "-o", program]
    subprocess.run([*command, "-lm", "-pthread"], check=True)
    return subprocess.run([*runner, program], check=True, stdout=subprocess.PIPE).stdout.split()


@pytest.fixture(scope="module")
def sanitized_checksums(tmp_path_factory):
    flags = ["-O1", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
    return build_and_run_harness(tmp_path_factory.mktemp("c"), "cc", flags)


@pytest.mark.slow
def test_the_c_code_is_clean_under_sanitizers(sanitized_checksums):
    assert len(sanitized_checksums) == len(usable_kernels())
    assert len(set(sanitized_checksums)) == 1


@pytest.mark.skipif(
    not (shutil.which("aarch64-linux-gnu-gcc") and shutil.which("qemu-aarch64")),
    reason="needs an Arm cross-compiler and qemu",
)
@pytest.mark.slow
@pytest.mark.parametrize("level", ["armv8-a", "armv8.2-a+dotprod"])
def test_arm_computes_the_same(tmp_path, sanitized_checksums, level):
    on_arm = build_and_run_harness(
        tmp_path, "aarch64-linux-gnu-gcc", ["-O2", "-static", f"-march={level}"], ["qemu-aarch64"]
    )
    assert on_arm == sanitized_checksums[:1]
