"""Every coding of an image in a PDF is read as viewers show it, and its damage is told."""

import base64
import io
import zlib

import imagecodecs
import numpy as np
import pytest
from helpers import FILES, load
from pdfs import GREY, NOISY, build, fax, group4, image, jbig2, jpeg, rendered, saved, spot_colour
from pikepdf import Dictionary, Name, String
from PIL import Image

from perfect_denoise.core.errors import FileError
from perfect_denoise.formats.pdf.images import decode
from perfect_denoise.formats.source import reading

INK = load(FILES / "forms/expected.pbm")
G4 = Dictionary(K=-1, Columns=INK.shape[1])
WHITE_IS_ONE, INK_IS_ONE = (np.packbits(bits, 1).tobytes() for bits in (~INK, INK))
PALE_FIRST = [Name.Indexed, Name.DeviceRGB, 1, String(b"\xff\xff\x00\x00\x00\x80")]


def coded_as(path):
    k, alignment, ends = path.stem[1:].split("_")
    given = {"EncodedByteAlign": alignment == "aligned", "EndOfLine": ends == "eol"}
    parameters = Dictionary(K=int(k), Columns=INK.shape[1], **given)
    return path.read_bytes(), {"Filter": Name.CCITTFaxDecode, "DecodeParms": parameters}


CODINGS = {path.stem: coded_as(path) for path in sorted(FILES.glob("fax/*"))} | {
    "no first line end": (lambda data, entries: (data[2:], entries))(
        *coded_as(FILES / "fax/k0_aligned_eol.bin")
    ),
    "raw": (WHITE_IS_ONE, {}),
    "inverted": (INK_IS_ONE, {"Decode": [1, 0]}),
    "stencil": (WHITE_IS_ONE, {"ImageMask": True}),
    "palette": (INK_IS_ONE, {"ColorSpace": PALE_FIRST}),
    "separation": (INK_IS_ONE, {"ColorSpace": spot_colour()}),
    "white spot colour": (WHITE_IS_ONE, {"ColorSpace": spot_colour(0, 1)}),
    "flate": (zlib.compress(WHITE_IS_ONE), {"Filter": Name.FlateDecode}),
    "lzw": (imagecodecs.lzw_encode(WHITE_IS_ONE), {"Filter": Name.LZWDecode}),
    "jbig2": (jbig2(INK), {"Filter": Name.JBIG2Decode}),
    "chained": (
        base64.a85encode(group4(INK)) + b"~>",
        {"Filter": [Name.ASCII85Decode, Name.CCITTFaxDecode], "DecodeParms": [None, G4]},
    ),
}


@reading()
def decoded(data, entries):
    with build(image(data, INK.shape, **entries)) as pdf:
        return decode(pdf.pages[0].Resources.XObject.I0)


@pytest.mark.parametrize("name", CODINGS)
def test_every_coding_is_read(name):
    assert np.array_equal(decoded(*CODINGS[name]), INK)


@pytest.mark.parametrize("name", CODINGS)
@pytest.mark.parametrize("share", [0.3, 0.5, 0.7])
def test_an_image_that_is_cut_off_is_refused(name, share):
    data, entries = CODINGS[name]
    with pytest.raises(FileError, match="cut off"):
        decoded(data[: int(share * len(data))], entries)


@pytest.mark.parametrize(
    "name", ["k-1_packed_bare", "k-1_aligned_bare", "k0_packed_eol", "k4_aligned_eol"]
)
def test_rows_after_an_early_end_code_are_paper(name):
    data, entries = CODINGS[name]
    found = decoded(data, entries | {"Height": len(INK) + 9})
    assert np.array_equal(found, np.pad(INK, [(0, 9), (0, 0)]))


def test_damage_does_not_pass_for_an_early_end_code():
    data, entries = fax(NOISY)
    with pytest.raises(FileError, match="damaged"):
        decoded(data[:900] + bytes(9) + data[909:], entries)


def raw(values, **entries):
    return image(values.tobytes(), GREY.shape, **{"BitsPerComponent": 8, **entries})


def coded_by_pillow(picture, format, **entries):
    picture.save(file := io.BytesIO(), format)
    coding = Name.DCTDecode if format == "JPEG" else Name.JPXDecode
    return image(file.getvalue(), GREY.shape, BitsPerComponent=8, Filter=coding, **entries)


RGB = np.dstack([GREY, GREY // 2, 255 - GREY])
CMYK = Image.fromarray(RGB).convert("CMYK")
NEGATIVE = [Name.Indexed, Name.DeviceGray, 255, String(bytes(range(255, -1, -1)))]
PICTURES = {
    "jpeg": jpeg(GREY),
    "colour jpeg": jpeg(RGB, ColorSpace=Name.DeviceRGB),
    "inverted jpeg": jpeg(255 - GREY, Decode=[1, 0]),
    "partly inverted jpeg": jpeg(RGB, ColorSpace=Name.DeviceRGB, Decode=[0, 1, 0, 1, 1, 0.5]),
    "spot colour jpeg": jpeg(255 - GREY, ColorSpace=spot_colour()),
    "palette jpeg": jpeg(255 - GREY, ColorSpace=NEGATIVE),
    "cmyk jpeg": coded_by_pillow(CMYK, "JPEG", ColorSpace=Name.DeviceCMYK, Decode=[1, 0] * 4),
    "jpeg 2000": coded_by_pillow(Image.fromarray(RGB), "JPEG2000", ColorSpace=Name.DeviceRGB),
    "inverted jpeg 2000": coded_by_pillow(Image.fromarray(255 - GREY), "JPEG2000", Decode=[1, 0]),
    "raw": raw(RGB, ColorSpace=Name.DeviceRGB),
    "inverted raw": raw(255 - GREY, Decode=[1, 0]),
    "16 bits": raw((GREY * np.uint16(257)).astype(">u2"), BitsPerComponent=16),
    "4 bits": raw(GREY[:, ::2] & 0xF0 | GREY[:, 1::2] >> 4, BitsPerComponent=4),
}


@pytest.mark.parametrize("name", PICTURES)
def test_grey_and_colour_are_read_as_they_are_shown(name):
    (shown,) = rendered(saved(build(PICTURES[name])))
    found = np.asarray(Image.fromarray(decoded(*PICTURES[name])).convert("L"))
    assert np.abs(found - shown.astype(int)).max() <= 2
    assert found.std() > 5


@pytest.mark.parametrize("size", [(233, 160), (240, 150), (200, 140), (480, 320)])
def test_a_jpeg_of_another_size_than_is_stated_fills_its_place(size):
    found = Image.fromarray(decoded(*jpeg(GREY, Width=size[0], Height=size[1])))
    assert found.size == size
    assert np.abs(found.resize(GREY.shape[::-1]) - GREY.astype(int)).mean() < 3


@pytest.mark.parametrize("name", PICTURES)
def test_a_picture_that_is_cut_off_is_refused(name):
    data, entries = PICTURES[name]
    with pytest.raises(FileError, match="cut off"):
        decoded(data[: len(data) * 2 // 3], entries)
