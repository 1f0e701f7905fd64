"""`denoise`, `sample` and `corrupt`: from options to a run."""

from typing import Any

import click

from .. import noise
from ..api import check_sample_request
from ..batch.job import Job
from ..batch.outputs import Destination, InputGuard
from ..batch.plan import RESULT, Task
from ..batch.recipes import (
    CHANGES,
    PROBABILITY,
    CorruptRecipe,
    DenoiseRecipe,
    SampleRecipe,
    read_masks,
)
from ..control import usable_cores
from ..errors import UsageError
from ..formats.detection import Format
from ..options import NoiseOptions, Options
from ..posterior import SAMPLES_IF_STRONG, SAMPLES_IF_WEAK
from ..seeds import root_seed
from ..version import __version__
from . import parameters
from .batches import Batch
from .checks import animation_destination, check_outputs
from .parameters import BY_HAND, CLEANING, OUTPUT, SAMPLING, SectionCommand, option, setting
from .report import PROGRAM, Report

DRAWN_SEED = "Default: one is drawn, and recorded."


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(__version__, prog_name=PROGRAM, message="%(prog)s %(version)s")
def commands() -> None:
    """Clean noisy black-and-white images with exact draws from an Ising posterior.

    \b
      perfect-denoise denoise scan.png -o clean.png
      perfect-denoise denoise inbox/ -o cleaned/ --stats log.jsonl

    \b
    Exit codes: 0 done; 1 a file could not be read or written, or is too large;
    2 wrong usage; 3 no coalescence within the budget.
    """


@commands.command(cls=SectionCommand, short_help="Clean images. No options are needed.")
@parameters.outputs
@option(OUTPUT, "--probability", "OUT", "P(black) for each pixel: a grey picture, or .npy.")
@option(OUTPUT, "--changes", "OUT", "Draw what was removed in orange, and added in blue.")
@parameters.model
@setting(
    SAMPLING,
    "--samples",
    "N",
    f"Exact draws to average. Default: {SAMPLES_IF_WEAK}; at high beta, {SAMPLES_IF_STRONG}.",
)
@setting(SAMPLING, "--seed", "N", "Default: 0, so a rerun gives the same bytes.", default=0)
@parameters.batches
def denoise(
    probability: str | None,
    changes: str | None,
    animate: str | None,
    protect: str | None,
    missing: str | None,
    **given: Any,
) -> int:
    """Give each pixel its likelier colour, under a model fitted to each page.

    An INPUT is an image, a folder of them, or - for standard input. Files that are already done
    are skipped.

    \b
      perfect-denoise denoise scan.png -o clean.png --changes changes.png
      perfect-denoise denoise inbox/ -o cleaned/ --stats log.jsonl
      perfect-denoise denoise fax.tif | tesseract - text
    """
    batch = Batch(given)
    options = Options(**given)
    if animate and (batch.has_many_inputs or batch.scheduler):
        raise UsageError("--animate needs a single input, run on this machine")
    masks = read_masks(protect, missing, batch.max_pixels)
    recipe = DenoiseRecipe(options, masks, animation_destination(animate, options))
    pictures = {PROBABILITY: probability, CHANGES: changes}
    return batch.run(recipe, pictures, [mask for mask in (protect, missing) if mask])


@commands.command(cls=SectionCommand, short_help="Make independent exact draws.")
@click.argument("source", metavar="[INPUT]", required=False)
@parameters.outputs
@option(CLEANING, "-n count", "N", "The number of draws. Default: 1.", type=int, default=1)
@option(
    CLEANING,
    "--size",
    "WxH",
    "Draw from the prior, on a grid of this size.",
    type=parameters.parse_size,
)
@parameters.model
@option(
    BY_HAND, "--field", "H", "The prior's pull toward black. Default: 0.", type=float, default=0.0
)
@setting(SAMPLING, "--seed", "N", DRAWN_SEED)
def sample(
    source: str | None,
    output: str,
    format: Format | None,
    stats: str | None,
    max_pixels: int,
    count: int,
    size: tuple[int, int] | None,
    field: float,
    animate: str | None,
    protect: str | None,
    missing: str | None,
    **given: Any,
) -> int:
    """Make independent exact draws from the posterior of INPUT, or from the prior.

    A folder takes numbered PNGs. OUT.npy takes an int8 array of shape (N, height, width), with +1
    for black and -1 for white.

    \b
      perfect-denoise sample noisy.png -n 10 -o draws/
      perfect-denoise sample noisy.png --beta 2 --phi 2 -o draw.png --animate run.gif
      perfect-denoise sample --size 128x128 --beta 0.8814 --boundary periodic -n 5 -o x.npy
    """
    options = Options(**given)
    masks = read_masks(protect, missing, max_pixels)
    check_sample_request(source is not None, size, field, count, masks)
    to = Destination.parse(output, format, many=False, arrays=True)
    animation = animation_destination(animate, options)
    guard = InputGuard([name for name in (source, protect, missing) if name])
    check_outputs([to], animation, stats, guard)
    job = Job(SampleRecipe(options, masks, count, size, field, guard, animation), max_pixels)
    task, threads = Task(source, {RESULT: to}), options.threads or usable_cores()
    report = Report(stats)
    return report.follow(job.run(task, threads, report.progress))


@commands.command(cls=SectionCommand, short_help="Add noise, to try the others on.")
@parameters.outputs
@setting(CLEANING, "--noise", "KIND", "flips (the default), specks or gaussian.", NoiseOptions)
@setting(
    CLEANING,
    "--flip-rate",
    "P[,Q]",
    "The rate of flips; or white to black, and black to "
    f"white. Default: {noise.DEFAULT_FLIP_RATE}.",
    NoiseOptions,
)
@setting(
    CLEANING,
    "--cover",
    "C",
    f"The share of the page under specks. Default: {noise.DEFAULT_COVER}.",
    NoiseOptions,
)
@setting(
    CLEANING,
    "--sigma",
    "S",
    f"The Gaussian deviation, over the gap between the tones. Default: {noise.DEFAULT_SIGMA}.",
    NoiseOptions,
)
@setting(CLEANING, "--seed", "N", DRAWN_SEED, NoiseOptions)
@parameters.batches
def corrupt(seed: int | None, **given: Any) -> int:
    """Add noise to images. Each file and page gets its own.

    \b
      perfect-denoise corrupt page.png --flip-rate 0.05 | perfect-denoise denoise - -o clean.png
      perfect-denoise corrupt pages/ --noise specks --seed 1 -o dirty/
    """
    batch = Batch(given)
    del given["threads"]
    recipe = CorruptRecipe(NoiseOptions(seed=root_seed(seed), **given))
    return batch.run(recipe, {}, [], seed_was_drawn=seed is None)
