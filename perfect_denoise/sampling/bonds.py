"""A ferromagnetic model in its random-cluster form (Fortuin and Kasteleyn, 1972)."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ..core.arrays import Bytes, Counts, Places
from ..core.graph import GraphModel, Numbers
from ..core.model import Model, sign_of_field
from ..core.volume import VolumeModel


class Entries(NamedTuple):
    """A graph's couplings, as csrc/bonds.h describes them."""

    starts: Counts
    columns: Places
    mirrors: Counts


class Bonds(NamedTuple):
    """As csrc/clusters.h describes it. A lattice has `levels`, and a graph has `entries`."""

    states: int
    pair_chances: Numbers
    ghost_chances: Numbers
    ghost_is_black: bool
    levels: Bytes | None = None
    periodic: bool = False
    entries: Entries | None = None


def has_bonds(model: Model | VolumeModel | GraphModel) -> bool:
    """Whether no coupling is negative, and the field has one sign."""
    if isinstance(model, GraphModel):
        return not (model.couplings.min() < 0 or model.field.min() < 0 < model.field.max())
    has_rivals = isinstance(model, VolumeModel) and model.rivals is not None
    return not has_rivals and sign_of_field(model.levels, model.field) is not None


def bonds_of(model: Model | VolumeModel | GraphModel) -> Bonds:
    """For a model that `has_bonds`."""
    if isinstance(model, GraphModel):
        return _of_graph(model)
    is_black = sign_of_field(model.levels, model.field) == 1
    between = model.beta_between if isinstance(model, VolumeModel) else 0
    pairs, ghosts = _chances([model.beta, between]), _chances(2 * h for h in model.field)
    return Bonds(model.states or 2, pairs, ghosts, is_black, model.levels, model.periodic)


def _of_graph(model: GraphModel) -> Bonds:
    kept, sites = np.flatnonzero(model.couplings), len(model.field)
    rows = np.searchsorted(model.starts, kept, "right") - 1
    columns = kept - model.starts[rows] if model.columns is None else model.columns[kept]
    starts, mirrors = np.searchsorted(rows, np.arange(sites + 1)), np.lexsort((rows, columns))
    entries = Entries(starts, columns.astype(np.int32), mirrors)
    pairs, ghosts = _chances(model.couplings[kept]), _chances(model.field)
    return Bonds(model.states or 2, pairs, ghosts, model.field.max() > 0, entries=entries)


def _chances(log_odds: Iterable[float]) -> Numbers:
    """numpy's own expm1 differs between CPUs in its last bit."""
    return np.fromiter((-math.expm1(-abs(odds)) for odds in log_odds), np.float64)
