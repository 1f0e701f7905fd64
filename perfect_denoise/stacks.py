"""The stages for a label image or a volume, and for draws in a volume or on a graph."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from .core.arguments import naming
from .core.arrays import Bits, Floats, Values, bands, count_true
from .core.control import Progress
from .core.errors import Argument, UsageError
from .core.graph import graph_model
from .core.labels import chances_of
from .core.masks import Masks
from .core.model import check_shape, levels_of_field
from .core.options import SAMPLES_IF_WEAK, Options
from .core.result import Result
from .core.stack import Stack, numbered
from .core.volume import VolumeModel
from .fields.masks.labels import fit_labels
from .fields.masks.maps import fit_volume_map
from .sampling.driver import Driver
from .sampling.graphs import GraphSampler, VolumeSampler

# What a label image or a volume has no use for.
UNUSED_OPTIONS = "beta", "phi", "flip_rate", "boundary", "crop", "deskew", "burn_in", "sweeps"


class Labelled(NamedTuple):
    """A stack's values in order, and each voxel's place among them."""

    stack: Stack
    values: Values
    numbers: Values
    driver: Driver
    # Of a probability map, P(object) and where it has no data.
    chances: Floats | None = None
    void: Bits | None = None

    @property
    def is_binary(self) -> bool:
        return len(self.values) <= 2

    def is_black(self, numbers: Values) -> Bits:
        """Black is the lower of two labels, or a map's objects, or of many labels what changed."""
        return (
            numbers == int(self.stack.is_probability) if self.is_binary else numbers != self.numbers
        )

    def written(self, numbers: Values) -> Values:
        values = self.values[numbers]
        if self.void is not None:
            values[..., self.void] = self.stack.nodata
        return values


