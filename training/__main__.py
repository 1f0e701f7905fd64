"""python -m training: makes the weights of a shipped network."""

from functools import partial
from importlib import import_module
from pathlib import Path
from typing import get_args

import click

from perfect_denoise.core.control import usable_cores
from perfect_denoise.networks.weights import Network

from .bilevel.stock import make_stock
from .parameters import Parameters
from .real.store import prepare, stored
from .train import train

FOLDER = click.Path(file_okay=False, path_type=Path)
FILE = click.Path(dir_okay=False, path_type=Path)
COUNT = click.IntRange(0)


@click.group()
def main() -> None:
    """Label real pages, and train on them and on drawn ones."""


@main.command()
@click.argument("clones", type=FOLDER)
@click.argument("pages", type=FOLDER)
def label(clones: Path, pages: Path) -> None:
    """Label the scans in CLONES, which has a clone of each source, and store them in PAGES."""
    prepare(clones, pages, usable_cores())


@main.command()
@click.argument("file", type=FILE)
@click.option("--pages", type=FOLDER, help="Labelled scans, for the real pages and dirt.")
@click.option("--clones", type=FOLDER, default=".", help="The collections of illustrations.")
@click.option("--illustrations", type=COUNT, default=0, help="Files to take a few windows from.")
@click.option("--drawn-pages", type=COUNT, default=0)
@click.option("--real-pages", type=COUNT, default=0)
@click.option("--drawn-dirt", type=COUNT, default=0)
@click.option("--real-dirt", type=COUNT, default=0)
@click.option("--seed", type=COUNT, default=1, show_default=True)
def stock(file: Path, pages: Path | None, clones: Path, seed: int, **counts: int) -> None:
    """Fill FILE with two-tone pages and dirt, for the speck network and the flip network."""
    make_stock(file, counts, _scans(pages), seed, usable_cores(), clones)


@main.command("train")
@click.argument("network", type=click.Choice(get_args(Network)))
@click.argument("weights", type=FILE)
@click.argument("stocks", type=FILE, nargs=-1)
@click.option("--steps", type=click.IntRange(1), required=True, help="In all, with any so far.")
@click.option("--pages", type=FOLDER, help="Labelled scans. Without them every page is drawn.")
@click.option("--seed", type=COUNT, default=1, show_default=True)
@click.option("--threads", type=click.IntRange(1), default=usable_cores)
def run(
    network: str,
    weights: Path,
    stocks: tuple[Path, ...],
    steps: int,
    pages: Path | None,
    seed: int,
    threads: int,
) -> None:
    """Train into WEIGHTS, which ends in .npz. If that exists, go on from it.

    specks and flips train on STOCKS, and on a GPU if there is one. The others take --pages."""
    if bool(stocks) != (network in ("specks", "flips")):
        raise click.UsageError("specks and flips need a stock, and the others take none")
    task = import_module(f".{network}.task", __package__).task(stocks or _scans(pages))
    parameters = Parameters(task.device)
    if weights.exists():
        parameters.restore(weights)
    train(task, parameters, seed, steps, threads, partial(parameters.export, weights))


def _scans(pages: Path | None) -> list[Path]:
    scans = stored(pages) if pages else []
    if pages and not scans:
        raise click.UsageError(f"{pages} holds no labelled scans")
    return scans


if __name__ == "__main__":
    main()
