"""One page's stages, in order: diagnosis, geometry, field, draws, decision.

The command, the API and the plug-in all run these. A caller that lets go of the page between
`prepare` and `finish` does not hold its pixels while sampling.
"""

from typing import NamedTuple

import numpy as np

from .core.arguments import naming
from .core.arrays import Values
from .core.control import Progress
from .core.errors import Argument, UsageError
from .core.labels import Labels
from .core.model import Model, check_shape, model_of_field
from .core.options import FITTING_OPTIONS, Options
from .core.page import Dpi, Page
from .core.result import Result
from .fields.diagnosis import Diagnosis, diagnose
from .fields.fitting import Fit, fit, fit_grey
from .fields.grey.doubts import GreyLosses
from .fields.grey.field import read_grey
from .fields.observation import Observation
from .geometry.survey import survey
from .render.decision import decide, even_out_weak_changes
from .render.enlarging import enlarged_result
from .render.removals import removals
from .sampling.driver import Driver


class Prepared(NamedTuple):
    """A sampler that is ready to draw, and what a result keeps of its page."""

    driver: Driver
    labels: Labels | None = None
    dpi: Dpi | None = None
    grey_losses: GreyLosses | None = None


def denoise(page: Page, options: Options) -> Result:
    return finish(prepare(page, options))


def prepare(page: Page, options: Options, progress: Progress | None = None) -> Prepared:
    driver = Driver(page.shape, options, progress)
    _, fitted = fit_page(page, driver)
    start_sampler(fitted, driver)
    return Prepared(driver, page.labels, page.dpi, fitted.grey_losses)


def fit_page(page: Page, driver: Driver) -> tuple[Diagnosis, Fit]:
    seen, options, control = Observation(page), driver.options, driver.control
    settings = options, driver.seed, control
    if options.scale != "auto":
        check_shape(tuple(options.scale * side for side in page.shape))
    with driver.explaining_budget():
        diagnosis = diagnose(seen, *settings)
        if diagnosis.kind != "grey":
            return diagnosis, fit(seen, diagnosis, *settings)
        assert diagnosis.background
        measured = survey(seen.planes, options.scale, control)
        field = read_grey(
            seen.grey, measured, diagnosis.background.noise, options.strength, control
        )
        del measured  # the page at another size is not needed in the search for specks
        return diagnosis, fit_grey(seen, diagnosis, field, *settings)


def start_sampler(fitted: Fit, driver: Driver) -> None:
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
        grey_noise=fitted.grey_noise,
        halftoned=fitted.halftoned,
        weights="+".join(fitted.weights) or None,
    )
    driver.start(fitted.model, fitted.observed, fitted.vary)


def finish(prepared: Prepared) -> Result:
    driver, labels, dpi, grey_losses = prepared
    observed, void = driver.observed, labels.void if labels else None
    assert observed is not None
    probability = driver.probability()
    if driver.is_mixture:
        even_out_weak_changes(probability, observed)
    with driver.explaining_budget():
        image, changed, expected_errors = decide(probability, observed, void, driver.control)
        doubts, before = grey_losses or ([], observed)
        doubtful, likeliest = removals(before, image, probability, doubts, driver.control)
    driver.note(changed=changed, expected_errors=expected_errors, doubtful=doubtful)
    scale, wanted = driver.statistics.scale or 1, driver.options.scale
    dpi = dpi and (scale * dpi[0], scale * dpi[1])
    result = Result(image, probability, observed, driver.statistics, likeliest, dpi, labels)
    return result if wanted in ("auto", scale) else enlarged_result(result, int(wanted))


def prepare_field(
    field: Values, size: tuple[int, int] | None, options: Options, progress: Progress | None = None
) -> Prepared:
    """For draws with no page. The field is an array, or one number for a grid of this size."""
    if options.beta is None:
        raise UsageError("a field or the prior needs ", Argument("beta"))
    for name in sorted(FITTING_OPTIONS - {"boundary"}):
        if getattr(options, name) not in (getattr(Options, name), "ising"):
            raise UsageError(Argument(name), " needs an image")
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
