"""The options of `denoise`, `sample` and `corrupt`, with their checks."""

import os
from dataclasses import asdict, dataclass, fields
from typing import Any, Literal, Self, TypedDict

from .arguments import check_choice, check_number, check_whole
from .errors import Argument, UsageError
from .paper import size_named

Boundary = Literal["free", "periodic"]
ModelName = Literal["auto", "ising", "flips", "specks", "grey", "labels", "probability"]
Method = Literal["auto", "heat-bath", "strips", "cluster", "gibbs", "metropolis"]
# How many times the page's size its result is. "auto" enlarges small type on a grey page.
Scale = int | Literal["auto"]
Colour = Literal["drop", "keep"]
# Degrees, clockwise.
Rotation = Literal["auto", 90, 180, 270]
Noise = Literal["flips", "specks", "gaussian"]
# One rate for both colours, or the rates white to black and black to white.
FlipRate = float | tuple[float, float]

WEAKEST, STRONGEST = 0.25, 4
MOST_SCALE = 4
MOST_SAMPLES = 10_000
# A draw is held in signed bytes.
MOST_STATES = 128
MOST_SWEEPS = 2**62
# More draws than these hardly lower the error: see docs/benchmarks.md.
SAMPLES_IF_WEAK, SAMPLES_IF_STRONG = 2, 8
DEFAULT_BURN_IN, DEFAULT_SWEEPS = 100, 100
DEFAULT_FLIP_RATE, DEFAULT_COVER, DEFAULT_SIGMA = 0.1, 0.03, 0.5
# For a draw from the prior, where many pixels are close to even odds.
SAMPLES_IF_MIXTURE = 16
# What `finish` stands for.
FINISH: dict[str, Any] = {"rotate": "auto", "crop": True, "deskew": True, "flatten": True}
MOVING_OPTIONS = (*FINISH, "split", "paper")
FINISHING_OPTIONS = {*MOVING_OPTIONS, "finish", "right_to_left", "colour"}
FITTING_OPTIONS = {"model", "phi", "flip_rate", "strength", "min_size", "boundary", "scale"}
# The least value of each, and any greatest.
WHOLE_NUMBERS = {
    "samples": (1, MOST_SAMPLES),
    "burn_in": (0, MOST_SWEEPS),
    "sweeps": (1, MOST_SWEEPS),
    "min_size": (1,),
    "threads": (1,),
    "max_sweeps": (1,),
}


class Keywords(TypedDict, total=False):
    """`Options`, as the keywords that `denoise` and `sample` share. Type checkers cannot derive
    this from the dataclass, so a test keeps the two alike."""

    model: ModelName
    beta: float | None
    phi: float | None
    flip_rate: FlipRate | None
    boundary: Boundary
    strength: float
    min_size: int | None
    scale: Scale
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
    min_size: int | None = None
    scale: Scale = 1
    method: Method = "auto"
    samples: int | None = None
    rotate: Rotation | None = None
    split: bool = False
    right_to_left: bool = False
    crop: bool = False
    deskew: bool = False
    flatten: bool = False
    paper: str | None = None
    colour: Colour | None = None
    burn_in: int | None = None
    sweeps: int | None = None
    seed: int | None = None
    threads: int | None = None
    max_sweeps: int | None = None
    timeout: float | None = None

    @classmethod
    def of(cls, keywords: Any, **more: Any) -> Self:
        """`finish` is spelled out. A `rotate` that is given overrules it."""
        keywords = dict(keywords)
        if keywords.pop("finish", False):
            keywords |= {name: keywords.get(name) or value for name, value in FINISH.items()}
        for name in keywords.keys() - {field.name for field in fields(cls)}:
            raise UsageError("there is no argument ", Argument(name))
        return cls(**keywords, **more)

    def __post_init__(self) -> None:
        check_choice("model", self.model, ModelName)
        check_choice("method", self.method, Method)
        check_choice("boundary", self.boundary, Boundary)
        if self.colour is not None:
            check_choice("colour", self.colour, Colour)
        if self.rotate is not None:
            check_choice("rotate", self.rotate, Rotation)
        if self.paper is not None:
            size_named(self.paper)
        check_number("strength", self.strength, WEAKEST, STRONGEST)
        if not (isinstance(self.scale, str) and self.scale == "auto"):
            check_whole("scale", self.scale, 1, MOST_SCALE)
        for name in ("beta", "phi", "timeout"):
            if (value := getattr(self, name)) is not None:
                check_number(name, value, 0)
        for name, span in WHOLE_NUMBERS.items():
            if (value := getattr(self, name)) is not None:
                check_whole(name, value, *span)
        if self.timeout == 0:
            raise UsageError(Argument("timeout"), " must be more than 0 seconds")
        if self.flip_rate is not None:
            flip_rates(self.flip_rate)
        root_seed(self.seed)
        self._check_combination()

    def _check_combination(self) -> None:
        noise = Argument("flip_rate" if self.phi is None else "phi")
        if self.phi is not None and self.flip_rate is not None:
            raise UsageError("give ", noise, " or ", Argument("flip_rate"), ", not both")
        if self.states_noise and self.model in ("specks", "grey", "labels", "probability"):
            raise UsageError(noise, " does not go with ", Argument("model", self.model))
        if self.right_to_left and not self.split:
            raise UsageError(Argument("right_to_left"), " needs ", Argument("split"))
        if self.is_explicit and self.strength != 1:
            given = " applies to fitted models, and this one is given in full"
            raise UsageError(Argument("strength"), given)
        if not self.is_forward and (self.burn_in, self.sweeps) != (None, None):
            name = "sweeps" if self.burn_in is None else "burn_in"
            raise UsageError(Argument(name), " applies only to the gibbs and metropolis methods")

    @property
    def states_noise(self) -> bool:
        return self.phi is not None or self.flip_rate is not None

    @property
    def is_for_slices(self) -> bool:
        """Whether a stack is to be done a slice at a time, since a volume has no such model."""
        is_plain = (
            self.beta is not None or self.states_noise or self.method not in ("auto", "heat-bath")
        )
        return is_plain or self.model not in ("auto", "labels", "probability")

    @property
    def is_explicit(self) -> bool:
        return self.beta is not None and self.states_noise

    @property
    def is_forward(self) -> bool:
        return self.method in ("gibbs", "metropolis")

    def affecting_pixels(self) -> dict[str, object]:
        # The command's default scale is left out, so that reruns skip the results of 0.2.0.
        ignored = ("seed", "threads", "max_sweeps", "timeout", *["scale"] * (self.scale == "auto"))
        return {
            k: v
            for k, v in asdict(self).items()
            if k not in ignored and v is not None and v is not False
        }


