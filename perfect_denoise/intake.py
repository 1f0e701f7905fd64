"""Says, once, what an input is and why: a page, a mask, labels or a probability map, flat or a
volume. The answer depends on the picture, and on what the options say, but not on the container.
The file's `Encoding` says only whether its values are exact, and how to write them back."""

import math
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from .core.arrays import Bits, Values
from .core.control import Control
from .core.errors import UsageError
from .core.labels import Labels, chances_of, labels_of_mask, numbered, void_of
from .core.model import check_shape
from .core.page import Encoding, Page
from .core.stack import RELATED, affinity, are_labels, is_light, sampled, telling_rows, volumes
from .core.tones import Picture, as_ink, as_picture
from .imageops.windows import scattered
from .networks.speck_network import holds_writing, subject_of

# Writing is looked for in this many slices of a stack.
SEARCHED_SLICES = 8
# A slice with more values than this, which are not labels, is surely a picture.
MANY_TONES = 64
ASKED = "the model that was asked for says so"


class Stacking(NamedTuple):
    """What the slices of a stack are, taken together."""

    # Why they are one volume. It is empty if each slice stands alone.
    volume_reason: str = ""
    # The two values of a stack of masks, of which a slice may hold only one.
    mask_values: tuple[float, ...] | None = None
    are_labels: bool = False
    are_pictures: bool = False


ALONE, EXACT = Stacking(), Encoding(holds_values=True)


def take_in(
    values: Values,
    encoding: Encoding = EXACT,
    model: str = "auto",
    stacking: Stacking = ALONE,
    to_picture: Callable[[Values], Picture] = as_picture,
) -> Page:
    """For one flat image. `to_picture` converts values that prove to be a picture's."""
    if model == "probability":
        chances, of_map = chances_of(values, encoding.nodata)
        return Page(chances, "map", ASKED, labels=of_map)
    is_exact = values.ndim == 2 and encoding.holds_values and values.dtype.kind in "buif"
    if model == "labels":
        if not is_exact:
            raise UsageError("labels need one channel, in a lossless format and with no palette")
        return replace(take_in_stack(values, encoding, model, None, ASKED), kind="labels")
    is_exact &= not stacking.are_pictures and values.size > 0
    labels = _two_values(values, encoding, stacking) if is_exact else None
    is_open = model == "auto" or (stacking.are_labels and model != "grey")
    may_be_labels = is_open and is_exact and not labels and values.dtype != np.bool_
    if may_be_labels and (stacking.are_labels or _holds_labels(values, encoding.nodata)):
        reason = "its values lie in flat regions, or are all small"
        return take_in_stack(values, encoding, model, None, reason)
    picture = labels.ink_of(values) if labels else to_picture(values)
    if picture.dtype != np.bool_:
        return Page(picture, "page", "it has more than two tones, and they are not labels")
    if (subject := subject_of(picture.view(np.bool_), Control(1))) == "writing":
        return Page(picture, "page", "it has two tones, and holds writing", labels=labels)
    reason = "it has two tones, and holds no writing"
    return Page(picture, "mask", reason, labels=labels, may_have_dirt=subject == "drawing")


def ink_of(
    values: Values,
    encoding: Encoding = EXACT,
    to_picture: Callable[[Values], Picture] = as_picture,
) -> tuple[Bits, Labels | None]:
    """An image in black and white, where its kind does not matter, and how it wrote the two."""
    labels = _two_values(values, encoding, ALONE) if encoding.holds_values else None
    return labels.ink_of(values) if labels else as_ink(to_picture(values)), labels


def take_in_stack(
    values: Values, encoding: Encoding, model: str, axis: int | None, reason: str
) -> Page:
    """For labels, or for slices that are cleaned together. `axis` runs through a volume."""
    rows = values.reshape(-1, values.shape[-1])
    check_shape(rows.shape)
    if model == "probability":
        chances, labels = chances_of(rows, encoding.nodata)
        void = None if labels.void is None else labels.void.reshape(values.shape)
        labels = replace(labels, void=void)
        return Page(chances.reshape(values.shape), "map", reason, labels=labels, axis=axis)
    distinct, numbers = numbered(values)
    if len(distinct) > 2:
        return Page(numbers, "labels", reason, labels=Labels(distinct, encoding.nodata), axis=axis)
    if values.dtype == np.bool_:
        return Page(values != 0, "mask", reason, labels=Labels(np.array([False, True])), axis=axis)
    labels = Labels(distinct[[-1, 0]], encoding.nodata)
    return Page(numbers == 0, "mask", reason, labels=labels, axis=axis)


