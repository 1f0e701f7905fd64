"""Exact draws where the heat bath stalls, with the default budgets."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import drawings
from measure import table, timed

from perfect_denoise import BudgetError, corrupt, sample

CRITICAL = math.log(1 + math.sqrt(2))
# The heat bath is given this many times the time that `auto` took.
PATIENCE = 30


def settings() -> Iterator[tuple[str, dict[str, Any]]]:
    small_print = corrupt(drawings.text(400, 300, 28, seed=1), seed=1).image
    for kept in (0.9, 0.99, 0.5):
        daws = {"beta": 4, "phi": math.log(kept / (1 - kept)), "boundary": "periodic"}
        yield f"Daws's, q = {kept}, 400x300", {"image": small_print, **daws}
    for beta in (1.7, 2, 2.5):
        yield f"beta {beta}, phi 1.1, 400x300", {"image": small_print, "beta": beta, "phi": 1.1}
    page = corrupt(drawings.page(), seed=1).image
    yield "beta 4, phi 2.197, a whole page", {"image": page, "beta": 4, "phi": 2.197}
    for side in (64, 512):
        yield (
            f"critical {side}x{side} torus",
            {"size": (side, side), "beta": CRITICAL, "boundary": "periodic"},
        )


def beside_the_heat_bath() -> Iterator[Sequence[object]]:
    for name, options in settings():
        chosen, seconds = timed(sample, seed=1, **options)
        row = (
            name,
            chosen.statistics.method,
            chosen.statistics.coalescence_times[0],
            f"{seconds:.3f}",
        )
        try:
            plain, slower = timed(
                sample, seed=1, method="heat-bath", timeout=PATIENCE * seconds, **options
            )
            yield *row, plain.statistics.coalescence_times[0], f"{slower / seconds:.1f}"
        except BudgetError:
            yield *row, "not finished", f"over {PATIENCE}"


def largest_torus() -> Iterator[Sequence[object]]:
    for side in (1024, 2048):
        try:
            options = {"beta": CRITICAL, "boundary": "periodic", "seed": 1, "timeout": 60}
            draw, seconds = timed(sample, size=(side, side), **options)
        except BudgetError:
            yield side, "", "not finished"
            return
        yield side, draw.statistics.coalescence_times[0], seconds


def main() -> None:
    header = [
        "Setting",
        "`auto` takes",
        "T",
        "Seconds",
        "Heat bath's T",
        "Heat bath's time over ours",
    ]
    table("Strong coupling", header, beside_the_heat_bath())
    table("Large critical tori", ["Side", "T", "Seconds"], largest_torus())
