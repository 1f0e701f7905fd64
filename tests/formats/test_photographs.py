"""The formats that libraries and phones use, and which resolutions are believed."""

import sys
from pathlib import Path

import imagecodecs
import numpy as np
import pypdfium2
import pytest
import tifffile
from folders import TRUTH, statuses
from helpers import complaint, load, read_pages, run, save, wrong
from PIL import Image

from perfect_denoise.core.errors import FileError

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")
GREY = np.where(TRUTH, 30, 230).astype(np.uint8)
RGB = np.dstack([GREY] * 3)
PLAIN = "--beta", 0, "--phi", 9


def write(name, pixels=RGB, **options):
    if name.endswith(".heic"):
        pytest.importorskip("pillow_heif").register_heif_opener()
    return save(Path(name), pixels, **options)


def exif(orientation=1, *, camera=False):
    tags = Image.Exif()
    tags.update({274: orientation, **({34665: {33434: 0.01}} if camera else {})})
    return tags.tobytes()


@pytest.mark.parametrize("suffix", ["jp2", "j2k", "avif", "heic"])
@pytest.mark.parametrize(
    "pixels",
    [GREY, RGB, np.dstack([np.zeros_like(RGB), TRUTH * np.uint8(255)])],
    ids=["grey", "colour", "opacity"],
)
def test_it_is_read_by_its_content(suffix, pixels):
    (page,) = read_pages(write(f"a.{suffix}", pixels).rename("a"))
    assert wrong(page.ink(), TRUTH) < 10 and not page.labels


@pytest.mark.parametrize(("bits", "channels"), [(1, 1), (4, 1), (12, 1), (16, 1), (16, 3)])
def test_jpeg_2000_of_any_depth(bits, channels):
    values = (np.dstack([~TRUTH] * channels) * (2**bits - 1)).astype("u1" if bits < 9 else "u2")
    Path("a.jp2").write_bytes(imagecodecs.jpeg2k_encode(values.squeeze(), bitspersample=bits))
    assert np.array_equal(read_pages("a.jp2")[0].pixels, TRUTH)
    Path("a.jp2").write_bytes(Path("a.jp2").read_bytes()[:-100])
    with pytest.raises(FileError, match="cut off"):
        read_pages("a.jp2")


@pytest.mark.parametrize("suffix", ["avif", "heic"])
@pytest.mark.parametrize("orientation", [3, 6, 8])
def test_a_phones_picture_is_turned_once(suffix, orientation):
    (page,) = read_pages(write(f"a.{suffix}", exif=exif(orientation)))
    assert wrong(page.ink(), np.rot90(TRUTH, {3: 2, 6: -1, 8: 1}[orientation])) < 10


@pytest.mark.parametrize("suffix", ["jp2", "j2k", "avif", "heic"])
@pytest.mark.parametrize("share", [0.1, 0.6, 0.98])
def test_a_file_that_is_cut_off_is_refused(suffix, share, capfd):
    data = write(f"a.{suffix}").read_bytes()
    Path("cut").write_bytes(data[: int(share * len(data))])
    with pytest.raises(FileError, match="cut off"):
        read_pages("cut")
    assert not capfd.readouterr().err


def test_each_picture_of_a_heic_is_a_page():
    write("a.heic", save_all=True, append_images=[Image.fromarray(RGB[:64])])
    assert [page.shape for page in read_pages("a.heic")] == [TRUTH.shape, (64, 160)]


def test_heic_names_its_extra(monkeypatch):
    Path("a.heic").write_bytes(b"\0\0\0\x18ftypmif1\0\0\0\0mif1heic")
    monkeypatch.setitem(sys.modules, "pillow_heif", None)
    with pytest.raises(FileError, match=r"perfect-denoise\[heic\]"):
        read_pages("a.heic")


def test_they_are_done_in_a_folder():
    write("in/a.jp2"), write("in/b.avif")
    run("denoise", "in", "-o", "out", *PLAIN)
    assert wrong(load("out/a.png"), TRUTH) + wrong(load("out/b.png"), TRUTH) < 10


def test_a_nearly_black_photograph_is_no_map_of_labels():
    assert wrong(read_pages(write("a.jpg", GREY // 20))[0].ink(), TRUTH) < 200


@pytest.mark.parametrize(
    ("name", "pixels", "dpi", "camera", "is_believed"),
    [
        ("a.jpg", GREY, 72, True, False),
        ("a.jpg", GREY, 180, True, False),
        ("a.jpg", GREY, 400, True, True),
        ("a.jpg", GREY, 72, False, True),
        ("a.jpg", np.tile(GREY, 9), 72, False, False),
        ("a.png", np.tile(GREY, 9), 96, False, False),
        ("a.tif", np.tile(GREY, 9), 72, False, False),
        ("a.jpg", np.tile(GREY, 9), 75, False, True),
        ("a.png", np.tile(TRUTH, 9), 72, False, True),
        ("a.png", np.tile(TRUTH, 9).astype(np.uint8), 72, False, True),
    ],
    ids=lambda value: "" if isinstance(value, np.ndarray) else None,
)
def test_a_default_resolution_is_not_believed(name, pixels, dpi, camera, is_believed):
    (page,) = read_pages(write(name, pixels, dpi=(dpi, dpi), exif=exif(camera=camera)))
    assert page.dpi == ((dpi, dpi) if is_believed else None)


@pytest.mark.parametrize(
    ("words", "size"),
    [((), (842, 526)), (("--dpi", 72), (160, 100)), (("--dpi", "72x36"), (160, 200))],
)
def test_a_photograph_makes_a_page_of_papers_size_unless_told(words, size):
    run(
        "denoise",
        write("a.jpg", dpi=(72, 72), exif=exif(camera=True)),
        "-o",
        "a.pdf",
        *words,
        *PLAIN,
    )
    with pypdfium2.PdfDocument("a.pdf") as pdf:
        assert pdf[0].get_size() == pytest.approx(size, abs=1)


@pytest.mark.parametrize("pixels", [TRUTH, TRUTH.astype(np.uint8)], ids=["bilevel", "mask"])
def test_a_given_resolution_is_written_and_counts_in_a_rerun(pixels):
    words = "denoise", write("a.tif", pixels, dpi=(300, 300)), "-o", "b.tif", *PLAIN
    run(*words)
    assert [statuses(*words, "--dpi", 150)["a.tif"] for _ in range(2)] == ["ok", "skipped"]
    with tifffile.TiffFile("b.tif") as tiff:
        assert tiff.pages.first.resolution == (150, 150)


@pytest.mark.parametrize("text", ["0", "-5", "nan", "1e9", "300x", "999999999"])
def test_a_bad_resolution_is_refused(text):
    assert "--dpi" in complaint("denoise", "a.png", "--dpi", text, code=2)
