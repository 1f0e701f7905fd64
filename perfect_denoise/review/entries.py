"""What the review page lists. A run with nothing to clean loads this, and so it needs no numpy."""

from dataclasses import dataclass, field
from typing import NamedTuple

# These bound the memory, however long the run.
MOST_SHOWN, MOST_LISTED = 100, 10_000


class CloseUp(NamedTuple):
    """`before` and `after` are data URLs, with a removed mark in the middle. Its place is in the
    input's pixels."""

    chance: float
    row: int
    column: int
    before: str
    after: str


class Pictures(NamedTuple):
    """The input's size, and the whole page as two data URLs."""

    width: int
    height: int
    before: str
    after: str
    close_ups: tuple[CloseUp, ...]
    # If any of the input was cut away, the whole of it with that part tinted.
    uncut: str = ""


class Cleaned(NamedTuple):
    name: str
    page: int | None
    doubtful: float
    changed: int | None
    model: str | None
    date: str
    pictures: Pictures | None = None
    # Commands that redo the page. Each is empty if there can be none.
    gentler: str = ""
    harder: str = ""
    # The output's absolute path, and what tells it from any other file at that path.
    output: str = ""
    fingerprint: str = ""


class Note(NamedTuple):
    """Why a file failed, or a part of it was left as it was, or dropped. The paths are absolute."""

    name: str
    page: int | None
    text: str
    input: str = ""
    output: str = ""
    fingerprint: str = ""
    # Of a page that was dropped, as a data URL.
    picture: str = ""


@dataclass
class Review:
    pages: list[Cleaned] = field(default_factory=list)
    failures: list[Note] = field(default_factory=list)
    left: list[Note] = field(default_factory=list)
    dropped: list[Note] = field(default_factory=list)
    _unranked: int = field(default=0, compare=False)

    def extend(self, other: "Review") -> None:
        self.pages += other.pages
        self.failures += other.failures
        self.left += other.left
        self.dropped += other.dropped
        self._unranked += len(other.pages)
        if self._unranked > MOST_SHOWN:
            self.rank()

    def rank(self, shown: int = MOST_SHOWN, listed: int = MOST_LISTED) -> None:
        """Put the worst first, and keep pictures for only so many. Ties keep their order."""
        self.pages.sort(key=lambda page: -page.doubtful)
        del self.pages[listed:], self.left[listed:], self.failures[listed:], self.dropped[listed:]
        self.dropped[10 * shown :] = [
            note._replace(picture="") for note in self.dropped[10 * shown :]
        ]
        for place in [place for place, page in enumerate(self.pages) if page.pictures][shown:]:
            self.pages[place] = self.pages[place]._replace(pictures=None, gentler="", harder="")
        self._unranked = 0
