"""When a scan is turned within its PDF, hidden text and annotations stay on their words."""

import drawings
import numpy as np
import pikepdf
import pypdfium2
import pytest
from helpers import records, run
from pdfs import build, fax, jpeg, rendered
from PIL import Image
from scipy import ndimage

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")

LINES = Image.fromarray(drawings.text(600, 800, 26, margin=130, seed=1)).convert("L")
SCAN = np.asarray(LINES.rotate(6, Image.Resampling.BILINEAR)) > 127
# A blot, with a hidden letter and a link on it.
SCAN[50:80, 480:510] = True
CONTENT = "q 600 0 0 800 0 0 cm /I0 Do Q BT 3 Tr /F 20 Tf 487 728 Td (O) Tj ET "


def deskewed(image, content=CONTENT, rotate=0):
    pdf = build(image, content=content, size=(600, 800))
    link = pikepdf.Dictionary(
        Subtype=pikepdf.Name.Link, Rect=[480, 720, 510, 750], Border=[0, 0, 0]
    )
    pdf.pages[0].Annots, pdf.pages[0].Rotate = [pdf.make_indirect(link)], rotate
    pdf.save("in.pdf")
    run("denoise", "in.pdf", "-o", "out.pdf", "--deskew", "--colour", "drop", "--stats", "log")
    return records("log")[0]


@pytest.mark.parametrize("rotate", [0, 90])
@pytest.mark.parametrize(
    "image", [fax(SCAN), jpeg(np.where(SCAN, 30, 230).astype(np.uint8))], ids=["fax", "grey"]
)
def test_text_and_links_follow_the_scan(image, rotate):
    assert deskewed(image, rotate=rotate)["skew"] == pytest.approx(6, abs=0.1)
    ink = np.rot90(rendered("out.pdf")[0] < 128, rotate // 90)
    assert np.count_nonzero(~ink[250:550].any(1)) > 40
    row, column = ndimage.center_of_mass(ndimage.binary_erosion(ink, iterations=9))
    with pikepdf.open("out.pdf") as pdf, pypdfium2.PdfDocument("out.pdf") as shown:
        left, _, _, top = map(float, pdf.pages[0].MediaBox)
        for box in (pdf.pages[0].Annots[0].Rect, shown[0].get_textpage().get_charbox(0)):
            middle = np.reshape([float(value) for value in box], (2, 2)).mean(0)
            assert middle == pytest.approx((left + column, top - row), abs=3)


def test_a_scan_with_print_on_top_is_not_turned():
    assert deskewed(fax(SCAN), CONTENT + "0 0 50 50 re f")["skew"] is None
    assert np.mean(rendered("out.pdf")[0] != rendered("in.pdf")[0]) < 0.001
