"""The layers of the network for 1-bit pages, written once for training and for use.

As for grey pages, a coarse U-Net reads the layout of the whole page. A fine one reads the pixels of
the squares that the layout leaves in doubt.
"""

from .unet import OUTPUTS, Grid, GridArithmetic, merged, refined, run_layout

# For squares of 16 pixels, and then for each doubling of their side.
WIDTHS = (48, 64, 64, 64)
# The layout's verdicts: the log-odds that a square has a wrong pixel, that it truly has some ink
# and some paper, and that it has writing or drawing, and not only objects or dirt.
HAS_ERRORS, HAS_INK, HAS_PAPER, IS_DOCUMENT = range(4)
# The coupling that the network is trained through.
BETA = 0.4


def run_squares(squares: Grid, use: GridArithmetic) -> tuple[Grid, Grid]:
    """What is known of each square, and the verdicts on it."""
    return run_layout(use.layer("stem", WIDTHS[0], squares), WIDTHS, use)


def run_pixels(quads: Grid, layout: Grid, use: GridArithmetic) -> Grid:
    """For each 2x2 pixels, the field against the colour seen in each: in the first four channels
    if that is paper, and in the next four if it is ink."""
    told, halves = use.layer("told", 64, layout), use.layer("quads", 32, quads, 3)
    quarters = refined(use, "across2", use.layer("down2", 48, halves, 2))
    eighths = use.layer("down3", 64, quarters, 2, rectified=False)
    eighths = refined(use, "across3", use.doubled("layout", told, eighths))
    squares = refined(use, "across4", use.layer("down4", 64, eighths, 2, onto=told))
    quarters = merged(use, "up2", merged(use, "up3", squares, eighths), quarters)
    halves = use.layer("pixels", 48, use.doubled("up1", quarters, halves))
    return use.layer("output", OUTPUTS, halves, rectified=False)
