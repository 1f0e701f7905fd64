"""The stages for every kind of input, in order: diagnosis, leaves, survey, field, draws, decision.

The command, the API and the plug-in all run these, on what `intake` has made of the input. A caller
that lets go of a grey page between `prepare` and `finish` does not hold its pixels while sampling.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple, NoReturn

import numpy as np

from .core.arrays import Values, count_true
from .core.control import Progress
from .core.frame import Frame
from .core.labels import Labels
from .core.model import Model, check_shape
from .core.options import FINISH, SAMPLES_IF_WEAK, Options
from .core.page import Dpi, Page
from .core.result import Result
from .core.stack import volumes
from .fields.diagnosis import Diagnosis, diagnose
from .fields.fitting import PageModel, Risks, fit, fit_grey
from .fields.grey.field import GreyField, read_grey
from .fields.masks.volumes import check_options, fit_volumes
from .fields.observation import Observation
from .geometry.framing import Framing, Request
from .geometry.leaves import Leaf, halves, turned
from .geometry.look import GreyLook, Look, TwoToneLook
from .geometry.survey import survey
from .geometry.two_tone import two_tone_framing
from .geometry.upright import turns_to_upright
from .networks.weights import shipped
from .render.blank import is_blank
from .render.colour import Tones, tones_of, with_tones
from .render.decision import even_out_weak_changes, keep_costly, likelier_colours, likelier_labels
from .render.enlarging import enlarged_result
from .render.removals import Losses, summed, weigh_marks
from .render.straightening import straightened
from .sampling.driver import Driver
from .sampling.graphs import VolumeSampler


class Prepared(NamedTuple):
    """A sampler that is ready to draw, and what a result keeps of its page."""

    driver: Driver
    labels: Labels | None = None
    dpi: Dpi | None = None
    risks: Risks = Risks()
    # The frame that a two-tone page is put in once it is clean. A grey page is in its own already.
    frame: Frame | None = None
    # Where the result lies in the input.
    placed: Frame | None = None
    tones: Tones | None = None
    # Its volumes are fitted one by one, as their turn comes.
    stack: Page | None = None


def denoise(page: Page, options: Options) -> list[Result]:
    return [finish(prepared) for prepared in prepare(page, options)]


class Examined(NamedTuple):
    leaf: Leaf
    seen: Observation
    diagnosis: Diagnosis
    look: Look
    driver: Driver


def prepare(page: Page, options: Options, progress: Progress | None = None) -> list[Prepared]:
    """One for each result that the page is to give."""
    if not page.is_stack:
        return [_started(*fit_leaf(leaf)) for leaf in leaves_of(page, options, progress)]
    check_options(page, options)
    driver = Driver(page.shape, options, progress)
    depth = page.pixels[..., 0, 0].size if page.pixels.ndim > 2 else None
    driver.note(kind=page.kind, kind_reason=page.reason, scale=1, depth=depth)
    driver.note(model="probability" if page.kind == "map" else "labels")
    return [Prepared(driver, page.labels, page.dpi, stack=page)]


def leaves_of(page: Page, options: Options, progress: Progress | None = None) -> list[Examined]:
    """The page, upright if that is asked for, or else its two halves in reading order."""
    if options.scale != "auto":
        check_shape(tuple(options.scale * side for side in page.shape))
    examine = partial(_examined, options=options, progress=progress)
    turns = 0 if options.rotate in (None, "auto") else int(options.rotate or 0) // 90
    whole = examine(turned(page, turns) if turns else Leaf(page))
    with whole.driver.explaining_budget():
        if options.rotate == "auto" and page.kind == "page" and page.freedom != "fixed":
            turns = turns_to_upright(whole.look.letters, whole.driver.control)
            whole = examine(turned(page, turns)) if turns else whole
        may_split = options.split and page.kind == "page" and page.freedom == "free"
        opening = whole.look.scene.as_book(whole.driver.control)[1] if may_split else None
    rotation = None if options.rotate is None else 90 * turns
    whole.driver.note(rotation=rotation, unfinished=_unfinished(page, options))
    if not (opening and opening.is_spread):
        return [whole]
    height = whole.leaf.page.shape[0]
    ends = tuple((round(float(opening.gutter.at(y)), 1), float(y)) for y in (0, height))
    leaves = halves(whole.leaf, opening.gutter)[:: -1 if options.right_to_left else 1]
    del whole
    both = [examine(leaf) for leaf in leaves]
    for part, half in enumerate(both, 1):
        half.driver.note(rotation=rotation, part=part, gutter=ends)
    return both


def _unfinished(page: Page, options: Options) -> str | None:
    """Says which of the options a PDF's page could not follow."""
    barred = {"free": (), "rigid": ("split", "flatten"), "fixed": ("split", *FINISH)}[page.freedom]
    names = [name for name in barred if getattr(options, name) in (True, "auto")]
    why = "has text or annotations" if page.freedom == "rigid" else "is not just one whole scan"
    return f"no {', '.join(names)}: the page {why}" if names else None


