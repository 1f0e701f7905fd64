"""Sizes of paper, and how a page is put on one. Lengths are in inches, across and then down."""

import re
from collections.abc import Sequence
from statistics import median_high
from typing import NamedTuple

from .errors import Argument, UsageError

Size = tuple[float, float]

SAME, INCH = "same", 25.4
NAMED = {"a3": "297x420mm", "a4": "210x297mm", "a5": "148x210mm"}
NAMED |= {"letter": "215.9x279.4mm", "legal": "215.9x355.6mm"}
# In millimetres. A PDF's page can be no larger.
LEAST_SIDE, MOST_SIDE = 10, 5080


def size_named(name: object) -> Size | None:
    """None for the same size as the other pages."""
    if name == SAME:
        return None
    text = NAMED.get(str(name).lower(), str(name).lower())
    match = re.fullmatch(r"(\d+\.?\d*)x(\d+\.?\d*)mm", text)
    if not match or not all(LEAST_SIDE <= float(side) <= MOST_SIDE for side in match.groups()):
        sides = f"a size such as 170x240mm, with sides of {LEAST_SIDE} to {MOST_SIDE}"
        raise UsageError(Argument("paper"), f" must be {', '.join(NAMED)}, same, or {sides}")
    return float(match[1]) / INCH, float(match[2]) / INCH


def usual_size(sizes: Sequence[Size]) -> Size:
    """The median, so that one fold-out map does not enlarge a whole book."""
    widths, heights = zip(*sizes, strict=True)
    return median_high(widths), median_high(heights)


def zoom_onto(paper: Size, size: Size, *, is_true_size: bool) -> float:
    """A page keeps its true size if it has one that fits. Otherwise it just fills the paper."""
    zoom = min(paper[0] / size[0], paper[1] / size[1])
    return min(zoom, 1) if is_true_size else zoom


class Margins(NamedTuple):
    """In pixels: above and below, and then left and right. `dpi` makes that the paper's size."""

    widths: list[tuple[int, int]]
    dpi: tuple[float, float]


def margins_on(paper: Size, shape: tuple[int, ...], dpi: tuple[float, float] | None) -> Margins:
    across, down = dpi or (1.0, 1.0)
    zoom = zoom_onto(paper, (shape[1] / across, shape[0] / down), is_true_size=dpi is not None)
    across, down = across / zoom, down / zoom
    spare = round(paper[1] * down) - shape[0], round(paper[0] * across) - shape[1]
    return Margins([(more // 2, more - more // 2) for more in spare], (across, down))
