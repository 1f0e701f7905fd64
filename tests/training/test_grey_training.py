"""Tiny trainings of the networks that need no stock, from pages to the exported weights."""

from pathlib import Path

import cv2
import drawings
import numpy as np
import pytest
import scenes
import torch
from helpers import known_fault

import perfect_denoise.networks
from perfect_denoise.core.tones import colour_planes
from perfect_denoise.networks.grey_unet import (
    LAYOUT_WIDTHS,
    PITCH,
    SHEET_WIDTHS,
    UNIT_PITCH,
    VERDICTS,
    run_stem,
    run_strokes,
)
from perfect_denoise.networks.grids import IntegerGrids
from perfect_denoise.networks.unet import run_layout
from perfect_denoise.networks.weights import ONE, load_weights, shipped
from training.chance import Chance
from training.grey import task as grey
from training.grey.examples import example_of
from training.grey.pages import Page
from training.grey.scans import scanned_page
from training.grey.writing import HISTORIC, MODERN, NOTES, till_roll, written
from training.grids import FloatGrids, inputs_of
from training.gutter import task as gutter
from training.labels import task as labels
from training.noise import task as noise
from training.parameters import Parameters
from training.real import store
from training.real.labels import FREE, INK, PAPER
from training.real.sources import Source, sources
from training.train import train
from training.upright import task as upright

ROOT = Path(__file__).parents[2]
LINES = [(40, top, 860, top + 52) for top in range(60, 500, 70)]


