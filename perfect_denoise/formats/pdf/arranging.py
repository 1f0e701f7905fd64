"""Takes pages out of a PDF, and adds the second halves of spreads. Pages keep their labels."""

from bisect import bisect_right
from collections.abc import Collection, Mapping, Sequence

import pikepdf
from pikepdf import Dictionary, Name, NumberTree

# A page's number in the input, from 1, and whether it is the second half of that.
Key = tuple[int, bool]


def arrange_pages(
    pdf: pikepdf.Pdf, seconds: Mapping[int, pikepdf.Page], dropped: Collection[Key]
) -> list[Key]:
    """Gives the pages that the PDF then has, in order."""
    firsts = [(number, False) for number in range(1, len(pdf.pages) + 1)]
    kept = sorted({*firsts, *((number, True) for number in seconds)} - {*dropped})
    if kept != firsts and isinstance(pdf.Root.get(Name.PageLabels), Dictionary):
        pdf.Root.PageLabels = _labels(pdf, [number - 1 for number, _ in kept]).obj
    for number, _ in reversed(firsts):
        if number in seconds and (number, True) not in dropped:
            pdf.pages.insert(number, seconds[number])
        if (number, False) in dropped:
            del pdf.pages[number - 1]
    return kept


def _labels(pdf: pikepdf.Pdf, kept: Sequence[int]) -> NumberTree:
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
