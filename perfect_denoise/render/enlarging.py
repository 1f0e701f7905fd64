"""A result at a larger size, for a page that has no finer detail to give."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from ..core.result import Removal, Result
from ..imageops.blocks import enlarged
from ..imageops.windows import Image


def enlarged_result(result: Result, scale: int) -> Result:
    """Each pixel is repeated, and so is counted as often."""
    facts, labels, dpi = result.statistics, result._labels, result.dpi
    if labels and labels.void is not None:
        labels = replace(labels, void=enlarged(labels.void, scale))
    return replace(
        result,
        image=enlarged(result.image, scale),
        _probability=partial(_enlarged, result._probability, scale),
        _observed=partial(_enlarged, result._observed, scale),
        statistics=replace(
            facts,
            width=scale * facts.width,
            height=scale * facts.height,
            scale=scale,
            changed=scale**2 * (facts.changed or 0),
            expected_errors=round(scale**2 * (facts.expected_errors or 0), 1),
        ),
        removals=tuple(
            Removal(chance, scale * row, scale * column) for chance, row, column in result.removals
        ),
        dpi=dpi and (scale * dpi[0], scale * dpi[1]),
        _labels=labels,
    )


def _enlarged(plane: Callable[[], Image], scale: int) -> Image:
    return enlarged(plane(), scale)
