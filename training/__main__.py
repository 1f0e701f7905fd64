"""python -m training: makes the weights of a shipped network."""

from functools import partial
from pathlib import Path

import click

from perfect_denoise.core.control import usable_cores

from .grey.course import COURSE as GREY
from .parameters import Parameters
from .specks.course import COURSE as SPECKS
from .train import train

COURSES = {"specks": SPECKS, "grey": GREY}


@click.command()
@click.argument("network", type=click.Choice(list(COURSES)))
@click.argument("out", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--seed", type=click.IntRange(0), required=True)
@click.option("--steps", type=click.IntRange(1), required=True)
@click.option("--start", type=click.Path(exists=True, path_type=Path), help="Go on from these.")
@click.option("--rate", default=0.0026, show_default=True, help="The first learning rate.")
def main(network: str, out: Path, seed: int, steps: int, rate: float, start: Path | None) -> None:
    """Train on drawn pages, and write the weights to OUT, which ends in .npz."""
    parameters = Parameters()
    if start:
        parameters.restore(start)
    save = partial(parameters.export, out)
    train(COURSES[network], parameters, seed, steps, rate, usable_cores(), save)


main()
