"""A tiny training of the grey network, from drawing pages to running the exported weights."""

import numpy as np
import pytest
import torch

from perfect_denoise.networks.grey_features import pixel_features
from perfect_denoise.networks.grey_unet import run_layout, run_strokes
from perfect_denoise.networks.grids import IntegerGrids
from perfect_denoise.networks.integers import GREY_WEIGHTS, ONE, load_weights
from training.chance import Chance
from training.grey.course import COURSE, draw_lesson, loss_of
from training.grey.floats import FloatGrids
from training.grey.writing import HISTORIC, MODERN, NOTES, till_roll, written
from training.parameters import Parameters
from training.train import train


@pytest.fixture(scope="module")
def unseen():
    return [draw_lesson(Chance(2, n)) for n in range(10)]


def mean_loss(parameters, lessons):
    return np.mean([loss_of(parameters, Chance(3), [lesson]).item() for lesson in lessons])


@pytest.mark.parametrize(
    "drawing", [*MODERN | HISTORIC | NOTES, till_roll], ids=lambda d: d.__name__
)
def test_every_drawing_covers_part_of_a_page(drawing):
    cover = written(Chance(1), drawing, 70, (700, 900), 2)
    assert cover.shape == (700, 900)
    assert 0 < cover.mean() < 0.7


def test_training_lowers_the_loss_on_other_pages(tmp_path, unseen):
    train(COURSE, trained := Parameters(), 1, 30, 0.01, 2, lambda: None)
    torch.manual_seed(1)  # the weights that the training began with
    assert mean_loss(trained, unseen) < 0.8 * mean_loss(Parameters(), unseen)
    trained.export(tmp_path / "tiny.npz")
    assert (
        load_weights(tmp_path / "tiny.npz").layers.keys()
        == load_weights(GREY_WEIGHTS).layers.keys()
    )


def test_the_package_computes_what_was_trained(unseen):
    (shipped := Parameters()).restore(GREY_WEIGHTS)
    planes, summary = unseen[0].planes, unseen[0].summary
    pixels = pixel_features(planes, summary, (slice(0, len(summary)), slice(0, summary.shape[1])))

    def outputs(pixels, summary, arithmetic):
        layout, verdicts = run_layout(summary, arithmetic(is_tile=False))
        return verdicts[..., :3], run_strokes(pixels, summary, layout, arithmetic(is_tile=True))[
            ..., :4
        ]

    floats = (torch.tensor(grid[None] / np.float32(ONE)) for grid in (pixels, summary))
    expected = outputs(*floats, lambda **kind: FloatGrids(shipped, **kind))
    found = outputs(
        pixels, summary, lambda **kind: IntegerGrids(load_weights(GREY_WEIGHTS), 0, **kind)
    )
    for fixed, true in zip(found, expected, strict=True):
        true = true[0].detach().numpy()
        assert abs(fixed / ONE - true).mean() < 0.01 * abs(true).mean()
