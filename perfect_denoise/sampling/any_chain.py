"""Coupling from the past for any finite Markov chain."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Generic, TypeVar

import numpy as np

from ..core.arguments import check_whole
from ..core.errors import Argument, BudgetError, UsageError
from ..core.options import root_seed
from ..core.seeds import Stream, derive_seed
from ..core.statistics import Epoch
from ._coupling import Coupling

State = TypeVar("State")


@dataclass(frozen=True)
class ChainDraw(Generic[State]):
    """An exact draw of any chain.

    Attributes:
        state: The state at time 0.
        seed: The seed that gives this draw again.
        epochs: One for each start. Its `undecided` counts the chains still apart from the first.
    """

    state: State
    seed: int
    epochs: tuple[Epoch, ...]

    @property
    def coalescence_time(self) -> int:
        """How many steps back the last start was."""
        return self.epochs[-1].T


def _key(state: object) -> Hashable:
    if isinstance(state, np.ndarray):
        return state.shape, tuple(state.flat) if state.dtype.hasobject else state.tobytes()
    return state


class _Trajectories(Coupling, Generic[State]):
    """With an order, the starts are the bottom and then the top."""

    def __init__(
        self,
        update: Callable[[State, float], State],
        starts: list[State],
        order: Callable[[State, State], Any] | None,
    ) -> None:
        super().__init__(1, bytearray(1))
        self.update, self.starts, self.ends, self.order = update, starts, starts, order

    def replay(self, steps: int, keys: Iterator[int]) -> int:
        self.ends = self.starts
        for step, key in zip(reversed(range(steps)), keys, strict=True):
            uniform = derive_seed(key, Stream.DRAWS, step) / 2**53
            # An update may change its array in place, or give one that it keeps.
            copies = (end.copy() if isinstance(end, np.ndarray) else end for end in self.ends)
            moved = (self.update(state, uniform) for state in copies)
            self.ends = list({_key(state): state for state in moved}.values())
            self._check_order()
        return len(self.ends) - 1

    def _check_order(self) -> None:
        if self.order:
            chain = [self.starts[0], *self.ends, self.starts[-1]]
            if not all(np.all(self.order(low, high)) for low, high in pairwise(chain)):
                broke = " broke the order between top and bottom, so its draws would be biased"
                raise UsageError(Argument("update"), broke)


def couple_from_the_past(
    update: Callable[[State, float], State],
    *,
    top: State | None = None,
    bottom: State | None = None,
    order: Callable[[State, State], Any] | None = None,
    states: Iterable[State] | None = None,
    seed: int | None = None,
    max_steps: int = 2**20,
) -> ChainDraw[State]:
    """Draw exactly from the stationary law of a chain (Propp and Wilson, 1996).

    Args:
        update: `update(state, u)` gives the next state for a uniform u in [0, 1), and must use no
            other randomness. A state is a numpy array, or anything hashable.
        top: The greatest state, in an order that `update` keeps.
        bottom: The least state in that order.
        order: `order(a, b)` says whether a is at or below b, and may give an array that must be
            all true: `operator.le` suits numbers and arrays. If given, it is checked at each step.
        states: Every state, instead of `top` and `bottom`.
        seed: By default one is drawn, and reported.
        max_steps: The furthest back to start.

    Raises:
        UsageError: An argument is bad, or `update` was seen to break `order`.
        BudgetError: The chains have not met. Reuse the seed with more steps, because a fresh seed
            would favour quick draws.
    """
    extremes = [state for state in (bottom, top) if state is not None]
    if len(extremes) != (2 if states is None else 0) or (order and states is not None):
        raise UsageError("give either top and bottom, with any order, or all the states")
    for name, function in {"update": update, "order": order or update}.items():
        if not callable(function):
            raise UsageError(Argument(name), " must be a function")
    check_whole("max_steps", max_steps, 1)
    try:
        starts = list({_key(s): s for s in (extremes if states is None else states)}.values())
    except TypeError:
        starts = []
    if not starts:
        raise UsageError("top and bottom, or the states, must be arrays or hashable values")
    if order and not np.all(order(starts[0], starts[-1])):
        raise UsageError(Argument("bottom"), " is not below top in this order")
    seed = root_seed(seed)
    chains = _Trajectories(update, starts, order)
    history = chains.draw(seed, Stream.DRAWS, 0, max_steps, float("inf"))
    if len(chains.ends) > 1:
        raise BudgetError(f"no coalescence in {max_steps} steps; reuse seed {seed} with more")
    return ChainDraw(chains.ends[0], seed, tuple(Epoch(*epoch) for epoch in history))
