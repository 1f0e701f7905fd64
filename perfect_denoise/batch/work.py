"""The unit of work, which is one page, and what comes of it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, Protocol

from ..core.control import Progress
from ..core.statistics import Statistics
from ..formats.detection import Format
from .recipes import Recipe

if TYPE_CHECKING:
    from ..formats.page import Axes, StoredPage
    from ..formats.write import Encoded
    from ..review.entries import Pictures


@dataclass(frozen=True)
class Work:
    """It holds all that is needed, so whoever does it opens no file."""

    source: str | None
    input_sha256: str | None
    name_in_folder: str | None
    formats: Mapping[str, Format]
    # The roles whose pieces are each a file in a folder.
    series: frozenset[str]
    bilevel: bool
    # None for draws from the prior.
    page: "StoredPage | None" = None
    pixels: int = 0
    # Its number in the input, and its place among the pages to be written. Both are from 1.
    number: int = 1
    place: int = 1
    pages: int = 1
    # Of a volume: all its pages, and how they are laid out.
    slices: "tuple[StoredPage, ...]" = ()
    axes: "Axes | None" = None


class Piece(NamedTuple):
    """A page of an output, or a whole file of a series, which has a name."""

    role: str
    encoded: "Encoded"
    name: str = ""


class Blank(NamedTuple):
    """Comes before the pieces of a page that may be left out."""


class Finished(NamedTuple):
    statistics: Statistics
    seconds: float
    pictures: "Pictures | None"


# `Finished` comes last.
Step = Blank | Piece | Finished
Outcome = Iterator[Step]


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
