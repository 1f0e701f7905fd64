"""One page's stages, in order: diagnosis, geometry, field, draws, decision.

The command, the API and the plug-in all run these. A caller that lets go of the page between
`prepare` and `finish` does not hold its pixels while sampling.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, NoReturn

import numpy as np

from . import stacks
from .core.arguments import naming
from .core.arrays import Values, count_true
from .core.control import Control, Progress
from .core.errors import Argument, UsageError
from .core.frame import Frame
from .core.labels import Labels
from .core.model import Model, check_shape, model_of_field
from .core.options import FITTING_OPTIONS, Options
from .core.page import Dpi, Page
from .core.result import Result
from .fields.diagnosis import Diagnosis, diagnose
from .fields.fitting import PageModel, Risks, fit, fit_grey
from .fields.grey.field import GreyField, read_grey
from .fields.levels import levels_for
from .fields.observation import Observation
from .geometry.framing import Request
from .geometry.sheet import Sheet
from .geometry.survey import Survey, survey
from .imageops.blocks import grown, regridded
from .imageops.warping import beyond
from .networks.grey_features import SQUARE
from .render.blank import is_blank
from .render.colour import Tones, with_tones
from .render.decision import even_out_weak_changes, keep_costly, likelier_colours
from .render.enlarging import enlarged_result
from .render.removals import Losses, summed, weigh_marks
from .render.straightening import straightened
from .sampling.driver import Driver

# A pixel with more than these log-odds of black stays visible in a page that keeps its tones.
IN_DOUBT = -3
# In squares: this near the desk, or on it, only ink is kept, and no tint.
SHEET_RIM = 3


class Prepared(NamedTuple):
    """A sampler that is ready to draw, and what a result keeps of its page."""

    driver: Driver
    labels: Labels | None = None
    dpi: Dpi | None = None
    risks: Risks = Risks()
    # A grey page has its frame already. Any other is straightened once it is clean.
    frame: Frame | None = None
    request: Request = Request()
    sheet: Sheet | None = None
    tones: Tones | None = None


def denoise(page: Page, options: Options) -> Result:
    return finish(prepare(page, options))


def prepare(page: Page, options: Options, progress: Progress | None = None) -> Prepared:
    _, fitted, prepared = fit_page(page, Driver(page.shape, options, progress))
    start_sampler(fitted, prepared.driver)
    return prepared


def fit_page(page: Page, driver: Driver) -> tuple[Diagnosis, PageModel, Prepared]:
    """The sampler has yet to be started."""
    seen, options, control = Observation(page), driver.options, driver.control
    settings, request = (options, driver.seed, control), Request.of(page, options)
    prepared = Prepared(driver, page.labels, page.dpi)
    if options.scale != "auto":
        check_shape(tuple(options.scale * side for side in page.shape))
    with driver.explaining_budget():
        diagnosis = diagnose(seen, *settings)
        if diagnosis.kind != "grey":
            fitted = fit(seen, diagnosis, *settings)
            prepared = prepared._replace(request=request, sheet=fitted.sheet)
        else:
            assert diagnosis.background
            noise = diagnosis.background.noise
            measured = survey(seen.planes, options.scale, request, noise, control)
            field = read_grey(seen.grey, measured, noise, options.strength, control)
            driver.note(sheet=measured.framing.sheet, skew=measured.framing.skew)
            tones_for = _tones(seen, measured, field, control) if options.colour == "keep" else None
            del measured  # the page at another size is not needed in the search for specks
            fitted = fit_grey(seen, diagnosis, field, *settings)
            tones = tones_for(fitted.model) if tones_for else None
            prepared = prepared._replace(frame=field.frame, tones=tones)
    return diagnosis, fitted, prepared._replace(risks=fitted.risks)


def _tones(
    page: Observation, measured: Survey, field: GreyField, control: Control
) -> Callable[[Model], Tones]:
    """Takes what it needs of the survey, which goes before the model is fitted."""
    shape, factor = field.levels.shape, measured.scale / measured.zoom
    surround = regridded(grown(measured.is_outside, SHEET_RIM), shape, 1 / (SQUARE * factor))
    if field.frame:
        surround |= beyond(page.grey.shape, field.frame.scaled(field.scale))
    planes = measured.at_scale(page.planes, control)
    packed, least = np.packbits(surround, 1), levels_for(np.array(IN_DOUBT, np.float32))

    def tones_for(model: Model) -> Tones:
        in_doubt = np.packbits(model.levels > least, 1)
        return Tones(planes, in_doubt, packed, field.pictures, math.ceil(2 * factor))

    return tones_for


def start_sampler(fitted: PageModel, driver: Driver) -> None:
    to_black, to_white = fitted.rates or (None, None)
    driver.note(
        height=len(fitted.observed),
        width=fitted.observed.shape[1],
        scale=fitted.scale,
        model=fitted.name,
        phi=fitted.phi,
        white_to_black=to_black,
        black_to_white=to_white,
        flip_rate_error=fitted.flip_rate_error,
        speck_cover=fitted.speck_cover,
        border_cover=fitted.border_cover,
        grey_noise=fitted.grey_noise,
        halftoned=fitted.halftoned,
        weights="+".join(fitted.weights) or None,
    )
    driver.start(fitted.model, fitted.observed, fitted.vary, fitted.vary_draws)


def finish(prepared: Prepared, *, wants_probability: bool = True) -> Result:
    driver, request = prepared.driver, prepared.request
    with driver.explaining_budget():
        result = _decided(prepared, wants_probability)
        if prepared.tones:
            toned = with_tones(prepared.tones, result.image, driver.control)
            result = replace(result, _toned=toned, _photographs=prepared.tones.pictures)
        if request.crop or request.deskew:
            result = driver.control.call(partial(straightened, result, request, prepared.sheet))
    wanted = driver.options.scale
    return (
        result
        if wanted in ("auto", driver.statistics.scale)
        else enlarged_result(result, int(wanted))
    )


def _not_kept() -> NoReturn:
    raise AssertionError("the probability was let go, to save memory")


def _decided(prepared: Prepared, wants_probability: bool) -> Result:
    driver, labels, dpi, risks, frame, *_ = prepared
    observed, void = driver.observed, labels.void if labels else None
    assert observed is not None
    chances, control, losses = driver.chances(), driver.control, Losses()
    if driver.is_mixture:
        even_out_weak_changes(chances.whole(), observed)
    image, errors = likelier_colours(chances, observed, void, control, not wants_probability)
    errors += sum(keep_costly(image, chances, costs) for costs in risks.costs)
    before = observed if risks.judged is None and not risks.is_grey else risks.judged
    if before is not None:
        losses = weigh_marks(before, image, chances, control)
    probability = chances.whole if wants_probability else _not_kept
    del chances
    doubtful, likeliest = summed(losses, risks.doubts)
    driver.note(
        changed=count_true(image != observed),
        expected_errors=round(errors, 1),
        doubtful=doubtful,
        blank=not driver.statistics.halftoned and is_blank(image, risks.doubts),
    )
    scale = driver.statistics.scale or 1
    dpi = dpi and (scale * dpi[0], scale * dpi[1])
    facts = driver.statistics
    return Result(image, probability, observed.view, facts, likeliest, dpi, labels, frame)


def prepare_field(
    field: Values,
    size: tuple[int, int] | None,
    options: Options,
    progress: Progress | None = None,
    couplings: Any = None,
) -> Prepared:
    """For draws with no page. The field is an array, or one number for a grid of this size
    or a graph of these couplings."""
    if options.beta is None:
        raise UsageError("a field or the prior needs ", Argument("beta"))
    for name in sorted(FITTING_OPTIONS - {"boundary"}):
        if getattr(options, name) not in (getattr(Options, name), "ising"):
            raise UsageError(Argument(name), " needs an image")
    if couplings is not None or (field.ndim == 3 and not size):
        return Prepared(stacks.prepare_field(field, couplings, options, progress))
    if size and not field.ndim:
        driver = Driver(size[::-1], options, progress)
        driver.note(model="prior", field=float(field))
        levels = np.zeros(size[::-1], np.uint8)
        model = Model(options.beta, levels, (float(field),), options.boundary)
    else:
        with naming("field"):
            if size and field.shape != tuple(size[::-1]):
                raise UsageError(f"its shape is {field.shape}, and the size is {size}")
            model = model_of_field(field, options.beta, options.boundary)
        driver = Driver(field.shape, options, progress)
        driver.note(model="field")
    driver.start(model)
    return Prepared(driver)
