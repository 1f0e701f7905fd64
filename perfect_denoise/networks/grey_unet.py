"""The layers of the networks for grey pages, written once for training and for use.

Each is a U-Net (Ronneberger, Fischer and Brox, 2015). The grey network has two: a coarse one reads
the layout of the whole page, and a fine one reads the strokes of one tile and is told the layout
there. The sheet network is a coarse one alone, which reads a thumbnail.
"""

from collections.abc import Sequence
from typing import Any, Protocol

# For squares of 8 pixels, and then for each doubling of their side.
LAYOUT_WIDTHS, SHEET_WIDTHS = (48, 64, 80, 80, 80), (32, 48, 64, 64, 64)
# The channels of a layout's verdicts. The first four are the log-odds of that for a square.
VERDICTS = 5
IS_PICTURE, HAS_BLACK, HAS_WHITE, IS_WRITING, PITCH = range(VERDICTS)
# The pitch is the distance from one stroke to the next. It is given in octaves above this.
UNIT_PITCH = 8
OUTPUTS = 16
# The sheet network reads a page at about this size. Its outputs for a square are the log-odds that
# each 2x2 pixels of it are on the sheet.
THUMBNAIL = 384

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
        is_input: bool = False,
    ) -> Grid:
        """Weigh squares of this side, and add `onto`. A side of 2 halves the grid, and one of 3
        keeps its size."""

    def doubled(self, name: str, values: Grid, onto: Grid) -> Grid:
        """Weigh each place for four places of a finer grid, add that grid, and rectify."""


def run_stem(quads: Grid, cells: Grid, widths: Sequence[int], use: GridArithmetic) -> Grid:
    """From features to squares. No square affects another, so this can be done in tiles."""
    grid = use.layer("stem_cells", 32, cells, rectified=False, is_input=True)
    grid = use.layer("stem_quads", 32, quads, 2, onto=grid, is_input=True)
    return use.layer("stem", widths[0], grid, 2)


def run_layout(stem: Grid, widths: Sequence[int], use: GridArithmetic) -> tuple[Grid, Grid]:
    """What is known of each square, and the outputs for it."""
    layout = _with_context(use, _refined(use, "layout_across0", stem), widths, 1)
    return layout, use.layer("layout_output", OUTPUTS, layout, rectified=False)


def _with_context(use: GridArithmetic, finer: Grid, widths: Sequence[int], depth: int) -> Grid:
    grid = use.layer(f"layout_down{depth}", widths[depth], finer, 2)
    grid = _refined(use, f"layout_again{depth}", _refined(use, f"layout_across{depth}", grid))
    if depth + 1 < len(widths):
        grid = _with_context(use, grid, widths, depth + 1)
    return _merged(use, f"layout_up{depth}", grid, finer)


def run_strokes(quads: Grid, cells: Grid, layout: Grid, use: GridArithmetic) -> Grid:
    """For each 2x2 pixels, the log-odds that each is black, in the first four channels."""
    halves = use.layer("quads", 16, quads, 3, is_input=True)
    quarters = use.layer("cells", 48, cells, rectified=False, is_input=True)
    quarters = _refined(use, "across2", use.layer("down2", 48, halves, 2, onto=quarters))
    eighths = use.layer("layout", 64, layout, rectified=False)
    eighths = use.layer("down3", 64, quarters, 2, onto=eighths)
    eighths = _refined(use, "again3", _refined(use, "across3", eighths))
    quarters = _merged(use, "up2", eighths, quarters)
    halves = _refined(use, "again1", _merged(use, "up1", quarters, halves))
    return use.layer("output", OUTPUTS, halves, rectified=False)


def _refined(use: GridArithmetic, name: str, grid: Grid) -> Grid:
    return use.layer(name, grid.shape[-1], grid, 3, onto=grid)


def _merged(use: GridArithmetic, name: str, coarse: Grid, fine: Grid) -> Grid:
    return _refined(use, f"{name}_back", use.doubled(name, coarse, fine))
