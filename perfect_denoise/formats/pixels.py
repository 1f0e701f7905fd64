"""Decoded values of any depth and number of channels, as a picture."""

import io

import numpy as np

from ..core.arrays import Values, bands, is_mostly_black
from ..core.errors import FileError
from ..core.tones import LABEL_LIMIT, Picture, as_picture, colour_planes, eight_bits, from_planes
from .source import reading


@reading()
def picture_of(values: Values, may_be_labels: bool = True, keeps_colour: bool = False) -> Picture:
    """Unless it `may_be_labels`, as a JPEG cannot, grey with only low values is a dark picture."""
    if not may_be_labels and values.dtype == np.uint8 and values.max() < LABEL_LIMIT:
        values = np.atleast_3d(values)
    if values.ndim == 2:
        return as_picture(values - np.float32(values.min()) if values.min() < 0 else values)
    has_alpha = values.shape[2] in (2, 4)
    colours = eight_bits(values[..., : -1 if has_alpha else 3])
    alpha = eight_bits(values[..., -1]) if has_alpha else np.full((1, 1), 255, np.uint8)
    planes = np.empty((3, *values.shape[:2]), np.uint8)
    for rows in bands(values.shape):
        band = colours[rows]
        if has_alpha:
            darkness = (255 - band) * alpha[rows, :, None].astype(np.uint16)
            band = 255 - ((darkness + 127) // 255).astype(np.uint8)
        planes[:, rows] = colour_planes(np.broadcast_to(band, (*band.shape[:2], 3)))
    if planes[0].min() < planes[0].max() or (keeps_colour and np.ptp(planes, (1, 2)).any()):
        return from_planes(planes, keeps_colour)
    # White on a transparent ground, or two colours of one lightness, would come out blank. There
    # the opaque part, or else the scarcer colour, is the ink.
    if alpha.min() < alpha.max():
        return alpha > (int(alpha.min()) + int(alpha.max())) // 2
    for channel in np.moveaxis(colours, 2, 0) if alpha.max() else ():
        if int(channel.max()) - int(channel.min()) > LABEL_LIMIT:
            ink = channel > (int(channel.min()) + int(channel.max())) // 2
            return np.ascontiguousarray(~ink if is_mostly_black(ink) else ink)
    return np.full(values.shape[:2], planes[0, 0, 0] < 128)


def in_srgb(values: Values, profile: bytes) -> Values:
    """Grey or RGB, with any opacity, from the colours of an ICC profile. A profile of another kind
    has been applied in decoding, or else does not fit, and viewers pass over it too."""
    from PIL import Image, ImageCms  # slow to import

    mode, channels = ("RGB", 3) if values.ndim == 3 and values.shape[2] > 2 else ("L", 1)
    if profile[16:20] != {"RGB": b"RGB ", "L": b"GRAY"}[mode] or values.dtype.kind != "u":
        return values
    try:
        change = ImageCms.buildTransform(
            io.BytesIO(profile), ImageCms.createProfile("sRGB"), mode, "RGB"
        )
    except (ImageCms.PyCMSError, OSError):
        raise FileError("its colour profile is damaged") from None
    values = np.array(eight_bits(values))
    colours = np.atleast_3d(values)[..., :channels]
    for rows in bands(values.shape):
        band = Image.frombytes(mode, colours[rows].shape[1::-1], colours[rows].tobytes())
        colours[rows] = np.asarray(change.apply(band))[..., :channels]
    return values
