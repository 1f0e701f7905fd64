"""A decoded image of any mode, as a picture."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ..arrays import bands, is_mostly_black
from ..tones import LABEL_LIMIT, Picture, as_picture

PHOTOMETRIC, SAMPLE_FORMAT = 262, 339
WHITE_IS_ZERO, SIGNED = 0, (2,)


def picture_of(image: Image.Image) -> Picture:
    tags = getattr(image, "tag_v2", {})
    if image.mode.startswith(("I", "F")) or tags.get(SAMPLE_FORMAT) == SIGNED:
        return as_picture(_deep_grey(image, tags))
    if image.mode == "1" and not image.has_transparency_data:
        return _by_bands(image, lambda band: ~np.asarray(band))
    grey = _by_bands(image, _on_white_paper)
    if image.mode == "L":
        return as_picture(grey)
    if grey.min() == grey.max():
        return _ink_of_equal_lightness(image, bool(grey[0, 0] < 128))
    if grey.max() < LABEL_LIMIT:
        grey *= 16  # a dark picture, since only plain grey can be a label mask
    return as_picture(grey)


def _by_bands(image: Image.Image, read: Callable[[Image.Image], NDArray[Any]]) -> NDArray[Any]:
    """Converting the whole image at once would take several copies of it."""
    whole = np.empty((image.height, image.width), read(image.crop((0, 0, 1, 1))).dtype)
    for rows in bands(whole.shape):
        whole[rows] = read(image.crop((0, rows.start, image.width, rows.stop)))
    return whole


def _on_white_paper(band: Image.Image) -> NDArray[Any]:
    if band.has_transparency_data:
        band = Image.alpha_composite(Image.new("RGBA", band.size, "white"), band.convert("RGBA"))
    return np.asarray(band.getchannel("L") if band.mode == "LAB" else band.convert("L"))


def _deep_grey(image: Image.Image, tags: Any) -> NDArray[Any]:
    values = _by_bands(image, np.asarray)
    if image.mode == "L":
        values ^= 128  # Pillow hands over signed bytes as if they were unsigned
    if "transparency" in image.info:
        values[values == image.info["transparency"]] = 65535
    if values.min() < 0:
        values = values.astype(np.float32) - values.min()
    if tags.get(PHOTOMETRIC) == WHITE_IS_ZERO and image.mode != "L":
        np.subtract(max(values.max(), 1 if image.mode == "F" else 65535), values, out=values)
    return values


def _ink_of_equal_lightness(image: Image.Image, is_dark: bool) -> Picture:
    """White on a transparent ground, or two colours of one lightness, would come out blank. There
    the opaque part, or else the scarcer colour, is the ink."""
    channels = image.convert("RGBA")
    alpha = np.asarray(channels.getchannel("A"))
    if alpha.min() < alpha.max():
        return alpha > (int(alpha.min()) + int(alpha.max())) // 2
    for name in "RGB" if alpha.max() else "":
        values = np.asarray(channels.getchannel(name))
        if int(values.max()) - int(values.min()) > LABEL_LIMIT:
            ink = values > (int(values.min()) + int(values.max())) // 2
            return ~ink if is_mostly_black(ink) else ink
    return np.full(alpha.shape, is_dark)
