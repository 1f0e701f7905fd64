"""The options that commands share, and the sections of --help that they appear in."""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import fields
from types import NoneType
from typing import Any, Literal, get_args, get_origin

import click

from ..core.options import DEFAULT_BURN_IN, DEFAULT_SWEEPS, FlipRate, Options, Scale
from ..formats.detection import Format
from ..formats.source import DEFAULT_MAX_PIXELS, STANDARD_STREAM
from .flags import flag_for

Decorator = Callable[[Any], Any]

USUAL, FINISHING, OUTPUT, CLEANING, BY_HAND, SAMPLING, RUNNING = SECTIONS = (
    "The usual options",
    "Finishing the page",
    "More output",
    "What to do",
    "Setting the model by hand",
    "Sampling",
    "Running",
)
# It checks nothing, and lets a shell complete file names.
FILE = click.Path(readable=False, allow_dash=True)
FILE_METAVARS = ("OUT", "FILE", "MASK")
LEAST_DPI, MOST_DPI = 2, 100_000


class SectionOption(click.Option):
    def __init__(self, *args: Any, section: str, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.section = section


class SectionCommand(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        rows = defaultdict(list)
        for parameter in self.get_params(ctx):
            if row := isinstance(parameter, click.Option) and parameter.get_help_record(ctx):
                rows[getattr(parameter, "section", RUNNING)].append(row)
        for section in filter(rows.get, SECTIONS):
            with formatter.section(section):
                formatter.write_dl(rows[section], col_max=22)


def option(section: str, name: str, metavar: str | None, help: str, **more: Any) -> Decorator:
    more |= {"type": FILE} if metavar in FILE_METAVARS else {}
    return click.option(
        *name.split(), cls=SectionOption, section=section, metavar=metavar, help=help, **more
    )


def setting(
    section: str, name: str, metavar: str, help: str, of: type = Options, **more: Any
) -> Decorator:
    """An option for a field of the dataclass `of`, which gives its type and its default."""
    (field,) = (field for field in fields(of) if flag_for(field.name) == name)
    declared = {"type": _parser_for(field.type), "default": field.default}
    return option(section, name, metavar, help, **declared | more)


def _parser_for(annotation: Any) -> object:
    if get_origin(annotation) is Literal:
        return click.Choice(get_args(annotation))
    if annotation == FlipRate | None:
        return parse_flip_rate
    if annotation == Scale:
        return parse_scale
    (kind,) = set(get_args(annotation) or [annotation]) - {NoneType}
    return kind


def together(*decorators: Decorator) -> Decorator:
    def apply(function: Any) -> Any:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return apply


def parse_flip_rate(text: str) -> FlipRate:
    try:
        first, *second = map(float, text.split(",", 1))
    except ValueError:
        raise ValueError(f"{text!r} is not a rate such as 0.1, or two such as 0.02,0.1") from None
    return (first, second[0]) if second else first


def parse_scale(text: str) -> Scale:
    if text != "auto" and not text.isdecimal():
        raise ValueError(f"{text!r} is neither auto nor a whole number")
    return "auto" if text == "auto" else int(text)


def parse_field(text: str) -> float | str:
    """A number, or else a file's name."""
    try:
        return float(text)
    except ValueError:
        return text


def parse_size(text: str) -> tuple[int, ...]:
    if not re.fullmatch(r"0*[1-9]\d*([xX]0*[1-9]\d*){1,2}", text):
        wanted = "WIDTHxHEIGHT or WIDTHxHEIGHTxDEPTH, each 1 or more"
        raise ValueError(f"{text!r} is not {wanted}, such as 64x48")
    return tuple(map(int, text.lower().split("x")))


def parse_dpi(text: str) -> tuple[float, float]:
    match = re.fullmatch(r"(\d+\.?\d*)(?:[xX](\d+\.?\d*))?", text)
    across, down = (float(match[1]), float(match[2] or match[1])) if match else (0, 0)
    if not all(LEAST_DPI <= value <= MOST_DPI for value in (across, down)):
        wanted = f"a resolution from {LEAST_DPI} to {MOST_DPI}, such as 300 or 204x98"
        raise ValueError(f"{text!r} is not {wanted}")
    return across, down


outputs: Decorator = together(
    option(
        USUAL,
        "-o --output",
        "OUT",
        "A file, a folder, or - for standard output (the default).",
        default=STANDARD_STREAM,
    ),
    option(
        OUTPUT,
        "--format",
        "FORMAT",
        "png, tiff, pbm, pdf, npy, nii, nii.gz or jpeg, where OUT has no extension to say.",
        type=click.Choice(get_args(Format)),
    ),
    option(OUTPUT, "--bilevel", None, "Write one bit a pixel, even for a mask.", is_flag=True),
    option(
        OUTPUT,
        "--dpi",
        "N",
        "The input's resolution, or two such as 204x98. Default: what the file states.",
        type=parse_dpi,
    ),
    option(USUAL, "--stats", "FILE", "Append one line of JSON for each page."),
    option(CLEANING, "--page", "N", "Do only this page of each file.", type=int),
    option(USUAL, "--force", None, "Redo and replace outputs that exist.", is_flag=True),
    setting(RUNNING, "--threads", "N", "Cores to use. Default: all that it may."),
    option(
        RUNNING,
        "--max-pixels",
        "N",
        "Refuse larger pages. Default: 600 million.",
        type=int,
        default=DEFAULT_MAX_PIXELS,
    ),
)
batches: Decorator = together(
    click.argument("inputs", metavar="INPUT...", nargs=-1, required=True, type=FILE),
    option(RUNNING, "--scheduler", "ADDRESS", "Run the batch on this Dask cluster."),
)
model: Decorator = together(
    option(
        OUTPUT,
        "--animate",
        "OUT",
        "Show the first draw's chains meeting: a GIF, or a folder for one GIF a cycle.",
    ),
    setting(USUAL, "--strength", "S", "From 0.25 (gentle) to 4 (hard). Default: 1."),
    setting(
        CLEANING,
        "--model",
        "MODEL",
        "auto (the default) chooses for each page; flips, specks, grey, labels and ising (the "
        "plain model) force one; probability reads a map of P(object).",
    ),
    setting(
        CLEANING,
        "--min-size",
        "N",
        "Fill islands and holes of under N pixels or voxels from their surroundings.",
    ),
    option(CLEANING, "--protect", "MASK", "Keep the pixels that are black in MASK."),
    option(CLEANING, "--missing", "MASK", "Fill in the pixels that are black in MASK."),
    setting(
        BY_HAND,
        "--beta",
        "B",
        "The coupling; 0.8814 is critical. With --phi or --flip-rate "
        "it means exactly the plain model.",
    ),
    setting(BY_HAND, "--phi", "F", "The field toward each observed colour."),
    setting(
        BY_HAND, "--flip-rate", "P[,Q]", "The rate of flips; or white to black, and black to white."
    ),
    setting(BY_HAND, "--boundary", "KIND", "free (the default) or periodic."),
    setting(
        SAMPLING,
        "--method",
        "METHOD",
        "Exact: auto (the default), heat-bath, strips, cluster. Not exact: gibbs, metropolis.",
    ),
    setting(SAMPLING, "--max-sweeps", "T", "Give up on a draw past this T."),
    setting(SAMPLING, "--timeout", "S", "Give up on a page after S seconds."),
    setting(
        SAMPLING,
        "--burn-in",
        "N",
        f"Sweeps that gibbs and metropolis discard. Default: {DEFAULT_BURN_IN}.",
    ),
    setting(SAMPLING, "--sweeps", "N", f"Sweeps that they then run. Default: {DEFAULT_SWEEPS}."),
)
