"""`denoise`, `sample`, `fit` and `corrupt` on numpy arrays.

An image is a 2-D array. In one of booleans, True is black. In one of numbers, lower is darker.
A colour image has the shape (height, width, 3), and holds bytes of red, green and blue.
"""

from dataclasses import dataclass, replace
from dataclasses import field as attribute
from functools import partial
from typing import Any, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import intake, pipeline
from .core.arguments import check_whole, naming
from .core.arrays import Bits, count_true
from .core.errors import Argument, UsageError
from .core.labels import Labels
from .core.masks import Masks
from .core.model import model_of_field
from .core.options import (
    DEFAULT_COVER,
    DEFAULT_FLIP_RATE,
    DEFAULT_SIGMA,
    FINISHING_OPTIONS,
    FITTING_OPTIONS,
    Colour,
    FlipRate,
    Keywords,
    Noise,
    NoiseOptions,
    Options,
    Rotation,
    check_sample_request,
    flip_rates,
    root_seed,
)
from .core.page import Page
from .core.result import Corrupted, Removal, Result, Samples
from .core.seeds import Randomness, Stream
from .core.statistics import Epoch, Statistics
from .core.tones import as_picture
from .fields.diagnosis import Diagnosis
from .fields.fitting import PageModel, Risks
from .fields.given import driver_for
from .imageops import noise as noises
from .render.margins import on_paper
from .sampling.any_chain import ChainDraw, couple_from_the_past
from .sampling.driver import Driver

__all__ = [
    "ChainDraw",
    "Corrupted",
    "Denoised",
    "Diagnosis",
    "Epoch",
    "Fitted",
    "Removal",
    "Samples",
    "Statistics",
    "corrupt",
    "couple_from_the_past",
    "denoise",
    "denoise_spread",
    "fit",
    "sample",
]

Denoised = Result


@dataclass
class Fitted:
    """A model of one image, for `sample` and `denoise`. Its `field` and `beta` may be changed.

    Attributes:
        diagnosis: What was found to be wrong with the image.
        field: The pull h toward black at each pixel, which may be infinite.
        beta: The coupling.
        observed: The input in black and white, with True for black.
    """

    diagnosis: Diagnosis
    field: NDArray[np.float64]
    beta: float
    observed: Bits
    _made: PageModel = attribute(repr=False)
    _options: Options = attribute(repr=False)
    _labels: Labels | None = attribute(repr=False)
    _kind: dict[str, str] = attribute(repr=False)


def denoise(
    image: ArrayLike | Fitted,
    *,
    samples: int | None = None,
    finish: bool = False,
    rotate: Rotation | None = None,
    crop: bool = False,
    deskew: bool = False,
    flatten: bool = False,
    paper: str | None = None,
    colour: Colour | None = None,
    protect: ArrayLike | None = None,
    missing: ArrayLike | None = None,
    **options: Unpack[Keywords],
) -> Denoised:
    """Give each pixel its likelier colour, judging from exact draws. Doubtful specks are kept.

    With no options the model is fitted to the image. `strength`, from 0.25 to 4, cleans more gently
    or harder. `beta` with `phi` or `flip_rate` means exactly the plain model, in which P(x) is
    proportional to exp(beta/2 * sum x_i x_j + phi * sum x_i y_i); text likes a beta near 1.4.
    With `min_size`, islands and holes of fewer pixels are filled from their surroundings.

    The result has the image's shape. With `scale="auto"`, as in the command, a grey page with small
    type comes back two or three times as large.

    Args:
        image: An array, or what `fit` made of one.
        samples: The number of draws. By default a few, as the model needs.
        finish: Stands for `rotate="auto"`, `crop`, `deskew` and `flatten`.
        rotate: Turn the page clockwise by 90, 180 or 270 degrees, or with "auto" upright.
        crop: Cut the page to its sheet, and take the perspective out of a photograph.
        deskew: Turn the lines level.
        flatten: Take out curl and folds.
        paper: Add margins, to give the proportions of "a4", "letter" or a size such as "170x240mm".
        colour: With "keep", the result's `picture` is a grey or colour page in its own tones.
        protect: An image whose black pixels are kept as they are.
        missing: An image whose black pixels are ignored, and filled in.
        **options: The command's options, by the same names. The seed is 0 unless given.

    Raises:
        UsageError: An argument is bad.
        BudgetError: A draw did not coalesce.
    """
    if "split" in options:
        raise UsageError(Argument("split"), " may give two results, so call denoise_spread")
    finishing: dict[str, Any] = {"finish": finish, "rotate": rotate, "crop": crop, "deskew": deskew}
    finishing |= {"flatten": flatten, "paper": paper, "colour": colour}
    given = {**options, "samples": samples, **{k: v for k, v in finishing.items() if v}}
    (result,) = _denoised(image, Masks.of(protect, missing), given)
    return result


