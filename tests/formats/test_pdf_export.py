"""A PDF becomes an image of just what its page shows, or is refused. pdfium is the judge."""

import numpy as np
import pytest
from pdfs import (
    FILLING,
    GREY,
    HIDDEN_TEXT,
    NOISY,
    build,
    document_of,
    fax,
    flate,
    jpeg,
    rendered,
    saved,
)
from pikepdf import Dictionary, Name, String

from perfect_denoise.core.errors import FileError

BOX = "20 20 90 60 re f "
LINK = {"Subtype": Name.Link, "Rect": [0, 0, 99, 99]}
STENCIL = fax(NOISY, ImageMask=True)


def page_with(content=FILLING, scan=None, *, note=None, **entries):
    pdf = build(scan or fax(NOISY), content=content)
    on, off = (pdf.make_indirect(Dictionary(Type=Name.OCG, Name=name)) for name in ("on", "off"))
    pdf.Root.OCProperties = Dictionary(OCGs=[on, off], D=Dictionary(OFF=[off]))
    page = pdf.pages[0].obj
    resources, named = page.Resources, page.Resources.XObject
    resources.Properties = Dictionary(On=on, Off=off, Both=Dictionary(Type=Name.OCMD, OCGs=[off]))
    resources.ExtGState = {
        "/Faint": {"/ca": 0.01},
        "/Multiply": {"/BM": Name.Multiply},
        "/Plain": {"/ca": 1.0, "/BM": Name.Normal, "/SMask": Name("/None")},
    }
    form = {"Subtype": Name.Form, "BBox": [0, 0, 240, 160]}
    named.Part = pdf.make_stream(FILLING.encode(), **form | {"BBox": [30, 10, 200, 90]})
    named.Hidden = pdf.make_stream(FILLING.encode(), **form, OC=off)
    named.Box = pdf.make_stream(BOX.encode(), **form)
    named.Concealed = pdf.make_stream(
        NOISY.tobytes(), **flate(NOISY)[1] | {"Filter": []}, Subtype=Name.Image, OC=off
    )
    if note:
        page.Annots = [pdf.make_indirect(Dictionary(**note))]
    for key, value in entries.items():
        page[f"/{key}"] = value
    return saved(pdf)


def exported(data):
    with document_of(data) as document:
        (page,) = document.pages()
        return page.decode(), page.dpi


