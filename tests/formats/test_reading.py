"""Files as people really save them."""

import os
import re
import struct
import subprocess
import sys
import zlib
from contextlib import ExitStack

import drawings
import numpy as np
import pytest
import pyvips
import tifffile
from helpers import FILES, load, read_pages, save
from PIL import Image
from PIL.ImageOps import exif_transpose

from perfect_denoise.core.errors import FileError
from perfect_denoise.formats.page import Selection
from perfect_denoise.formats.read import open_document
from perfect_denoise.formats.source import Source

EXPECTED = load(FILES / "forms/expected.pbm")
FAX = FILES / "pages/fax-3pages.tif"


def picture(path):
    (page,) = read_pages(path)
    return page.pixels


@pytest.mark.parametrize("path", sorted(FILES.glob("forms/*")), ids=lambda path: path.name)
def test_every_form_is_the_same_picture(path):
    assert np.array_equal(picture(path), EXPECTED)


@pytest.mark.parametrize("path", sorted(FILES.glob("unsupported/*")), ids=lambda path: path.name)
def test_rare_forms_are_right_or_refused(path):
    try:
        assert np.array_equal(picture(path), EXPECTED)
    except FileError as error:
        assert re.search("unsupported|not a kind of image|damaged", str(error))


@pytest.mark.parametrize("path", sorted(FILES.glob("broken/*")), ids=lambda path: path.name)
def test_broken_files_are_refused_with_the_cause(path):
    causes = {
        "claims": "too large",
        "empty.": "empty",
        "text.p": "not a kind of image",
    }
    with pytest.raises(FileError, match=causes.get(path.name[:6], "cut off|damaged")):
        read_pages(path)


@pytest.mark.parametrize("name", ["fax-3pages.tif", "stream-3pages.pbm"])
def test_every_page_is_read(name):
    pages = read_pages(FILES / "pages" / name)
    expected = [load(FILES / f"pages/expected-{n}.pbm") for n in (1, 2, 3)]
    assert [page.pixels.tolist() for page in pages] == [page.tolist() for page in expected]
    assert {page.dpi for page in pages} == {(204, 98) if name == FAX.name else None}


def test_a_stream_may_mix_kinds_of_netpbm(tmp_path):
    forms = ["p1-comment.pbm", "p5-16bit.pgm", "p4-comment.pbm", "p5-comment.pgm", "p1-comment.pbm"]
    (tmp_path / "s").write_bytes(b"\n".join((FILES / "forms" / f).read_bytes() for f in forms))
    assert [np.array_equal(page.pixels, EXPECTED) for page in read_pages(tmp_path / "s")] == [
        True
    ] * 5


@pytest.mark.parametrize("suffix", ["gif", "png", "webp"])
def test_the_frames_of_an_animation_are_pages(tmp_path, suffix):
    first, second = (Image.fromarray(~ink).convert("L") for ink in (EXPECTED, EXPECTED[::-1]))
    first.save(tmp_path / f"a.{suffix}", save_all=True, append_images=[second], lossless=True)
    pages = [page.pixels.tolist() for page in read_pages(tmp_path / f"a.{suffix}")]
    assert pages == [EXPECTED.tolist(), EXPECTED[::-1].tolist()]


@pytest.mark.parametrize("layout", ["fax", "<", ">", "big <", "big >"])
def test_no_cut_of_a_tiff_gives_wrong_pages(tmp_path, layout):
    path = FAX if layout == "fax" else tmp_path / "a.tif"
    if layout != "fax":
        with tifffile.TiffWriter(path, bigtiff="big" in layout, byteorder=layout[-1]) as tiff:
            for top in range(3):
                tiff.write(EXPECTED[top : top + 4, :16], metadata=None, software=False)
    data, whole = path.read_bytes(), [page.pixels.tolist() for page in read_pages(path)]
    for length in range(len(data)):
        (tmp_path / "cut.tif").write_bytes(data[:length])
        try:
            pages = read_pages(tmp_path / "cut.tif")
        except FileError:
            continue
        assert [page.pixels.tolist() for page in pages] == whole


