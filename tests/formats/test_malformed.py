"""Headers that lie. Each is refused at once, and not when time or memory has run out."""

import io
import struct
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from helpers import read_pages
from PIL import Image

from perfect_denoise.core.errors import FileError
from perfect_denoise.formats.netpbm import LONGEST_HEADER

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")
DATA = bytes([0, 255] * 32)
GREY = {256: 8, 257: 8, 258: 8, 259: 1, 262: 1, 273: 8, 277: 1, 279: len(DATA)}


def tiff(tags=(), *, again=(), data=DATA, pages=1, last_link_to=None):
    """The data is at byte 8. A tag's value is a number, or the count and the place of several."""
    entries = [*sorted((GREY | dict(tags)).items()), *again]
    values = ((code, *(v if isinstance(v, tuple) else (1, v))) for code, v in entries)
    directory = struct.pack("<H", len(entries))
    directory += b"".join(struct.pack("<HHII", code, 4, *value) for code, *value in values)
    starts = [8 + len(data) + page * (len(directory) + 4) for page in range(pages)]
    links = [
        struct.pack("<I", v) for v in [*starts, 0 if last_link_to is None else starts[last_link_to]]
    ]
    return b"II*\0" + links[0] + data + b"".join(directory + link for link in links[1:])


def read(data):
    Path("a").write_bytes(data)
    return read_pages("a", max_pixels=10_000)


def old_jpeg():
    Image.new("L", (3000, 3000)).save(file := io.BytesIO(), "JPEG")
    return tiff({259: 6, 279: file.tell()}, data=file.getvalue())


def overlapping_strips(count=9000):
    data = np.repeat([8, 8 * count], count).astype("<u4").tobytes()
    return tiff(
        {256: 1, 257: count, 278: 1, 273: (count, 8), 279: (count, 8 + 4 * count)}, data=data
    )


MALFORMED = {
    "a page that follows itself": lambda: tiff(last_link_to=0),
    "a long loop of pages": lambda: tiff(pages=150, last_link_to=120),
    "strips that are each the whole file": overlapping_strips,
    "a vast tile": lambda: tiff({259: 8, 322: 1 << 15, 323: 1 << 15, 324: 8, 325: 0, 33550: 1}),
    "thousands of channels": lambda: tiff({256: 99, 257: 99, 262: 2, 277: 60_000}),
    "a JPEG that is larger than its page": old_jpeg,
    "no rows": lambda: tiff({257: 0}),
    "netpbm of no size": lambda: b"P4 0 99999999999 ",
    "netpbm with no white": lambda: b"P5 1 1 0 \0",
    "netpbm with a hole": lambda: b"P4 8 1 \xf0" + bytes(LONGEST_HEADER) + b"the rest of a page",
}


@pytest.mark.parametrize("name", MALFORMED)
def test_it_is_refused_in_little_memory(name):
    assert len(read(tiff(pages=2))) == 2
    data = MALFORMED[name]()
    tracemalloc.start()
    try:
        with pytest.raises(FileError, match=r"damaged|unsupported"):
            read(data)
        assert tracemalloc.get_traced_memory()[1] < 5e6
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("again", [(256, 2000), (262, 8)])
@pytest.mark.parametrize("bits", [1, 8])
def test_a_repeated_tag_does_not_overrule_the_one_that_was_checked(again, bits):
    (plain,), (repeated,) = (read(tiff({258: bits}, again=more)) for more in ([], [again]))
    assert np.array_equal(plain.pixels, repeated.pixels)
