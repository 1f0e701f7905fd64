"""The parts that the networks' U-Nets (Ronneberger, Fischer and Brox, 2015) have in common."""

from collections.abc import Sequence
from typing import Any, Protocol

OUTPUTS = 16

# Places and then channels, of whatever type the arithmetic uses.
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


def run_layout(stem: Grid, widths: Sequence[int], use: GridArithmetic) -> tuple[Grid, Grid]:
    """What is known of each square, and the outputs for it."""
    layout = _with_context(use, refined(use, "layout_across0", stem), widths, 1)
    return layout, use.layer("layout_output", OUTPUTS, layout, rectified=False)


def _with_context(use: GridArithmetic, finer: Grid, widths: Sequence[int], depth: int) -> Grid:
    grid = use.layer(f"layout_down{depth}", widths[depth], finer, 2)
    grid = refined(use, f"layout_again{depth}", refined(use, f"layout_across{depth}", grid))
    if depth + 1 < len(widths):
        grid = _with_context(use, grid, widths, depth + 1)
    return merged(use, f"layout_up{depth}", grid, finer)


def refined(use: GridArithmetic, name: str, grid: Grid) -> Grid:
    return use.layer(name, grid.shape[-1], grid, 3, onto=grid)


def merged(use: GridArithmetic, name: str, coarse: Grid, fine: Grid) -> Grid:
    return refined(use, f"{name}_back", use.doubled(name, coarse, fine))
