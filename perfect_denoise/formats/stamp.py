"""The record that every image carries of how it was made. docs/statistics.md describes it."""

import hashlib
import json
import math
import re
from collections.abc import Mapping
from typing import NamedTuple

from ..core.statistics import Statistics
from ..core.version import __version__

KEYWORD = "perfect-denoise"
SCHEMA = 1
# Nothing that depends on the machine, the budget or where the files are.
RECORDED = (
    "scale",
    "rotation",
    "part",
    "gutter",
    "sheet",
    "skew",
    "flattened",
    "model",
    "beta",
    "beta_between",
    "phi",
    "field",
    "field_rounding",
    "boundary",
    "white_to_black",
    "black_to_white",
    "flip_rate",
    "flip_rate_error",
    "speck_cover",
    "border_cover",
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
ORIGIN = re.compile(rb'(\{"schema": 1, "input_sha256": [ -z]+?), "version"')


class Origin(NamedTuple):
    """What made an output. `recipe` is a digest of the command and its options. A stamp from 0.1.0
    ends with the seed."""

    input_sha256: str | None
    recipe: str
    seed: int
    kind: str | None = None
    page: int | None = None
    pages: int | None = None
    pixels_sha256: str | None = None


def recipe_of(settings: Mapping[str, object]) -> str:
    return hashlib.sha256(json.dumps(settings, sort_keys=True).encode()).hexdigest()[:16]


def to_json(record: Mapping[str, object]) -> str:
    """One line of ASCII. JSON has no infinity, so that becomes null."""
    finite = {k: None if v in (math.inf, -math.inf) else v for k, v in record.items()}
    return json.dumps(finite, allow_nan=False)


def make_stamp(origin: Origin, settings: Mapping[str, object], facts: Statistics) -> str:
    made = {"schema": SCHEMA, **origin._asdict(), "version": __version__, "options": settings}
    return to_json(made | {name: getattr(facts, name) for name in RECORDED})


def origin_in(data: bytes) -> Origin | None:
    """None if the data was made by something else."""
    try:
        found = json.loads(ORIGIN.findall(data)[0] + b"}")
        return Origin(**{name: found[name] for name in Origin._fields if name in found})
    except (IndexError, ValueError, TypeError):
        return None
