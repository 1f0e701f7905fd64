"""What takes a scan's place in its PDF, how large that makes it, and the check on the result."""

import errno
import io
import struct
from contextlib import ExitStack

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
    by_poppler,
    document_of,
    fax,
    flate,
    group4,
    image,
    jpeg,
    rendered,
    rewritten,
    saved,
    spot_colour,
)
from pikepdf import Dictionary, Name, String

from perfect_denoise.core.errors import FileError
from perfect_denoise.formats.pdf import jbig2, saving
from perfect_denoise.formats.pdf.replacement import Replacement
from perfect_denoise.formats.pdf.writer import PdfWriter

ALL = "1280 0 0 1280 0 0 cm /I0 Do"
STRIPS = "".join(f"q 240 0 0 40 0 {120 - 40 * n} cm /I{n} Do Q " for n in range(4))


def first_image(pdf):
    return pdf.pages[0].Resources.XObject.I0


@pytest.mark.parametrize(
    "table",
    [b"\xff\xfe\xfd\0\0\0", b"\xfe\xff\xfd\0\0\x40", b"\xef\xbb\xbf\0\0\0", b"zzz\x18\x19\x1a"],
)
def test_a_palette_that_looks_like_text_is_kept(table):
    before = saved(build(flate(NOISY, ColorSpace=[Name.Indexed, Name.DeviceRGB, 1, String(table)])))
    after, _ = rewritten(before, lambda ink: TRUTH)
    (shown,) = rendered(before)
    assert np.array_equal(rendered(after)[0], np.where(TRUTH, shown.min(), shown.max()))
    with pikepdf.open(io.BytesIO(after)) as pdf:
        assert bytes(first_image(pdf).ColorSpace[3]) == table
        assert (first_image(pdf).Filter, pdf.pdf_version) == (Name.JBIG2Decode, "1.4")


@pytest.mark.parametrize("is_inverted", [False, True])
def test_the_text_of_a_soft_mask_is_cleaned_as_ink(is_inverted):
    mask = flate(NOISY ^ is_inverted, Decode=[1, 0] if is_inverted else [0, 1])
    pdf = build(jpeg(np.zeros((40, 60), np.uint8)), mask)
    first_image(pdf).SMask = pdf.pages[0].Resources.XObject.I1
    with document_of(pdf, in_place=True) as document:
        assert np.array_equal(next(document.pages()).decode(), NOISY)
    assert np.array_equal(rendered(rewritten(pdf, lambda ink: TRUTH)[0])[0] < 128, TRUTH)


@pytest.mark.parametrize("scale", [1, 2, 3])
@pytest.mark.parametrize("strips", [1, 4])
def test_a_grey_scan_may_come_back_larger(scale, strips):
    result = flip(TRUTH.repeat(scale, 0).repeat(scale, 1), 0.002)
    parts = [jpeg(part, Decode=[1, 0]) for part in np.split(255 - GREY, strips)]
    pdf = build(*parts, content=STRIPS if strips > 1 else FILLING)
    after, reasons = rewritten(pdf, lambda grey: result, greys=True)
    assert not reasons
    assert np.array_equal(rendered(after, scale)[0] < 128, result)
    assert np.array_equal(np.concatenate(by_poppler(after)), result)


@pytest.mark.parametrize("shape", [(160, 239), (320, 240), (240, 360)])
def test_a_result_of_another_shape_is_refused(shape):
    with pytest.raises(FileError, match="same shape"):
        rewritten(build(jpeg(GREY)), lambda grey: np.ones(shape, bool), greys=True)


@pytest.mark.parametrize("scan", [jpeg(GREY), jpeg(GREY, ColorSpace=spot_colour())])
def test_a_grey_scan_is_replaced_only_if_that_is_asked_for(scan):
    with pikepdf.open(io.BytesIO(rewritten(build(scan), lambda grey: TRUTH)[0])) as pdf:
        assert first_image(pdf).read_raw_bytes() == scan[0]


def test_a_scan_in_a_form_without_resources_is_found_again():
    pdf = build(fax(NOISY), content="/A#ff Do")
    inner = pdf.make_stream(FILLING.encode(), Subtype=Name.Form, BBox=[0, 0, 240, 160])
    own = Dictionary(XObject=Dictionary(B=inner, I0=first_image(pdf)))
    outer = pdf.make_stream(b"/B Do", Subtype=Name.Form, BBox=[0, 0, 240, 160], Resources=own)
    pdf.pages[0].Resources.XObject[pikepdf.Object.parse(b"/A#ff")] = outer
    assert np.array_equal(rendered(rewritten(pdf, lambda ink: TRUTH)[0])[0] < 128, TRUTH)


# A page whose parts repeat exactly is far smaller deflated than as one JBIG2 region.
REPEATING = np.tile(flip(TRUTH, 0.3), (8, 8))


def with_two_pixels_changed(ink):
    ink = ink.copy()
    ink[[5, 900], [1000, 7]] ^= True
    return ink


def test_the_coding_is_another_where_jbig2_would_be_larger():
    before = saved(build(flate(~REPEATING)))
    after, reasons = rewritten(before, with_two_pixels_changed)
    assert (reasons, len(after) < 1.1 * len(before)) == ([], True)
    assert np.array_equal(by_poppler(after)[0], with_two_pixels_changed(REPEATING))