@pytest.fixture(scope="module")
def scan(tmp_path_factory):
    """A source of one page, with show-through and with a blot in no line; and the page's truth."""
    folder, truth = tmp_path_factory.mktemp("clones"), np.zeros((700, 900), bool)
    for left, top, right, bottom in LINES:
        truth[top:bottom, left:right] = drawings.text(
            right - left, bottom - top, 36, margin=2, seed=top
        )
    cover = scenes.softened(truth) + 0.15 * scenes.softened(np.roll(truth[:, ::-1], 31, 0), 2)
    cover[620:640, 100:120] = 1
    (folder / "one" / "alto").mkdir(parents=True)
    cv2.imwrite(
        folder / "one" / "a.png",
        scenes.photographed(scenes.PAPER * scenes.dye(cover.clip(0, 1), scenes.INK)),
    )
    shapes = (
        f'<TextLine><Shape><Polygon POINTS="{a} {b} {c} {b} {c} {d} {a} {d}"/></Shape></TextLine>'
        for a, b, c, d in LINES
    )
    (folder / "one" / "alto" / "a.xml").write_text(
        f'<alto xmlns="a"><Page WIDTH="900">{"".join(shapes)}</Page></alto>'
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(store, "sources", lambda: [Source("example/one", "0", "CC0 1.0", "print")])
        store.prepare(folder, folder / "pages", 1)
        assert not store.stored(folder / "pages", held_out=True)
        return store.stored(folder / "pages"), truth


def test_a_scan_is_labelled_from_its_outlines(scan):
    (path,), truth = scan
    found = store.read(path).labels
    assert (found[truth] == INK).mean() > 0.98
    assert (found[622:638, 102:118] == FREE).all()
    far = cv2.dilate(truth.view(np.uint8), np.ones((7, 7), np.uint8)) == 0
    assert (found[:600][far[:600]] == PAPER).mean() > 0.99


@pytest.mark.parametrize("seed", range(8))
def test_a_worsened_scan_keeps_its_labels_on_its_ink(scan, seed):
    example = example_of(scanned_page(scan[0], Chance(seed)), Chance(seed))
    light = example.planes[0].astype(np.float32)
    assert (light - cv2.blur(light, (61, 61)))[example.black].mean() < -1


def test_every_source_is_open_and_credited_and_some_are_held_out():
    credits = (ROOT / "CREDITS.md").read_text()
    assert all(source.address in credits and len(source.commit) == 40 for source in sources())
    assert {source.licence for source in sources()} <= {"CC0 1.0", "CC BY 4.0"}
    assert sum(source.held_out for source in sources()) >= 2


@pytest.mark.parametrize("pitch", [6, 16])
def test_the_pitch_of_a_grid_is_its_spacing(pitch):
    y, x = np.mgrid[:192, :192] % pitch < 2
    nowhere, rgb = np.zeros_like(y), np.dstack([~(y & x) * np.uint8(255)] * 3)
    page = Page(rgb, 1, 40, y & x, nowhere, nowhere, nowhere, nowhere, True)
    found = example_of(page, Chance(0)).verdicts.truth[8:16, 8:16, PITCH]
    assert UNIT_PITCH * 2**found == pytest.approx(pitch, rel=0.03)


@pytest.mark.parametrize(
    "drawing", [*MODERN | HISTORIC | NOTES, till_roll], ids=lambda d: d.__name__
)
def test_every_drawing_covers_part_of_a_page(drawing):
    cover = written(Chance(1), drawing, 70, (700, 900), 2)
    assert cover.shape == (700, 900)
    assert 0 < cover.mean() < 0.7


# The gutter network's loss includes the sheet's. The noise network's is the logarithm of an error.
@pytest.mark.parametrize(
    ("name", "module", "steps", "error"),
    [
        ("grey", grey, 40, float),
        ("gutter", gutter, 40, float),
        ("upright", upright, 200, float),
        ("labels", labels, 40, float),
        ("noise", noise, 40, np.exp),
    ],
)
def test_training_lowers_the_loss_on_other_pages(tmp_path, scan, name, module, steps, error):
    task = module.task(scan[0])._replace(rate=0.01)
    unseen = [[[draw(Chance(2, n))] for draw in task.sources] for n in range(10)]

    def mean_loss(parameters):
        return np.mean([task.loss(parameters, Chance(3, n), *unseen[n]).item() for n in range(10)])

    train(task, trained := Parameters(), 1, steps, 2, lambda: None)
    torch.manual_seed(1)  # the weights that the training began with
    assert error(mean_loss(trained)) < 0.8 * error(mean_loss(Parameters()))
    trained.export(tmp_path / "tiny.npz")
    assert load_weights(tmp_path / "tiny.npz").layers.keys() == shipped(name).layers.keys()


@pytest.mark.parametrize("side", [2, 3])
def test_the_gradient_passes_through_a_repeated_edge(side):
    torch.manual_seed(0)
    values, use = (
        torch.randn(1, 3, 5, 2, dtype=torch.float64, requires_grad=True),
        FloatGrids(Parameters(), is_tile=False),
    )
    assert torch.autograd.gradcheck(lambda grid: use.layer("output", 2, grid, side) * 1, [values])


@pytest.mark.parametrize(
    ("name", "widths"),
    [
        ("grey", LAYOUT_WIDTHS),
        pytest.param("sheet", SHEET_WIDTHS, marks=known_fault("a fifth of its deepest layer has")),
    ],
)
def test_no_layer_of_a_shipped_layout_has_saturated(name, widths):
    class Watched(IntegerGrids):
        def layer(self, name, *arguments, **options):
            result = super().layer(name, *arguments, **options)
            assert (result == 255).mean() < 0.15, name
            return result

    use = Watched(shipped(name), 0, is_tile=False)
    features = grey.whole_features(colour_planes(scenes.phone_photograph().rgb[::3, ::3]))
    assert run_layout(run_stem(*features, widths, use), widths, use)[1].std() > 0


def test_the_package_computes_what_was_trained():
    (trained := Parameters()).restore(Path(perfect_denoise.networks.__file__).with_name("grey.npz"))
    features = grey.whole_features(drawings.grey_scan(drawings.text(440, 312, seed=1))[None])

    def outputs(quads, cells, arithmetic):
        whole = arithmetic(is_tile=False)
        stem = run_stem(quads, cells, LAYOUT_WIDTHS, whole)
        layout, verdicts = run_layout(stem, LAYOUT_WIDTHS, whole)
        strokes = run_strokes(quads, cells, layout, arithmetic(is_tile=True))
        return verdicts[..., :VERDICTS], strokes[..., :8]

    floats = (inputs_of([grid]).float() for grid in features)
    expected = outputs(*floats, lambda **kind: FloatGrids(trained, **kind))
    found = outputs(*features, lambda **kind: IntegerGrids(shipped("grey"), 0, **kind))
    for fixed, true in zip(found, expected, strict=True):
        true = true[0].detach().numpy().clip(-4, 4)
        assert abs(fixed / ONE - true).mean() < 0.02 * abs(true).mean()
