"""Images of many labels, volumes, smooth probability maps, and draws of masks."""

from pathlib import Path

import drawings
import nibabel
import numpy as np
import pytest
import tifffile
from helpers import complaint, flip, records, run, wrong
from PIL import Image
from scipy import ndimage, special

from perfect_denoise import denoise, sample

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")


def smooth(shape, sigma, seed=0):
    noise = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=shape), sigma)
    return noise / noise.std()


def relabelled(truth, rate):
    random = np.random.default_rng(1)
    return np.where(
        random.random(truth.shape) < rate, random.choice(np.unique(truth), truth.shape), truth
    )


def pieces(mask):
    return ndimage.label(mask, np.ones((3, 3)))[1]


CLASSES = (10 + 10 * smooth((4, 160, 160), (0, 7, 7)).argmax(0)).astype(np.int16)
PORES = smooth((24, 48, 48), 3) > 0.3


def test_classes_lose_their_flips_and_keep_their_values():
    noisy = relabelled(CLASSES, 0.1)
    result = denoise(noisy)
    assert (result.statistics.model, result.statistics.exact) == ("labels", True)
    assert result.mask.dtype == np.int16
    assert wrong(result.mask, CLASSES) < 0.12 * wrong(noisy, CLASSES)
    assert np.array_equal(denoise(noisy, threads=1).mask, result.mask)


def test_draws_of_labels_differ_and_stay_near_the_truth():
    noisy = relabelled(CLASSES, 0.1)
    first, second = sample(noisy, n=2, seed=1).masks
    assert wrong(first, second) > 0 and wrong(first, CLASSES) < 0.2 * wrong(noisy, CLASSES)


def test_instances_do_not_merge():
    instances = ndimage.label(~drawings.cells(300, 200, 4))[0].astype(np.uint16)
    assert np.array_equal(denoise(instances).mask, instances)


@pytest.mark.parametrize("values", [(0, 1), (1, 2)])
def test_an_ignore_label_takes_nothing_with_it(values):
    truth = np.array(values, np.uint8)[drawings.mask(240, 160).astype(int)]
    noisy = relabelled(truth, 0.1)
    truth[:30] = noisy[:30] = 255
    tifffile.imwrite("in.tif", noisy, description="land cover", metadata=None)
    run("denoise", "in.tif", "-o", "out.tif")
    assert wrong(tifffile.imread("out.tif"), truth) < 0.1 * wrong(noisy, truth)
    assert tifffile.TiffFile("out.tif").pages[0].description == "land cover"


def test_labels_are_not_squeezed_into_one_bit():
    tifffile.imwrite("in.tif", CLASSES)
    assert "labels" in complaint("denoise", "in.tif", "-o", "out.pbm", code=1)


def test_a_page_of_few_greys_is_not_labels():
    page = drawings.grey_scan(drawings.text(400, 300, 30), noise=0) // 64 * 85
    assert denoise(page).statistics.model.startswith("grey")


def test_a_volume_beats_its_slices_and_smoothing():
    noisy = flip(PORES, 0.15).astype(np.uint8)
    result = denoise(noisy)
    assert result.statistics.depth == 24 and result.statistics.beta_between > 0
    blurred = (ndimage.gaussian_filter(noisy * 1.0, sigma) > 0.5 for sigma in (0.7, 0.85, 1, 1.3))
    assert wrong(result.mask, PORES) < min(wrong(rival, PORES) for rival in blurred)


def test_unrelated_frames_are_not_coupled():
    truth = smooth((6, 96, 96), (0, 4, 4)) > 0
    result = denoise(flip(truth, 0.1).astype(np.uint8))
    assert result.statistics.beta_between == 0
    assert wrong(result.mask, truth) < 0.02 * truth.size


def test_channels_are_never_coupled():
    truth = np.stack([PORES, np.zeros_like(PORES)], 1)
    tifffile.imwrite(
        "in.tif", flip(truth, 0.05).astype(np.uint8), imagej=True, metadata={"axes": "ZCYX"}
    )
    run("denoise", "in.tif", "-o", "out.tif", "--stats", "log")
    with tifffile.TiffFile("out.tif") as file:
        assert file.series[0].axes == "ZCYX"
        assert (
            wrong(file.asarray()[:, 1], 0) < 10 and wrong(file.asarray(), truth) < 0.01 * truth.size
        )
    assert len(records("log")) == 1