def _examined(leaf: Leaf, options: Options, progress: Progress | None) -> Examined:
    page = leaf.page
    seen, driver = Observation(page), Driver(page.shape, options, progress)
    driver.note(kind=page.kind, kind_reason=page.reason)
    with driver.explaining_budget():
        diagnosis, control = diagnose(seen, options, driver.seed, driver.control), driver.control
    look: Look
    if diagnosis.kind == "grey" and diagnosis.background:
        look = GreyLook(seen.planes, diagnosis.background.noise, page.aspect, control)
    else:
        look = TwoToneLook(seen.guessed_ink, page.kind == "page", page.aspect, control)
    return Examined(leaf, seen, diagnosis, look, driver)


def fit_leaf(examined: Examined) -> tuple[PageModel, Prepared]:
    """The sampler has yet to be started."""
    leaf, seen, diagnosis, look, driver = examined
    page, options, control = leaf.page, driver.options, driver.control
    request, frame, tones = Request.of(page, options, leaf.fold), None, None
    with driver.explaining_budget():
        if isinstance(look, GreyLook):
            field, framing, tones_for = _read_grey(look, request, driver)
            fitted = fit_grey(seen, diagnosis, field, options, control)
            tones = tones_for(fitted.model) if tones_for else None
        else:
            framing, borders = two_tone_framing(look, request, control), look.borders
            look.forget()
            fitted = fit(seen, diagnosis, borders and borders.area, options, driver.seed, control)
            frame = framing.frame
    is_flattened = framing.frame is not None and framing.frame.mesh is not None
    driver.note(
        sheet=framing.sheet and tuple((x + leaf.left, y) for x, y in framing.sheet),
        skew=framing.skew,
        flattened=is_flattened if options.flatten else None,
    )
    placed = leaf.placed(framing.frame)
    return fitted, Prepared(driver, page.labels, page.dpi, fitted.risks, frame, placed, tones)


def _read_grey(
    look: GreyLook, request: Request, driver: Driver
) -> tuple[GreyField, Framing, Callable[[Model], Tones] | None]:
    """The survey holds the page at another size, and ends here, before the search for specks."""
    options, control = driver.options, driver.control
    measured = survey(look, options.scale, request, control)
    field = read_grey(look.planes[0], measured, look.noise, options.strength, control)
    tones = tones_of(look.planes, measured, field, control) if options.colour == "keep" else None
    return field, measured.framing, tones


def _started(fitted: PageModel, prepared: Prepared) -> Prepared:
    start_sampler(fitted, prepared.driver)
    return prepared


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
    fits = fit_volumes(stack, driver.options, driver.control)
    for number, (model, rate) in enumerate(fits):
        if not number:
            weights = rate and shipped("labels").name
            driver.note(flip_rate=rate, beta_between=model.beta_between, weights=weights)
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
        if prepared.frame:
            result = driver.control.call(partial(straightened, result, prepared.frame))
    is_at_scale = wanted in ("auto", driver.statistics.scale)
    return result if is_at_scale else enlarged_result(result, int(wanted))


def _not_kept() -> NoReturn:
    raise AssertionError("the probability was let go, to save memory")


def _decided(prepared: Prepared, wants_probability: bool) -> Result:
    driver, labels, dpi, risks, _, frame, *_ = prepared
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