def test_a_jbig2_stream_that_cannot_be_bettered_is_kept_and_the_changes_follow_it():
    stream, shared, page = in_symbols(flip(TRUTH, 0.3)[:64, :64], 20)
    pdf = build(image(stream, page.shape, Filter=Name.JBIG2Decode), size=(1280, 1280), content=ALL)
    first_image(pdf).DecodeParms = Dictionary(JBIG2Globals=pdf.make_stream(shared))
    before = saved(pdf)
    after, reasons = rewritten(before, with_two_pixels_changed)
    assert (reasons, len(after) < len(before) + 200) == ([], True)
    assert np.array_equal(rendered(after)[0] < 128, with_two_pixels_changed(page))
    assert np.array_equal(by_poppler(after)[0], with_two_pixels_changed(page))


def in_symbols(symbol, count):
    """A square of copies of one 64x64 symbol, in the Huffman coding of ITU-T T.88."""

    def packed(bits):
        return int(bits.ljust(-len(bits) // 8 * -8, "0"), 2).to_bytes(-(-len(bits) // 8))

    # Tables B.4, B.2 and B.1: the height, the width, their end, and the length of the bitmap.
    coded = "".join(map(str, np.unpackbits(np.frombuffer(group4(symbol), np.uint8))))
    bitmap = packed(coded.rstrip("0")[:-24])  # without its end code
    sizes = packed(f"11110{64 - 12:06b}11110{64 - 11:06b}111111110{len(bitmap) - 272:016b}")
    exported = packed("00000" + "00001")
    symbols = struct.pack(">HII", 1, 1, 1) + sizes + bitmap + exported
    shared = struct.pack(">IBBBI", 0, 0, 0, 0, len(symbols)) + symbols
    # The symbol's code is one bit long. Then tables B.11, B.6 and B.8 place it, row by row.
    codes = packed("0000" + "0001" + "0000" * 33 + "0")
    row = "00" + "0" * 7 + "0" + "0010" * (count - 1) + "01"
    places = packed("0" + "0" + row + ("1111101" + f"{64 - 45:05b}" + row) * (count - 1))
    size = struct.pack(">4I", 64 * count, 64 * count, 0, 0)
    text = size + struct.pack(">BHHI", 0, 1 | 1 << 4, 0, count**2) + codes + places
    stream = struct.pack(">IBBBI", 1, 48, 0, 1, 19) + size + bytes(3)
    stream += struct.pack(">IBBBBI", 2, 6, 1 << 5, 0, 1, len(text)) + text
    return stream, shared, np.tile(symbol, (count, count))


def test_a_scan_stays_if_no_coding_keeps_the_pdf_within_a_tenth():
    before = saved(build(flate(~REPEATING)))
    after, (reason,) = rewritten(before, lambda ink: flip(ink, 0.05))
    assert "a tenth larger" in reason
    assert np.array_equal(by_poppler(after)[0], REPEATING)


def test_packed_objects_stay_packed():
    pdf = build(fax(TRUTH))
    links = [Dictionary(Subtype=Name.Link, Rect=[n, 0, 9, 9]) for n in range(500)]
    pdf.pages[0].Annots = list(map(pdf.make_indirect, links))
    before = saved(pdf, object_stream_mode=pikepdf.ObjectStreamMode.generate)
    assert len(rewritten(before)[0]) < 1.1 * len(before)


def test_pdf_x_gets_no_jbig2():
    pdf = build(fax(NOISY))
    pdf.docinfo.GTS_PDFXVersion = "PDF/X-1:2001"
    with pikepdf.open(io.BytesIO(rewritten(pdf, lambda ink: TRUTH)[0])) as after:
        assert (first_image(after).Filter, after.pdf_version) == (Name.CCITTFaxDecode, "1.3")


@pytest.mark.parametrize("fault", ["data", "polarity", "palette", "page"])
def test_a_file_that_does_not_read_back_as_it_was_meant_is_refused(fault, monkeypatch):
    describe, save, encode = Replacement.describe, saving.save, jbig2.encode

    def misdescribe(self, image, *others):
        describe(self, image, *others)
        if fault == "polarity":
            image.Decode = [1, 0]
        elif fault == "palette":
            image.ColorSpace = [Name.Indexed, Name.DeviceGray, 1, String(b"\xfe\xff")]

    def lose_a_page(pdf, *others):
        last = pdf.pages[-1]
        del pdf.pages[-1]
        save(pdf, *others)
        pdf.pages.append(last)

    monkeypatch.setattr(Replacement, "describe", misdescribe)
    if fault == "data":
        monkeypatch.setattr(jbig2, "encode", lambda ink: encode(flip(ink, 0.001)))
    elif fault == "page":
        monkeypatch.setattr("perfect_denoise.formats.pdf.writer.save", lose_a_page)
    with pytest.raises(FileError, match="did not read back"):
        rewritten(build(fax(NOISY), pages=2), lambda ink: TRUTH)


@pytest.mark.parametrize("room", [0, 500, 30_000])
def test_a_full_disk_is_an_error_wherever_in_the_save_it_comes(room):
    class Disk(io.BytesIO):
        def write(self, data):
            if self.tell() + len(data) > room:
                raise OSError(errno.ENOSPC, "No space left")
            return super().write(data)

    pdf = build(fax(NOISY))
    pdf.attachments["a"] = np.random.default_rng(0).bytes(60_000)
    with document_of(pdf, in_place=True) as document, ExitStack() as stack:
        writer = PdfWriter(Disk(), document, {}, stack)
        with pytest.raises(OSError, match="No space"):
            writer.finish()
