"""What does the work, here or on a cluster."""

from typing import Protocol

from ..core.control import Progress
from .recipes import Recipe
from .work import Outcome, Work


class Workers(Protocol):
    """A queue: outcomes are taken in the order in which the work was put."""

    def put(self, work: Work) -> None: ...

    @property
    def is_full(self) -> bool: ...

    def take(self) -> Outcome: ...

    def drop(self) -> None: ...

    def close(self) -> None: ...


def perform(recipe: Recipe, work: Work, threads: int, progress: Progress | None = None) -> Outcome:
    from .pages import do_page  # a run that skips every file needs none of what this imports

    return do_page(recipe, work, threads, progress)
