"""Results with margins added, so that they have the proportions of one size of paper."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from ..core.arrays import Values
from ..core.paper import Size, margins_on, size_named, usual_size
from ..core.result import Removal, Result


def on_paper(results: list[Result], name: str) -> list[Result]:
    """For results with no resolution, as those of arrays are."""
    paper = size_named(name) or usual_size([(r.image.shape[1], len(r.image)) for r in results])
    return [_with_margins(result, paper, size_named(name) is not None) for result in results]


def _with_margins(result: Result, paper: Size, is_in_inches: bool) -> Result:
    widths, dpi = margins_on(paper, result.image.shape, None)
    (top, _), (left, _), toned = *widths, result._toned
    if toned:
        picture = np.pad(
            toned.picture, [*widths, (0, 0)][: toned.picture.ndim], constant_values=255
        )
        toned = toned._replace(picture=picture, packed=np.packbits(np.pad(toned.mask(), widths), 1))
    labels = result._labels
    if labels and labels.void is not None:
        labels = replace(labels, void=np.pad(labels.void, widths))
    return replace(
        result,
        image=np.pad(result.image, widths),
        _probability=partial(_padded, result._probability, widths),
        _observed=partial(_padded, result._observed, widths),
        removals=tuple(Removal(chance, y + top, x + left) for chance, y, x in result.removals),
        dpi=dpi if is_in_inches else None,
        _labels=labels,
        _toned=toned,
    )


def _padded(plane: Callable[[], Values], widths: list[tuple[int, int]]) -> Values:
    return np.pad(plane(), widths)