def denoise_spread(
    image: ArrayLike,
    *,
    right_to_left: bool = False,
    protect: ArrayLike | None = None,
    missing: ArrayLike | None = None,
    **options: Any,
) -> list[Denoised]:
    """Clean the two pages of an open book, each by itself. Any other image gives one result.

    Args:
        image: An array.
        right_to_left: Give the right-hand page first.
        protect: An image whose black pixels are kept as they are.
        missing: An image whose black pixels are ignored, and filled in.
        **options: Those of `denoise`. With `paper="same"`, both pages get one shape.

    Raises:
        UsageError: An argument is bad.
        BudgetError: A draw did not coalesce.
    """
    given = {**options, "split": True, "right_to_left": right_to_left}
    return _denoised(image, Masks.of(protect, missing), given)


def _denoised(image: ArrayLike | Fitted, masks: Masks, given: dict[str, Any]) -> list[Denoised]:
    seed = 0 if given.get("seed") is None else given["seed"]
    results = [pipeline.finish(leaf) for leaf in _prepare(image, masks, given | {"seed": seed})]
    return on_paper(results, given["paper"]) if given.get("paper") else results


def sample(
    image: ArrayLike | Fitted | None = None,
    *,
    n: int = 1,
    size: tuple[int, int] | tuple[int, int, int] | None = None,
    field: ArrayLike = 0.0,
    couplings: Any = None,
    states: int | None = None,
    protect: ArrayLike | None = None,
    missing: ArrayLike | None = None,
    **options: Unpack[Keywords],
) -> Samples:
    """Make independent exact draws, by coupling from the past (Propp and Wilson, 1996).

    Args:
        image: An array, or what `fit` made of one. The draws come from the posterior that `denoise`
            would use. Without it they come from `field` and `beta`.
        n: The number of draws.
        size: The (width, height) of a grid, or the (width, height, depth) of a volume, with one
            `field` everywhere.
        field: The pull h toward black: a number, or an array, which may hold infinities. One of
            three dimensions is a volume.
        couplings: A symmetric matrix J, dense or sparse, for draws on any graph. Their law is
            proportional to exp(beta/2 * sum over pairs of J_ij x_i x_j + sum of h_i x_i).
        states: Draw from the Potts model with this many states, and no field. Each pair that agrees
            multiplies the weight by exp(beta J).
        protect: An image whose black pixels are kept as they are.
        missing: An image whose black pixels are ignored, and filled in.
        **options: The command's options, by the same names. A seed is drawn and reported unless
            given.

    Raises:
        UsageError: An argument is bad.
        BudgetError: A draw did not coalesce.
    """
    if "samples" in options:
        raise UsageError(Argument("samples"), " is for denoise; give ", Argument("n"))
    _refuse_denoising_options(options)
    masks = Masks.of(protect, missing)
    with naming("field"):
        pull = np.asarray(field)
    uniform = None if pull.ndim else pull.item()
    has_image, has_couplings = image is not None, couplings is not None
    check_sample_request(has_image, size, uniform, n, masks.is_any, has_couplings, states)
    if image is None:
        prepared = pipeline.Prepared(driver_for(pull, size, couplings, states, Options.of(options)))
    else:
        (prepared,) = _prepare(image, masks, dict(options))
    driver, labels, stack = prepared.driver, prepared.labels, prepared.stack
    if driver.options.scale not in ("auto", driver.statistics.scale or 1):
        raise UsageError(Argument("scale"), " enlarges the draws only of a grey or colour page")
    seen = stack.seen() if stack else np.empty(driver.shape, np.int8 if states else np.bool_)
    draws, done = np.empty((n, *seen.shape), seen.dtype), 0
    for batch in pipeline.draws(prepared, n):
        draws[done : done + len(batch)] = batch
        done += len(batch)
    if labels and draws.dtype != np.bool_:
        return Samples(draws != seen, driver.statistics, _values=labels.written(draws))
    return Samples(draws, driver.statistics, labels)


def fit(
    image: ArrayLike,
    *,
    protect: ArrayLike | None = None,
    missing: ArrayLike | None = None,
    **options: Unpack[Keywords],
) -> Fitted:
    """Find what is wrong with an image, and the field and coupling that `denoise` would use.

    Args:
        image: An array.
        protect: An image whose black pixels get an infinite field toward their own colour.
        missing: An image whose black pixels are ignored.
        **options: The command's options, by the same names. The seed is 0 unless given.

    Raises:
        UsageError: An argument is bad.
    """
    _refuse_denoising_options(options)
    chosen = Options.of(options)
    chosen = replace(chosen, seed=chosen.seed or 0)
    page = _read(image, chosen).with_masks(Masks.of(protect, missing))
    if page.is_stack:
        raise UsageError("a volume, or an image of many labels, goes straight to denoise or sample")
    (examined,) = pipeline.leaves_of(page, chosen)
    diagnosis, made = examined.diagnosis, pipeline.fit_leaf(examined)[0]
    field = np.array(made.model.field)[made.model.levels]
    kind = {"kind": page.kind, "kind_reason": page.reason}
    return Fitted(
        diagnosis, field, made.model.beta, made.observed.copy(), made, chosen, page.labels, kind
    )


