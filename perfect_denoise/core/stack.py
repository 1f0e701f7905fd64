"""Label images and volumes: telling them from scans, and whether their slices belong together."""

import numpy as np

from .arrays import Bits, Values, bands
from .tones import LABEL_LIMIT

# Of each slice, whole rows with about this many pixels are looked at.
SAMPLED = 1 << 16
# Among labels, a pixel equals its neighbour at least this often. So it does, for this share of the
# values that occur often enough to tell.
FLAT, FLAT_VALUES, FEWEST_PIXELS = 0.3, 0.8, 8
# Of a few labels, one with under this share of the foreground may be only a sliver.
RARE = 0.02
# Values that nearly always step to the next one up or down are tones, if there are this many.
RAMP, FEWEST_TONES = 0.8, 8
# Slices belong together if they agree at least this share as well as neighbours within one do.
RELATED = 0.25


def volumes(array: Values, axis: int | None) -> list[Values]:
    """Views that each have three axes, the first being `axis`. With none, each is one slice."""
    array = array[..., None, :, :] if axis is None else np.moveaxis(array, axis, -3)
    return [array[place] for place in np.ndindex(array.shape[:-3])]


def sampled(values: Values, times: int = 1) -> Values:
    return values[..., :: max(1, values.shape[-2] * values.shape[-1] // (times * SAMPLED)), :]


def telling_rows(image: Values) -> Values:
    """A sample that has more than two values, if the image has."""
    rows = sampled(image)
    if np.isin(rows, ends := (rows.min(), rows.max())).all():
        others = np.concatenate([~np.isin(image[part], ends).all(1) for part in bands(image.shape)])
        rows = np.concatenate([rows, sampled(image[others])])
    return rows


def is_light(rows: Values) -> bool:
    """Whether the commonest value is that of light paper."""
    values, counts = np.unique(rows, return_counts=True)
    white = 255 if values[-1] <= 255 else 65535
    return bool(values[counts.argmax()] > white / 2)


def are_labels(rows: Values, void: Bits | None) -> bool:
    """Whether some rows of an image hold names of things, and not tones."""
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
    # A few labels may occur only as scattered errors, in a slice that is otherwise empty.
    if len(real) <= 2 or (
        len(real) < FEWEST_TONES and is_flat.mean() > FLAT_VALUES and not is_light(rows)
    ):
        return True
    numbers = numbers.reshape(rows.shape)
    flatness = np.bincount(numbers[..., 1:].ravel(), is_flat.ravel(), len(values)) / counts
    steps = abs(np.diff(numbers))[~is_flat]
    is_ramp = len(real) >= FEWEST_TONES and steps.size and np.mean(steps == 1) > RAMP
    least = RARE * (rows.size - counts.max()) if len(real) < FEWEST_TONES else 0
    common = flatness[counts >= max(FEWEST_PIXELS, least)]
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
