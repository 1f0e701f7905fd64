"""Images as a `Frame` shows them."""

from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from ..core.arrays import Bits, Bytes, Places, bands
from ..core.control import Control
from ..core.frame import UNDOING_STEPS, Frame, inverse
from ._warp import Mapping, cubic, turn, under
from .resampling import zoomed
from .windows import Image


def resampled(planes: Bytes, frame: Frame | None, zoom: Fraction, control: Control) -> Bytes:
    """Straightened and enlarged in one step, and then shrunk. No frame means the planes' own."""
    if frame is None:
        return control.call(lambda: zoomed(planes, zoom))
    frame = frame.scaled(zoom.numerator)
    result, source = np.empty((len(planes), *frame.shape), np.uint8), np.ascontiguousarray(planes)
    forward = Mapping(frame.matrix, frame.mesh, frame.shape)
    control.map(
        lambda rows: cubic(source, forward, result[:, rows], rows.start), bands(frame.shape)
    )
    return zoomed(result, Fraction(1, zoom.denominator))


def turned(image: Bits, frame: Frame, colour: bool) -> Bits:
    """The hairlines of this colour stay whole, and what was outside the image gets the other."""
    ink, result = np.ascontiguousarray(image == colour), np.zeros(frame.shape, np.bool_)
    forward = Mapping(frame.matrix, frame.mesh, frame.shape)
    back = Mapping(inverse(frame.matrix), frame.mesh, frame.shape, UNDOING_STEPS)
    turn(ink.view(np.uint8), forward, back, result.view(np.uint8))
    return result if colour else ~result


def nearest(image: Image, frame: Frame, outside: float) -> Image:
    """Each pixel takes the value under its middle."""
    result, flat = np.empty(frame.shape, image.dtype), image.reshape(-1)
    for rows, places in _places(image.shape, frame):
        result[rows] = flat.take(places)
        result[rows][places < 0] = outside
    return result  # type: ignore[return-value]


def beyond(shape: tuple[int, ...], frame: Frame) -> Bits:
    """The pixels of a frame that lie outside an image of this shape."""
    if frame.mesh is not None:
        return np.concatenate([places < 0 for _, places in _places(shape, frame)])
    height, width = frame.shape
    x, y, depth = frame.matrix
    first, last = np.zeros(height), np.full(height, float(width))
    # Each edge of the image cuts every row at one place.
    for slope, per_row, offset in (x, y, shape[1] * depth - x, shape[0] * depth - y):
        cut = -(per_row * (np.arange(height) + 0.5) + offset) / (slope or 1e-12)
        first, last = (
            (np.maximum(first, cut), last) if slope >= 0 else (first, np.minimum(last, cut))
        )
    across = np.arange(width, dtype=np.float32) + np.float32(0.5)
    return (across < first[:, None].astype(np.float32)) | (
        across > last[:, None].astype(np.float32)
    )


def _places(shape: tuple[int, ...], frame: Frame) -> Iterator[tuple[slice, Places]]:
    forward = Mapping(frame.matrix, frame.mesh, frame.shape)
    for rows in bands(frame.shape, 1 << 15):
        places = np.empty((rows.stop - rows.start, frame.shape[1]), np.intp)
        under(forward, shape[0], shape[1], places, rows.start)
        yield rows, places
