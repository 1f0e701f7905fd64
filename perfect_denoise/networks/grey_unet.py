"""The layers of the networks for grey pages, written once for training and for use.

Each is a U-Net. The grey network has two: a coarse one reads
the layout of the whole page, and a fine one reads the strokes of one tile and is told the layout
there. The sheet and gutter networks are each a coarse one alone, which reads a thumbnail.
"""

from collections.abc import Sequence

from .unet import OUTPUTS, Grid, GridArithmetic, merged, refined

# For squares of 8 pixels, and then for each doubling of their side.
LAYOUT_WIDTHS, SHEET_WIDTHS = (48, 64, 80, 80, 80), (32, 48, 64, 64, 64)
# The channels of a layout's verdicts. The first five are log-odds for a square. Light lettering is
# lighter than its ground.
VERDICTS = 6
IS_PICTURE, HAS_BLACK, HAS_WHITE, HAS_LIGHT, IS_WRITING, PITCH = range(VERDICTS)
# The pitch is the distance from one stroke to the next. It is given in octaves above this.
UNIT_PITCH = 8
# The sheet network reads a page at about this size. Its outputs for a square are the log-odds that
# each 2x2 pixels of it are on the sheet.
THUMBNAIL = 384


def run_stem(quads: Grid, cells: Grid, widths: Sequence[int], use: GridArithmetic) -> Grid:
    """From features to squares. No square affects another, so this can be done in tiles."""
    grid = use.layer("stem_cells", 32, cells, rectified=False, is_input=True)
    grid = use.layer("stem_quads", 32, quads, 2, onto=grid, is_input=True)
    return use.layer("stem", widths[0], grid, 2)


def run_gutter(layout: Grid, use: GridArithmetic) -> Grid:
    """From the gutter network's layout, the log-odds that each 2x2 pixels lie on a gutter."""
    return use.layer("gutter_output", OUTPUTS, refined(use, "gutter", layout), rectified=False)


def run_strokes(quads: Grid, cells: Grid, layout: Grid, use: GridArithmetic) -> Grid:
    """For each 2x2 pixels, the log-odds that each is black, in the first four channels, and
    that each is light lettering, in the next four."""
    halves = use.layer("quads", 16, quads, 3, is_input=True)
    quarters = use.layer("cells", 48, cells, rectified=False, is_input=True)
    quarters = refined(use, "across2", use.layer("down2", 48, halves, 2, onto=quarters))
    eighths = use.layer("layout", 64, layout, rectified=False)
    eighths = use.layer("down3", 64, quarters, 2, onto=eighths)
    eighths = refined(use, "again3", refined(use, "across3", eighths))
    quarters = merged(use, "up2", eighths, quarters)
    halves = refined(use, "again1", merged(use, "up1", quarters, halves))
    return use.layer("output", OUTPUTS, halves, rectified=False)
