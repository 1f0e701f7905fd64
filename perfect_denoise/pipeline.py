"""The stages for every kind of input, in order: diagnosis, survey, field, draws, decision.

The command, the API and the plug-in all run these, on what `intake` has made of the input. A caller
that lets go of a grey page between `prepare` and `finish` does not hold its pixels while sampling.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, NoReturn

import numpy as np

from .core.arguments import naming
from .core.arrays import Values, count_true
from .core.control import Progress
from .core.errors import Argument, UsageError
from .core.frame import Frame
from .core.graph import graph_model
from .core.labels import Labels
from .core.model import Model, check_shape, levels_of_field, model_of_field
from .core.options import FITTING_OPTIONS, SAMPLES_IF_WEAK, Options
from .core.page import Dpi, Page
from .core.result import Result
from .core.stack import volumes
from .core.volume import VolumeModel
from .fields.diagnosis import Diagnosis, diagnose
from .fields.fitting import PageModel, Risks, fit, fit_grey
from .fields.grey.field import GreyField, read_grey
from .fields.masks.volumes import check_options, fit_volumes
from .fields.observation import Observation
from .geometry.framing import Request
from .geometry.survey import survey
from .geometry.two_tone import survey_two_tone
from .render.blank import is_blank
from .render.colour import Tones, tones_of, with_tones
from .render.decision import even_out_weak_changes, keep_costly, likelier_colours, likelier_labels
from .render.enlarging import enlarged_result
from .render.removals import Losses, summed, weigh_marks
from .render.straightening import straightened
from .sampling.driver import Driver
from .sampling.graphs import GraphSampler, VolumeSampler


class Prepared(NamedTuple):
    """A sampler that is ready to draw, and what a result keeps of its page."""

    driver: Driver
    labels: Labels | None = None
    dpi: Dpi | None = None
    risks: Risks = Risks()
    # A grey page is in its frame already. Any other is put there once it is clean.
    frame: Frame | None = None
    tones: Tones | None = None
    # Its volumes are fitted one by one, as their turn comes.
    stack: Page | None = None


def denoise(page: Page, options: Options) -> list[Result]:
    return [finish(prepared) for prepared in prepare(page, options)]


def prepare(page: Page, options: Options, progress: Progress | None = None) -> list[Prepared]:
    """One for each result that the page is to give."""
    if not page.is_stack:
        _, fitted, prepared = fit_page(page, Driver(page.shape, options, progress))
        start_sampler(fitted, prepared.driver)
        return [prepared]
    check_options(page, options)
    driver = Driver(page.shape, options, progress)
    depth = page.pixels[..., 0, 0].size if page.pixels.ndim > 2 else None
    driver.note(kind=page.kind, kind_reason=page.reason, scale=1, depth=depth)
    driver.note(model="probability" if page.kind == "map" else "labels")
    return [Prepared(driver, page.labels, page.dpi, stack=page)]


def fit_page(page: Page, driver: Driver) -> tuple[Diagnosis, PageModel, Prepared]:
    """The sampler has yet to be started."""
    seen, options, control = Observation(page), driver.options, driver.control
    settings, request, tones = (options, driver.seed, control), Request.of(page, options), None
    if options.scale != "auto":
        check_shape(tuple(options.scale * side for side in page.shape))
    driver.note(kind=page.kind, kind_reason=page.reason)
    with driver.explaining_budget():
        diagnosis = diagnose(seen, *settings)
        if diagnosis.kind == "grey":
            field, tones_for = _read_grey(seen, diagnosis, request, driver)
            fitted, frame = fit_grey(seen, diagnosis, field, options, control), field.frame
            tones = tones_for(fitted.model) if tones_for else None
        else:
            borders, framing = survey_two_tone(
                seen.guessed_ink, page.kind == "page", request, control
            )
            driver.note(sheet=framing.sheet, skew=framing.skew)
            fitted, frame = fit(seen, diagnosis, borders, *settings), framing.frame
    return diagnosis, fitted, Prepared(driver, page.labels, page.dpi, fitted.risks, frame, tones)


def _read_grey(
    page: Observation, diagnosis: Diagnosis, request: Request, driver: Driver
) -> tuple[GreyField, Callable[[Model], Tones] | None]:
    """The survey holds the page at another size, and ends here, before the search for specks."""
    assert diagnosis.background
    noise, options, control = diagnosis.background.noise, driver.options, driver.control
    measured = survey(page.planes, options.scale, request, noise, control)
    driver.note(sheet=measured.framing.sheet, skew=measured.framing.skew)
    field = read_grey(page.grey, measured, noise, options.strength, control)
    return field, tones_of(
        page.planes, measured, field, control
    ) if options.colour == "keep" else None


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


def _volume_samplers(stack: Page, driver: Driver) -> Iterator[VolumeSampler]:
    fits = fit_volumes(stack, driver.options.strength, driver.seed, driver.control)
    for number, (model, rate) in enumerate(fits):
        if not number:
            driver.note(flip_rate=rate, beta_between=model.beta_between)
        yield driver.start_other(VolumeSampler, model, number)


def draws(prepared: Prepared, count: int) -> Iterator[Values]:
    """Batches of draws, with True for black, or of places among many labels."""
    driver, stack = prepared.driver, prepared.stack
    if stack is None:
        yield from driver.draws(count)
        return
    with driver.explaining_budget():
        samplers, kind = list(_volume_samplers(stack, driver)), stack.seen().dtype
        for batches in zip(*(sampler.draws(count) for sampler in samplers), strict=True):
            whole = np.empty((len(batches[0]), *stack.pixels.shape), kind)
            for place, draw in enumerate(whole):
                parts = zip(volumes(draw, stack.axis), samplers, batches, strict=True)
                for volume, sampler, batch in parts:
                    volume[:] = sampler.model.chosen(batch[place])
            yield whole


def finish(prepared: Prepared, *, wants_probability: bool = True) -> Result:
    driver, wanted = prepared.driver, prepared.driver.options.scale
    with driver.explaining_budget():
        if prepared.stack:
            return _decided_stack(prepared.stack, driver)
        result = _decided(prepared, wants_probability)
        if prepared.tones:
            result = replace(
                result, _toned=with_tones(prepared.tones, result.image, driver.control)
            )
        if prepared.frame and not prepared.risks.is_grey:
            result = driver.control.call(partial(straightened, result, prepared.frame))
    is_at_scale = wanted in ("auto", driver.statistics.scale)
    return result if is_at_scale else enlarged_result(result, int(wanted))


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


def _decided_stack(stack: Page, driver: Driver) -> Result:
    seen, errors = stack.seen(), 0.0
    cleaned, probability = np.empty_like(seen), np.empty(seen.shape, np.float32)
    parts = (volumes(array, stack.axis) for array in (seen, cleaned, probability))
    for sampler, before, after, chances in zip(
        _volume_samplers(stack, driver), *parts, strict=True
    ):
        of_second = sampler.chances(driver.options.samples or SAMPLES_IF_WEAK)
        errors += likelier_labels(sampler.model, of_second, before, after, driver.control)
        chances[:] = of_second
        del sampler, of_second
    changed = cleaned != seen
    is_empty = bool(cleaned.min() == cleaned.max())
    driver.note(changed=count_true(changed), expected_errors=round(errors, 1), blank=is_empty)
    facts, labels = driver.statistics, stack.labels
    assert labels
    if seen.dtype == np.bool_:
        return Result(cleaned, probability.view, seen.view, facts, (), stack.dpi, labels)
    nothing, values = partial(np.zeros_like, changed), labels.written(cleaned)
    return Result(changed, probability.view, nothing, facts, (), stack.dpi, _values=values)


def prepare_field(
    field: Values,
    size: tuple[int, int] | None,
    options: Options,
    progress: Progress | None = None,
    couplings: Any = None,
) -> Prepared:
    """For draws with no page. The field is an array, or one number for a grid of this size
    or a graph of these couplings."""
    if (beta := options.beta) is None:
        raise UsageError("a field or the prior needs ", Argument("beta"))
    for name in sorted(FITTING_OPTIONS - {"boundary"}):
        if getattr(options, name) not in (getattr(Options, name), "ising"):
            raise UsageError(Argument(name), " needs an image")
    is_grid = couplings is None and (field.ndim != 3 or size)
    if not is_grid and (options.boundary != "free" or options.method not in ("auto", "heat-bath")):
        name = "method" if options.boundary == "free" else "boundary"
        raise UsageError(Argument(name), " is for a grid of two dimensions")
    if couplings is not None:
        graph = graph_model(couplings, beta, field)
        driver = Driver((1, len(graph.field)), options, progress)
        driver.note(model="graph", field=None if field.ndim else float(field))
        driver.start_other(GraphSampler, graph)
    elif not is_grid:
        with naming("field"):
            levels, values, rounding = levels_of_field(field.reshape(-1, field.shape[2]), 3 * beta)
        driver = Driver(field.shape[1:], options, progress)
        driver.note(model="field", depth=len(field), beta_between=beta, field_rounding=rounding)
        driver.start_other(
            VolumeSampler, VolumeModel(beta, beta, levels.reshape(field.shape), values)
        )
    elif size and not field.ndim:
        driver = Driver(size[::-1], options, progress)
        driver.note(model="prior", field=float(field))
        driver.start(Model(beta, np.zeros(size[::-1], np.uint8), (float(field),), options.boundary))
    else:
        with naming("field"):
            if size and field.shape != tuple(size[::-1]):
                raise UsageError(f"its shape is {field.shape}, and the size is {size}")
            model = model_of_field(field, beta, options.boundary)
        driver = Driver(field.shape, options, progress)
        driver.note(model="field")
        driver.start(model)
    return Prepared(driver)
