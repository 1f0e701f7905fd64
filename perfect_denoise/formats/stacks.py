"""Judges a file of many slices as one: a volume of labels, masks that stand alone, or pictures."""

import math
from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..core.arrays import Values
from ..core.errors import FileError
from ..core.labels import void_of
from ..core.stack import RELATED, Stack, affinity, are_labels, sampled
from .content import as_chances
from .page import Axes, Document, Metadata, StoredPage
from .source import reading

# A file that states at least this resolution, and holds only black and white, has pages.
PAGE_DPI = 70


class Verdict(NamedTuple):
    is_volume: bool = False
    # Otherwise, for all the slices: the two values of a mask, or whether they are surely pictures.
    mask_values: tuple[float, ...] | None = None
    are_pictures: bool = False

    def applied_to(self, metadata: Metadata) -> Metadata:
        holds_values = metadata.holds_values and not self.are_pictures
        return replace(metadata, holds_values=holds_values, mask_values=self.mask_values)


def judged(document: Document, model: str, may_be_volume: bool) -> Verdict:
    axes, count = document.axes, len(document.entries)
    if not axes or count < 2 or count != math.prod(axes.shape):
        return Verdict()
    try:
        with reading():
            return _judged(document, axes, model, may_be_volume)
    except FileError:
        # Among pages, one that cannot be read is reported when its turn comes.
        if axes.is_declared:
            raise
        return Verdict()


def _judged(document: Document, axes: Axes, model: str, may_be_volume: bool) -> Verdict:
    slices: list[Values] = []
    distinct, pictures = set[float](), Verdict(are_pictures=axes.is_declared)
    for page in document.pages():
        values, metadata = page.decode(), page.metadata
        if values.ndim != 2 or not metadata.holds_values:
            return Verdict()
        if slices and (sampled(values).shape, values.dtype) != (slices[0].shape, slices[0].dtype):
            return Verdict()
        if model == "probability":
            slices.append(sampled(as_chances(values, metadata)).copy())
            continue
        rows, void = sampled(values).copy(), void_of(values, metadata.nodata)
        if len(distinct) <= 2:
            known = values if void is None else values[~void]
            ends = {known.min().item(), known.max().item()} if known.size else set()
            distinct |= ends if np.isin(known, list(ends)).all() else {*ends, np.nan}
        is_plain = rows.min() == rows.max() or model == "labels"
        if (
            not slices
            and not is_plain
            and not are_labels(rows, void_of(rows, metadata.nodata), True)
        ):
            return pictures
        slices.append(rows)

    stack = Stack(np.reshape(slices, (*axes.shape, *slices[0].shape)), axes.coupled)
    if model == "probability":
        middle = 0.5 * (np.iinfo(stack.values.dtype).max if stack.values.dtype.kind in "ui" else 1)
        return Verdict(may_be_volume and _is_related(stack, stack.values > middle))
    rows = sampled(stack.values.reshape(-1, stack.values.shape[-1]), 16)
    is_scientific = axes.is_declared or bool(metadata.place_tags)
    if model != "labels" and not are_labels(rows, void_of(rows, metadata.nodata), is_scientific):
        return pictures
    if len(distinct) > 2:
        return Verdict(may_be_volume)
    is_page = not axes.is_declared and distinct <= {0, 255} and min(page.dpi or (0,)) >= PAGE_DPI
    if may_be_volume and not is_page and _is_related(stack, stack.values):
        return Verdict(True)
    return Verdict(mask_values=tuple(sorted(distinct)) if len(distinct) == 2 else None)


@reading()
def read_stack(slices: Sequence[StoredPage], axes: Axes, is_probability: bool) -> Stack:
    def decoded(page: StoredPage) -> Values:
        # Decoding empties a page, and Dask may run a task again.
        values = copy(page).decode()
        return as_chances(values, page.metadata) if is_probability else values

    first = decoded(slices[0])
    values = np.empty((len(slices), *first.shape), first.dtype)
    for plane, page in zip(values, slices, strict=True):
        plane[:] = decoded(page)
    values = values.reshape(*axes.shape, *first.shape)
    return Stack(values, axes.coupled, slices[0].metadata.nodata, is_probability)


def _is_related(stack: Stack, values: Values) -> bool:
    return max(map(affinity, stack.volumes(values))) >= RELATED
