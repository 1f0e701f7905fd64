"""python -m training: makes the weights of a shipped network."""

from functools import partial
from importlib import import_module
from pathlib import Path
from typing import get_args

import click

from perfect_denoise.core.control import usable_cores
from perfect_denoise.networks.weights import Network

from .parameters import Parameters
from .real.store import prepare, stored
from .train import train

FOLDER = click.Path(file_okay=False, path_type=Path)


@click.group()
def main() -> None:
    """Label real pages, and train on them and on drawn ones."""


@main.command()
@click.argument("clones", type=FOLDER)
@click.argument("pages", type=FOLDER)
def label(clones: Path, pages: Path) -> None:
    """Label the scans in CLONES, which has a clone of each source, and store them in PAGES."""
    prepare(clones, pages, usable_cores())


@main.command("train")
@click.argument("network", type=click.Choice(get_args(Network)))
@click.argument("weights", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--steps", type=click.IntRange(1), required=True, help="In all, with any so far.")
@click.option("--pages", type=FOLDER, help="Labelled scans. Without them every page is drawn.")
@click.option("--seed", type=click.IntRange(0), default=1, show_default=True)
@click.option("--threads", type=click.IntRange(1), default=usable_cores)
def run(
    network: str, weights: Path, steps: int, pages: Path | None, seed: int, threads: int
) -> None:
    """Train into WEIGHTS, which ends in .npz. If that exists, go on from it."""
    parameters, scans = Parameters(), stored(pages) if pages else []
    if pages and not scans:
        raise click.UsageError(f"{pages} holds no labelled scans")
    if weights.exists():
        parameters.restore(weights)
    course = import_module(f".{network}.course", __package__).course(scans)
    train(course, parameters, seed, steps, threads, partial(parameters.export, weights))


main()
