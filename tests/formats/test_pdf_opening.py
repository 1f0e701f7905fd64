"""Which PDFs are taken: the damaged, the signed, the outsized, and those with bar codes."""

import re
import zlib

import drawings
import imagecodecs
import numpy as np
import pikepdf
import pytest
from helpers import flip
from pdfs import (
    FILLING,
    GREY,
    NOISY,
    TRUTH,
    build,
    document_of,
    fax,
    flate,
    image,
    jpeg,
    rendered,
    rewritten,
    saved,
)
from pikepdf import Dictionary, Name

from perfect_denoise.core.errors import FileError

PLAIN = saved(build(fax(NOISY), pages=3), compress_streams=False)
PACKED = saved(build(fax(NOISY), pages=3), object_stream_mode=pikepdf.ObjectStreamMode.generate)


def with_wrong_offset(data):
    return data.replace(b"startxref\n", b"startxref\n1")


def number_of(key):
    return re.search(rb"/%b (\d+) 0 R" % key, PLAIN)[1]


def without_object(key):
    return PLAIN.replace(b"\n%b 0 obj" % number_of(key), b"\n%b 0 xxx" % number_of(key))


HARMLESS = {
    "zeros after the end": PLAIN + bytes(70_000),
    "text after the end": PLAIN + b"<html>" * 999,
    "text before the start": b"From: scanner\n" + PLAIN,
    "wrong offset of the table": with_wrong_offset(PLAIN),
    "wrong offsets in the table": PLAIN.replace(b"\n1 0 obj", b"\n% a comment\n1 0 obj"),
    "no table": PLAIN[: PLAIN.index(b"\nxref")] + b"\ntrailer << /Root 1 0 R >>\n%%EOF",
    "no end mark": PLAIN.removesuffix(b"%%EOF\n"),
    "wrong length": re.sub(rb"/Length \d\d ", b"/Length 11 ", PLAIN),
    "a key twice": PLAIN.replace(b"/Subtype /Type1", b"/Type /Font    "),
    "a key that is not text": with_wrong_offset(PLAIN.replace(b"/Type /Page ", b"/T#ff /Page ")),
    "too low a count": PLAIN.replace(b"/Count 3", b"/Count 2"),
    "a null, and a wrong offset": with_wrong_offset(
        PLAIN.replace(b"/Subtype /Type1", b"/Encoding null ")
    ),
    "packed, with zeros after the end": PACKED + bytes(3000),
    "packed, with a wrong offset": with_wrong_offset(PACKED),
}
LOST_PAGE = PLAIN.replace(b"4 0 R 5 0 R", b"4 1 R 5 0 R")
LOSSES = {
    "page": LOST_PAGE,
    "page, and a wrong offset": with_wrong_offset(LOST_PAGE),
    "page not listed": PLAIN.replace(b"4 0 R 5 0 R", b"      5 0 R"),
    "page's object": PLAIN.replace(b"\n4 0 obj", b"\n4 0 xxx"),
    "content": without_object(b"Contents"),
    "content, by its reference": PLAIN.replace(b"/Contents 6 0 R", b"/Contents 6 1 R"),
    "content's data": PLAIN.replace(b">>\nstream\nq", b">>\nstrexm\nq", 1),
    "image": without_object(b"I0"),
    "image, by its reference": PLAIN.replace(
        b"/I0 %b 0" % number_of(b"I0"), b"/I0 %b 1" % number_of(b"I0")
    ),
    "shading": without_object(b"I0").replace(b"/XObject", b"/Shading"),
    "garbled resources": PLAIN.replace(b"/F << /Base", b"/F    /Base", 1),
    "garbled font": PLAIN.replace(b"/BaseFont /Helvetica", b"/BaseFont 1 2 3 4 /H", 1),
    "end": PLAIN[: len(PLAIN) * 9 // 10],
    "end of packed objects": PACKED[:-150],
    "packed objects": PACKED.replace(b"stream\nx", b"stream\ny", 1),
    "last update": PLAIN + b"3 0 obj\n<< /Type /Page /Rotate 90",
}


@pytest.mark.parametrize("name", HARMLESS)
def test_a_pdf_that_loses_nothing_in_repair_is_cleaned(name):
    assert HARMLESS[name] not in (PLAIN, PACKED)
    pages = rendered(rewritten(HARMLESS[name], lambda ink: TRUTH)[0])
    assert [np.array_equal(page < 128, TRUTH) for page in pages] == [True] * 3


@pytest.mark.parametrize("name", LOSSES)
@pytest.mark.parametrize("in_place", [False, True])
def test_a_pdf_that_has_lost_something_is_refused(name, in_place):
    with pytest.raises(FileError, match="damaged"), document_of(LOSSES[name], in_place=in_place):
        pass


SIGNATURE = {"/ByteRange": [0, 10, 20, 10], "/Contents": "00"}
FIELD = {"/FT": Name.Sig, "/T": "name"}


@pytest.mark.parametrize(
    ("key", "value", "is_signed"),
    [
        ("/AcroForm", {"/Fields": [FIELD | {"/V": SIGNATURE}]}, True),
        ("/AcroForm", {"/Fields": [FIELD | {"/Kids": [{"/V": {"/Type": Name.Sig}}]}]}, True),
        ("/Annots", [{"/Parent": FIELD | {"/V": SIGNATURE}, "/F": 2}], True),
        ("/Perms", {"/UR3": SIGNATURE}, True),
        ("/Perms", {"/DocMDP": SIGNATURE}, True),
        ("/AcroForm", {"/Fields": [FIELD], "/SigFlags": 3}, False),
        ("/AcroForm", {"/Fields": [FIELD | {"/V": ""}]}, False),
        ("/AcroForm", {"/Fields": [{"/FT": Name.Tx, "/V": "text"}], "/SigFlags": 2}, False),
        ("/Perms", {}, False),
        ("/PieceInfo", {"/ByteRange": [0, 1]}, False),
    ],
)
def test_only_a_signature_keeps_a_pdf_from_being_changed(key, value, is_signed):
    pdf = build(fax(NOISY))
    (pdf.pages[0].obj if key == "/Annots" else pdf.Root)[key] = value
    if is_signed:
        with pytest.raises(FileError, match="signed"):
            rewritten(pdf)
    else:
        assert np.array_equal(rendered(rewritten(pdf, lambda ink: TRUTH)[0])[0] < 128, TRUTH)
    with document_of(pdf) as document:
        assert np.array_equal(next(document.pages()).decode(), NOISY)


def modules(rows, columns, down, across):
    code = np.random.default_rng(rows).random((rows, columns)) < 0.5
    places = (np.arange(int(n * size)) // size for n, size in ((rows, down), (columns, across)))
    return code[np.ix_(*(place.astype(int) for place in places))]


CODES = {
    "two pixels a module": modules(121, 121, 2, 2),
    "large modules in a quiet zone": np.pad(modules(21, 21, 12, 12), 48),
    "white on black": ~np.pad(modules(57, 57, 3, 3), 30),
    "uneven modules": modules(101, 101, 2.4, 2.4),
    "stacked": np.pad(modules(30, 256, 3, 1), 4),
    "on its side": np.pad(modules(30, 256, 3, 1), 4).T,
    "bars over a caption": np.vstack([modules(1, 240, 90, 1), TRUTH[:40]]),
}
SCANS = {
    "clean text": TRUTH,
    "doubled fax": NOISY.repeat(2, 0),
    "enlarged text": flip(drawings.text(240, 160, 14), 0.01).repeat(2, 0).repeat(2, 1),
    "noisy code": flip(modules(21, 21, 12, 12), 0.02),
    "dusty block": flip(np.pad(np.ones((100, 200), bool), 40), 0.0005),
    "blank": np.zeros_like(TRUTH),
}


@pytest.mark.parametrize("name", CODES | SCANS)
def test_a_clean_bar_code_is_left_and_nothing_else_is_taken_for_one(name):
    ink = (CODES | SCANS)[name]
    grey = image((~ink * np.uint8(255)).tobytes(), ink.shape, BitsPerComponent=8)
    for scan in (flate(~ink), grey):
        with document_of(build(scan), in_place=True, greys=True) as document:
            reasons = ["bar code" in entry.reason[0] for entry in document.left]
            assert (reasons, len(document.scans)) == (([True], 0) if name in CODES else ([], 1))


ZEROS = bytes(20 << 20)
DEFLATED = zlib.compress(ZEROS)


def with_content(data, pages=1, **entries):
    pdf = build(fax(NOISY), pages=pages)
    stream = pdf.make_stream(data, **entries)
    for page in pdf.pages:
        page.Contents = stream
    return pdf


def with_forms(depth, calls):
    pdf = build(fax(NOISY), content="/F0 Do")
    for level in range(depth):
        content = f"/F{level + 1} Do ".encode() * calls
        pdf.pages[0].Resources.XObject[f"/F{level}"] = pdf.make_stream(content, Subtype=Name.Form)
    return pdf


def with_long_palette():
    pdf = build(flate(NOISY))
    table = pdf.make_stream(DEFLATED, Filter=Name.FlateDecode)
    pdf.pages[0].Resources.XObject.I0.ColorSpace = [Name.Indexed, Name.DeviceGray, 1, table]
    return pdf


def with_long_objects(count, length):
    pdf = build(fax(TRUTH))
    pdf.Root.More = [pdf.make_indirect(Dictionary(A="a" * length)) for _ in range(count)]
    return saved(pdf, object_stream_mode=pikepdf.ObjectStreamMode.generate)


def with_huge_jpeg():
    data, entries = jpeg(GREY)
    return build((data.replace(b"\x08\x00\xa0\x00\xf0", b"\x08\xf0\x00\xf0\x00"), entries))


FLATE = {"Filter": Name.FlateDecode}
OUTSIZED = {
    "deflated image": lambda: build(image(DEFLATED, **FLATE)),
    "twice deflated image": lambda: build(
        image(zlib.compress(DEFLATED), Filter=[Name.FlateDecode] * 2)
    ),
    "LZW image": lambda: build(image(imagecodecs.lzw_encode(ZEROS), Filter=Name.LZWDecode)),
    "run-length image": lambda: build(image(b"\x81\0" * 99_999, Filter=Name.RunLengthDecode)),
    "fax": lambda: build(fax(NOISY, {"/Columns": 60_000})),
    "JPEG": with_huge_jpeg,
    "palette": with_long_palette,
    "content": lambda: with_content(DEFLATED, **FLATE),
    "shared content": lambda: with_content(zlib.compress(ZEROS[: 8 << 20]), 9, **FLATE),
    "tokens": lambda: with_content(FILLING.encode() + b"()" * 2_000_000),
    "saved states": lambda: with_content(FILLING.encode() + b"q " * 30_000),
    "deep forms": lambda: with_forms(40, 1),
    "branching forms": lambda: with_forms(30, 2),
    "many objects": lambda: with_long_objects(900, 10_000),
}


@pytest.mark.parametrize("name", OUTSIZED)
def test_a_pdf_that_asks_too_much_is_refused(name):
    limits = pikepdf.settings.get_qpdf_limits()
    pdf = OUTSIZED[name]()
    data = pdf if isinstance(pdf, bytes) else saved(pdf, compress_streams=False)
    with pytest.raises(FileError, match="over the limit of"):
        rewritten(data, greys=True)
    assert pikepdf.settings.get_qpdf_limits() == limits


def test_an_outsized_stream_that_holds_the_catalogue_is_not_read():
    with pytest.raises(FileError, match="Root"):
        rewritten(with_long_objects(1, 9 << 20))


def test_a_form_that_draws_itself_or_is_drawn_often_is_no_trouble():
    pdf = build(fax(NOISY), content=FILLING + "/Loop Do " + "/Dot Do " * 3000)
    named = pdf.pages[0].Resources.XObject
    named.Loop = pdf.make_stream(b"/Loop Do", Subtype=Name.Form)
    named.Dot = pdf.make_stream(b"0 0 m n " * 1000, Subtype=Name.Form)
    with document_of(pdf, in_place=True) as document:
        assert len(document.scans) == 1
