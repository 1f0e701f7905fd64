"""python -m training: makes the speck network's weights."""

from functools import partial
from pathlib import Path

import click

from perfect_denoise.control import usable_cores

from .export import export, restore
from .floats import FloatArithmetic
from .train import train


@click.command()
@click.argument("out", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--seed", type=click.IntRange(0), required=True)
@click.option("--steps", type=click.IntRange(1), required=True)
@click.option("--start", type=click.Path(exists=True, path_type=Path), help="Go on from these.")
@click.option("--rate", default=0.0026, show_default=True, help="The first learning rate.")
def main(out: Path, seed: int, steps: int, rate: float, start: Path | None) -> None:
    """Train on drawn pages, and write the weights to OUT, which ends in .npz."""
    network = restore(start) if start else FloatArithmetic()
    train(network, seed, steps, rate, usable_cores(), partial(export, network, out))


main()
