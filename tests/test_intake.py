"""One picture is one kind of thing, whatever holds it, in the command and in the API."""

from pathlib import Path

import drawings
import nibabel
import numpy as np
import pytest
import tifffile
from helpers import complaint, flip, load_pages, records, run, save, wrong
from PIL import Image
from scipy import ndimage

from perfect_denoise import denoise

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")

TEXT, MASK = drawings.text(500, 400, 26), drawings.mask(500, 400)
REGIONS = ndimage.gaussian_filter(np.random.default_rng(0).normal(size=(3, 12, 60, 60)), 4).argmax(
    0
)
LABELS = np.array([17, 41, 53], np.uint8)[REGIONS]


def in_every_container(values):
    save(Path("in/a.png"), values), save(Path("in/b.tif"), values), save(Path("in/c.pgm"), values)
    tifffile.imwrite("in/d.tif", values, imagej=True)
    np.save("in/e.npy", values)
    nibabel.save(nibabel.Nifti1Image(values.T, np.eye(4)), "in/f.nii.gz")


def as_the_command_sees():
    run("denoise", "in", "-o", "out/", "--format", "tiff", "--stats", "log", "--threads", 1)
    return {(record["kind"], record["kind_reason"], record["changed"]) for record in records("log")}


def as_the_api_sees(values):
    facts = denoise(values).statistics
    return {(facts.kind, facts.kind_reason, facts.changed)}


@pytest.mark.parametrize("rate", [0, 0.1])
@pytest.mark.parametrize(("truth", "kind"), [(TEXT, "page"), (MASK, "mask")], ids=["page", "mask"])
def test_two_tones_are_a_page_if_they_hold_writing(truth, kind, rate):
    ink = flip(truth, rate)
    in_every_container(values := np.uint8(255) * ~ink)
    save(Path("in/g.png"), ink), np.save("in/h.npy", ink)
    assert as_the_command_sees() == as_the_api_sees(ink) == as_the_api_sees(values)
    assert denoise(ink).statistics.kind == kind


@pytest.mark.parametrize(
    ("values", "kind"),
    [
        (LABELS[0], "labels"),
        (np.where(np.arange(60) < 45, np.uint8(255), LABELS[0]), "labels"),
        (np.where(flip(np.zeros((60, 60), bool), 0.03), LABELS[0], np.uint8(0)), "labels"),
        (np.where(TEXT, np.uint8([0, 90]).repeat(250), np.uint8(255)), "page"),
    ],
    ids=["regions", "mostly ignored", "only errors", "text in two greys"],
)
def test_several_values_are_labels_unless_they_are_a_page(values, kind):
    in_every_container(values)
    assert as_the_command_sees() == as_the_api_sees(values)
    assert denoise(values).statistics.kind == kind


@pytest.mark.parametrize("options", [[], ["--page", 1]])
def test_a_volume_is_judged_by_all_its_slices(options):
    truth = LABELS * (np.arange(12) > 1)[:, None, None]
    noisy = np.where(flip(np.zeros(truth.shape, bool), 0.3 * (truth == 0)), LABELS[::-1], truth)
    np.save("in.npy", noisy)
    run("denoise", "in.npy", "-o", "out.npy", "--stats", "log", *options)
    assert records("log")[0]["kind"] == "labels"
    assert set(np.unique(np.load("out.npy"))) <= {0, 17, 41, 53}


def invoices():
    pages = np.stack([TEXT] * 4)
    for number, page in enumerate(pages):
        page[300:] = drawings.text(500, 100, 26, margin=20, seed=number)
    return pages


@pytest.mark.parametrize("declared", [False, True])
def test_pages_that_hold_writing_are_never_a_volume(declared):
    pages = invoices()
    values = np.uint8(255) * ~pages
    tifffile.imwrite("in.tif", values, photometric="minisblack", metadata={} if declared else None)
    run("denoise", "in.tif", "-o", "out.tif", "--stats", "log")
    assert [(record["kind"], record["depth"]) for record in records("log")] == [("page", None)] * 4
    assert np.array_equal(load_pages("out.tif"), pages)
    assert np.array_equal(denoise(values).mask, values)


def test_a_stack_of_one_bit_is_the_same_volume_as_an_array():
    noisy = flip(REGIONS == 0, 0.05)
    tifffile.imwrite("in.tif", noisy)
    run("denoise", "in.tif", "-o", "out.tif", "--stats", "log")
    result = denoise(noisy)
    assert [record["depth"] for record in records("log")] == [12]
    assert np.array_equal(tifffile.imread("out.tif"), result.mask)
    assert np.array_equal(result.image, result.mask)
    assert wrong(result.mask, REGIONS == 0) < 0.3 * wrong(noisy, REGIONS == 0)


@pytest.mark.parametrize("name", ["a.hdr", "a.nrrd", "a.MHA", "a.mhd"])
def test_a_volume_that_cannot_be_read_is_named(name):
    save(Path("in/a.png"), TEXT)
    Path("in", name).write_bytes(b"NRRD0004\n")
    assert f"{name}: this format of volume" in complaint("denoise", "in", "-o", "out/", code=1)
    assert Image.open("out/a.png").size == (500, 400)
    assert "format of volume" in complaint("denoise", f"in/{name}", "-o", "b.nii", code=1)
