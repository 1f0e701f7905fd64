"""The layers of the speck network, written once for training and for use.

It is a U-Net (Ronneberger, Fischer and Brox, 2015) over the cells of a `Graph`. Two last layers
work on whole components, each beside its neighbours in a row and the mean of those shaped like it.
"""

from typing import Any, Protocol

import numpy as np

from ..core.arrays import Places
from .graph import Graph
from .sparse import Groups

WIDTHS = (32, 48, 64, 16)
CONVOLUTIONS_DOWN = (0, 1, 2, 0)
COMPONENT_WIDTH = 64
# The columns of the output. For each of a cell's four pixels, the log-odds against dirt that it is
# part of a large mark, and of a small one; then the log-odds that the cell is part of a document.
LARGE, SMALL, DOCUMENT, OUTPUTS = slice(0, 4), slice(4, 8), 8, 16

# A matrix with a line for each cell or component, of whatever type the arithmetic uses.
Values = Any


class Arithmetic(Protocol):
    def of(self, array: np.ndarray) -> Values: ...

    def layer(
        self,
        name: str,
        width: int,
        values: Values,
        table: Places | None = None,
        *,
        onto: Values | None = None,
        rectified: bool = True,
    ) -> Values:
        """Weigh each line, or the lines that each line of `table` lists, and add `onto`."""

    def take(self, values: Values, lines: Places) -> Values: ...

    def mean(self, values: Values, groups: Groups) -> Values: ...


def run_unet(graph: Graph, use: Arithmetic) -> Values:
    owners, fine = graph.components.numbers, WIDTHS[0]
    described = use.layer("features", COMPONENT_WIDTH, use.of(graph.features))
    hints = use.take(use.layer("hints", fine, described, rectified=False), owners)
    cells = use.layer("patches", fine, use.of(graph.patches), onto=hints)
    del hints
    cells = _with_context(graph, use, cells, 1)

    whole = use.layer("described", COMPONENT_WIDTH, described, rectified=False)
    whole = use.layer("pooled", COMPONENT_WIDTH, use.mean(cells, graph.components), onto=whole)
    kin = use.layer("kin", COMPONENT_WIDTH, use.mean(whole, graph.kin), rectified=False)
    whole = use.layer(
        "row", COMPONENT_WIDTH, whole, graph.row_mates, onto=use.take(kin, graph.kin.numbers)
    )
    verdicts = use.take(use.layer("verdicts", fine, whole, rectified=False), owners)
    cells = use.layer("pixels", fine, cells, onto=verdicts)
    return use.layer("output", OUTPUTS, cells, rectified=False)


def _with_context(graph: Graph, use: Arithmetic, finer: Values, depth: int) -> Values:
    """The cells of one scale, after they have heard from every coarser one."""
    (neighbours, children, slots), width, narrow = (
        graph.scales[depth],
        WIDTHS[depth],
        finer.shape[1],
    )
    cells = use.layer(f"down{depth}", width, finer, children)
    for number in range(CONVOLUTIONS_DOWN[depth]):
        cells = use.layer(f"across{depth}_{number}", width, cells, neighbours, onto=cells)
    if depth + 1 < len(WIDTHS):
        cells = _with_context(graph, use, cells, depth + 1)
    # A child that is not there takes any line, which is then left out.
    below = use.take(finer, children.ravel().clip(0)).reshape(-1, 4 * narrow)
    cells = use.layer(f"up{depth}", 4 * narrow, cells, onto=below, rectified=False)
    finer = use.take(cells.reshape(-1, narrow), slots)
    return use.layer(f"back{depth}", narrow, finer, graph.scales[depth - 1].neighbours, onto=finer)