def test_the_flips_model_goes_slice_by_slice():
    np.save("in.npy", flip(PORES[:3], 0.05).astype(np.uint8))
    run("denoise", "in.npy", "-o", "out.npy", "--model", "flips", "--stats", "log")
    assert [record["page"] for record in records("log")] == [1, 2, 3]


@pytest.mark.parametrize(
    ("name", "kind"), [("a.nii", nibabel.Nifti2Image), ("a.nii.gz", nibabel.Nifti1Image)]
)
def test_nifti_keeps_its_header_and_is_skipped_on_a_rerun(name, kind):
    Path("in").mkdir()
    image = kind(3 * flip(PORES, 0.05).T.astype(np.int16), np.diag([-0.5, 0.5, 2, 1]))
    image.header["descrip"] = b"a liver"
    nibabel.save(image, f"in/{name}")
    for _ in range(2):
        run("denoise", f"in/{name}", "-o", "out/", "--stats", "log")
    before, after = nibabel.load(f"in/{name}"), nibabel.load(f"out/{name}")
    assert after.header == before.header
    assert wrong(np.asarray(after.dataobj).T, 3 * PORES) < 0.015 * PORES.size
    assert [record["status"] for record in records("log")] == ["ok", "skipped"]
    Path(name).write_bytes(Path("in", name).read_bytes()[:-200])
    assert name in complaint("denoise", name, "-o", "cut/", code=1)


@pytest.mark.parametrize("order", "<>")
def test_nifti_keeps_its_byte_order_scaling_and_extensions(order):
    header = nibabel.Nifti1Header(endianness=order)
    header.set_data_dtype(np.int16)
    image = nibabel.Nifti1Image(flip(PORES, 0.05).T.astype(np.int16), np.eye(4), header)
    image.header.set_slope_inter(2, 0)
    image.header.extensions.append(nibabel.nifti1.Nifti1Extension("comment", b"scanned twice"))
    nibabel.save(image, "in.nii")
    run("denoise", "in.nii", "-o", "out.nii")
    before, after = nibabel.load("in.nii"), nibabel.load("out.nii")
    assert after.header == before.header and after.header.endianness == order
    assert after.header.extensions[0].content == b"scanned twice"
    assert wrong(np.asarray(after.dataobj).T, 2 * PORES) < 0.015 * PORES.size


def test_an_array_becomes_a_valid_nifti_file():
    np.save("in.npy", PORES.astype(np.uint16))
    run("denoise", "in.npy", "-o", "out.nii")
    assert not nibabel.Nifti1Header.diagnose_binaryblock(Path("out.nii").read_bytes()[:348])
    found = np.asarray(nibabel.load("out.nii").dataobj)
    assert found.dtype == np.uint16 and wrong(found.T, PORES) < 0.01 * PORES.size


@pytest.mark.parametrize(
    ("offset", "value", "cause"),
    [(0, b"\xff\xff", "header"), (70, b"\x20\0", "type 32"), (108, b"\0\0\xc0\x7f", "start")],
)
def test_a_bad_nifti_header_is_refused_with_its_cause(offset, value, cause):
    data = bytearray(nibabel.Nifti1Image(PORES.astype(np.uint8), np.eye(4)).to_bytes())
    data[offset : offset + len(value)] = value
    Path("in.nii").write_bytes(data)
    assert cause in complaint("denoise", "in.nii", "-o", "out.nii", code=1)


def test_a_smooth_map_comes_back_as_its_cut():
    chances = special.expit(6 * smooth((200, 200), 2) - 4).astype(np.float32)
    assert np.array_equal(denoise(chances, model="probability").image, chances > 0.5)


def test_a_map_with_a_grey_palette_is_read():
    tones = (255 * special.expit(5 * smooth((80, 80), 4))).astype(np.uint8)
    image = Image.fromarray(255 - tones).convert("P")
    image.putpalette(np.arange(255, -1, -1, dtype=np.uint8).repeat(3).tobytes())
    image.save("map.png")
    run("denoise", "map.png", "--model", "probability", "-o", "mask.png")
    assert np.array_equal(np.asarray(Image.open("mask.png").convert("L")) > 127, tones > 127)


def test_draws_of_a_mask_look_like_masks_and_hold_its_area():
    held = 0
    for trial in range(6):
        truth = smooth((128, 128), 5, trial) > 0.4
        draws = sample(flip(truth, 0.1, trial).astype(np.uint8), n=39, seed=trial).masks
        areas = np.sort(draws.sum((1, 2)))
        held += areas[1] <= truth.sum() <= areas[-2]
        assert np.median([pieces(draw) for draw in draws]) <= pieces(truth) + 2
    assert held >= 4
