"""A tiny training of the speck network, from drawing pages to running the exported weights."""

import numpy as np
import pytest
import torch
from torch.nn import functional

from perfect_denoise.networks.graph import Graph
from perfect_denoise.networks.sparse import IntegerArithmetic
from perfect_denoise.networks.speck_unet import run_unet
from perfect_denoise.networks.weights import ONE, load_weights, shipped
from training.canvas import Canvas
from training.chance import Chance
from training.parameters import Parameters
from training.specks.course import course, loss_of
from training.specks.dirt import draw_dirt
from training.specks.examples import example_of
from training.specks.floats import FloatArithmetic
from training.specks.pages import PANELS, draw_page
from training.train import train


def fresh(seed, steps, threads):
    train(
        course([])._replace(rate=0.025), network := Parameters(), seed, steps, threads, lambda: None
    )
    return network


@pytest.fixture(scope="module")
def trained():
    return fresh(1, 60, 2)


@pytest.fixture(scope="module")
def unseen():
    layers = [draw_dirt(Chance(2, n)) for n in range(12)]
    examples = [example_of(Chance(3, n), draw_page(Chance(4, n)), layers) for n in range(12)]
    return [example for example in examples if len(example.classes)]


@pytest.mark.parametrize("panel", PANELS, ids=lambda panel: panel.__name__)
@pytest.mark.parametrize("size", [12, 40, 90])
def test_every_panel_draws_something(panel, size):
    canvas = Canvas(Chance(size), size)
    panel(canvas)
    assert 0 < canvas.cover.mean() < 200


def test_the_sparse_convolution_and_its_gradient_are_the_dense_ones():
    torch.manual_seed(0)
    ink = np.random.default_rng(0).random((32, 64)) < 0.1
    graph, network = Graph.of(ink.view(np.uint8), np.ones((1, 2), bool)), Parameters()
    values = torch.randn(len(graph.rows), 3, requires_grad=True)
    sparse = FloatArithmetic(network).layer(
        "only", 5, values, graph.scales[0].neighbours, rectified=False
    )
    weight, grid = network.weights["only"], torch.zeros(16, 32, 3)
    grid[graph.rows, graph.columns] = values
    kernel = weight.view(3, 3, 3, 5).permute(3, 2, 0, 1)
    dense = functional.conv2d(grid.permute(2, 0, 1), kernel, padding=1).permute(1, 2, 0)
    dense = dense[graph.rows, graph.columns]
    torch.testing.assert_close(sparse, dense)
    slopes = [torch.autograd.grad(out.square().sum(), [values, weight]) for out in (sparse, dense)]
    torch.testing.assert_close(*slopes, atol=1e-3, rtol=1e-4)


def test_training_lowers_the_loss_on_other_pages(trained, unseen):
    torch.manual_seed(1)  # the weights that the training began with
    before, after = (
        sum(loss_of(network, example).item() for example in unseen)
        for network in (Parameters(), trained)
    )
    assert after < 0.8 * before


def test_a_seed_gives_the_same_weights_on_any_number_of_threads():
    one, two = (fresh(5, 3, threads) for threads in (1, 2))
    assert all(torch.equal(one.weights[name], two.weights[name]) for name in one.weights)


def test_the_package_computes_what_was_trained(tmp_path, trained, unseen):
    trained.export(tmp_path / "tiny.npz")
    weights, graph = load_weights(tmp_path / "tiny.npz"), unseen[0].graph
    assert weights.layers.keys() == shipped("specks").layers.keys()
    expected = run_unet(graph, FloatArithmetic(trained)).detach().numpy()
    found = run_unet(graph, IntegerArithmetic(weights, 0)) / ONE
    rounding = 0.25 / ONE  # on average, since an output is a byte
    assert abs(found - expected).mean() < rounding + 0.02 * abs(expected).mean()


def test_training_can_go_on_from_exported_weights(tmp_path, trained, unseen):
    trained.export(tmp_path / "tiny.npz")
    (restored := Parameters()).restore(tmp_path / "tiny.npz")
    before, after = (loss_of(net, unseen[0]) for net in (trained, restored))
    assert after.item() == pytest.approx(before.item(), rel=0.03)
    assert restored.steps == 60
    train(course([]), restored, 1, 62, 1, lambda: None)
    assert restored.steps == 62
