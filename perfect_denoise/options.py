"""The options of `denoise`, `sample` and `corrupt`, with their checks."""

import math
from dataclasses import asdict, dataclass
from typing import Literal, TypedDict

from .errors import Argument, UsageError
from .model import Boundary, check_at_least_zero, check_choice
from .seeds import root_seed

ModelName = Literal["auto", "ising", "specks", "grey"]
Method = Literal["auto", "heat-bath", "strips", "cluster", "gibbs", "metropolis"]
Noise = Literal["flips", "specks", "gaussian"]
# One rate for both colours, or the rates white to black and black to white.
FlipRate = float | tuple[float, float]

WEAKEST, STRONGEST = 0.25, 4
MOST_SAMPLES = 10_000
MOST_SWEEPS = 2**62


class Keywords(TypedDict, total=False):
    """`Options`, as the keywords that `denoise` and `sample` share. Type checkers cannot derive
    this from the dataclass, so a test keeps the two alike."""

    model: ModelName
    beta: float | None
    phi: float | None
    flip_rate: FlipRate | None
    boundary: Boundary
    strength: float
    method: Method
    burn_in: int | None
    sweeps: int | None
    seed: int | None
    threads: int | None
    max_sweeps: int | None
    timeout: float | None


@dataclass(frozen=True, kw_only=True)
class Options:
    """None means fitted, or the default. The command line takes its types and defaults here."""

    model: ModelName = "auto"
    beta: float | None = None
    phi: float | None = None
    flip_rate: FlipRate | None = None
    boundary: Boundary = "free"
    strength: float = 1.0
    method: Method = "auto"
    samples: int | None = None
    burn_in: int | None = None
    sweeps: int | None = None
    seed: int | None = None
    threads: int | None = None
    max_sweeps: int | None = None
    timeout: float | None = None

    def __post_init__(self) -> None:
        check_choice("the model", self.model, ModelName)
        check_choice("the method", self.method, Method)
        check_choice("the boundary", self.boundary, Boundary)
        for name in ("beta", "phi"):
            if getattr(self, name) is not None:
                check_at_least_zero(name, getattr(self, name))
        if self.flip_rate is not None:
            flip_rates(self.flip_rate)
        root_seed(self.seed)
        check_range("the strength", self.strength, WEAKEST, STRONGEST)
        check_range("samples", self.samples, 1, MOST_SAMPLES)
        check_range("the burn-in", self.burn_in, 0, MOST_SWEEPS)
        check_range("sweeps", self.sweeps, 1, MOST_SWEEPS)
        check_range("threads", self.threads, 1)
        check_range(Argument("max_sweeps", is_subject=True), self.max_sweeps, 1)
        if self.timeout is not None and not self.timeout > 0:
            raise UsageError(f"the timeout must be more than 0 seconds, not {self.timeout}")
        self._check_combination()

    def _check_combination(self) -> None:
        if self.phi is not None and self.flip_rate is not None:
            raise UsageError("give phi or the flip rate, not both")
        if self.states_noise and self.model in ("specks", "grey"):
            raise UsageError(f"phi and the flip rate do not apply to the {self.model} model")
        if self.is_explicit and self.strength != 1:
            raise UsageError("the strength applies to fitted models, and this one is given in full")
        if not self.is_forward and (self.burn_in, self.sweeps) != (None, None):
            raise UsageError("burn-in and sweeps apply only to the gibbs and metropolis methods")

    @property
    def states_noise(self) -> bool:
        return self.phi is not None or self.flip_rate is not None

    @property
    def is_explicit(self) -> bool:
        return self.beta is not None and self.states_noise

    @property
    def is_forward(self) -> bool:
        return self.method in ("gibbs", "metropolis")

    def affecting_pixels(self) -> dict[str, object]:
        ignored = ("seed", "threads", "max_sweeps", "timeout")
        return {k: v for k, v in asdict(self).items() if k not in ignored and v is not None}


@dataclass(frozen=True, kw_only=True)
class NoiseOptions:
    noise: Noise = "flips"
    flip_rate: FlipRate | None = None
    cover: float | None = None
    sigma: float | None = None
    seed: int | None = None

    def __post_init__(self) -> None:
        check_choice("the noise", self.noise, Noise)
        for noise, amount in {"flips": "flip_rate", "specks": "cover", "gaussian": "sigma"}.items():
            if noise != self.noise and getattr(self, amount) is not None:
                raise UsageError(f"{amount.replace('_', ' ')} applies only to the noise '{noise}'")
        if self.flip_rate is not None:
            flip_rates(self.flip_rate)
        check_range("the cover", self.cover, 0, 0.2)
        check_range("sigma", self.sigma, 0, 10)
        root_seed(self.seed)

    def affecting_pixels(self) -> dict[str, object]:
        return {k: v for k, v in asdict(self).items() if k != "seed" and v is not None}


def check_range(
    name: str | Argument, value: float | None, least: float, most: float = math.inf
) -> None:
    if value is not None and not least <= value <= most:
        span = f"{least} or more" if most >= MOST_SWEEPS > value else f"from {least} to {most}"
        raise UsageError(name, f" must be {span}, not {value}")


def flip_rates(rate: FlipRate) -> tuple[float, float]:
    to_black, to_white = rate if isinstance(rate, tuple | list) else (rate, rate)
    check_range("the flip rate", to_black, 0, 0.5)
    check_range("the flip rate", to_white, 0, 0.5)
    return float(to_black), float(to_white)
