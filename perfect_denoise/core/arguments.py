"""Checks on one argument. Each failure is a UsageError that names it."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from numbers import Integral, Real
from typing import Any, get_args

from .errors import Argument, UsageError


def check_number(name: str, value: Any, least: float = -math.inf, most: float = math.inf) -> None:
    _check(name, value, Real, "a finite number", least, most)


def check_whole(name: str, value: Any, least: int, most: float = math.inf) -> None:
    _check(name, value, Integral, "a whole number", least, most)


def check_choice(name: str, value: object, choices: object) -> None:
    if not isinstance(value, str | Integral) or value not in get_args(choices):
        wanted = ", ".join(map(str, get_args(choices)))
        raise UsageError(Argument(name), f" must be one of {wanted}, not {value!r}")


@contextmanager
def naming(name: str) -> Iterator[None]:
    """Blame this argument for any failure to make sense of an array."""
    try:
        yield
    except (ValueError, TypeError) as error:
        raise UsageError(Argument(name), f" cannot be used: {error}") from None


def _check(name: str, value: Any, kind: type, noun: str, least: float, most: float) -> None:
    is_number = isinstance(value, kind) and not isinstance(value, bool)
    if not (is_number and least <= value <= most and abs(value) < 1e300):
        span = f" from {least} to {most}" if most < math.inf else f", {least} or more"
        raise UsageError(
            Argument(name), f" must be {noun}{span * (least > -math.inf)}, not {value!r}"
        )