def judge_stack(
    slices: Iterable[Values],
    shape: tuple[int, ...],
    axis: int | None,
    encoding: Encoding,
    model: str,
) -> Stacking:
    """From all of its slices, which are read one at a time. `shape` is that of the other axes."""
    samples, distinct, has_writing = list[Values](), set[float](), False
    searched = scattered(math.prod(shape), SEARCHED_SLICES) if model == "auto" else []
    for number, values in enumerate(slices):
        samples.append(rows := sampled(values).copy())
        if values.ndim != 2 or (rows.shape, rows.dtype) != (samples[0].shape, samples[0].dtype):
            return ALONE
        if model == "probability":
            continue
        own = _distinct(values, encoding.nodata)
        distinct = distinct | own if len(distinct) <= 2 else distinct
        is_rich = len(own) > 2 and model != "labels" and len(np.unique(rows)) > MANY_TONES
        if is_rich and not are_labels(rows, void_of(rows, encoding.nodata)):
            return Stacking(are_pictures=True)
        if number in searched and not has_writing and (len(own) <= 2 or is_light(rows)):
            has_writing = _holds_writing(values)

    stack = np.reshape(samples, (*shape, *samples[0].shape))
    if model == "probability":
        middle = 0.5 * (np.iinfo(stack.dtype).max if stack.dtype.kind in "ui" else 1)
        return Stacking(_why_related(stack > middle, axis))
    if len(distinct) <= 2:
        values_of_mask = tuple(sorted(distinct)) if len(distinct) == 2 else None
        return Stacking("" if has_writing else _why_related(stack, axis), values_of_mask)
    rows = sampled(stack.reshape(-1, stack.shape[-1]), 16)
    if has_writing or not (model == "labels" or are_labels(rows, void_of(rows, encoding.nodata))):
        return Stacking(are_pictures=True)
    return Stacking("its slices hold labels", are_labels=True)


def _holds_labels(image: Values, nodata: float | None) -> bool:
    """The few greys of a page that a program drew are as flat as labels, but spell something."""
    rows = telling_rows(image)
    has_many = len(_distinct(rows, nodata)) > 2 and are_labels(rows, void_of(rows, nodata))
    return has_many and not (is_light(rows) and _holds_writing(image))


def _why_related(stack: Values, axis: int | None) -> str:
    is_related = max(map(affinity, volumes(stack, axis))) >= RELATED
    return "its slices agree with their neighbours, and hold no writing" * is_related


def _holds_writing(values: Values) -> bool:
    """In what is not the ground, or else in the darker half of that, which leaves out stains."""
    tones = np.sort(sampled(values), None)
    darkest, ground = tones[0], tones[len(tones) // 2]
    if holds_writing(marked := values != ground, Control(1)):
        return True
    dark = values < darkest / 2 + ground / 2
    return bool(dark.any() and (dark != marked).any()) and holds_writing(dark, Control(1))


def _distinct(values: Values, nodata: float | None) -> set[float]:
    """A slice's values if it has up to two, and otherwise three that stand for more."""
    void = void_of(values, nodata)
    known = values if void is None else values[~void]
    if not known.size:
        return set()
    low, high = known.min(), known.max()
    return {low.item(), high.item(), *[math.nan] * bool(((known != low) & (known != high)).any())}


def _two_values(values: Values, encoding: Encoding, stacking: Stacking) -> Labels | None:
    """How a two-tone image wrote its colours, if its result is to keep that."""
    if values.dtype == np.bool_:
        return Labels(np.array([False, True])) if encoding.is_array else None
    if encoding.is_array and values.dtype == np.int8 and (abs(values) == 1).all():
        return Labels(np.array([-1, 1], np.int8))  # spins, as `sample` writes them
    is_any_pair = encoding.is_scientific or stacking.are_labels or bool(stacking.mask_values)
    labels = labels_of_mask(values, encoding.nodata, is_any_pair)
    if labels and stacking.mask_values:
        labels = replace(labels, values=np.array(stacking.mask_values[::-1], values.dtype))
    if labels and encoding.white_is_zero:
        return replace(labels, values=labels.values[::-1])
    return labels
