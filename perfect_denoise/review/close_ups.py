"""Small pictures of one removal, before and after."""

import io
from typing import NamedTuple

import numpy as np
from PIL import Image

from ..core.arrays import Bits, Bytes
from ..core.page import Page
from ..core.result import Removal
from ..core.tones import Picture, lightness
from ..imageops.windows import with_margin

# How far a close-up reaches from the mark, down and across.
REACH = 40, 64


class CloseUp(NamedTuple):
    """`before` and `after` are PNG files, with the mark in the middle."""

    removal: Removal
    before: bytes
    after: bytes


def close_up(removal: Removal, page: Page, result: Bits) -> CloseUp:
    def png(image: Picture) -> bytes:
        plane = image[0] if image.ndim == 3 else image
        tile = slice(removal.row, removal.row + 1), slice(removal.column, removal.column + 1)
        inside = with_margin(np.broadcast_to(True, plane.shape), tile, REACH[1])
        grey: Bytes = np.where(inside, lightness(with_margin(plane, tile, REACH[1])), np.uint8(200))
        cut = REACH[1] - REACH[0]
        Image.fromarray(grey[cut:-cut]).save(file := io.BytesIO(), "PNG")
        return file.getvalue()

    return CloseUp(removal, png(page.pixels), png(result))
