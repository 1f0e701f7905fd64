"""From numbers of any depth to a picture: ink where it has two tones, and bytes otherwise."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from ._pixels import colour_planes as colour_planes
from .arrays import Bits, Bytes, Counts, Floats, bands, histogram
from .errors import Argument, UsageError
from .model import check_shape

# Ink, where True is black; grey, where 0 is black and 255 is white; the three `colour_planes`; or
# a map of P(object), as floats.
Picture = Bits | Bytes | Floats

LABEL_LIMIT = 16
# What the two planes of colour hold for a grey.
NEUTRAL = 128
# Compression disturbs the blocks of this side that hold an edge, and their neighbours. Elsewhere,
# a range of tones past this many grey levels, and deviations of the noise, is a faint mark.
JPEG_BLOCK, FAINT_LEVELS, FAINT_DEVIATIONS = 16, 14, 10
FEW_TONES, FEWEST_MEANT = 8, 10
# A page with nothing darker than this may be blank paper.
PALE = 150


def as_picture(values: NDArray[Any], keeps_colour: bool = False) -> Picture:
    """Booleans are ink. Among numbers, the lower are darker. Three bytes a pixel are RGB."""
    if values.ndim == 3 and values.shape[2] == 3 and values.dtype == np.uint8:
        check_shape(values.shape[:2])
        return from_planes(colour_planes(values), keeps_colour)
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
    are_small = values.dtype.kind != "f" and lightest < LABEL_LIMIT
    if darkest == lightest:
        white = 1 if are_small else _white_for(values, lightest)
        return np.full(values.shape, darkest < white / 2)
    if values.dtype == np.uint8 and _is_pale_sheet(values, darkest):
        return np.ascontiguousarray(values)
    if not any(((values[r] > darkest) & (values[r] < lightest)).any() for r in bands(values.shape)):
        return np.ascontiguousarray(values == darkest)
    if are_small:
        raise UsageError(
            "this has more than two labels, which only ", Argument("model", "labels"), " cleans"
        )
    grey = np.ascontiguousarray(eight_bits(values))
    tones = split_tones(grey)
    return grey <= tones.cut if tones.are_pure and not _has_faint_marks(grey, grey, tones) else grey


def from_planes(planes: Bytes, keeps_colour: bool) -> Picture:
    """The picture, without its colour if that says nothing more than its lightness. One that is to
    keep its colour loses it only if it has next to none."""
    if (
        keeps_colour
        and max(NEUTRAL - int(planes[1:].min()), int(planes[1:].max()) - NEUTRAL) > FAINT_LEVELS
    ):
        return planes
    light, is_grey = planes[0], bool(planes[1:].min() == planes[1:].max() == NEUTRAL)
    if light.max() < LABEL_LIMIT and light.min() < light.max():
        light *= 16  # a dark picture, since only plain grey can be a label mask
    picture = as_picture(light) if light.min() < light.max() else light < 128
    if picture.dtype == np.uint8:
        return picture.copy() if is_grey else planes
    if is_grey or not any(_has_faint_marks(hue, light, split_tones(light)) for hue in planes[1:]):
        return picture
    return planes


def lightness(picture: Picture) -> Bytes:
    if picture.dtype == np.bool_:
        return ~picture.view(np.bool_) * np.uint8(255)
    if picture.dtype == np.float32:
        return (255 - 255 * picture).astype(np.uint8)
    return picture[0] if picture.ndim == 3 else picture.view(np.uint8)


def as_ink(picture: Picture) -> Bits:
    """Cut a grey picture at one threshold."""
    if picture.dtype == np.bool_:
        return picture.view(np.bool_)
    if picture.dtype == np.float32:
        return picture > 0.5
    grey = lightness(picture)
    tones = split_tones(grey)
    return grey <= (tones.cut if tones.are_distinct else 127)


class Tones(NamedTuple):
    cut: int
    # Whether there is more to the picture than noise about one tone.
    are_distinct: bool
    # Whether it is two tones and a little compression noise, with next to nothing in between.
    are_pure: bool
    deviation: float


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
    # Compression leaves many tones, so among few each was meant, unless it is a mere speck.
    if np.count_nonzero(counts) <= FEW_TONES:
        is_third = (
            np.minimum(*(abs(np.arange(256) - tone) for tone in (dark, light))) > FAINT_LEVELS
        )
        pure &= counts[is_third].sum() < FEWEST_MEANT
    return Tones(int(middle), bool(apart or gap > 24), bool(pure), math.sqrt(max(within, 0)))


def _is_pale_sheet(grey: Bytes, darkest: int) -> bool:
    """Blank paper beside the white that deskewing leaves has two tones, and neither is ink."""
    return darkest >= PALE and histogram(grey)[: split_tones(grey).cut + 1].sum() > 0.6 * grey.size


def _has_faint_marks(plane: Bytes, grey: Bytes, tones: Tones) -> bool:
    """Whether a plane varies in places that are far from any edge between the grey's two tones."""

    def extremes(values: Bytes) -> list[Bytes]:
        down, across = (np.arange(0, side, JPEG_BLOCK) for side in values.shape)
        return [
            join.reduceat(
                np.stack([join.reduce(values[y : y + JPEG_BLOCK]) for y in down]), across, 1
            )
            for join in (np.minimum, np.maximum)
        ]

    darkest, lightest = extremes(grey)
    sides = (
        sliding_window_view(np.pad(side, 1), (3, 3))
        for side in (darkest <= tones.cut, lightest > tones.cut)
    )
    near_edge = np.all([side.any((2, 3)) for side in sides], 0)
    least, most = extremes(plane)
    limit = max(FAINT_LEVELS, FAINT_DEVIATIONS * tones.deviation)
    return bool((most - least)[~near_edge].max(initial=0) > limit)


def _white_for(values: NDArray[Any], lightest: float) -> float:
    """The top of the range in use, since 12 bits are often stored in 16."""
    if values.dtype.kind == "f" and lightest < 2:
        return max(1, lightest)
    return max(255, (1 << int(lightest).bit_length()) - 1)


def eight_bits(values: NDArray[Any]) -> Bytes:
    if values.dtype == np.uint8:
        return values
    grey, white = np.empty(values.shape, np.uint8), _white_for(values, values.max().item())
    for rows in bands(values.shape):
        grey[rows] = np.rint(values[rows].clip(0) * (255 / white))
    return grey
