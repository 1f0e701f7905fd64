"""The layers of the grey network, written once for training and for use.

It is two U-Nets (Ronneberger, Fischer and Brox, 2015). A coarse one reads the layout of the whole
page from its summary. A fine one reads the strokes of one tile, and is told the layout there.
"""

from typing import Any, Protocol

# A layout describes squares of this side, in pixels. Each further width is for twice the side.
SQUARE = 8
LAYOUT_WIDTHS, LAYOUT_CONVOLUTIONS = (32, 48, 64, 64, 64), (1, 2, 2, 2, 2)
# The columns of a layout's verdicts, each the log-odds of that for a square.
VERDICTS = 3
IS_PICTURE, HAS_BLACK, HAS_WHITE = range(VERDICTS)
OUTPUTS = 16

# Rows by columns by channels, of whatever type the arithmetic uses.
Grid = Any


class GridArithmetic(Protocol):
    def layer(
        self,
        name: str,
        width: int,
        values: Grid,
        side: int = 1,
        *,
        onto: Grid | None = None,
        rectified: bool = True,
    ) -> Grid:
        """Weigh squares of this side, and add `onto`. A side of 2 halves the grid, and one of 3
        keeps its size. The edge is repeated as needed."""

    def doubled(self, values: Grid, onto: Grid) -> Grid:
        """Deal each place's channels out to four places, and add as much as fits onto a grid."""


def run_layout(summary: Grid, use: GridArithmetic) -> tuple[Grid, Grid]:
    """What the strokes' network is told of each square, and the verdicts on it."""
    layout = _with_context(use, summary, 0)
    return layout, use.layer("layout_output", OUTPUTS, layout, rectified=False)


def _with_context(use: GridArithmetic, finer: Grid, depth: int) -> Grid:
    width = LAYOUT_WIDTHS[depth]
    grid = use.layer(f"layout_down{depth}", width, finer, 2)
    for number in range(LAYOUT_CONVOLUTIONS[depth]):
        grid = _refined(use, f"layout_across{depth}_{number}", grid)
    if depth + 1 == len(LAYOUT_WIDTHS):
        return grid
    return _merged(use, f"layout_up{depth}", _with_context(use, grid, depth + 1), grid)


def run_strokes(pixels: Grid, summary: Grid, layout: Grid, use: GridArithmetic) -> Grid:
    """For each 2x2 pixels, the log-odds that each is black, in the first four channels."""
    halves = use.layer("down1", 16, pixels, 2)
    quarters = use.layer("summary", 32, summary, rectified=False)
    quarters = _refined(use, "across2", use.layer("down2", 32, halves, 2, onto=quarters))
    eighths = use.layer("layout", 64, layout, rectified=False)
    eighths = use.layer("down3", 64, quarters, 2, onto=eighths)
    eighths = _refined(use, "again3", _refined(use, "across3", eighths))
    quarters = _merged(use, "up2", eighths, quarters)
    halves = _refined(use, "again1", _merged(use, "up1", quarters, halves))
    return use.layer("output", OUTPUTS, halves, rectified=False)


def _refined(use: GridArithmetic, name: str, grid: Grid) -> Grid:
    return use.layer(name, grid.shape[-1], grid, 3, onto=grid)


def _merged(use: GridArithmetic, name: str, coarse: Grid, fine: Grid) -> Grid:
    fine = use.doubled(use.layer(name, 4 * fine.shape[-1], coarse, rectified=False), fine)
    return _refined(use, f"{name}_back", fine)
