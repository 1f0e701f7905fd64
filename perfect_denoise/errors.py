"""Each way to fail, with the command's exit code for it."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .statistics import Statistics


class PerfectDenoiseError(Exception):
    exit_code = 1


class FileError(PerfectDenoiseError):
    """A file could not be read or written, or is too large."""


class UsageError(PerfectDenoiseError, ValueError):
    """An option has a wrong value, or does not go with the others."""

    exit_code = 2


class BudgetError(PerfectDenoiseError):
    """The chains did not coalesce within the budget. `statistics` tells how far they got."""

    exit_code = 3
    statistics: "Statistics | None" = None
