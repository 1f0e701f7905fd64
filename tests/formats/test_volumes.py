"""A volume keeps its values, axes, voxel size and place. nibabel and tifffile are the readers."""

import shutil
import zlib
from pathlib import Path

import nibabel
import numpy as np
import pytest
import tifffile
from helpers import FILES, complaint, flip, records, run
from PIL import Image

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")

Z, Y, X = np.mgrid[:6, :20, :24]
BALL = np.hypot(Y - 10, X - 12) < 4 + Z
# Turned about all three axes, and mirrored.
AFFINE = nibabel.affines.from_matvec(
    nibabel.eulerangles.euler2mat(0.3, 0.5, 0.7) * (-0.5, 0.6, 3), (10, 20, 30)
)


def nifti(name, values, scaling=None, kind=nibabel.Nifti1Image):
    image = kind(values.T, AFFINE)
    image.set_qform(AFFINE, 1)
    image.header.set_xyzt_units("mm")
    image.header.set_intent("label", name="organs")
    if scaling:
        image.header.set_slope_inter(*scaling)
    nibabel.save(image, name)
    return name


def read(name):
    if name.endswith(".npy"):
        return np.load(name)
    return tifffile.imread(name) if name.endswith(".tif") else nibabel.load(name).get_fdata().T


@pytest.mark.parametrize("output", ["b.nii", "b.npy", "b.tif"])
@pytest.mark.parametrize("labels", [2, 4])
def test_scaled_values_mean_the_same(output, labels):
    meant = BALL * (1 + (X // 8) * (labels > 2))
    run("denoise", nifti("a.nii", np.uint8(85 * meant), (1 / 85, 0)), "-o", output)
    assert np.allclose(read(output), meant, atol=1e-6)


def test_a_scaled_slice_fits_a_png():
    run("denoise", nifti("a.nii", np.uint8(255 * BALL), (1 / 255, 0)), "--page", 2, "-o", "b.png")
    assert np.array_equal(Image.open("b.png"), BALL[1])


@pytest.mark.parametrize("output", ["b.nii.gz", "b.npy"])
@pytest.mark.parametrize("options", [[], ["--model", "flips"], ["--model", "probability"]])
def test_bilevel_keeps_the_objects_true(output, options):
    run(
        "denoise",
        nifti("a.nii", np.uint8(255 * BALL), (1 / 255, 0)),
        "--bilevel",
        "-o",
        output,
        *options,
    )
    assert np.array_equal(read(output), BALL)


@pytest.mark.parametrize("kind", [nibabel.Nifti1Image, nibabel.Nifti2Image])
def test_a_slice_keeps_its_place(kind):
    run("denoise", nifti("a.nii", np.uint8([BALL, BALL]), kind=kind), "--page", 11, "-o", "b.nii")
    wanted = nibabel.load("a.nii").slicer[:, :, 4:5].affine
    header = nibabel.load("b.nii").header
    assert np.allclose([header.get_sform(), header.get_qform()], wanted, atol=1e-4)


def test_only_a_result_keeps_the_intent_of_labels():
    run("denoise", nifti("a.nii", np.float32(BALL)), "-o", "b.nii", "--probability", "p.nii")
    assert nibabel.load("b.nii").header.get_intent() == ("label", (), "organs")
    assert nibabel.load("p.nii").header.get_intent() == ("none", (), "")


@pytest.mark.parametrize("output", ["b.nii.gz", "out/"])
def test_a_compressed_result_is_one_gzip_member(output):
    run("denoise", nifti("a.nii.gz", np.uint8(BALL)), "-o", output)
    path = "out/a.nii.gz" if output == "out/" else output
    (reader := zlib.decompressobj(31)).decompress(Path(path).read_bytes())
    assert reader.eof and not reader.unused_data
    assert np.array_equal(read(path), BALL)


@pytest.mark.parametrize("release", [None, "release-0.3.0"])
def test_a_compressed_result_counts_as_done_and_its_retouching_shows(release):
    shutil.copytree(FILES / "release-0.3.0", ".", dirs_exist_ok=True)
    words = "denoise", "in/a.nii.gz", "-o", "out/", "--stats", "log"
    if not release:
        run(*words, "--force")
    run(*words)
    assert records("log")[-1]["status"] == "skipped"
    whole = (path := Path("out/a.nii.gz")).read_bytes()
    path.write_bytes(whole[:4] + b"\1" + whole[5:])
    assert "has been changed" in complaint(*words, "--seed", 1, code=1)
    path.write_bytes(whole)
    run(*words, "--seed", 1)
    assert records("log")[-1]["status"] == "ok"


HYPERSTACK = np.uint8([[BALL, ~BALL], [BALL & (X > 11), BALL & (Y > 9)], [BALL, BALL]])  # T, C, Z


@pytest.mark.parametrize("writer", ["imagej", "ome"])
def test_a_hyperstack_goes_to_nifti_and_back(writer):
    about = {"axes": "TZCYX", "spacing": 1.5, "unit": "um"}
    sizes = {"PhysicalSizeX": 0.2, "PhysicalSizeY": 250, "PhysicalSizeYUnit": "nm"}
    about = {"axes": "TZCYX", **sizes, "PhysicalSizeZ": 1.5} if writer == "ome" else about
    stack = HYPERSTACK.swapaxes(1, 2)
    tifffile.imwrite("a.tif", stack, metadata=about, resolution=(5, 4), **{writer: True})
    run("denoise", "a.tif", "-o", "b.nii.gz", "--probability", "p.tif", "--changes", "c.npy")
    header = nibabel.load("b.nii.gz").header
    assert np.array_equal(read("b.nii.gz"), HYPERSTACK.swapaxes(0, 1))
    assert header.get_zooms()[:3] == pytest.approx((0.2, 0.25, 1.5))
    assert header.get_xyzt_units()[0] == "micron"
    assert read("c.npy").shape == read("p.tif").shape == stack.shape
    run("denoise", "b.nii.gz", "-o", "c.tif")
    run("denoise", "c.tif", "-o", "d.nii")
    assert tifffile.TiffFile("c.tif").series[0].axes == "CTZYX"
    assert np.array_equal(read("d.nii"), read("b.nii.gz"))
    assert nibabel.load("d.nii").header.get_zooms() == header.get_zooms()


@pytest.mark.parametrize("options", [[], ["--bilevel"]])
def test_a_nifti_volume_becomes_an_imagej_stack_that_is_done_once(options):
    words = "denoise", nifti("a.nii", np.uint8(BALL)), "-o", "b.tif", "--stats", "log", *options
    run(*words), run(*words), run(*words, "--seed", 1)
    assert [record["status"] for record in records("log")] == ["ok", "skipped", "ok"]
    with tifffile.TiffFile("b.tif") as file:
        assert (file.series[0].axes, file.series[0].shape) == ("ZYX", BALL.shape)
        assert (file.imagej_metadata["spacing"], file.imagej_metadata["unit"]) == (3, "mm")
        assert file.pages[-1].resolution == pytest.approx((2, 1 / 0.6), rel=1e-5)


def test_an_array_keeps_its_shape_in_every_format():
    np.save("a.npy", HYPERSTACK)
    for source, output in ("a.npy", "b.tif"), ("b.tif", "c.nii"), ("c.nii", "d.npy"):
        run("denoise", source, "-o", output)
        assert np.array_equal(read(output), HYPERSTACK)


@pytest.mark.parametrize("ome", [True, False])
def test_series_are_cleaned_apart(ome):
    first, second = np.uint8(flip(BALL, 0.05)), np.uint8(flip(~BALL, 0.05, 1))
    for name, volumes in {
        "a": [first, second],
        "one": [second],
        "odd": [first, second[1:]],
    }.items():
        with tifffile.TiffWriter(f"{name}.tif", ome=ome) as file:
            for volume in volumes:
                file.write(volume, metadata={"axes": "ZYX"})
        run("denoise", f"{name}.tif", "-o", f"{name}-out.tif", "--stats", f"{name}.log")
    assert [(record["page"], record["depth"]) for record in records("a.log")] == [(1, 6), (7, 6)]
    assert np.array_equal(tifffile.imread("a-out.tif", series=1), read("one-out.tif"))
    with tifffile.TiffFile("odd-out.tif") as written:
        assert [s.shape[0] for s in written.series] == [6, 5]
    run("denoise", "a.tif", "-o", "b.npy")
    assert np.array_equal(read("b.npy")[1], read("one-out.tif"))
    assert "series differ" in complaint("denoise", "odd.tif", "-o", "c.npy", code=1)
