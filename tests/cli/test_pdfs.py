"""Scans are cleaned inside their PDF, and all else stays. pdfium is the judge."""

import io
import json
from pathlib import Path

import numpy as np
import pikepdf
import pytest
from helpers import FILES, complaint, flip, listing, load, load_pages, on_a_terminal, records, run
from pdfs import (
    FILLING,
    GREY,
    HIDDEN_TEXT,
    NOISY,
    TRUTH,
    build,
    fax,
    flate,
    jpeg,
    rendered,
    streams,
)
from pikepdf import Dictionary, Name, String
from PIL import Image

from perfect_denoise import denoise

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")
CLEANED = denoise(NOISY).image
WORDS = "denoise", "in.pdf", "-o", "out.pdf", "--stats", "log"
BLUE_ON_YELLOW = [Name.Indexed, Name.DeviceRGB, 1, String(b"\xff\xff\x00\x00\x00\x80")]


@pytest.mark.parametrize(
    "scan",
    [
        fax(NOISY),
        fax(NOISY, {"/BlackIs1": True}, Decode=[1, 0]),
        fax(NOISY, ImageMask=True),
        flate(NOISY, ColorSpace=BLUE_ON_YELLOW),
    ],
    ids=["group 4", "inverted twice", "stencil", "palette"],
)
def test_a_shared_scan_is_cleaned_once_and_keeps_its_colours(scan):
    build(scan, pages=2, content="0.5 0 0 rg " + FILLING).save("in.pdf")
    run(*WORDS)
    for before, after in zip(rendered("in.pdf"), rendered("out.pdf"), strict=True):
        assert np.array_equal(after, np.where(CLEANED, before.min(), before.max()))
    assert [record["status"] for record in records("log")] == ["ok"]


def test_all_else_is_as_it_was():
    pdf = build(
        fax(NOISY), flate(~TRUTH), content=f"{FILLING}{HIDDEN_TEXT} 240 0 0 9 0 0 cm /I1 Do"
    )
    pdf.pages[0].Rotate, pdf.docinfo.Title = 90, "Ünïcode"
    pdf.pages[0].Annots = [pdf.make_indirect(Dictionary(Subtype=Name.Link, Rect=[0, 0, 9, 9]))]
    unsigned = pdf.make_indirect(Dictionary(FT=Name.Sig, T="sign here"))
    pdf.Root.AcroForm = Dictionary(Fields=[unsigned], SigFlags=1)
    with pdf.open_metadata() as metadata, pdf.open_outline() as outline:
        metadata["pdfaid:part"], metadata["dc:title"] = "1", "Ünïcode"
        outline.root.append(pikepdf.OutlineItem("First", 0))
    pdf.save("in.pdf", compress_streams=False, min_version="1.4")
    run(*WORDS)

    def objects(path):
        with pikepdf.open(path) as opened:
            scan = opened.pages[0].Resources.XObject.I0
            scan.write(b"")
            opened.save(file := io.BytesIO(), static_id=True, compress_streams=False)
            assert not opened.check_pdf_syntax()
        return file.getvalue()

    assert objects("out.pdf") == objects("in.pdf")
    assert len(set(streams("out.pdf")) - set(streams("in.pdf"))) == 1


def test_strips_are_cleaned_as_one_and_scans_in_forms_and_masks_are_found():
    strips = "".join(f"q 240 0 0 10 0 {150 - 10 * n} cm /I{n} Do Q " for n in range(16))
    build(*map(fax, np.split(NOISY, 16)), content=strips).save("in.pdf")
    run(*WORDS)
    assert np.array_equal(rendered("out.pdf")[0] < 128, CLEANED)

    pdf = build(jpeg(np.zeros_like(GREY)), fax(NOISY, ImageMask=True))
    named = pdf.pages[0].Resources.XObject
    named.I0.Mask, inner = named.I1, Dictionary(XObject=Dictionary(J=named.I0))
    named.I0 = pdf.make_stream(b"/J Do", Subtype=Name.Form, BBox=[0, 0, 1, 1], Resources=inner)
    pdf.save("in.pdf")
    run(*WORDS, "--model", "grey")
    assert np.array_equal(rendered("out.pdf")[0] < 128, CLEANED)
    assert "colour layer" in records("log")[1]["reason"]


def test_a_grey_image_stays_unless_asked_for():
    build(jpeg(GREY)).save("in.pdf")
    run(*WORDS)
    assert streams("out.pdf") == streams("in.pdf")
    assert "--colour keep or drop" in records("log")[0]["reason"]
    code, shown = on_a_terminal("denoise", "in.pdf", "-o", "other.pdf")
    assert (code, "nothing was cleaned" in shown, "--colour keep or drop" in shown) == (
        0,
        True,
        True,
    )
    run(*WORDS, "--model", "grey")
    (page,) = rendered("out.pdf")
    assert set(np.unique(page)) == {0, 255}
    assert np.mean((page == 0) != TRUTH) < 0.02


