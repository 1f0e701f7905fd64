"""Takes pages out of a PDF. Those that stay keep their labels."""

from bisect import bisect_right
from collections.abc import Collection

import pikepdf
from pikepdf import Dictionary, Name, NumberTree


def drop_pages(pdf: pikepdf.Pdf, numbers: Collection[int]) -> None:
    """Pages are numbered from 1."""
    kept = [index for index in range(len(pdf.pages)) if index + 1 not in numbers]
    if numbers and isinstance(pdf.Root.get(Name.PageLabels), Dictionary):
        pdf.Root.PageLabels = _labels(pdf, kept).obj
    for number in sorted(numbers, reverse=True):
        del pdf.pages[number - 1]


def _labels(pdf: pikepdf.Pdf, kept: list[int]) -> NumberTree:
    """A range of labels starts anew after each gap."""
    ranges = {0: Dictionary(S=Name.D), **dict(NumberTree(pdf.Root.PageLabels).items())}
    starts, labels = sorted(ranges), NumberTree.new(pdf)
    for place, index in enumerate(kept):
        if index in ranges or not place or kept[place - 1] != index - 1:
            start = starts[bisect_right(starts, index) - 1]
            entries = dict(ranges[start].items())
            labels[place] = Dictionary(
                entries | {"/St": int(entries.get("/St", 1)) + index - start}
            )
    return labels
