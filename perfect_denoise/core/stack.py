"""Label images and volumes: telling them from scans, and whether their slices belong together."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .arrays import Bits, Values, bands
from .labels import void_of
from .tones import LABEL_LIMIT

# Of each slice, whole rows with about this many pixels are looked at.
SAMPLED = 1 << 16
# Among labels, a pixel equals its neighbour at least this often. So it does, for this share of the
# values that occur often enough to tell.
FLAT, FLAT_VALUES, FEWEST_PIXELS = 0.3, 0.8, 8
# Values that nearly always step to the next one up or down are tones, if there are this many.
RAMP, FEWEST_TONES = 0.8, 8
# Slices belong together if they agree at least this share as well as neighbours within one do.
RELATED = 0.25


@dataclass(frozen=True)
class Stack:
    """Labels or a probability map. The last two axes are a slice."""

    values: Values
    # The axis along which slices may be neighbours. The others hold separate volumes.
    axis: int | None = None
    nodata: float | None = None
    is_probability: bool = False

    def volumes(self, array: Values) -> list[Values]:
        """Views, of any array of this shape, that each have three axes."""
        array = array[..., None, :, :] if self.axis is None else np.moveaxis(array, self.axis, -3)
        return [array[place] for place in np.ndindex(array.shape[:-3])]


class Numbered(NamedTuple):
    """An array's distinct values in order, and the place of each of its own among them."""

    values: Values
    numbers: Values


def numbered(array: Values) -> Numbered:
    """The numbers' type has room for one more."""
    rows = array.reshape(-1, array.shape[-1])
    parts = list(bands(rows.shape, 1 << 20))
    # Labels come in runs, so most pixels need not be sorted.
    starts = (rows[part].ravel() for part in parts)
    values = np.unique(
        np.concatenate([np.unique(np.append(s[1:][s[1:] != s[:-1]], s[0])) for s in starts])
    )
    numbers = np.empty(rows.shape, np.min_scalar_type(len(values)))
    for part in parts:
        is_binary = len(values) == 2 and not np.isnan(values[1])
        numbers[part] = (
            rows[part] == values[1] if is_binary else np.searchsorted(values, rows[part])
        )
    return Numbered(values.astype(array.dtype), numbers.reshape(array.shape))


def sampled(values: Values, times: int = 1) -> Values:
    return values[..., :: max(1, values.shape[-2] * values.shape[-1] // (times * SAMPLED)), :]


def has_many_labels(image: Values, nodata: float | None, is_scientific: bool) -> bool:
    """Of an image that has more than two values."""
    rows = sampled(image)
    if np.isin(rows, ends := (rows.min(), rows.max())).all():
        others = np.concatenate([~np.isin(image[part], ends).all(1) for part in bands(image.shape)])
        rows = np.concatenate([rows, sampled(image[others])])
    return are_labels(rows, void_of(rows, nodata), is_scientific)


def are_labels(rows: Values, void: Bits | None, is_scientific: bool) -> bool:
    """Whether some rows of an image hold names of things, and not tones. Unless its file is of a
    kind that scientists use, a mostly light image is a page."""
    if rows.dtype.kind not in "buif":
        return False
    is_flat = rows[..., 1:] == rows[..., :-1]
    known = rows if void is None else rows[~void]
    if not known.size:
        return True
    if rows.dtype.kind == "f" and not (np.isfinite(known) & (known == known.round())).all():
        return bool(known.min() == 0 and np.isin(known, (0, known.max())).all())
    if known.max() >= LABEL_LIMIT and is_flat.size and is_flat.mean() < FLAT / 2:
        return False
    values, numbers, counts = np.unique(rows, return_inverse=True, return_counts=True)
    real = values[np.isin(values, known)]
    # One high value beside low ones marks what is to be ignored.
    if real[-1] < LABEL_LIMIT or (
        len(real) > 2 and real[-2] < LABEL_LIMIT and is_flat.mean() > FLAT
    ):
        return bool(rows.dtype.kind != "f" or len(real) <= 2 or is_flat.mean() > FLAT)
    if len(real) <= 2:
        return is_scientific or 0 in real
    white = 255 if rows.dtype.itemsize == 1 or real[-1] <= 255 else 65535
    if not is_scientific and values[counts.argmax()] > white / 2:
        return False
    numbers = numbers.reshape(rows.shape)
    flatness = np.bincount(numbers[..., 1:].ravel(), is_flat.ravel(), len(values)) / counts
    steps = abs(np.diff(numbers))[~is_flat]
    is_ramp = len(real) >= FEWEST_TONES and steps.size and np.mean(steps == 1) > RAMP
    common = flatness[counts >= FEWEST_PIXELS]
    return bool(not is_ramp and len(common) and np.mean(common > FLAT) >= FLAT_VALUES)


def affinity(volume: Values) -> float:
    """How well neighbouring slices agree, over how well neighbours in a row do. Both are counted
    above what chance gives."""
    if len(volume) < 2:
        return 0
    step = -(-len(volume) // 64)
    upper, lower = sampled(volume[:-1:step]), sampled(volume[1::step])
    chance = np.mean(upper == np.roll(lower, [side // 2 for side in lower.shape[1:]], (1, 2)))
    within = np.mean(upper[..., 1:] == upper[..., :-1]) - chance if volume.shape[2] > 1 else 0
    return round(float((np.mean(upper == lower) - chance) / within), 3) if within > 1e-4 else 0