def test_icons_and_inline_and_unused_images_are_left_and_said_to_be():
    inline = "BI /W 8 /H 1 /BPC 1 /CS /G ID x EI"
    build(flate(NOISY[:50, :50]), fax(NOISY), content=FILLING + inline).save("in.pdf")
    run(*WORDS)
    assert streams("out.pdf") == streams("in.pdf")
    reasons = [record["reason"] for record in records("log")]
    assert [w in r for w, r in zip(["small", "inline", "unused"], reasons, strict=True)] == [
        True
    ] * 3


@pytest.mark.parametrize("cause", ["signed", "encrypted", "damaged", "page 1: ", "too large"])
def test_what_cannot_be_cleaned_safely_is_refused(cause):
    data, entries = fax(NOISY)
    entries |= {"Width": 10**5, "Height": 10**5} if cause == "too large" else {}
    pdf = build((data[: 900 if cause == "page 1: " else None], entries))
    if cause == "signed":
        field = Dictionary(FT=Name.Sig, V=Dictionary(Type=Name.Sig))
        pdf.Root.AcroForm = Dictionary(Fields=[pdf.make_indirect(field)])
    pdf.save("in.pdf", encryption=cause == "encrypted" and pikepdf.Encryption(owner="x"))
    if cause == "damaged":
        Path("in.pdf").write_bytes(Path("in.pdf").read_bytes()[:-300])
    assert cause in complaint(*WORDS, code=1)
    assert listing(Path()) == ["in.pdf", "log"]


def test_pipes_folders_and_reruns():
    Path("in").mkdir()
    build(fax(NOISY)).save("in/a.pdf")
    build(content=HIDDEN_TEXT).save("in/text.pdf")
    words = "denoise", "in", "-o", "out", "--changes", "changes", "--stats", "log"
    for _ in range(2):
        run(*words)
    assert [record["status"] for record in records("log")] == ["ok", "skipped"]
    made = Path("out/a.pdf").read_bytes()
    assert run("denoise", "-", stdin=Path("in/a.pdf").read_bytes()).stdout == made
    stamp = json.loads(made.split(b"%perfect-denoise ")[1].splitlines()[0])
    assert (stamp["kind"], stamp["model"][:5], stamp["exact"]) == ("result", "flips", True)
    assert len(np.unique(rendered("changes/a.pdf")[0])) == 4

    run(*words, "--seed", 1)
    with Path("out/a.pdf").open("ab") as file:
        file.write(b"% a reader's note, saved as an update\n")
    assert "has been changed" in complaint(*words, code=1)


def test_images_become_a_pdf_at_their_resolution():
    made = run("denoise", FILES / "pages/fax-3pages.tif", "--format", "pdf").stdout
    pages = load_pages(FILES / "pages/fax-3pages.tif")
    with pikepdf.open(io.BytesIO(made)) as pdf:
        for page, ink in zip(pdf.pages, pages, strict=True):
            size = [float(side) for side in page.MediaBox][2:]
            assert size == pytest.approx([72 * ink.shape[1] / 204, 72 * len(ink) / 98], abs=0.01)
            scan = pikepdf.PdfImage(page.Resources.XObject.Scan).as_pil_image()
            assert np.array_equal(np.asarray(scan.convert("L")) < 128, ink)


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
@pytest.mark.parametrize("matrix", ["240 0 0 160 0 0", "240 0 0 -160 0 160"])
def test_a_pdf_of_scans_becomes_a_tiff_of_what_it_shows(rotation, matrix):
    pdf = build(fax(TRUTH), content=f"q {matrix} cm /I0 Do Q {HIDDEN_TEXT}")
    pdf.pages[0].Rotate = rotation
    pdf.save("in.pdf")
    run("corrupt", "in.pdf", "--flip-rate", 0, "-o", "a.tif")
    assert np.array_equal(load("a.tif"), rendered("in.pdf")[0] < 128)
    with Image.open("a.tif") as tiff:
        assert tiff.info["dpi"] == (72, 72)


def test_a_page_that_shows_more_than_its_scan_does_not_become_a_tiff():
    build(fax(NOISY), content=FILLING + HIDDEN_TEXT.replace("3 Tr", "")).save("in.pdf")
    assert "not just one scan" in complaint("denoise", "in.pdf", "-o", "a.tif", code=1)


def test_a_scan_that_would_grow_too_much_stays_and_is_said_to():
    """Deflating finds the copies, as JBIG2 does not, until cleaning makes each one different."""
    page = np.tile(flip(NOISY, 0.15), (6, 6))
    build(flate(~page)).save("in.pdf")
    run(*WORDS, "--flip-rate", 0.3, "--beta", 0.4)
    (record,) = records("log")
    assert (record["status"], "a tenth larger" in record["reason"]) == ("skipped", True)
    assert streams("out.pdf") == streams("in.pdf")