SHOWN = {
    "crop box": page_with(CropBox=[10, 48, 200, 150]),
    "crop box from any corner": page_with(CropBox=[200, 150, 10, 48]),
    "crop box over the edge": page_with(CropBox=[-50, 48, 200, 999]),
    "turned crop box": page_with(CropBox=[10, 48, 200, 150], Rotate=90),
    "mirrored scan": page_with("-240 0 0 -160 240 160 cm /I0 Do", CropBox=[10, 48, 200, 150]),
    "scan on its side": page_with("0 240 -160 0 160 0 cm /I0 Do", MediaBox=[5, 9, 150, 200]),
    "media box": page_with(MediaBox=[0, 0, 100, 100]),
    "margins": page_with(MediaBox=[-20, -30, 300, 200]),
    "clip": page_with("0 48 144 48 re W n " + FILLING),
    "two clips": page_with("0 48 144 48 re W n 50 0 m 240 0 l 240 70 l 50 70 l h W* n " + FILLING),
    "clip that has ended": page_with("q 0 0 m 9 9 l 0 9 l W n Q " + FILLING),
    "form's box": page_with("/Part Do"),
    "visible layer": page_with(f"/OC /On BDC {FILLING} EMC"),
    "after a hidden layer": page_with(f"/OC /Off BDC /P BMC EMC EMC /P <</A (Do)>> BDC {FILLING}"),
    "blending that has ended": page_with("/Faint gs /Multiply gs /Plain gs " + FILLING),
    "box beneath": page_with(BOX + FILLING + HIDDEN_TEXT),
    "stencil": page_with("0 0 0.3 rg " + FILLING, STENCIL),
    "name that is not text": page_with("/Device#ff cs /#e4 gs /#e4 Do " + FILLING),
    "link": page_with(note=LINK | {"Border": [0, 0, 0]}),
    "hidden note": page_with(note=LINK | {"Subtype": Name.Square, "F": 2}),
}
ALIKE = [Name.Indexed, Name.DeviceGray, 1, String(b"\xfe\xff")]
REFUSED = {
    "twice": page_with(FILLING + "1 0 0 1 0 160 cm " + FILLING, MediaBox=[0, 0, 240, 320]),
    "no image": page_with(BOX),
    "box on top": page_with(FILLING + BOX),
    "form on top": page_with("/Box Do " + FILLING + "/Box Do"),
    "inline image on top": page_with(FILLING + "BI /W 1 /H 1 /BPC 8 /CS /G ID x EI"),
    "box through a multiplied scan": page_with(BOX + "/Multiply gs " + FILLING),
    "box through a stencil": page_with(BOX + FILLING, STENCIL),
    "box beside a clipped scan": page_with(BOX + "0 99 240 61 re W n " + FILLING),
    "faint": page_with("/Faint gs " + FILLING),
    "hidden layer": page_with(f"/OC /Off BDC /P BMC EMC {FILLING} EMC"),
    "hidden by a combination": page_with(f"/OC /Both BDC {FILLING} EMC"),
    "hidden form": page_with("/Hidden Do"),
    "hidden image": page_with(FILLING.replace("I0", "Concealed")),
    "triangular clip": page_with("0 0 m 240 0 l 0 160 l W n " + FILLING),
    "clip with a hole": page_with("0 0 240 160 re 9 9 50 50 re W* n " + FILLING),
    "clip of text": page_with(HIDDEN_TEXT.replace("3 Tr", "7 Tr") + FILLING),
    "slant": page_with("240 20 -13 160 0 0 cm /I0 Do"),
    "off the page": page_with("1 0 0 1 500 0 cm " + FILLING),
    "white stencil": page_with("1 g " + FILLING, STENCIL),
    "white on white": page_with(scan=flate(NOISY, ColorSpace=ALIKE)),
    "colour key": page_with(scan=flate(NOISY, Mask=[0, 0])),
    "note": page_with(note=LINK | {"Subtype": Name.Square}),
    "link with a face": page_with(note=LINK | {"AP": {}}),
    "link with a wide border": page_with(note=LINK | {"Border": [0, 0, 50]}),
    "endless string": page_with(FILLING + "(" + BOX),
}


@pytest.mark.parametrize("name", SHOWN)
def test_the_image_is_what_the_page_shows(name):
    assert np.array_equal(exported(SHOWN[name])[0], rendered(SHOWN[name])[0] < 128)


@pytest.mark.parametrize("name", REFUSED)
def test_a_page_that_shows_anything_else_is_refused(name):
    with pytest.raises(FileError, match="page 1: it is not just one scan"):
        exported(REFUSED[name])


def test_each_grey_strip_is_cut_by_its_own_clip():
    strips = "q 240 0 0 80 0 80 cm /I0 Do Q 50 20 99 99 re W n 240 0 0 80 0 0 cm /I1 Do"
    data = saved(build(*map(jpeg, np.split(GREY, 2)), content=strips))
    assert np.abs(exported(data)[0] - rendered(data)[0].astype(int)).max() <= 2


def test_a_page_inherits_its_boxes_and_its_turn():
    pdf = build(fax(NOISY))
    tree, page = pdf.Root.Pages, pdf.pages[0].obj
    tree.CropBox, tree.Rotate, tree.Resources = [10, 48, 200, 150], 270, page.Resources
    del page.Resources
    assert np.array_equal(exported(saved(pdf))[0], rendered(saved(pdf))[0] < 128)


def test_the_resolution_counts_the_user_unit():
    ink, dpi = exported(page_with(UserUnit=4, CropBox=[0, 0, 240, 80]))
    assert (np.array_equal(ink, NOISY[80:]), dpi) == (True, (18, 18))
