"""Every coding of a bilevel image in a PDF is read rightly, and its damage is told."""

import base64
import zlib

import numpy as np
import pytest
from helpers import FILES, load
from pdfs import build, group4, image, jbig2
from pikepdf import Dictionary, Name, String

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
    "raw": (WHITE_IS_ONE, {}),
    "inverted": (INK_IS_ONE, {"Decode": [1, 0]}),
    "stencil": (WHITE_IS_ONE, {"ImageMask": True}),
    "palette": (INK_IS_ONE, {"ColorSpace": PALE_FIRST}),
    "separation": (INK_IS_ONE, {"ColorSpace": [Name.Separation, Name.Black, Name.DeviceGray]}),
    "flate": (zlib.compress(WHITE_IS_ONE), {"Filter": Name.FlateDecode}),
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
