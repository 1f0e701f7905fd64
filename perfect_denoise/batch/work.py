"""The unit of work, which is one page or one volume, and what comes of it."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from ..core.paper import Size
from ..core.statistics import Statistics
from ..formats.axes import Axes
from ..formats.detection import Format

if TYPE_CHECKING:
    from ..formats.page import StoredPage
    from ..formats.write import Encoded
    from ..intake import Stacking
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
    # One page, or all those of a volume. Draws from the prior have none.
    slices: "tuple[StoredPage, ...]" = ()
    pixels: int = 0
    # Of its first page: the number in the input, and the place among those to be written, from 1.
    number: int = 1
    place: int = 1
    pages: int = 1
    # Of a stack: what its slices are, and how they are laid out.
    stacking: "Stacking | None" = None
    axes: Axes = field(default_factory=Axes)

    @property
    def pages_left(self) -> int:
        return self.pages + 1 - self.place - max(len(self.slices), 1)


class Unsized(NamedTuple):
    """An image that cannot be encoded until the size of its paper is known."""

    size: Size
    encoded_on: "Callable[[Size], Encoded]"


class Piece(NamedTuple):
    """A page of an output, or a whole file of a series, which has a name."""

    role: str
    encoded: "Encoded | Unsized"
    name: str = ""
    # Of a spread, which half it is.
    part: int | None = None


class Blank(NamedTuple):
    """Comes before the pieces of a page that may be left out."""

    part: int | None


class Finished(NamedTuple):
    statistics: Statistics
    seconds: float
    pictures: "Pictures | None"


# `Finished` comes last, after each half of a spread.
Step = Blank | Piece | Finished
Outcome = Iterator[Step]
