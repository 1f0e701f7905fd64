"""Tiny trainings of the speck and flip networks, from a stock to running the exported weights."""

from pathlib import Path

import numpy as np
import pytest
import torch

from perfect_denoise.networks._cells import cells_of, inked_cells
from perfect_denoise.networks.bilevel_unet import INK, run_specks
from perfect_denoise.networks.sparse import SparseGrids
from perfect_denoise.networks.weights import ODDS, ONE, load_weights, shipped
from training.bilevel.batches import Stock, in_cells, neighbour_spins
from training.bilevel.illustrations import illustrations
from training.bilevel.pages import PANELS
from training.bilevel.stock import make_stock
from training.canvas import SIDE, Canvas
from training.chance import Chance
from training.flips import task as flips
from training.grids import MaskedGrids
from training.muon import Muon
from training.parameters import Parameters
from training.real.illustrations import Collection, collections, picture
from training.real.sources import sources
from training.specks import task as specks
from training.train import train

TASKS = {"specks": specks.task, "flips": flips.task}


@pytest.fixture(scope="module")
def stocks(tmp_path_factory):
    """One to train on, and another."""
    paths = [tmp_path_factory.mktemp("stock") / "stock.zip" for _ in range(2)]
    for seed, path in enumerate(paths):
        make_stock(path, {"drawn_pages": 30, "drawn_dirt": 20}, [], seed, 2)
    return paths


def fresh(name, stock, steps, threads):
    task = TASKS[name]([stock])._replace(examples_a_step=2, rate=0.06)
    train(task, network := Parameters(), 1, steps, threads, lambda: None)
    return network


def shipped_parameters(name):
    (network := Parameters()).restore(f"perfect_denoise/networks/{name}.npz")
    return network


@pytest.mark.parametrize("panel", PANELS, ids=lambda panel: panel.__name__)
@pytest.mark.parametrize("size", [12, 40, 90])
def test_every_panel_draws_something(panel, size):
    canvas = Canvas(Chance(size), size)
    panel(canvas)
    assert 0 < canvas.cover.mean() < 200


@pytest.mark.parametrize("name", TASKS)
def test_training_lowers_the_loss_on_other_pages_and_can_go_on(tmp_path, stocks, name):
    task, trained = TASKS[name](stocks[1:]), fresh(name, stocks[0], 60, 2)
    trained.export(path := tmp_path / "tiny.npz")
    assert load_weights(path).layers.keys() == shipped(name).layers.keys()
    (restored := Parameters()).restore(path)
    torch.manual_seed(1)  # the weights that the training began with
    before, after, reread, ours = (
        sum(task.loss(network, Chance(n)).item() for n in range(4))
        for network in (Parameters(), trained, restored, shipped_parameters(name))
    )
    assert ours < after < 0.95 * before
    assert reread == pytest.approx(after, rel=0.02)
    train(task._replace(examples_a_step=1), restored, 1, 61, 1, lambda: None)
    assert restored.steps == 61


def test_a_seed_gives_the_same_weights_on_any_number_of_threads(stocks):
    one, two = (fresh("flips", stocks[0], 3, threads) for threads in (1, 2))
    assert all(torch.equal(one.weights[name], two.weights[name]) for name in one.weights)


def dirty_batch(stock):
    batch = specks.with_dirt(Stock([stock]), Chance(1))
    batch.seen[100:150, 200:260] = 1
    return batch


def test_the_sparse_integers_compute_what_the_sparse_floats_were_trained_to(stocks):
    batch = dirty_batch(stocks[0])
    (_, expected), _ = specks.outputs(shipped_parameters("specks"), batch)
    cells = inked_cells(batch.seen, True)
    framed = cells_of(batch.seen, True, INK * ONE, -1, -1, *np.add(cells.shape, 2), b"")
    found = run_specks(framed, SparseGrids(shipped("specks"), 0, cells))[1].values / ONE
    assert abs(found - (expected.detach().numpy() / ODDS).clip(-4, 4))[:, :34].mean() < 0.04


def test_the_sparse_gradients_are_those_of_a_dense_grid_with_a_mask(stocks, monkeypatch):
    monkeypatch.setattr(specks, "FLOAT", torch.float32)
    batch, network = dirty_batch(stocks[0]), shipped_parameters("specks")
    batch = batch._replace(seen=batch.seen[:448])
    exists = torch.from_numpy(inked_cells(batch.seen, True)).float()[None]
    pixels = INK * in_cells(torch.from_numpy(batch.seen)[None]).float()
    dense = ODDS * run_specks(pixels, MaskedGrids(network, exists))[1][exists > 0]
    weights = [network.weights[name] for name in ("patches", "across1_0", "down2", "up0")]
    found, expected = (
        torch.autograd.grad(output.sin().sum(), weights)
        for output in (specks.outputs(network, batch)[0].values, dense)
    )
    assert all((a - b).norm() < 0.01 * b.norm() for a, b in zip(found, expected, strict=True))


def test_an_illustration_is_rasterised_and_keeps_its_shape(tmp_path):
    (path := tmp_path / "ring.svg").write_text(
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 100 100" width="100" height="100">'
        '<circle cx="50" cy="50" r="30" fill="none" stroke="black" stroke-width="4"/></svg>'
    )
    grey = picture(path, Chance(1))
    assert np.mean(grey < 128) == pytest.approx(2 * np.pi * 30 * 4 / 100**2, rel=0.05)
    pages = list(illustrations(Collection("*.svg", 1), [path], Chance(1)))
    assert pages and all(page.ink.shape == (SIDE, SIDE) and page.ink.any() for page in pages)


def test_every_source_is_credited():
    credits = Path("CREDITS.md").read_text()
    assert all(source.address in credits for source in sources())
    for collection in collections():
        name = collection.address.rpartition("_")[2] or collection.package.partition("-")[0]
        assert name in credits


def test_a_pixels_pull_is_the_sum_of_its_four_neighbours_spins():
    truth = torch.zeros((1, 4, 4), dtype=torch.uint8)
    truth[0, 1, 1:3] = 1
    assert neighbour_spins(truth).view(4, 4)[:2].tolist() == [[-2, -1, -1, -2], [-1, -2, -2, -1]]


def test_matrices_of_any_shape_take_an_orthogonal_step():
    torch.manual_seed(0)
    matrices = [torch.zeros(shape) for shape in ((40, 8), (8, 24), (16, 4))]
    for matrix in matrices:
        matrix.grad = torch.randn_like(matrix)
    Muon(matrices, 100).step(1)
    for matrix in matrices:
        left, _, right = torch.linalg.svd(matrix.grad, full_matrices=False)
        size = max(1, matrix.shape[1] / matrix.shape[0]) ** 0.5
        assert (matrix / size + left @ right).norm() < 0.35 * (left @ right).norm()
