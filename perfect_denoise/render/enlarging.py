"""A result at a larger size, for a page that has no finer detail to give."""

from dataclasses import replace

from ..core.result import Removal, Result
from ..imageops.blocks import enlarged


def enlarged_result(result: Result, scale: int) -> Result:
    """Each pixel is repeated, and so is counted as often."""
    facts, labels, dpi = result.statistics, result._labels, result.dpi
    if labels and labels.void is not None:
        labels = replace(labels, void=enlarged(labels.void, scale))
    return Result(
        enlarged(result.image, scale),
        enlarged(result.probability, scale),
        enlarged(result.observed, scale),
        replace(
            facts,
            width=scale * facts.width,
            height=scale * facts.height,
            scale=scale,
            changed=scale**2 * (facts.changed or 0),
            expected_errors=round(scale**2 * (facts.expected_errors or 0), 1),
        ),
        tuple(
            Removal(chance, scale * row, scale * column) for chance, row, column in result.removals
        ),
        dpi and (scale * dpi[0], scale * dpi[1]),
        labels,
    )