def prepare(
    stack: Stack, masks: Masks, options: Options, progress: Progress | None = None
) -> Labelled:
    _check_options(options, masks)
    *others, height, width = shape = stack.values.shape
    rows = stack.values.reshape(-1, width)
    check_shape(rows.shape)
    driver = Driver((height, width), options, progress)
    driver.note(scale=1, depth=len(rows) // height if others else None)
    if not stack.is_probability:
        driver.note(model="labels")
        return Labelled(
            replace(stack, values=np.broadcast_to(0, shape)), *numbered(stack.values), driver
        )
    driver.note(model="probability")
    chances, labels = chances_of(rows, stack.nodata)
    void = None if labels.void is None else labels.void.reshape(shape)
    chances, stack = chances.reshape(shape), replace(stack, values=np.broadcast_to(0, shape))
    return Labelled(stack, labels.values, (chances > 0.5).view(np.uint8), driver, chances, void)


def _check_options(options: Options, masks: Masks) -> None:
    given = [name for name in UNUSED_OPTIONS if getattr(options, name) != getattr(Options, name)]
    given += ["scale"] * (options.scale not in ("auto", 1)) + [*masks.digests()]
    given += ["method"] * (options.method not in ("auto", "heat-bath"))
    given += ["model"] * (options.model not in ("auto", "labels", "probability"))
    for name in given:
        raise UsageError(Argument(name), " does not go with a volume, or with many labels")


def _samplers(labelled: Labelled) -> Iterator[VolumeSampler]:
    """One for each volume of the stack, which is fitted apart from the others."""
    stack, driver, options = labelled.stack, labelled.driver, labelled.driver.options
    for number, volume in enumerate(stack.volumes(labelled.numbers)):
        settings = options.strength, driver.seed, driver.control
        with driver.explaining_budget():
            if labelled.chances is None:
                model, rate = fit_labels(volume, len(labelled.values), *settings)[:2]
            else:
                model, rate = fit_volume_map(stack.volumes(labelled.chances)[number], *settings)[:2]
        if not number:
            driver.note(flip_rate=rate, beta_between=model.beta_between)
        yield driver.start_other(VolumeSampler, model, number)


def _chosen(model: VolumeModel, is_second: Bits) -> Values:
    if model.rivals is None:
        return is_second.view(np.uint8)
    return np.where(is_second, model.rivals[..., 1], model.rivals[..., 0])


def finish(labelled: Labelled) -> Result:
    stack, driver = labelled.stack, labelled.driver
    numbers, probability = np.empty_like(labelled.numbers), None
    volumes, changed, errors = stack.volumes(labelled.numbers), 0, 0.0
    for number, sampler in enumerate(_samplers(labelled)):
        with driver.explaining_budget():
            chances = sampler.chances(driver.options.samples or SAMPLES_IF_WEAK)
        model, cleaned = sampler.model, stack.volumes(numbers)[number]
        for part in product(range(len(chances)), bands(chances.shape[1:], 1 << 20)):
            seen, chance = volumes[number][part], chances[part]
            of_slice = model._replace(rivals=None if model.rivals is None else model.rivals[part])
            first, second = (
                _chosen(of_slice, np.full(seen.shape, choice)) for choice in (False, True)
            )
            cleaned[part] = _chosen(of_slice, (chance > 0.5) | ((chance == 0.5) & (seen == second)))
            changed += count_true(cleaned[part] != seen)
            errors += float(np.minimum(chance, 1 - chance).sum(dtype=np.float64))
            if not labelled.is_binary:
                chance[:] = 1 - (1 - chance) * (seen == first) - chance * (seen == second)
            elif not stack.is_probability:
                np.subtract(1, chance, out=chance)
        if len(volumes) == 1:
            probability = chances.reshape(numbers.shape)
        else:
            probability = (
                np.empty(numbers.shape, np.float32) if probability is None else probability
            )
            stack.volumes(probability)[number][:] = chances
        del sampler, model, chances
    assert probability is not None
    is_blank = bool(numbers.min() == numbers.max())
    driver.note(changed=changed, expected_errors=round(errors, 1), blank=is_blank)
    observed = partial(labelled._replace(driver=None).is_black, labelled.numbers)  # type: ignore[arg-type]
    values = labelled.written(numbers)
    return Result(
        labelled.is_black(numbers),
        probability.view,
        observed,
        driver.statistics,
        (),
        _values=values,
    )


def draws(labelled: Labelled, count: int) -> Iterator[Values]:
    """Batches of the voxels' places among the labels."""
    stack, samplers = labelled.stack, list(_samplers(labelled))
    with labelled.driver.explaining_budget():
        for batches in zip(*(sampler.draws(count) for sampler in samplers), strict=True):
            numbers = np.empty((len(batches[0]), *labelled.numbers.shape), labelled.numbers.dtype)
            for place, draw in enumerate(numbers):
                for volume, sampler, batch in zip(
                    stack.volumes(draw), samplers, batches, strict=True
                ):
                    volume[:] = _chosen(sampler.model, batch[place])
            yield numbers


def prepare_field(
    field: Values, couplings: Any, options: Options, progress: Progress | None = None
) -> Driver:
    """For draws on a graph, or with no couplings in a volume."""
    assert options.beta is not None
    if options.boundary != "free" or options.method not in ("auto", "heat-bath"):
        name = "method" if options.boundary == "free" else "boundary"
        raise UsageError(Argument(name), " is for a grid of two dimensions")
    if couplings is not None:
        graph = graph_model(couplings, options.beta, field)
        driver = Driver((1, len(graph.field)), options, progress)
        driver.note(model="graph", field=None if field.ndim else float(field))
        driver.start_other(GraphSampler, graph)
        return driver
    with naming("field"):
        levels, values, rounding = levels_of_field(
            field.reshape(-1, field.shape[2]), 3 * options.beta
        )
    driver = Driver(field.shape[1:], options, progress)
    driver.note(model="field", depth=len(field), beta_between=options.beta, field_rounding=rounding)
    driver.start_other(
        VolumeSampler, VolumeModel(options.beta, options.beta, levels.reshape(field.shape), values)
    )
    return driver
