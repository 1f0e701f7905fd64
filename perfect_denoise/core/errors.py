"""Each way to fail, with the command's exit code for it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .statistics import Statistics


@dataclass(frozen=True)
class Argument:
    """An argument that a message names, with any value that it advises."""

    name: str
    value: object = None

    def __str__(self) -> str:
        return self.name if self.value is None else f"{self.name}={self.value!r}"


# Arguments stay apart from the text, so that a caller can respell them and touch no file name.
Message = tuple[str | Argument, ...]
Spelling = Callable[[Argument], str]


def spelled(message: Message, spelling: Spelling = str) -> str:
    return "".join(spelling(part) if isinstance(part, Argument) else str(part) for part in message)


def printable(text: str) -> str:
    """A file name may hold line breaks, terminal escapes or bytes that are not text."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


class PerfectDenoiseError(Exception):
    """The base of every error raised here. Its `args` are the parts of its message, and `exit_code`
    is what the command exits with."""

    exit_code = 1

    def __str__(self) -> str:
        return spelled(self.args)


class FileError(PerfectDenoiseError):
    """A file could not be read or written, or is too large."""


class ClusterError(PerfectDenoiseError):
    """The cluster cannot go on, and so neither can the batch."""


class UsageError(PerfectDenoiseError, ValueError):
    """An option has a wrong value, or does not go with the others."""

    exit_code = 2


class BudgetError(PerfectDenoiseError):
    """The chains did not coalesce within the budget. `statistics` tells how far they got."""

    exit_code = 3
    statistics: "Statistics | None" = None
