"""Masks and probability maps: arrays whose values mean something, and must come back."""

from dataclasses import dataclass

import numpy as np

from .arrays import Bits, Floats, Values, bands
from .errors import UsageError
from .model import check_shape
from .tones import LABEL_LIMIT


@dataclass(frozen=True)
class Labels:
    """How an array wrote its colours or labels, and where it had no data."""

    # Of the array's own type: the value for False, and the one for True; or all its labels.
    values: Values
    nodata: float | None = None
    void: Bits | None = None

    def ink_of(self, array: Values) -> Bits:
        return np.ascontiguousarray(array == self.values[1])

    def written(self, places: Values) -> Values:
        """From ink, or from places among the labels."""
        return self.voided(
            self.values[places.view(np.uint8) if places.dtype == np.bool_ else places]
        )

    def void_in(self, places: Values) -> Bits | None:
        """Where there is no data. In a stack, or among many labels, nodata is one of the labels."""
        is_nodata = void_of(self.values[None], self.nodata)
        if self.void is not None or is_nodata is None:
            return self.void
        return np.asarray(places == is_nodata.argmax())

    def voided(self, array: Values) -> Values:
        if self.void is not None:
            array[..., self.void] = self.nodata
        return array


def void_of(array: Values, nodata: float | None) -> Bits | None:
    """The pixels that hold the declared value for no data, if there are any."""
    if nodata is None or array.ndim != 2:
        return None
    with np.errstate(over="ignore"):
        void = np.isnan(array) if np.isnan(nodata) else array == nodata
    return void if void.any() else None


def labels_of_mask(array: Values, nodata: float | None, is_scientific: bool) -> Labels | None:
    """None unless it is one channel of numbers with at most two values. Outside the files that
    scientists use, one must be 0, or both be low. The lower is black."""
    if array.ndim != 2 or array.dtype.kind not in "uif" or not array.size:
        return None
    void, values = void_of(array, nodata), set[float]()
    for rows in bands(array.shape):
        band = array[rows] if void is None else array[rows][~void[rows]]
        if band.size:
            low, high = band.min(), band.max()
            values |= {low.item(), high.item()}
            if (
                len(values) > 2
                or ((band != low) & (band != high)).any()
                or not np.isfinite([low, high]).all()
            ):
                return None
    if len(values | {0}) == 1:
        values = {0, 2 if nodata == 1 else 1}
    elif len(values) == 1:
        if (
            array.dtype == np.uint8
            and LABEL_LIMIT <= max(values) < 255
            and void is None
            and not is_scientific
        ):
            return None  # a blank page of some grey
        values.add(0)
    elif 0 not in values and not (
        is_scientific or (array.dtype.kind != "f" and max(values) < LABEL_LIMIT)
    ):
        return None
    return Labels(np.array(sorted(values, reverse=True), array.dtype), nodata, void)


def chances_of(array: Values, nodata: float | None = None) -> tuple[Floats, Labels]:
    """A map of P(object), and the labels for its mask. Integers are scaled by their type."""
    if array.ndim == 3:
        raise UsageError(f"a probability map has one channel, and this has the shape {array.shape}")
    check_shape(array.shape)
    if array.dtype.kind not in "buif" or (array.dtype.kind != "f" and array.itemsize > 2):
        wanted = "floats, or integers of 8 or 16 bits"
        raise UsageError(f"a probability map must hold {wanted}, not {array.dtype}")
    void, top = void_of(array, nodata), np.iinfo(array.dtype).max if array.dtype.kind in "ui" else 1
    top -= int(nodata == top > 1)
    known = array if void is None else array[~void]
    if np.isnan(known).any():
        raise UsageError("the probability map holds NaN, which is not declared as nodata")
    if known.size and not 0 <= known.min() <= known.max() <= top:
        found = f"{known.min() / top:g} to {known.max() / top:g}"
        raise UsageError(f"a probability must be from 0 to 1, and these are from {found}")
    chances = (array if void is None else np.where(void, 0, array)).astype(np.float32, order="C")
    chances /= np.float32(top)
    return chances, Labels(np.array([0, top], array.dtype), nodata, void)


def numbered(array: Values) -> tuple[Values, Values]:
    """An array's distinct values in order, and the place of each of its own among them, in a type
    that has room for one more."""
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
    return values.astype(array.dtype), numbers.reshape(array.shape)