@pytest.mark.parametrize("damage", ["short strip", "bad code"])
def test_damage_inside_group_4_data_is_found(tmp_path, capfd, damage):
    path = save(tmp_path / "a.tif", EXPECTED, compression="group4")
    with Image.open(path) as image:
        (start,), (size,) = image.tag_v2[273], image.tag_v2[279]
    data = bytearray(path.read_bytes())
    if damage == "short strip":
        data[start + size // 2 : start + size] = bytes(size - size // 2)
    else:
        data[start + 40 : start + 43] = b"\x02\x00\x80"
    path.write_bytes(data)
    with pytest.raises(FileError, match=r"cut off|damaged"):
        read_pages(path)
    assert not capfd.readouterr().err


def png(width, height, depth, colour, rows):
    def chunk(kind, data):
        return (
            struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
        )

    header = struct.pack(">IIBBBBB", width, height, depth, colour, 0, 0, 0)
    data = zlib.compress(b"".join(b"\0" + row for row in rows))
    return (
        b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", data) + chunk(b"IEND", b"")
    )


def test_a_png_that_ends_early_is_told_from_one_that_ends_in_black(tmp_path):
    (tmp_path / "a.png").write_bytes(png(4, 9, 8, 0, [b"\xff" * 4]))
    with pytest.raises(FileError, match="cut off"):
        read_pages(tmp_path / "a.png")
    (tmp_path / "a.png").write_bytes(png(4, 9, 8, 0, [b"\xff" * 4] + [bytes(4)] * 8))
    assert picture(tmp_path / "a.png").sum() == 32


def test_a_mask_in_16_bit_colour_is_not_blanked(tmp_path):
    (tmp_path / "a.png").write_bytes(png(2, 1, 16, 2, [bytes(6) + b"\0\1" * 3]))
    assert picture(tmp_path / "a.png").tolist() == [[True, False]]


@pytest.mark.parametrize(
    ("ink", "paper"),
    [((255, 255, 255, 255), (0, 0, 0, 0)), ((255, 0, 0, 255), (0, 130, 0, 255))],
    ids=["white on transparent", "equal lightness"],
)
def test_tones_that_grey_would_merge(tmp_path, ink, paper):
    colours = np.where(EXPECTED[..., None], ink, paper).astype(np.uint8)
    assert np.array_equal(picture(save(tmp_path / "a.png", colours)), EXPECTED)


def test_signed_grey(tmp_path):
    values = np.where(EXPECTED, -100, 100).astype(np.int8).view(np.uint8)
    assert np.array_equal(picture(save(tmp_path / "a.tif", values, tiffinfo={339: 2})), EXPECTED)


def test_one_black_speck_does_not_spoil_a_pale_page(tmp_path):
    ink = drawings.text(400, 300, 30)
    grey = np.where(ink, 180, 200).astype(np.uint8)
    grey[tuple(np.argwhere(ink)[0])] = 0
    assert np.array_equal(picture(save(tmp_path / "a.png", grey)), ink)


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_label_masks(tmp_path, dtype):
    labels = np.where(EXPECTED, 0, 7).astype(dtype)
    assert np.array_equal(picture(save(tmp_path / "a.png", labels)), EXPECTED)
    labels[5, 5] = 2
    assert read_pages(save(tmp_path / "a.png", labels))[0].kind == "labels"


def test_no_other_decoder_runs(tmp_path):
    for format in ("EPS", "PCX", "TGA"):
        Image.new("L", (9, 9)).save(tmp_path / "a.png", format)
        with pytest.raises(FileError, match="not a kind of image"):
            read_pages(tmp_path / "a.png")


def test_the_pixel_limit():
    assert read_pages(FILES / "forms/grey1.png", max_pixels=EXPECTED.size)
    with pytest.raises(FileError, match="max_pixels"):
        read_pages(FILES / "forms/grey1.png", max_pixels=EXPECTED.size - 1)


@pytest.mark.parametrize("suffix", ["png", "tif", "jpg"])
def test_resolution_turns_with_the_page_and_is_never_invented(tmp_path, suffix):
    grey, turned = np.where(EXPECTED, 0, 255).astype(np.uint8), Image.Exif()
    turned[274] = 6
    path = tmp_path / f"a.{suffix}"
    assert read_pages(save(path, grey, dpi=(204, 98)))[0].dpi == (204, 98)
    assert read_pages(save(path, grey, dpi=(204, 98), exif=turned))[0].dpi == (98, 204)
    assert read_pages(save(path, grey, exif=turned))[0].dpi is None


def test_a_sloppy_text_tag_is_no_damage(tmp_path):
    path = save(tmp_path / "a.tif", EXPECTED, compression="group4", software="Scanner 1")
    path.write_bytes(path.read_bytes().replace(b"Scanner 1\0", b"Sc\0nner 12"))
    assert np.array_equal(picture(path), EXPECTED)


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("kind", ["i1", "u2", "i2", "u4", "i4", "u8", "i8", "f2", "f4", "f8"])
@pytest.mark.parametrize("white_is_zero", [False, True])
def test_tiff_of_any_number_type(tmp_path, order, kind, white_is_zero):
    least, most = (0, 1) if kind[0] == "f" else (np.iinfo(kind).min, np.iinfo(kind).max)
    values = np.array([most, least], kind)[(EXPECTED ^ white_is_zero).astype(int)]
    options = {"byteorder": order, "photometric": int(not white_is_zero), "compression": "zlib"}
    tifffile.imwrite(tmp_path / "a.tif", values, **options)
    assert np.array_equal(picture(tmp_path / "a.tif"), EXPECTED)


@pytest.mark.parametrize(
    "options",
    [
        {"compression": "zstd"},
        {"compression": "lzw", "predictor": True, "tile": (16, 32)},
        {"compression": "jpeg", "compressionargs": {"level": 95}},
        {"rowsperstrip": 5, "bigtiff": True},
    ],
    ids=str,
)
@pytest.mark.parametrize("colour", [False, True])
def test_tiff_of_any_layout(tmp_path, options, colour):
    grey = np.where(EXPECTED, 0, 255).astype(np.uint8)
    tifffile.imwrite(tmp_path / "a.tif", np.dstack([grey] * 3) if colour else grey, **options)
    assert np.array_equal(picture(tmp_path / "a.tif"), EXPECTED)


def test_a_further_band_is_not_taken_for_opacity(tmp_path):
    bands = np.dstack([~EXPECTED] * 3 + [np.zeros_like(EXPECTED)]) * np.uint8(255)
    tifffile.imwrite(tmp_path / "a.tif", bands, photometric="rgb", extrasamples=[0])
    assert np.array_equal(picture(tmp_path / "a.tif"), EXPECTED)
    tifffile.imwrite(tmp_path / "a.tif", bands, photometric=1, planarconfig="contig")
    with pytest.raises(FileError, match="several channels"):
        read_pages(tmp_path / "a.tif")


@pytest.mark.parametrize("orientation", range(1, 9))
def test_every_orientation(tmp_path, orientation):
    tags = Image.Exif()
    tags[274] = orientation
    with Image.open(save(tmp_path / "a.png", EXPECTED, exif=tags)) as image:
        assert np.array_equal(picture(tmp_path / "a.png"), ~np.asarray(exif_transpose(image)))


@pytest.mark.parametrize("name", ["stream-3pages.pbm", "fax-3pages.tif"])
def test_a_file_that_shrinks_while_it_is_read_is_an_error(tmp_path, name):
    (path := tmp_path / name).write_bytes((FILES / "pages" / name).read_bytes())
    with ExitStack() as stack:
        source = Source(str(path), stack)
        source.file = source.file.raw  # a larger file would not be in the buffer
        pages = open_document(source, Selection(), stack).pages()
        next(pages)
        os.truncate(path, 100)
        with pytest.raises(FileError, match="cut off"):
            [page.decode() for page in pages]
        with pytest.raises(FileError, match="changed"):
            source.check_unchanged()


def test_reading_changes_nothing_in_the_process():
    script = """if True:
        import os, sys, warnings, numpy, PIL.Image
        state = lambda: (PIL.Image.MAX_IMAGE_PIXELS, warnings.filters[:], os.fstat(2).st_ino)
        before = state()
        os.dup2 = warnings.catch_warnings = None
        import contextlib, perfect_denoise.cli, perfect_denoise.batch.pages
        from perfect_denoise.formats import page as pages, read, source
        for name in sys.argv[1:]:
            opened = source.Source(name, stack := contextlib.ExitStack())
            document = read.open_document(opened, pages.Selection(), stack)
            [page.decode() for page in document.pages()]
        assert state() == before
    """
    subprocess.run([sys.executable, "-c", script, *FILES.glob("forms/*")], check=True)


def test_no_page_stays_in_the_decoders_cache():
    size = pyvips.cache_get_max()
    read_pages(FAX)
    assert (pyvips.cache_get_size(), pyvips.cache_get_max()) == (0, size)


@pytest.mark.parametrize("compression", [None, "lzw", "zlib", "packbits"])
@pytest.mark.parametrize("share", [0, 0.5])
def test_grey_tiff_with_a_strip_that_is_short_or_missing_is_refused(tmp_path, compression, share):
    grey = np.where(EXPECTED, 30, 220).astype(np.uint8)
    tifffile.imwrite(tmp_path / "a.tif", grey, rowsperstrip=16, compression=compression)
    with tifffile.TiffFile(tmp_path / "a.tif", mode="r+") as tiff:
        sizes = tiff.pages.first.tags["StripByteCounts"]
        sizes.overwrite([*sizes.value[:-1], int(share * sizes.value[-1])])
    with pytest.raises(FileError, match="cut off"):
        read_pages(tmp_path / "a.tif")
