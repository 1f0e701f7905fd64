"""Planes of bytes at other sizes. Pillow resamples in integers, so every machine agrees."""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np
from PIL import Image

from ..core.arrays import Bytes, bands


def zoomed(planes: Bytes, zoom: Fraction) -> Bytes:
    """Enlarged by the numerator, and then shrunk by the denominator. Sides are rounded up."""
    if zoom == 1:
        return planes
    result = np.empty((len(planes), *zoomed_shape(planes.shape[1:], zoom)), np.uint8)
    for plane, target in zip(planes, result, strict=True):
        image = Image.fromarray(plane)
        if zoom.numerator > 1:
            size = zoom.numerator * image.width, zoom.numerator * image.height
            image = image.resize(size, Image.Resampling.BICUBIC)
        target[:] = image.reduce(zoom.denominator) if zoom.denominator > 1 else image
    return result


def resized(plane: Bytes, shape: tuple[int, ...]) -> Bytes:
    image = Image.fromarray(plane).resize(
        (shape[1], shape[0]), Image.Resampling.BILINEAR, None, 1.5
    )
    return np.asarray(image)


def mapped(plane: Bytes, table: Sequence[int]) -> Bytes:
    """Each byte replaced by its entry, in place. This is far quicker than numpy's `take`."""
    entries = bytes(table)
    for rows in bands(plane.shape):
        band = plane[rows]
        band[:] = np.frombuffer(band.tobytes().translate(entries), np.uint8).reshape(band.shape)
    return plane


def zoomed_shape(shape: tuple[int, ...], zoom: Fraction) -> tuple[int, ...]:
    return tuple(-(-side * zoom.numerator // zoom.denominator) for side in shape)
