"""Three decoders read our JBIG2 as the very pixels that went in."""

import struct

import numpy as np
import pytest
from pdfs import NOISY, TRUTH, build, by_poppler, group4, image, jbig2, rendered, saved
from pikepdf import Name

from perfect_denoise.core.errors import FileError
from perfect_denoise.formats.pdf.images import decode
from perfect_denoise.formats.pdf.jbig2 import checked_width, encode, patched, segments


def check_read_as(stream, ink):
    height, width = ink.shape
    scan = image(stream, ink.shape, Filter=Name.JBIG2Decode)
    size = max(width, 3), max(height, 3)
    pdf = build(scan, content=f"{width} 0 0 {height} 0 {size[1] - height} cm /I0 Do", size=size)
    assert np.array_equal(decode(pdf.pages[0].Resources.XObject.I0), ink)
    assert np.array_equal(rendered(saved(pdf))[0][:height, :width] < 128, ink)
    assert np.array_equal(by_poppler(saved(pdf))[0], ink)


def segment(number, kind, data, size=None):
    return struct.pack(">IBBBI", number, kind, 0, 1, len(data) if size is None else size) + data


@pytest.mark.parametrize("shape", [(1, 1), (1, 70), (70, 1), (2, 3), (31, 8), (33, 65), (400, 601)])
@pytest.mark.parametrize("share", [0, 0.002, 0.1, 0.5, 0.97, 1])
def test_any_bitmap_is_kept_exactly(shape, share):
    ink = np.random.default_rng(1).random(shape) < share
    check_read_as(encode(ink), ink)


def test_writing_takes_less_room_than_in_group_4():
    page = np.tile(TRUTH, (4, 4))
    check_read_as(encode(page), page)
    assert len(encode(page)) < 0.8 * len(group4(page))


def in_stripes(ink):
    """Of a page whose height is unstated, with every kind of ending."""
    parts = [segment(0, 48, struct.pack(">4IBH", ink.shape[1], 2**32 - 1, 0, 0, 0, 0x8000 | 80))]
    for top in (0, 80):
        place = struct.pack(">4I", ink.shape[1], 80, 0, top)
        parts.append(segment(len(parts), 38, place + b"\0\1" + group4(ink[top : top + 80])))
        parts.append(segment(len(parts), 50, struct.pack(">I", top + 79)))
    return b"".join([*parts, segment(5, 49, b""), segment(6, 51, b"")])


@pytest.mark.parametrize("coder", [jbig2, encode, in_stripes])
def test_changes_can_follow_any_stream_and_each_other(coder):
    changes = np.zeros_like(NOISY)
    changes[17:99, 13:200] = (NOISY ^ TRUTH)[17:99, 13:200]
    once = patched(coder(NOISY), b"", changes)
    check_read_as(once, NOISY ^ changes)
    check_read_as(patched(once, b"", NOISY ^ changes ^ TRUTH), TRUTH)


def test_a_region_of_unstated_length_is_measured_and_its_cut_is_seen():
    page, region = segments(encode(TRUTH))
    data = region.data + struct.pack(">I", len(TRUTH))
    stream = page.header + page.data + segment(1, 38, data, size=2**32 - 1)
    assert [found.data for found in segments(stream + segment(2, 49, b""))][1:] == [data, b""]
    with pytest.raises(FileError, match="cut off"):
        list(segments(stream[:-40]))


@pytest.mark.parametrize(
    ("stream", "fault"),
    [
        (segment(0, 48, struct.pack(">4IBH", 60000, 60000, 0, 0, 0, 0)), "limit"),
        (encode(TRUTH) + segment(2, 38, struct.pack(">4IH", 60000, 60000, 0, 0, 1)), "limit"),
        (encode(TRUTH) + 99 * segment(2, 38, struct.pack(">4IH", 2000, 2000, 0, 0, 1)), "limit"),
        (encode(TRUTH) + 100_000 * segment(2, 62, b"x"), "limit"),
        (segment(0, 48, b"short"), "damaged"),
        (struct.pack(">IBI", 0, 48, 2**32 - 1), "damaged"),
        (b"", "damaged"),
        (encode(TRUTH) + segment(2**32 - 1, 62, b"x"), "damaged"),
    ],
    ids=[
        "page",
        "region",
        "regions",
        "segments",
        "short page",
        "references",
        "empty",
        "last number",
    ],
)
def test_a_stream_that_asks_too_much_or_says_too_little_is_not_decoded(stream, fault):
    with pytest.raises(FileError, match=fault):
        checked_width(stream, b"", *TRUTH.shape[::-1])
