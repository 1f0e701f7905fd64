"""A decoded image of any mode, as a picture."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ..arrays import bands, is_mostly_black
from ..tones import LABEL_LIMIT, Picture, as_picture, colour_planes, from_planes

PHOTOMETRIC, SAMPLE_FORMAT = 262, 339
WHITE_IS_ZERO, SIGNED = 0, (2,)


def picture_of(image: Image.Image) -> Picture:
    tags = getattr(image, "tag_v2", {})
    if image.mode.startswith(("I", "F")) or tags.get(SAMPLE_FORMAT) == SIGNED:
        return as_picture(_deep_grey(image, tags))
    if image.mode == "1" and not image.has_transparency_data:
        return _by_bands(image, lambda band: ~np.asarray(band))
    if image.mode == "L":
        return as_picture(_by_bands(image, lambda band: np.asarray(_on_white(band).convert("L"))))
    planes = _by_bands(image, _planes_of)
    if planes[0].min() == planes[0].max():
        return _ink_of_equal_lightness(image, bool(planes[0, 0, 0] < 128))
    return from_planes(planes)


def _by_bands(image: Image.Image, read: Callable[[Image.Image], NDArray[Any]]) -> NDArray[Any]:
    """Converting the whole image at once would take several copies of it."""
    corner = read(image.crop((0, 0, 1, 1)))
    whole = np.empty((*corner.shape[:-2], image.height, image.width), corner.dtype)
    for rows in bands(whole.shape[-2:]):
        whole[..., rows, :] = read(image.crop((0, rows.start, image.width, rows.stop)))
    return whole


def _on_white(band: Image.Image) -> Image.Image:
    if band.has_transparency_data:
        return Image.alpha_composite(Image.new("RGBA", band.size, "white"), band.convert("RGBA"))
    return band


def _planes_of(band: Image.Image) -> NDArray[Any]:
    return colour_planes(np.asarray(_on_white(band).convert("RGB")))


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
