"""A cleaned PDF keeps its page labels and its claim of PDF/A."""

import subprocess
from pathlib import Path
from shutil import which

import drawings
import numpy as np
import pikepdf
import pytest
import scenes
from helpers import load, run
from pdfs import FILLING, GREY, NOISY, build, fax, image, rendered
from pikepdf import Dictionary, Name
from PIL import Image, ImageCms

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")


@pytest.mark.parametrize(
    ("blank", "wanted"),
    [({1}, "i iii A-5 A-6 A-7"), ({0, 3}, "ii iii A-6 A-7"), ({2, 4, 5}, "i ii A-5")],
)
def test_labels_follow_their_pages(blank, wanted):
    parts = [build(fax(NOISY & (number not in blank)), content=FILLING) for number in range(6)]
    (pdf := pikepdf.new()).pages.extend(part.pages[0] for part in parts)
    ranges = 0, Dictionary(S=Name.r), 3, Dictionary(S=Name.D, P="A-", St=5)
    pdf.Root.PageLabels = Dictionary(Nums=list(ranges))
    pdf.save("in.pdf")
    run("denoise", "in.pdf", "-o", "out.pdf", "--drop-blank", "--threads", 1)
    with pikepdf.open("out.pdf") as result:
        assert [page.label for page in result.pages] == wanted.split()


def archival(space):
    ink = scenes.softened(drawings.text(240, 160, 30))
    pixels = scenes.photographed(scenes.PAPER * scenes.dye(ink, (200, 30, 30)))
    pdf = build(image(pixels.tobytes(), BitsPerComponent=8), content=FILLING)
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    spaces = {"icc": [Name.ICCBased, pdf.make_stream(profile, N=3)], "device": Name.DeviceRGB}
    resources = pdf.pages[0].Resources
    resources.XObject.I0.ColorSpace = spaces[space]
    resources.ColorSpace = Dictionary(DefaultRGB=spaces["icc"])
    with pdf.open_metadata() as metadata:
        metadata["pdfaid:part"], metadata["pdfaid:conformance"] = "2", "B"
    pdf.save("in.pdf")


def devices_without_a_default(holder):
    """PDF/A forbids these, where there is no output intent."""
    resources = holder.get("/Resources")
    operators = {str(each.operator) for each in pikepdf.parse_content_stream(holder)}
    used = {space for word, space in (("g", "Gray"), ("rg", "RGB")) if word in operators}
    found = set()
    for inner in resources.XObject.values():
        if inner.Subtype == Name.Form:
            found |= devices_without_a_default(inner)
        elif isinstance(inner.get("/ColorSpace"), Name):
            used.add(str(inner.ColorSpace).removeprefix("/Device"))
    return found | {s for s in used if f"/Default{s}" not in resources.get("/ColorSpace", {})}


@pytest.mark.parametrize("space", ["icc", "device"])
@pytest.mark.parametrize("colour", ["keep", "drop"])
def test_an_archival_file_gains_no_device_colour_and_its_paper_is_white(space, colour):
    archival(space)
    run("denoise", "in.pdf", "-o", "out.pdf", "--colour", colour)
    with pikepdf.open("out.pdf") as pdf:
        assert not devices_without_a_default(pdf.pages[0])
    assert rendered("out.pdf")[0][1, 1] > 252
    if which("pdftoppm"):
        subprocess.run(["pdftoppm", "-singlefile", "out.pdf", "shown"], check=True)
        assert min(Image.open("shown.ppm").getpixel((2, 2))) > 252


def test_a_colour_space_may_be_an_indirect_name():
    pixels = np.dstack([GREY] * 3)
    entries = "/Subtype/Image/Width 240/Height 160/BitsPerComponent 8/ColorSpace 6 0 R"
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Kids[3 0 R]/Count 1>>",
        b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 240 160]/Contents 4 0 R"
        b"/Resources<</XObject<</I0 5 0 R>>>>>>",
        *(
            b"<<%b/Length %d>>stream\n%b\nendstream" % (head.encode(), len(data), data)
            for head, data in (("", FILLING.encode()), (entries, pixels.tobytes()))
        ),
        b"/DeviceRGB",
    ]
    body, table = b"%PDF-1.4\n", b"xref\n0 7\n0000000000 65535 f \n"
    for number, each in enumerate(objects, 1):
        table += b"%010d 00000 n \n" % len(body)
        body += b"%d 0 obj\n%b\nendobj\n" % (number, each)
    end = b"trailer<</Size 7/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF\n" % len(body)
    Path("in.pdf").write_bytes(body + table + end)
    run("denoise", "in.pdf", "-o", "out.png", "--scale", 1)
    assert np.mean(load("out.png") != (GREY == 90)) < 0.02


def test_a_pdf_can_be_animated():
    build(fax(NOISY)).save("in.pdf")
    run("denoise", "in.pdf", "-o", "out.pdf", "--animate", "run.gif")
    assert Image.open("run.gif").n_frames > 1