@dataclass(frozen=True, kw_only=True)
class NoiseOptions:
    noise: Noise = "flips"
    flip_rate: FlipRate | None = None
    cover: float | None = None
    sigma: float | None = None
    seed: int | None = None

    def __post_init__(self) -> None:
        check_choice("noise", self.noise, Noise)
        for noise, amount in {"flips": "flip_rate", "specks": "cover", "gaussian": "sigma"}.items():
            if noise != self.noise and getattr(self, amount) is not None:
                raise UsageError(Argument(amount), " applies only with ", Argument("noise", noise))
        if self.flip_rate is not None:
            flip_rates(self.flip_rate)
        for name, most in {"cover": 0.2, "sigma": 10}.items():
            if (value := getattr(self, name)) is not None:
                check_number(name, value, 0, most)
        root_seed(self.seed)

    def affecting_pixels(self) -> dict[str, object]:
        return {k: v for k, v in asdict(self).items() if k != "seed" and v is not None}


def flip_rates(rate: FlipRate) -> tuple[float, float]:
    to_black, to_white = rate if isinstance(rate, tuple | list) and len(rate) == 2 else (rate, rate)
    check_number("flip_rate", to_black, 0, 0.5)
    check_number("flip_rate", to_white, 0, 0.5)
    return float(to_black), float(to_white)


def root_seed(seed: int | None) -> int:
    """Check a seed, or draw one that is short enough to type."""
    if seed is None:
        return int.from_bytes(os.urandom(6))
    check_whole("seed", seed, 0, 2**64 - 1)
    return int(seed)


def check_sample_request(
    has_image: bool,
    size: tuple[int, ...] | None,
    field: float | None,
    count: int,
    has_masks: bool,
    has_couplings: bool,
    states: int | None,
) -> None:
    """A `field` of None stands for an array, which has a size of its own."""
    check_whole("n", count, 1)
    if field is not None:
        check_number("field", field)
    if states is not None:
        check_whole("states", states, 1, MOST_STATES)
        if has_image or field != 0:
            raise UsageError(Argument("states"), " goes with no image and no field")
    if has_image and field != 0:
        raise UsageError(
            Argument("field"), " takes the place of an image; for one, give ", Argument("phi")
        )
    if has_couplings and (has_image or size):
        raise UsageError(
            Argument("couplings"), " takes the place of an image, or of ", Argument("size")
        )
    if field is not None and not has_couplings and has_image == (size is not None):
        either = Argument("image"), ", for the posterior, or ", Argument("size"), ", for the prior"
        raise UsageError("give either ", *either)
    if has_masks and not has_image:
        raise UsageError(Argument("protect"), " and ", Argument("missing"), " need an image")
    if size is not None:
        if not isinstance(size, tuple | list) or len(size) not in (2, 3):
            wanted = "(width, height) or (width, height, depth)"
            raise UsageError(Argument("size"), f" must be {wanted}, not {size!r}")
        for side in size:
            check_whole("size", side, 1)