def corrupt(
    image: ArrayLike,
    *,
    noise: Noise = "flips",
    flip_rate: FlipRate | None = None,
    cover: float | None = None,
    sigma: float | None = None,
    seed: int | None = None,
    index: int = 0,
) -> Corrupted:
    """Add noise to a two-tone image.

    Args:
        image: An array. A grey one is first cut at one threshold.
        noise: "flips", "specks" for patchy toner dirt, or "gaussian", which makes a grey image.
        flip_rate: One rate, or (white to black, black to white). By default 0.1.
        cover: The share of the page under specks. By default 0.03.
        sigma: The Gaussian deviation, over the gap between the tones. By default 0.5.
        seed: By default one is drawn, and reported.
        index: Each gives other noise from the same seed.

    Raises:
        UsageError: An argument is bad.
    """
    NoiseOptions(noise=noise, flip_rate=flip_rate, cover=cover, sigma=sigma)
    check_whole("index", index, 0, 2**64 - 1)
    with naming("image"):
        (ink, _), seed = intake.ink_of(np.asarray(image)), root_seed(seed)
    randomness = Randomness(seed, Stream.NOISE, index)
    facts = Statistics(
        width=ink.shape[1], height=ink.shape[0], seed=seed, model=noise, noise_index=index
    )
    if noise == "gaussian":
        sigma = DEFAULT_SIGMA if sigma is None else sigma
        grey = noises.add_gaussian(ink, sigma, randomness)
        return Corrupted(grey, replace(facts, grey_noise=sigma))
    if noise == "specks":
        cover = DEFAULT_COVER if cover is None else cover
        noisy = noises.add_specks(ink, cover, randomness)
        facts = replace(facts, speck_cover=cover)
    else:
        rates = flip_rates(DEFAULT_FLIP_RATE if flip_rate is None else flip_rate)
        noisy = noises.add_flips(ink, *rates, randomness)
        facts = replace(facts, white_to_black=rates[0], black_to_white=rates[1])
    return Corrupted(noisy, replace(facts, changed=count_true(noisy != ink)))


def _refuse_denoising_options(options: Keywords) -> None:
    for name in sorted(options.keys() & FINISHING_OPTIONS):
        raise UsageError(Argument(name), " is for denoise")


def _read(image: ArrayLike, options: Options) -> Page:
    with naming("image"):
        values, encoding, model = np.asarray(image), intake.EXACT, options.model
        # As a mask, their black would be the lower value.
        if values.dtype.kind in "if" and values.min(initial=0) == -1 and (abs(values) == 1).all():
            raise UsageError("for spins, pass spins > 0")
        has_channels = values.ndim > 2 and (
            values.shape[2:] == (3,) or values.shape[-1] <= 4 < values.shape[-2]
        )
        if values.ndim < 3 or has_channels or not values.size:
            to_picture = partial(as_picture, keeps_colour=options.colour == "keep")
            return intake.take_in(values, encoding, model, to_picture=to_picture)
        slices, axis = values.reshape(-1, *values.shape[-2:]), values.ndim - 3
        reason, *_, are_pictures = intake.judge_stack(
            slices, values.shape[:-2], axis, encoding, model
        )
        if are_pictures:
            raise UsageError(f"its shape is {values.shape}, and a volume must hold labels")
        apart = "its slices are unrelated, or hold writing, so each is cleaned alone"
        return intake.take_in_stack(
            values, encoding, model, axis if reason else None, reason or apart
        )


def _prepare(
    image: ArrayLike | Fitted, masks: Masks, given: dict[str, Any]
) -> list[pipeline.Prepared]:
    options = Options.of(given)
    if not isinstance(image, Fitted):
        return pipeline.prepare(_read(image, options).with_masks(masks), options)
    for name in [*(given.keys() & FITTING_OPTIONS), *masks.digests()]:
        raise UsageError(Argument(name), " shapes the model, so give it to fit")
    for name in given.keys() & FINISHING_OPTIONS:
        raise UsageError(Argument(name), " needs the image itself, and not what fit made of it")
    made, options = image._made, replace(replace(image._options, seed=None), **given)
    beta = given.get("beta", image.beta)
    with naming("field"):
        field = np.asarray(image.field)
        if field.shape != made.observed.shape:
            raise UsageError(f"its shape is {field.shape}, and not {made.observed.shape}")
    if beta != made.model.beta or (field != np.array(made.model.field)[made.model.levels]).any():
        options = replace(options, beta=beta, phi=None, flip_rate=None)
        with naming("field"):
            model = model_of_field(field, beta, options.boundary)
        risks = Risks(costs=made.risks.costs)
        made = PageModel("field", model, made.observed, scale=made.scale, risks=risks)
    driver = Driver(field.shape, options)
    driver.note(**image._kind)
    pipeline.start_sampler(made, driver)
    return [pipeline.Prepared(driver, image._labels, risks=made.risks)]
