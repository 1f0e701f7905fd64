"""The fixed-point layer, against numpy's 64-bit integers."""

import numpy as np
import pytest

from perfect_denoise.core.control import usable_kernels
from perfect_denoise.networks.graph import Groups
from perfect_denoise.networks.integers import ONE, IntegerArithmetic, load_weights


def one_layer(folder, random, inputs, outputs):
    matrix = random.integers(-127, 128, (inputs, outputs), np.int8)
    scale, bias = random.uniform([[0], [-3]], [[0.002], [3]], (2, outputs)).astype(np.float32)
    np.savez(folder / "one.npz", **{"only": matrix, "only.scale_and_bias": [scale, bias]})
    return matrix, scale, bias, load_weights(folder / "one.npz")


@pytest.mark.parametrize("count", [0, 1, 3, 95, 96, 97, 200])
@pytest.mark.parametrize(("taps", "inputs", "outputs"), [(1, 68, 16), (4, 2, 48), (9, 80, 80)])
def test_every_kernel_gives_the_plain_sums(tmp_path, count, taps, inputs, outputs):
    random = np.random.default_rng([count, taps])
    matrix, scale, bias, weights = one_layer(tmp_path, random, taps * inputs, outputs)
    values = random.integers(-16383, 16384, (count, inputs), np.int16)
    onto = random.integers(-16383, 16384, (count, outputs), np.int16) if taps == 9 else None
    table = random.integers(-1, max(count, 1), (count, taps), np.int32) if taps > 1 else None
    lines = values if table is None else np.pad(values, [(0, 1), (0, 0)])[table]
    sums = lines.reshape(count, taps * inputs).astype(np.int64) @ matrix
    exact = sums * scale.astype(float) + ONE * bias + (0 if onto is None else onto)
    results = [
        IntegerArithmetic(weights, kernel).layer(
            "only", outputs, values, table, onto=onto, rectified=taps > 1
        )
        for kernel in range(len(usable_kernels()))
    ]
    assert (abs(results[0] - exact.clip(0 if taps > 1 else -16383, 16383)) < 0.52).all()
    assert all((result == results[0]).all() for result in results)


def test_a_table_that_points_past_the_values_is_refused(tmp_path):
    *_, weights = one_layer(tmp_path, np.random.default_rng(0), 8, 16)
    values, table = np.zeros((3, 2), np.int16), np.full((1, 4), 3, np.int32)
    with pytest.raises(ValueError, match="sizes"):
        IntegerArithmetic(weights, 0).layer("only", 16, values, table)


def test_means_of_groups(tmp_path):
    random = np.random.default_rng(0)
    *_, weights = one_layer(tmp_path, random, 2, 16)
    values, keys = random.integers(0, 16384, (500, 5), np.int16), random.integers(7, size=500)
    means = IntegerArithmetic(weights, 0).mean(values, Groups.of(keys))
    assert (means == [values[keys == key].mean(0).astype(int) for key in range(7)]).all()
