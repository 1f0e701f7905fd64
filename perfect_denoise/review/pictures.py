"""Small pictures of a page before and after: the whole of it, and its likeliest losses."""

import base64
import io
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from PIL import Image

from ..core.arrays import Bits
from ..core.frame import Frame
from ..core.page import Dpi, Page
from ..core.result import Removal, Result
from ..core.tones import NEUTRAL, Picture, lightness
from ..imageops.warping import nearest
from ..imageops.windows import with_margin
from .entries import CloseUp, Pictures
from .maps import REMOVED

# How far a close-up reaches from the mark, down and across, in the input's pixels.
REACH = 40, 64
OUTSIDE = np.uint8(200)
# Of a whole page. A hundred pairs of them then fit on the review page.
LONG_SIDE, JPEG_QUALITY = 560, 55
# Of the input with what was cut away, which is shown if that is over this share of it.
UNCUT_SIDE, LEAST_CUT = 280, 0.01


def pictures_of(page: Page, result: Result) -> Pictures:
    """The result may be a whole multiple of the page's size. Its removals are in its own pixels."""
    uncut = ""
    if frame := result._frame:
        uncut = _uncut(page, frame, result.statistics.rotation or 0)
        planes = [
            nearest(plane, frame, NEUTRAL * page.is_grey)
            for plane in page.pixels.reshape(-1, *page.shape)
        ]
        page = replace(page, pixels=np.stack(planes) if page.is_colour else planes[0])
    height, width = page.shape
    wide, high = _fitted(page.shape, result.dpi, LONG_SIDE)
    tones = page.pixels if page.is_colour else [lightness(page.pixels)]
    before = _whole(tones, "YCbCr", (wide, high))
    after = _whole(np.atleast_3d(result.picture).transpose(2, 0, 1), "RGB", (wide, high))
    close_ups = tuple(_close_up(mark, page, result.image) for mark in result.removals)
    return Pictures(width, height, before, after, close_ups, uncut)


def _fitted(shape: tuple[int, ...], dpi: Dpi | None, long_side: int) -> tuple[int, int]:
    across, down = dpi or (1, 1)
    sides = shape[1] / across, shape[0] / down  # a fax's pixels are not square
    wide, high = (max(1, round(long_side * side / max(sides))) for side in sides)
    return wide, high


def _uncut(page: Page, frame: Frame, rotation: int) -> str:
    """Empty if the frame holds nearly all of the page."""
    size, (height, width) = _fitted(page.shape, page.dpi, UNCUT_SIDE), page.shape
    y, x = (np.indices(size[::-1]).reshape(2, -1) + 0.5) * [[height / size[1]], [width / size[0]]]
    places = frame.from_input(np.stack([x, y], 1))
    is_cut = ((places < 0) | (places > frame.shape[::-1])).any(1).reshape(size[::-1])
    if is_cut.mean() < LEAST_CUT:
        return ""
    grey = Image.fromarray(page.lightness()).resize(size, Image.Resampling.BOX)
    tones = np.atleast_3d(np.asarray(grey)).repeat(3, 2)
    tones[is_cut] = tones[is_cut] // 2 + np.array(REMOVED, np.uint8) // 2
    return _data_url(
        Image.fromarray(np.rot90(tones, -rotation // 90)), "jpeg", quality=JPEG_QUALITY
    )


def _whole(planes: Iterable[Picture], mode: str, size: tuple[int, int]) -> str:
    small = [Image.fromarray(plane).resize(size, Image.Resampling.BOX) for plane in planes]
    image = Image.merge(mode if len(small) == 3 else "L", small)
    return _data_url(image, "jpeg", quality=JPEG_QUALITY, optimize=True)


def _close_up(mark: Removal, page: Page, result: Bits) -> CloseUp:
    scale = len(result) // page.shape[0]
    row, column = mark.row // scale, mark.column // scale

    def png(plane: Picture, scale: int) -> str:
        tile = slice(scale * row, scale * (row + 1)), slice(scale * column, scale * (column + 1))
        reach, cut = scale * REACH[1], scale * (REACH[1] - REACH[0])
        inside = with_margin(np.broadcast_to(True, plane.shape), tile, reach)
        grey = np.where(inside, lightness(with_margin(plane, tile, reach)), OUTSIDE)
        return _data_url(Image.fromarray(grey[cut:-cut]), "png")

    before = page.pixels[0] if page.is_colour else page.pixels
    return CloseUp(mark.chance, row, column, png(before, 1), png(result, scale))


def _data_url(image: Image.Image, format: str, **options: object) -> str:
    image.save(file := io.BytesIO(), format, **options)
    return f"data:image/{format};base64,{base64.b64encode(file.getvalue()).decode()}"
