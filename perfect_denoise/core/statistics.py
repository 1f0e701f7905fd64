"""What is reported about one page."""

from dataclasses import dataclass
from typing import NamedTuple


class Epoch(NamedTuple):
    """One run of the coupled chains.

    Attributes:
        T: How many sweeps before time 0 it started.
        seed: The seed of its oldest sweeps.
        undecided: The pixels on which the chains still differed at time 0.
    """

    T: int
    seed: int
    undecided: int


@dataclass(frozen=True, kw_only=True)
class Statistics:
    """What was fitted to a page, and what the sampler did. The attributes are the keys of the
    statistics record, from `width` to `epochs`. None means "does not apply"."""

    width: int
    height: int
    seed: int
    kind: str | None = None
    kind_reason: str | None = None
    depth: int | None = None
    scale: int | None = None
    rotation: int | None = None
    part: int | None = None
    gutter: tuple[tuple[float, float], ...] | None = None
    sheet: tuple[tuple[float, float], ...] | None = None
    skew: float | None = None
    flattened: bool | None = None
    unfinished: str | None = None
    blank: bool | None = None
    model: str | None = None
    states: int | None = None
    beta: float | None = None
    beta_between: float | None = None
    phi: float | None = None
    field: float | None = None
    field_rounding: float | None = None
    boundary: str | None = None
    white_to_black: float | None = None
    black_to_white: float | None = None
    flip_rate: float | None = None
    flip_rate_error: float | None = None
    noise_index: int | None = None
    speck_cover: float | None = None
    border_cover: float | None = None
    grey_noise: float | None = None
    halftoned: float | None = None
    weights: str | None = None
    method: str | None = None
    kernel: str | None = None
    exact: bool | None = None
    changed: int | None = None
    expected_errors: float | None = None
    doubtful: float | None = None
    coalescence_times: tuple[int, ...] | None = None
    epochs: tuple[Epoch, ...] | None = None
