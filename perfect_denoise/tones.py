"""From numbers of any depth to a picture: ink where it has two tones, and 8-bit grey otherwise."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .arrays import Bits, Bytes, Counts, bands, histogram
from .errors import UsageError
from .model import check_shape

# True is black; or 0 is black and 255 is white.
Picture = Bits | Bytes

LABEL_LIMIT = 16


def as_picture(image: ArrayLike) -> Picture:
    """Booleans are ink. Among numbers, the lower are darker."""
    values = np.asarray(image)
    check_shape(values.shape)
    if values.dtype == np.bool_:
        # Pillow's True is the byte 255, and the kernels need 1.
        as_bytes = values.view(np.uint8)
        return np.ascontiguousarray(values if as_bytes.max() <= 1 else as_bytes != 0)
    if values.dtype.kind not in "uif":
        raise UsageError(f"an image must hold booleans or real numbers, not {values.dtype}")
    darkest, lightest = values.min().item(), values.max().item()
    if not 0 <= darkest <= lightest < math.inf:
        raise UsageError("grey values must be finite and not negative; for spins, pass spins > 0")
    is_mask = values.dtype.kind != "f" and lightest < LABEL_LIMIT
    if darkest == lightest:
        white = 1 if is_mask else _white_for(values, lightest)
        return np.full(values.shape, darkest < white / 2)
    if not any(((values[r] > darkest) & (values[r] < lightest)).any() for r in bands(values.shape)):
        return np.ascontiguousarray(values == darkest)
    if is_mask:
        raise UsageError("this is a label mask with more than two labels; extract one label first")
    grey = _eight_bits(values, _white_for(values, lightest))
    tones = split_tones(grey)
    return grey <= tones.cut if tones.are_pure else grey


def as_ink(picture: Picture) -> Bits:
    """Cut a grey picture at one threshold."""
    if picture.dtype == np.bool_:
        return picture.view(np.bool_)
    grey = picture.view(np.uint8)
    tones = split_tones(grey)
    return grey <= (tones.cut if tones.are_distinct else 127)


class Tones(NamedTuple):
    cut: int
    # Whether there is more to the picture than noise about one tone.
    are_distinct: bool
    # Whether it is two tones and a little compression noise, with next to nothing in between.
    are_pure: bool


class Split(NamedTuple):
    """The values up to `cut`, and those above it: their means, and the variance within them."""

    cut: int
    dark: float
    light: float
    within: float


def otsu(counts: Counts) -> Split:
    """The cut of a histogram with most variance between its two sides (Otsu, 1979)."""
    values = np.arange(len(counts))
    below, moment = counts.cumsum(), (counts * values).cumsum()
    above = below[-1] - below
    dark, light = moment / np.maximum(below, 1), (moment[-1] - moment) / np.maximum(above, 1)
    between = (light - dark) ** 2 * below * above / float(below[-1]) ** 2
    variance = (counts * (values - moment[-1] / below[-1]) ** 2).sum() / below[-1]
    cut = int(between.argmax()) if between.any() else int(counts.argmax())
    return Split(cut, dark[cut], max(dark[cut], light[cut]), variance - between[cut])


def split_tones(grey: Bytes) -> Tones:
    counts = histogram(grey)
    cut, dark, light, within = otsu(counts)
    gap, middle = light - dark, (light + dark) / 2
    apart = gap >= 8 and gap**2 > 36 * within
    # Faint strokes are further from both tones than noise or compression would put a pixel.
    between = max(gap / 6, min(0.32 * gap, gap / 2 - 3.5 * math.sqrt(max(within, 0))))
    undecided = counts[abs(np.arange(256) - middle) < between].sum()
    pure = apart and undecided < 0.01 * min(counts[: cut + 1].sum(), counts[cut + 1 :].sum())
    return Tones(int(middle), bool(apart or gap > 24), bool(pure))


def _white_for(values: NDArray[Any], lightest: float) -> float:
    """The top of the range in use, since 12 bits are often stored in 16."""
    if values.dtype.kind == "f" and lightest < 2:
        return max(1, lightest)
    return max(255, (1 << int(lightest).bit_length()) - 1)


def _eight_bits(values: NDArray[Any], white: float) -> Bytes:
    if values.dtype == np.uint8:
        return np.ascontiguousarray(values)
    grey = np.empty(values.shape, np.uint8)
    for rows in bands(values.shape):
        grey[rows] = np.rint(values[rows] * (255 / white))
    return grey
