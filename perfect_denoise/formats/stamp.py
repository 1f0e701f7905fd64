"""The record that every image carries of how it was made. docs/statistics.md describes it."""

import hashlib
import json
import math
import re
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from ..statistics import Statistics
from ..version import __version__

KEYWORD = "perfect-denoise"
SCHEMA = 1
# Nothing that depends on the machine, the budget or where the files are.
RECORDED = (
    "model",
    "beta",
    "phi",
    "field",
    "boundary",
    "white_to_black",
    "black_to_white",
    "speck_cover",
    "grey_noise",
    "halftoned",
    "noise_index",
    "weights",
    "method",
    "exact",
    "coalescence_times",
)
# Every writer puts the stamp before the pixels. This much holds any header, with its palette.
HEAD_BYTES = 4096
ORIGIN = re.compile(rb'\{"schema": 1, "input_sha256": "(\w+)", "recipe": "(\w+)", "seed": (\d+),')


class Origin(NamedTuple):
    """What decides an output's pixels. `recipe` is a digest of the command and its options."""

    input_sha256: str | None
    recipe: str
    seed: int


def recipe_of(settings: Mapping[str, object]) -> str:
    return hashlib.sha256(json.dumps(settings, sort_keys=True).encode()).hexdigest()[:16]


def to_json(record: Mapping[str, object]) -> str:
    """One line of ASCII. JSON has no infinity, so that becomes null."""
    finite = {k: None if v in (math.inf, -math.inf) else v for k, v in record.items()}
    return json.dumps(finite, allow_nan=False)


def make_stamp(input_sha256: str | None, settings: Mapping[str, object], facts: Statistics) -> str:
    origin = Origin(input_sha256, recipe_of(settings), facts.seed)
    return to_json(
        {"schema": SCHEMA, **origin._asdict(), "version": __version__, "options": settings}
        | {name: getattr(facts, name) for name in RECORDED}
    )


def read_origin(path: Path) -> Origin | None:
    """None if the file was made by something else."""
    with path.open("rb") as file:
        match = ORIGIN.search(file.read(HEAD_BYTES))
    return match and Origin(match[1].decode(), match[2].decode(), int(match[3]))
