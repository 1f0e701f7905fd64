"""The review page: one HTML file that ranks a run's pages by what they may have lost."""

import base64
import heapq
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

import jinja2

from ..core.errors import printable
from ..core.statistics import Statistics
from .close_ups import CloseUp

# These bound the file's size, however long the run.
MOST_SHOWN, MOST_LISTED, LONGEST_TEXT = 100, 10_000, 160


class Note(NamedTuple):
    """Why a file failed, or a part of it was left as it was."""

    name: str | None
    page: int | None
    text: str


class Cleaned(NamedTuple):
    """Tuples sort by their doubt, and then with the earlier page first."""

    doubtful: float
    lateness: int
    name: str | None
    page: int | None
    model: str | None
    changed: int | None


@dataclass
class Review:
    pages: int = 0
    files_skipped: int = 0
    failures: list[Note] = field(default_factory=list)
    left: list[Note] = field(default_factory=list)
    _listed: list[Cleaned] = field(default_factory=list)
    _shown: list[tuple[Cleaned, tuple[CloseUp, ...], str]] = field(default_factory=list)

    def add(
        self,
        name: str | None,
        page: int | None,
        facts: Statistics,
        close_ups: tuple[CloseUp, ...],
        command: str,
    ) -> None:
        """`command` redoes the page more gently, and is empty if nothing can."""
        self.pages += 1
        row = Cleaned(facts.doubtful or 0, -self.pages, name, page, facts.model, facts.changed)
        heapq.heappush(self._listed, row)
        if len(self._listed) > MOST_LISTED:
            heapq.heappop(self._listed)
        if close_ups:
            heapq.heappush(self._shown, (row, close_ups, command))
            if len(self._shown) > MOST_SHOWN:
                heapq.heappop(self._shown)

    def html(self) -> Iterator[str]:
        templates = jinja2.Environment(
            loader=jinja2.PackageLoader(__package__, ""),
            autoescape=True,
            trim_blocks=True,
            undefined=jinja2.StrictUndefined,
        )
        templates.filters |= {"short": _short, "printable": printable, "png": _data_url}
        return templates.get_template("report.html").generate(
            run=self,
            shown=sorted(self._shown, reverse=True),
            listed=sorted(self._listed, reverse=True),
            most=MOST_LISTED,
            time=datetime.now().astimezone(),
        )


def _short(text: str) -> str:
    text, half = printable(text), LONGEST_TEXT // 2
    return text if len(text) <= LONGEST_TEXT else f"{text[:half]}…{text[-half:]}"


def _data_url(png: bytes) -> str:
    return f"data:image/png;base64,{base64.b64encode(png).decode()}"
