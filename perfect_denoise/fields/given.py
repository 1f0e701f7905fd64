"""A model that is given in full, with no image: on a grid, in a volume or on a graph."""

from functools import partial
from typing import Any

import numpy as np

from ..core.arguments import naming
from ..core.arrays import Bytes, Values
from ..core.control import Progress
from ..core.errors import Argument, UsageError
from ..core.graph import graph_model
from ..core.model import Model, check_sides, levels_of_field
from ..core.options import FITTING_OPTIONS, Options
from ..core.volume import VolumeModel
from ..sampling.clusters import chosen_sampler
from ..sampling.driver import Driver


def driver_for(
    field: Values,
    size: tuple[int, ...] | None,
    couplings: Any,
    states: int | None,
    options: Options,
    progress: Progress | None = None,
) -> Driver:
    """The field is an array, or one number for every site of this size or of these couplings."""
    if (beta := options.beta) is None:
        raise UsageError("a field or the prior needs ", Argument("beta"))
    shape = tuple(size[::-1]) if size else field.shape
    _check_options(options, states, is_graph=couplings is not None, is_volume=len(shape) == 3)
    sampler_for = partial(chosen_sampler, method=options.method)
    facts = {"states": states, "field": None if field.ndim else float(field)}
    if couplings is not None:
        graph = graph_model(couplings, beta, field)._replace(states=states)
        driver = Driver((1, len(graph.field)), options, progress)
        driver.note(model="graph", **facts)
        driver.start_other(sampler_for, graph)
        return driver
    check_sides(shape, options.boundary)
    levels, values, rounding = _levels(field, shape, beta)
    driver = Driver(shape[-2:], options, progress)
    driver.note(model="field" if field.ndim else "prior", **facts)
    if len(shape) == 2:
        driver.start(Model(beta, levels, values, options.boundary, rounding, states))
        return driver
    periodic = options.boundary == "periodic"
    driver.note(depth=shape[0], beta_between=beta, field_rounding=rounding)
    driver.note(boundary=options.boundary)
    driver.start_other(sampler_for, VolumeModel(beta, beta, levels, values, None, periodic, states))
    return driver


def _levels(
    field: Values, shape: tuple[int, ...], beta: float
) -> tuple[Bytes, tuple[float, ...], float | None]:
    if not field.ndim:
        return np.zeros(shape, np.uint8), (float(field),), None
    with naming("field"):
        if field.shape != shape:
            raise UsageError(f"its shape is {field.shape}, and the size is {shape[::-1]}")
        rows = field.reshape(shape[0] * shape[1], shape[2]) if len(shape) == 3 else field
        levels, values, rounding = levels_of_field(rows, len(shape) * beta)
    return levels.reshape(shape), values, rounding


def _check_options(options: Options, states: int | None, is_graph: bool, is_volume: bool) -> None:
    for name in sorted(FITTING_OPTIONS - {"boundary"}):
        if getattr(options, name) not in (getattr(Options, name), "ising"):
            raise UsageError(Argument(name), " needs an image")
    method = Argument("method", options.method)
    if is_graph and options.boundary != "free":
        raise UsageError(Argument("boundary"), " is for a grid or a volume")
    if (is_graph or is_volume) and options.method not in ("auto", "heat-bath", "cluster"):
        raise UsageError(method, " is for a grid of two dimensions")
    if states and options.method not in ("auto", "cluster"):
        raise UsageError(method, " does not go with ", Argument("states"))
