"""The fixed-point layer, against numpy's 64-bit integers."""

import numpy as np
import pytest

from perfect_denoise.core.control import usable_kernels
from perfect_denoise.networks._layer import LARGEST_WEIGHT, Layer

KERNELS = range(len(usable_kernels()))


def one_layer(random, inputs, outputs):
    matrix = random.integers(-LARGEST_WEIGHT, LARGEST_WEIGHT + 1, (inputs, outputs), np.int8)
    scale, bias = random.uniform([[0], [-90]], [[0.002], [90]], (2, outputs)).astype(np.float32)
    return matrix, scale, bias, Layer(matrix, scale, bias)


def any_bytes(random, shape, kind):
    return random.integers(0, 256, shape, np.uint8).view(kind)


@pytest.mark.parametrize("count", [0, 1, 3, 7, 8, 9, 200])
@pytest.mark.parametrize("kinds", ["BBB", "bbB", "BBb", "bbb"])
@pytest.mark.parametrize(
    ("taps", "inputs", "outputs"), [(1, 68, 16), (4, 4, 48), (3, 8, 64), (9, 80, 80)]
)
def test_every_kernel_gives_the_plain_sums(count, kinds, taps, inputs, outputs):
    random, (of_values, of_onto, of_result) = np.random.default_rng([count, taps]), kinds
    matrix, scale, bias, layer = one_layer(random, taps * inputs, outputs)
    values = any_bytes(random, (count, inputs), of_values)
    onto = any_bytes(random, (count, outputs), of_onto) if taps != 4 else None
    table = random.integers(-1, max(count, 1), (count, taps), np.int32)
    lines = np.pad(values, [(0, 1), (0, 0)])[table]
    sums = lines.reshape(count, taps * inputs).astype(np.int64) @ matrix
    exact = sums * scale.astype(float) + bias + (0 if onto is None else onto)
    zero = 128 * (of_values == "b")
    unsigned = values.view(np.uint8) ^ np.uint8(zero)
    results = [layer.on_table(unsigned, table, onto, of_result == "B", zero, k) for k in KERNELS]
    limits = np.iinfo(of_result)
    assert (abs(results[0] - exact.clip(limits.min, limits.max)) < 0.501).all()
    assert all((result == results[0]).all() for result in results)


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("sign", [1, -1])
def test_the_largest_products_do_not_saturate(kernel, sign):
    matrix, scale = np.full((64, 16), sign * LARGEST_WEIGHT, np.int8), sign / (64 * LARGEST_WEIGHT)
    layer = Layer(matrix, np.full(16, scale, np.float32), np.full(16, -5, np.float32))
    values = np.full((1, 1, 64), 255, np.uint8)
    assert (layer.on_grid(values, 1, 1, None, True, 0, kernel) == 250).all()


def test_a_weight_that_avx2_would_overflow_is_refused():
    with pytest.raises(ValueError, match="too large"):
        Layer(np.full((4, 16), LARGEST_WEIGHT + 1, np.int8), *np.ones((2, 16), np.float32))


def test_a_table_that_points_past_the_values_is_refused():
    *_, layer = one_layer(np.random.default_rng(0), 16, 16)
    values, table = np.zeros((3, 4), np.uint8), np.full((1, 4), 3, np.int32)
    with pytest.raises(ValueError, match="not there"):
        layer.on_table(values, table, None, True, 0, 0)
