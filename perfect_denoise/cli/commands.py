"""`denoise`, `sample` and `corrupt`: from options to a run."""

from typing import Any, get_args

import click

from ..batch.recipes import CorruptRecipe, DenoiseRecipe, SampleRecipe
from ..core import options as defaults
from ..core.options import NoiseOptions, Options, check_sample_request, root_seed
from ..core.version import __version__
from . import parameters
from .batches import Batch
from .messages import PROGRAM
from .parameters import (
    BY_HAND,
    FILE,
    FINISHING,
    OUTPUT,
    SAMPLING,
    USUAL,
    SectionCommand,
    option,
    setting,
)

DRAWN_SEED = "Default: one is drawn, and recorded."


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(__version__, prog_name=PROGRAM, message="%(prog)s %(version)s")
def commands() -> None:
    """Clean scans, faxes, PDFs and masks: remove dirt, and keep what can be read.

    \b
    To clean a folder of scans, and get a page that shows what was removed:
      perfect-denoise denoise scans/ -o cleaned/ --report review.html

    \b
    To clean one image or PDF:
      perfect-denoise denoise scan.pdf -o clean.pdf

    Your originals are never changed. Grey and colour images become black and white, unless you add
    --colour keep. `perfect-denoise denoise --help` lists the options.

    Results come from exact draws of an Ising model, by coupling from the past. `sample` gives the
    draws themselves.

    \b
    Exit codes: 0 done; 1 a file could not be read or written, or is too large;
    2 wrong usage; 3 the sampler did not finish within its budget.
    """


@commands.command(
    cls=SectionCommand, short_help="Clean images, PDFs or folders of them. No options are needed."
)
@parameters.outputs
@option(
    OUTPUT, "--probability", "OUT", "Each pixel's probability of black: a grey picture, or .npy."
)
@option(OUTPUT, "--changes", "OUT", "Draw what was removed in orange, and added in blue.")
@option(USUAL, "--report", "FILE", "Write an HTML page that shows the likeliest mistakes.")
@option(
    FINISHING, "--finish", None, "Short for --rotate auto --crop --deskew --flatten.", is_flag=True
)
@option(
    FINISHING,
    "--rotate",
    "auto|ANGLE",
    "Turn each page upright, unless in doubt; or clockwise by 90, 180 or 270 degrees.",
    type=click.Choice(get_args(defaults.Rotation)),
)
@option(FINISHING, "--split", None, "Make two pages of an open book.", is_flag=True)
@option(
    FINISHING, "--right-to-left", None, "With --split, take the right page first.", is_flag=True
)
@option(FINISHING, "--crop", None, "Cut to the sheet, and take out any perspective.", is_flag=True)
@option(FINISHING, "--deskew", None, "Turn the lines level, from up to 15 degrees.", is_flag=True)
@option(FINISHING, "--flatten", None, "Take out curl and folds.", is_flag=True)
@option(
    FINISHING,
    "--paper",
    "SIZE",
    "Centre every page on a3, a4, a5, letter, legal or a size such as 170x240mm. With same, on "
    "the usual size of the pages in its output file.",
)
@option(
    FINISHING,
    "--colour --color colour",
    "keep|drop",
    "keep cleans a grey or colour page in its own tones, and drop makes it black and white. By "
    "default an image's colour is dropped, and a PDF's grey and colour scans stay as they are.",
    type=click.Choice(get_args(defaults.Colour)),
)
@option(FINISHING, "--drop-blank", None, "Leave out blank pages, but never all.", is_flag=True)
@setting(
    OUTPUT,
    "--scale",
    "N",
    f"Write the result at N times the size, from 1 to {defaults.MOST_SCALE}. Default: auto, "
    "which is 2 or 3 for a grey or colour page with small type, and otherwise 1.",
    default="auto",
)
@parameters.model
@setting(
    SAMPLING,
    "--samples",
    "N",
    f"Exact draws to average. Default: {defaults.SAMPLES_IF_WEAK}; at high beta, "
    f"{defaults.SAMPLES_IF_STRONG}.",
)
@setting(SAMPLING, "--seed", "N", "Default: 0, so a rerun gives the same bytes.", default=0)
@parameters.batches
def denoise(
    inputs: tuple[str, ...],
    probability: str | None,
    changes: str | None,
    drop_blank: bool,
    **given: Any,
) -> int:
    """Remove specks, borders, stains and noise. Each page gets the treatment that suits it.

    An INPUT is an image, a PDF, a folder of them, or - for standard input. Files that are already
    done are skipped.

    \b
      perfect-denoise denoise scan.png -o clean.png --changes changes.png
      perfect-denoise denoise scan.pdf -o clean.pdf
      perfect-denoise denoise inbox/ -o cleaned/ --report review.html
      perfect-denoise denoise photos/ --finish --split --colour keep --paper same -o book.pdf
      perfect-denoise denoise fax.tif | tesseract - text
    """
    batch = Batch(inputs, given)
    recipe = DenoiseRecipe(
        Options.of(given), batch.report is not None, masks=batch.masks(), drop_blank=drop_blank
    )
    return batch.run(recipe, probability=probability, changes=changes)


