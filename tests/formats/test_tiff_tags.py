"""What a TIFF's result keeps of its tags, and what it must not."""

import json
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import tifffile
from folders import TRUTH, statuses
from helpers import flip, run, save
from PIL import Image

from perfect_denoise.formats.xml_metadata import ome_for_result, xmp_for_result

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")
NOISY = flip(TRUTH, 0.05)
PLAIN = "--beta", 1, "--phi", 1.4
TEXTS = {
    269: "Ledger",
    270: "Box 12, folder 3",
    271: "Maker",
    272: "Model 4",
    285: "recto",
    306: "2020:01:02 03:04:05",
    315: "Records office",
    33432: "CC0",
}
XMP = """<?xpacket begin="" id="W5M0MpCehiHzreSzNTczkc9d"?>
<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="r" xmlns:dc="d" xmlns:e="e" xmlns:tiff="t">
<rdf:Description dc:source="Café, GPS survey" {}>{}<dc:title>Ledger</dc:title></rdf:Description>
</rdf:RDF></x:xmpmeta><?xpacket end="w"?>"""
LOCATED = XMP.format('e:GPSLatitude="51,30.7N"', "<e:GPSLongitude>0,7.6W</e:GPSLongitude>")
OME = (
    '<?xml version="1.0" encoding="UTF-8"?><OME xmlns="http://www.openmicroscopy.org/Schemas/OME/'
    '2016-06" UUID="urn:uuid:1"><Image ID="Image:0"><Pixels DimensionOrder="XYZCT" ID="Pixels:0" '
    'PhysicalSizeX="0.5" SizeC="1" SizeT="1" SizeX="160" SizeY="100" SizeZ="2" Type="uint8">'
    '<TiffData IFD="0"><UUID FileName="noisy.ome.tif">urn:uuid:1</UUID></TiffData>'
    '<TiffData FirstZ="1" IFD="1"><UUID FileName="noisy.ome.tif">urn:uuid:{}</UUID></TiffData>'
    "</Pixels></Image></OME>"
)


def tags_of(path):
    with Image.open(path) as image:
        return dict(image.tag_v2)


@pytest.mark.parametrize(
    "pixels",
    [NOISY, NOISY * np.uint8(3), np.where(NOISY[..., None], [40] * 3, [220] * 3).astype(np.uint8)],
    ids=["bilevel", "mask", "colour"],
)
def test_descriptive_tags_are_kept_and_the_result_still_counts_as_done(pixels):
    blobs = {700: b"<x:xmpmeta>%b</x:xmpmeta>" % (b" " * 9000), 40091: "Title\0".encode("utf-16le")}
    save(Path("in/a.tif"), pixels, tiffinfo={**TEXTS, **blobs, 297: (0, 1)})
    words = "denoise", "in", "-o", "out", *PLAIN
    run(*words)
    kept = tags_of("out/a.tif")
    assert (TEXTS | blobs | {297: (0, 1)}).items() <= kept.items()
    assert json.loads(kept[305])["kind"] == "result"
    assert not statuses(*words)
    assert statuses(*words, "--seed", 1) == {"in/a.tif": "ok"}


def test_a_second_cleaning_keeps_the_tags_and_not_the_first_stamp():
    save(Path("a.tif"), NOISY, software="Scanner 1")
    run("denoise", "a.tif", "-o", "b.tif", *PLAIN)
    run("denoise", "b.tif", "-o", "c.tif", *PLAIN)
    assert tags_of("c.tif")[305] == "Scanner 1"
    assert json.loads(tags_of("c.tif")[270])["exact"]
    assert Path("c.tif").read_bytes().count(b"input_sha256") == 1


def test_each_page_keeps_its_own_tags_whatever_its_kind():
    with tifffile.TiffWriter("a.tif", byteorder=">") as tiff:
        tiff.write(NOISY, description="front", metadata=None)
        tiff.write(NOISY * np.uint16(300), description="back", metadata=None)
    run("denoise", "a.tif", "-o", "b.tif", *PLAIN)
    with tifffile.TiffFile("b.tif") as tiff:
        assert [page.description for page in tiff.pages] == ["front", "back"]


def test_a_description_of_the_pixels_does_not_outlive_them():
    tifffile.imwrite("a.tif", NOISY * np.uint8(255), imagej=True)
    run("denoise", "a.tif", "-o", "b.tif", "--bilevel", *PLAIN)
    assert b"ImageJ" not in Path("b.tif").read_bytes()


def test_a_cameras_location_is_not_copied():
    tags = {**TEXTS, 700: LOCATED.encode(), 34853: {1: "N", 2: (51.0, 30.0, 42.0)}}
    assert 34853 in tags_of(save(Path("a.tif"), NOISY, tiffinfo=tags))
    run("denoise", "a.tif", "-o", "b.tif", *PLAIN)
    kept = tags_of("b.tif")
    assert 34853 not in kept
    assert ElementTree.canonicalize(kept[700]) == ElementTree.canonicalize(XMP.format("", ""))


@pytest.mark.parametrize(
    "xmp",
    [
        LOCATED.encode("utf-16"),
        LOCATED.encode("utf-16le"),
        LOCATED.encode()[:-40],
        LOCATED.encode() + b"\0\0",
        b'<!DOCTYPE a [<!ENTITY b "51,30">]><a GPSLatitude="&b;"/>',
        XMP.format('dji:GpsLatitude="51,30"', "").encode(),
    ],
)
def test_no_way_of_writing_xmp_lets_a_location_through(xmp):
    assert b"51,30" not in (xmp_for_result(xmp) or b"").replace(b"\0", b"")


def test_xmp_does_not_turn_the_result_again():
    xmp = XMP.format('tiff:Orientation="6"', "").encode()
    save(Path("a.tif"), NOISY, tiffinfo={274: 6, 700: xmp})
    run("denoise", "a.tif", "-o", "b.tif", *PLAIN)
    with Image.open("b.tif") as image:
        assert (image.getexif().get(274), image.size) == (None, NOISY.shape)


def test_an_ome_tiff_points_at_its_own_planes():
    stack = np.stack([NOISY, ~NOISY]).astype(np.uint8)
    tifffile.imwrite("noisy.ome.tif", stack, description=OME.format(1), metadata=None)
    run("denoise", "noisy.ome.tif", "-o", "clean.ome.tif", *PLAIN)
    with tifffile.TiffFile("clean.ome.tif") as tiff:
        assert "noisy" not in tiff.ome_metadata and 'PhysicalSizeX="0.5"' in tiff.ome_metadata
        assert (tiff.series[0].kind, tiff.series[0].axes) == ("ome", "ZYX")
        assert (tiff.asarray()[0] != TRUTH).sum() < (NOISY != TRUTH).sum() / 2


@pytest.mark.parametrize(
    "ome",
    [
        OME.format(2),
        '<OME><BinaryOnly MetadataFile="noisy.companion.ome" UUID="urn:uuid:2"/></OME>',
    ],
)
def test_a_description_that_leads_to_other_files_is_dropped(ome):
    assert ome_for_result(ome.encode()) is None
