"""What --colour does with few colours, colour profiles and the scans of a PDF."""

from pathlib import Path

import drawings
import numpy as np
import pytest
from folders import statuses
from helpers import complaint, records, run, save, wrong
from pdfs import FILLING, TRUTH, build, image, jpeg, rendered
from pikepdf import Name
from PIL import Image, ImageCms

from perfect_denoise import corrupt, denoise

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")


def test_dropping_the_colour_removes_the_specks_too():
    truth = drawings.text(600, 400, 36)
    dirty = corrupt(truth, noise="specks", cover=0.02, seed=1).image
    grey = np.where(dirty, 40, np.linspace(110, 240, 600)).astype(np.uint8)
    build(jpeg(grey), content="600 0 0 400 0 0 cm /I0 Do", size=(600, 400)).save("in.pdf")
    words = "denoise", "in.pdf", "-o", "out.pdf"
    assert statuses(*words) == {"in.pdf": "skipped"}
    assert np.array_equal(rendered("out.pdf"), rendered("in.pdf"))

    assert statuses(*words, "--colour", "drop") == {"in.pdf": "ok"}
    assert records("log")[0]["model"] == "grey+specks"
    assert wrong(rendered("out.pdf")[0] < 128, truth) < wrong(dirty, truth) / 2
    assert run("denoise", "in.pdf", "--color", "drop").stdout == Path("out.pdf").read_bytes()


RED, BLUE = (200, 0, 0), (0, 0, 200)


def printed(*inks):
    colours = np.repeat(np.uint8(inks), TRUTH.shape[1] // len(inks), 0)
    return np.where(TRUTH[..., None], colours, np.uint8(255))


def ink_of(picture, columns=slice(None)):
    return np.median(np.asarray(picture)[:, columns][TRUTH[:, columns]], 0)


@pytest.mark.parametrize("inks", [[BLUE], [RED, BLUE], [(150, 0, 0), (0, 76, 0)]])
def test_a_picture_of_few_colours_keeps_them(inks):
    run(
        "denoise",
        save(Path("a.png"), printed(*inks)),
        "-o",
        "b.png",
        "--colour",
        "keep",
        "--scale",
        1,
    )
    for picture in (Image.open("b.png"), denoise(printed(*inks), colour="keep").picture):
        assert ink_of(picture, np.s_[:120]) == pytest.approx(inks[0], abs=20)
        assert ink_of(picture, np.s_[120:]) == pytest.approx(inks[-1], abs=20)


def with_red_and_blue_exchanged():
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    return profile.replace(b"rXYZ", b"?XYZ").replace(b"bXYZ", b"rXYZ").replace(b"?XYZ", b"bXYZ")


@pytest.mark.parametrize("name", ["a.png", "a.tif", "a.webp", "a.pdf"])
def test_a_colour_profile_is_applied(name):
    profile = with_red_and_blue_exchanged()
    if name == "a.pdf":
        pdf = build(image(printed(RED).tobytes(), BitsPerComponent=8), content=FILLING)
        pdf.pages[0].Resources.XObject.I0.ColorSpace = [
            Name.ICCBased,
            pdf.make_stream(profile, N=3),
        ]
        pdf.save(name)
    else:
        save(Path(name), printed(RED), icc_profile=profile, lossless=True)
    run("denoise", name, "-o", "b.png", "--colour", "keep", "--scale", 1)
    assert ink_of(Image.open("b.png")) == pytest.approx(BLUE, abs=20)


def test_a_damaged_profile_is_named_only_where_colour_is_kept():
    save(Path("a.tif"), printed(RED), icc_profile=with_red_and_blue_exchanged()[:100])
    run("denoise", "a.tif", "-o", "b.png")
    assert "profile" in complaint("denoise", "a.tif", "-o", "b.png", "--colour", "keep", code=1)