@commands.command(cls=SectionCommand, short_help="Make independent exact draws.")
@click.argument("source", metavar="[INPUT]", required=False, type=FILE)
@parameters.outputs
@option(USUAL, "-n count", "N", "The number of draws. Default: 1.", type=int, default=1)
@option(
    USUAL,
    "--size",
    "WxH[xD]",
    "Draw from the prior, on a grid or in a volume of this size.",
    type=parameters.parse_size,
)
@parameters.model
@option(
    BY_HAND,
    "--field",
    "H",
    "The pull toward black: a number, 0 by default, or a .npy with one for each pixel, voxel or "
    "site.",
    type=parameters.parse_field,
    default=0.0,
)
@option(BY_HAND, "--couplings", "FILE", "A symmetric .npy or Matrix Market file, for any graph.")
@option(
    BY_HAND, "--states", "Q", "Draw from the Potts model with Q states, and no field.", type=int
)
@setting(SAMPLING, "--seed", "N", DRAWN_SEED)
def sample(
    source: str | None,
    count: int,
    size: tuple[int, ...] | None,
    field: float | str,
    couplings: str | None,
    states: int | None,
    **given: Any,
) -> int:
    """Make independent exact draws from the posterior of INPUT, from the prior, or from a field.

    A folder takes numbered PNGs, in place of any earlier ones. OUT.npy takes an int8 array of shape
    (N, height, width), with +1 for black and -1 for white, or with --states from 0 to Q - 1.

    \b
      perfect-denoise sample noisy.png -n 10 -o draws/
      perfect-denoise sample noisy.png --beta 2 --phi 2 -o draw.png --animate run.gif
      perfect-denoise sample --size 128x128 --beta 0.8814 --boundary periodic -n 5 -o x.npy
      perfect-denoise sample --size 256x256 --beta 1.005 --states 3 -o potts.png
      perfect-denoise sample --couplings network.mtx --field h.npy --beta 2 -n 1000 -o x.npy
    """
    uniform, read = (None, field) if isinstance(field, str) else (field, source)
    batch = Batch([] if read is None else [read], given)
    options, masks = Options(**given), batch.masks()
    check_sample_request(
        source is not None, size, uniform, count, masks is not None, bool(couplings), states
    )
    pull, matrix = batch.field_and_couplings(uniform, couplings)
    return batch.run(SampleRecipe(options, count, size, pull, matrix, states, masks=masks))


@commands.command(cls=SectionCommand, short_help="Add noise, to try the others on.")
@parameters.outputs
@setting(USUAL, "--noise", "KIND", "flips (the default), specks or gaussian.", NoiseOptions)
@setting(
    USUAL,
    "--flip-rate",
    "P[,Q]",
    "The rate of flips; or white to black, and black to "
    f"white. Default: {defaults.DEFAULT_FLIP_RATE}.",
    NoiseOptions,
)
@setting(
    USUAL,
    "--cover",
    "C",
    f"The share of the page under specks. Default: {defaults.DEFAULT_COVER}.",
    NoiseOptions,
)
@setting(
    USUAL,
    "--sigma",
    "S",
    f"The Gaussian deviation, over the gap between the tones. Default: {defaults.DEFAULT_SIGMA}.",
    NoiseOptions,
)
@setting(USUAL, "--seed", "N", DRAWN_SEED, NoiseOptions)
@parameters.batches
def corrupt(inputs: tuple[str, ...], seed: int | None, **given: Any) -> int:
    """Add noise to images. Each file and page gets its own.

    \b
      perfect-denoise corrupt page.png --flip-rate 0.05 | perfect-denoise denoise - -o clean.png
      perfect-denoise corrupt pages/ --noise specks --seed 1 -o dirty/
    """
    batch = Batch(inputs, given)
    recipe = CorruptRecipe(NoiseOptions(seed=root_seed(seed), **given))
    return batch.run(recipe, seed_was_drawn=seed is None)
