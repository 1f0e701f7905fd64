"""Finds the damage that Pillow lets pass, which would otherwise come out as a wrong page."""

import os
import re
import tempfile
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

from PIL import Image

from ..errors import FileError

FILL_ORDER, STRIP_OFFSETS, STRIP_SIZES, TILE_OFFSETS, TILE_SIZES = 266, 273, 279, 324, 325
GROUP_4_END = "000000000001" * 2
DECODER_COMPLAINT = re.compile(rb"^\w*(?:Decode\w*|Strip|Tile): .*", re.MULTILINE)
_STDERR_LOCK = threading.Lock()


def count_frames(image: Image.Image) -> int:
    """A TIFF cut off within its tags only draws a warning, and seems to have fewer pages."""
    with warnings.catch_warnings():
        if image.format == "TIFF":
            warnings.filterwarnings("error", "(Possibly c|C)orrupt EXIF|Truncated File")
        return int(getattr(image, "n_frames", 1))


def load(image: Image.Image, file: IO[bytes]) -> None:
    if image.format == "TIFF":
        if image.info["compression"] == "group4":
            _check_group_4_ends(image.tag_v2, file)  # type: ignore[attr-defined]
        with _hearing_libtiff():
            image.load()
    elif image.format == "PNG" and not image.tell():
        _load_png(image, file)
    else:
        image.load()


def _check_group_4_ends(tags: Any, file: IO[bytes]) -> None:
    """A short strip decodes without complaint, with its missing rows white."""
    offsets = tags.get(STRIP_OFFSETS) or tags[TILE_OFFSETS]
    for offset, size in zip(offsets, tags.get(STRIP_SIZES) or tags[TILE_SIZES], strict=True):
        file.seek(offset)
        order = -1 if tags.get(FILL_ORDER) == 2 else 1
        last_bytes = file.read(size).rstrip(b"\0")[-16:]
        if GROUP_4_END not in "".join(f"{byte:08b}"[::order] for byte in last_bytes):
            raise FileError("the Group 4 data is cut off")


@contextmanager
def _hearing_libtiff() -> Iterator[None]:
    """libtiff tells of a bad code word only by writing to descriptor 2."""
    with _STDERR_LOCK, tempfile.TemporaryFile() as heard:
        stderr = os.dup(2)
        os.dup2(heard.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(stderr, 2)
            os.close(stderr)
        heard.seek(0)
        if complaint := DECODER_COMPLAINT.search(heard.read(1 << 16)):
            raise FileError(f"the image data is damaged ({complaint[0].decode(errors='replace')})")


def _load_png(image: Image.Image, file: IO[bytes]) -> None:
    """A stream that ends early leaves the last rows as they were: zero. If they are zero, decoding
    over another value shows whether they were ever written."""
    is_16_bit_colour = str(image.tile[0].args).startswith(("RGB;16", "RGBA;16", "LA;16"))  # type: ignore[attr-defined]
    image.load()
    if is_16_bit_colour and not image.convert("L").getbbox():
        raise FileError("16-bit colour this dark cannot be read; save it as 16-bit grey")
    last_rows = 0, max(0, image.height - 2), image.width, image.height
    rows = image.crop(last_rows).tobytes()
    if not any(rows[: len(rows) // 2]) or not any(rows[len(rows) // 2 :]):
        again = Image.open(file, formats=["PNG"])
        again.im = Image.new(image.mode, image.size, 1).im
        if again.crop(last_rows).tobytes() != rows:
            raise FileError("the image data ends before the last row")
